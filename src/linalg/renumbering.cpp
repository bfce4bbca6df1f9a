#include "linalg/renumbering.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace wavelane::linalg {
namespace {

/// The share of a sample of entries whose column lies far from that of the same entry one row up,
/// so that it needs a cache line of its own.
template <class Old, class New>
double scattered_share(const CsrView& matrix, Old old_row, New new_column) {
    constexpr Index samples = 1000;
    constexpr Index far = 4096;
    double scattered = 0;
    double entries = 1;
    const auto columns_of = [&](Index row) {
        const Offset first = matrix.row_offsets[old_row(row)];
        return matrix.columns.subspan(first, matrix.row_offsets[old_row(row) + 1] - first);
    };
    for (Index sample = 0; sample < samples; ++sample) {
        const auto row = static_cast<Index>(1 + kernels::scramble(sample) % (matrix.rows() - 1));
        for (const Index column : columns_of(row)) {
            const bool near = std::ranges::any_of(columns_of(row - 1), [&](Index above) {
                return std::abs(new_column(column) - new_column(above)) < far;
            });
            scattered += near ? 0 : 1;
            ++entries;
        }
    }
    return scattered / entries;
}

bool has_long_rows(const CsrView& matrix) {
    return std::ranges::adjacent_find(matrix.row_offsets, [](Offset first, Offset end) {
               return end - first > kernels::PermuteRows::longest_row;
           }) != matrix.row_offsets.end();
}

/// Breadth-first order (Cuthill and McKee, 1969, without their sorting by degree). The queue tells
/// which rows come next, so they are fetched ahead.
void breadth_first(const CsrView& matrix, Index* order, Index* places) {
    constexpr Index ahead = 8;
    const Index rows = matrix.rows();
    const Offset* offsets = matrix.row_offsets.data();
    const Index* columns = matrix.columns.data();
    std::vector<std::uint64_t> seen(rows / 64 + 1);
    Index found = 0;
    const auto visit = [&](Index row) {
        const std::uint64_t bit = std::uint64_t{1} << (row & 63);
        if (row < rows && (seen[row >> 6] & bit) == 0) {
            seen[row >> 6] |= bit;
            order[found++] = row;
        }
    };
    for (Index next = 0, start = 0; next < rows; ++next) {
        while (next == found) {
            visit(start++);
        }
        if (next + 2 * ahead < found) {
            __builtin_prefetch(offsets + order[next + 2 * ahead]);
            __builtin_prefetch(columns + offsets[order[next + ahead]]);
            __builtin_prefetch(columns + offsets[order[next + ahead] + 1]);
        }
        places[order[next]] = next;
        std::for_each(columns + offsets[order[next]], columns + offsets[order[next] + 1], visit);
    }
}

}  // namespace

std::optional<Renumbering> Renumbering::if_it_pays(device::Executor& device, const CsrView& matrix,
                                                   Index ghosts) {
    // Below this, the vectors stay in a core's own cache whatever the order.
    constexpr Index fewest_rows = 100'000;
    const Index rows = matrix.rows();
    const auto same = [](Index i) { return i; };
    if (rows < fewest_rows || has_long_rows(matrix)) {
        return std::nullopt;
    }
    const double before = scattered_share(matrix, same, same);
    if (before < 0.25) {
        return std::nullopt;
    }
    Renumbering result;
    result.order_ = {device, rows};
    result.places_ = {device, Offset{rows} + ghosts};
    Index* order = result.order_.data();
    Index* places = result.places_.data();
    std::iota(places + rows, places + rows + ghosts, rows);
    breadth_first(matrix, order, places);
    if (scattered_share(
            matrix, [order](Index i) { return order[i]; },
            [places](Index i) { return places[i]; }) > before / 2) {
        return std::nullopt;
    }
    Buffer<Offset> counts(device, Offset{rows} + 1);
    for (Index row = 0; row < rows; ++row) {
        counts.data()[places[row]] = matrix.row_offsets[row + 1] - matrix.row_offsets[row];
    }
    result.matrix_ = DeviceCsr::from_counts(device, std::move(counts));
    result.fill(device, matrix);
    return result;
}

void Renumbering::fill(device::Executor& device, const CsrView& matrix) {
    const kernels::Csr old{matrix.row_offsets.data(), matrix.row_offsets.data() + 1,
                           matrix.columns.data(),     matrix.values.data(),
                           matrix.nonzeros(),         matrix.rows()};
    device.launch(old.rows,
                  kernels::PermuteRows{old, order_.data(), places_.data(), matrix_.offsets.data(),
                                       matrix_.columns.data(), matrix_.values.data()});
}

void Renumbering::to_new(device::Executor& device, const double* from, double* to) const {
    device.launch(static_cast<Index>(order_.size()),
                  kernels::GatherVector{from, order_.data(), to});
}

void Renumbering::to_old(device::Executor& device, const double* from, double* to) const {
    device.launch(static_cast<Index>(order_.size()),
                  kernels::GatherVector{from, places_.data(), to});
}

}  // namespace wavelane::linalg
