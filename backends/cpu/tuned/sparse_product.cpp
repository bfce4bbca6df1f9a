// A row of a product is summed in a dense array (Gustavson, 1978). Each term writes its column to
// the end of the row's list, which moves on only if the column is new, so no branch is
// mispredicted.

#include <utility>
#include <vector>

#include "cpu/tuned/galerkin_support.hpp"
#include "cpu/tuned/sparse.hpp"

namespace wavelane::cpu {
namespace {

void count_rows(const kernels::MultiplyRows kernel, Part part) {
    const Zeroed<Index> marks = make_zeroed<Index>(Offset{kernel.width} + 1);
    Index* last_row = marks.get();
    for (Index i = part.first; i < part.end; ++i) {
        const kernels::Csr::Row row = kernel.left.row(i);
        Index count = 0;
        for (Index k = 0; k < row.length; ++k) {
            const kernels::Csr::Row other = kernel.right.row(row.column(k));
            for (Index l = 0; l < other.length; ++l) {
                count += std::exchange(last_row[other.column(l)], i + 1) != i + 1 ? 1 : 0;
            }
        }
        kernel.offsets[i] = count;
    }
}

void fill_rows(const kernels::MultiplyRows kernel, Part part) {
    const Zeroed<Index> marks = make_zeroed<Index>(Offset{kernel.width} + 1);
    const Zeroed<double> accumulator = make_zeroed<double>(Offset{kernel.width} + 1);
    Index* last_row = marks.get();
    double* sums = accumulator.get();
    std::vector<Index> keys;
    for (Index i = part.first; i < part.end; ++i) {
        const Offset first = kernel.offsets[i];
        const auto length = static_cast<std::size_t>(kernel.offsets[i + 1] - first);
        keys.resize(std::max(keys.size(), length + 1));
        Index* end = keys.data();
        const kernels::Csr::Row row = kernel.left.row(i);
        for (Index k = 0; k < row.length; ++k) {
            const kernels::Csr::Row other = kernel.right.row(row.column(k));
            const double factor = row.value(k) * other.scale;
            for (Index l = 0; l < other.length; ++l) {
                const Index column = other.column(l);
                *end = column;
                end += std::exchange(last_row[column], i + 1) != i + 1 ? 1 : 0;
                sums[column] += factor * other.values[l];
            }
        }
        sort_keys({keys.data(), length}, kernel.columns + first);
        for (Offset entry = first; entry < kernel.offsets[i + 1]; ++entry) {
            kernel.values[entry] = std::exchange(sums[kernel.columns[entry]], 0);
        }
    }
}

}  // namespace

void launch_tuned(const Team& team, const kernels::MultiplyRows& kernel, Index n) {
    const auto work = kernel.columns == nullptr ? count_rows : fill_rows;
    team.run(n, [&](Part part) { work(kernel, part); });
}

void launch_tuned(const Team& team, const kernels::TransposeRows<kernels::Csr>& kernel, Index n) {
    if (team.parts() > 1) {
        launch_portable(team, kernel, n);
        return;
    }
    for (Index i = 0; i < n; ++i) {
        kernel.transpose_row(i, [](Offset* cursor) { return (*cursor)++; });
    }
}

}  // namespace wavelane::cpu
