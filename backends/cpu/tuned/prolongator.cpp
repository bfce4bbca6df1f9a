// The smoothed prolongator, with the pulls on each aggregate summed in a dense array. The search of
// a short list in the portable body costs a mispredicted branch for almost every entry.

#include <utility>
#include <vector>

#include "cpu/tuned/galerkin_support.hpp"
#include "cpu/tuned/sparse.hpp"

namespace wavelane::cpu {
namespace {

[[gnu::flatten]] void smooth_rows(const kernels::SmoothProlongator kernel, Part part) {
    using kernels::left_out;
    const Zeroed<double> pulls = make_zeroed<double>(kernel.aggregate_count + 1);
    std::vector<Index> foreign;
    std::vector<double> values;
    for (Index i = part.first; i < part.end; ++i) {
        const kernels::Csr::Row row = kernel.graph.matrix.row(i);
        const kernels::Link* links = kernel.graph.links + kernel.graph.matrix.offsets[i];
        const Index own = kernel.aggregates[i];
        kernels::SmoothProlongator::Sums sums;
        if (own == left_out || row.length == 0) {
            kernel.store(i, own, sums);
            continue;
        }
        if (std::ssize(foreign) < row.length) {
            foreign.resize(std::size_t{2} * row.length);
            values.resize(foreign.size());
        }
        Offset count = 0;
        Index before = 0;
        for (Index k = 0; k < row.length; ++k) {
            const Index aggregate = kernel.aggregates[row.columns[k]];
            const int strong = links[k] != kernels::Link::weak ? 1 : 0;
            foreign[count] = aggregate;
            values[count] = row.values[k];
            count += strong & (aggregate != own ? 1 : 0);
            before += row.columns[k] < i ? 1 : 0;
            sums.kept += row.values[k];
        }
        const bool has_diagonal = before < row.length && row.columns[before] == i;
        const double factor =
            has_diagonal && row.value(before) > 0 ? kernel.omega / row.values[before] : 0;
        double* by_aggregate = pulls.get() - left_out;
        for (Offset k = 0; k < count; ++k) {
            by_aggregate[foreign[k]] -= values[k];
        }
        sums.kept = factor * (sums.kept + std::exchange(by_aggregate[left_out], 0));
        for (Offset k = 0; k < count; ++k) {
            sums.offer(foreign[k], factor * std::exchange(by_aggregate[foreign[k]], 0));
        }
        kernel.store(i, own, sums);
    }
}

}  // namespace

void launch_tuned(const Team& team, const kernels::SmoothProlongator& kernel, Index n) {
    if (kernel.omega == 0) {
        launch_portable(team, kernel, n);
        return;
    }
    team.run(n, [&](Part part) { smooth_rows(kernel, part); });
}

}  // namespace wavelane::cpu
