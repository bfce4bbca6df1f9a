#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "wavelane/hpcg.hpp"

namespace wavelane::test {

/// HPCG's level without a stored matrix, and its cycle with nothing left out. Each rank has a
/// `box`.
class SerialLevel {
public:
    using Vector = std::vector<double>;

    explicit SerialLevel(HpcgGrid grid) : SerialLevel(grid, grid) {}
    SerialLevel(HpcgGrid grid, HpcgGrid box) : grid_(grid), box_(box), order_(grid.rows()) {
        const auto parities = [this](Index i) {
            return x_of(i) % box_.nx % 2 + 2 * (y_of(i) % box_.ny % 2) +
                   4 * (z_of(i) % box_.nz % 2);
        };
        std::iota(order_.begin(), order_.end(), 0);
        std::ranges::stable_sort(order_, std::greater(), parities);
        for (Index i = 0; i < grid.rows(); ++i) {
            owners_.push_back(x_of(i) / box.nx +
                              grid.nx / box.nx *
                                  (y_of(i) / box.ny + grid.ny / box.ny * (z_of(i) / box.nz)));
        }
    }

    /// A rank's part of a vector.
    [[nodiscard]] Vector in_colour_order(const Vector& natural, int rank = 0) const {
        Vector coloured;
        for (const Index i : order_) {
            if (owners_[i] == rank) {
                coloured.push_back(natural[i]);
            }
        }
        return coloured;
    }

    [[nodiscard]] double row_product(Index i, const Vector& v) const {
        return row_product(i, v, v);
    }

    [[nodiscard]] Vector cycle(const Vector& b, int levels) const {
        Vector x(b.size());
        sweep(b, x);
        if (levels == 1) {
            return x;
        }
        std::vector<Index> injected;
        Vector coarse_b;
        for (Index i = 0; i < grid_.rows(); ++i) {
            if (x_of(i) % 2 + y_of(i) % 2 + z_of(i) % 2 == 0) {
                injected.push_back(i);
                coarse_b.push_back(b[i] - row_product(i, x));
            }
        }
        const SerialLevel coarse(halved(grid_), halved(box_));
        const Vector correction = coarse.cycle(coarse_b, levels - 1);
        for (std::size_t k = 0; k < injected.size(); ++k) {
            x[injected[k]] += correction[k];
        }
        sweep(b, x);
        return x;
    }

private:
    static HpcgGrid halved(HpcgGrid grid) { return {grid.nx / 2, grid.ny / 2, grid.nz / 2}; }
    [[nodiscard]] Index x_of(Index i) const { return i % grid_.nx; }
    [[nodiscard]] Index y_of(Index i) const { return i / grid_.nx % grid_.ny; }
    [[nodiscard]] Index z_of(Index i) const { return i / grid_.nx / grid_.ny; }

    [[nodiscard]] double row_product(Index i, const Vector& own, const Vector& others) const {
        double sum = 27 * own[i];
        for (Index z = std::max(z_of(i) - 1, 0); z < std::min(z_of(i) + 2, grid_.nz); ++z) {
            for (Index y = std::max(y_of(i) - 1, 0); y < std::min(y_of(i) + 2, grid_.ny); ++y) {
                for (Index x = std::max(x_of(i) - 1, 0); x < std::min(x_of(i) + 2, grid_.nx); ++x) {
                    const Index j = x + grid_.nx * (y + grid_.ny * z);
                    sum -= owners_[j] == owners_[i] ? own[j] : others[j];
                }
            }
        }
        return sum;
    }

    /// A rank sees the others' points as they were before the sweep.
    void sweep(const Vector& b, Vector& x) const {
        const Vector before = x;
        const auto relax = [&](Index i) { x[i] += (b[i] - row_product(i, x, before)) / 26; };
        std::for_each(order_.begin(), order_.end(), relax);
        std::for_each(order_.rbegin(), order_.rend(), relax);
    }

    HpcgGrid grid_;
    HpcgGrid box_;
    std::vector<Index> order_;
    std::vector<int> owners_;
};

}  // namespace wavelane::test
