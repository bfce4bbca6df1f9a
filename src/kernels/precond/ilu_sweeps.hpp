#pragma once

// ILU's two triangular solves, with factors in T and vectors in Real. A sweep waits for the row
// before, so each row takes its nearest neighbour last, and nothing follows that product.

#include "kernels/precond/ilu_factors.hpp"
#include "kernels/precond/small_blocks.hpp"

namespace wavelane::kernels {

/// y = L⁻¹r. They may be one vector.
template <class T, class Real, bool Blocks>
struct IluForward : IluStep<T, Blocks> {
    static constexpr const char* name = "ilu-forward";
    using IluStep<T, Blocks>::factors;
    const Real* r;
    Real* y;

    HOST_DEVICE void operator()(Index item) const { this->dispatch(*this, item); }

    template <class Size>
    HOST_DEVICE void run(Size size, Index begin, Index end) const {
        const Triangle<T>& lower = factors.lower;
        Offset entry = lower.offsets[begin];
        for (Index place = begin; place < end; ++place) {
            const Offset first = Offset{factors.node_at(place)} * size.rows();
            typename Size::template Array<Real> sums{};
            for (int k = 0; k < size.rows(); ++k) {
                sums[k] = r[first + k];
            }
            for (const Offset last = lower.offsets[place + 1]; entry < last; ++entry) {
                add_block_product(size, -1, lower.values + entry * size.area(),
                                  y + Offset{lower.columns[entry]} * size.rows(), sums);
            }
            for (int k = 0; k < size.rows(); ++k) {
                y[first + k] = sums[k];
            }
        }
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return factors.pass(this->runs.count); }
};

/// y = U⁻¹D⁻¹y, which is also added to x if there is one.
template <class T, class Real, bool Blocks>
struct IluBackward : IluStep<T, Blocks> {
    static constexpr const char* name = "ilu-backward";
    using IluStep<T, Blocks>::factors;
    Real* y;
    Real* x;

    HOST_DEVICE void operator()(Index item) const { this->dispatch(*this, item); }

    template <class Size>
    HOST_DEVICE void run(Size size, Index begin, Index end) const {
        const Triangle<T>& upper = factors.upper;
        Offset entry = upper.offsets[end] - 1;
        for (Index place = end - 1; place >= begin; --place) {
            const Offset first = Offset{factors.node_at(place)} * size.rows();
            typename Size::template Array<Real> sums{};
            add_block_product(size, 1, factors.inverse_pivots + Offset{place} * size.area(),
                              y + first, sums);
            for (const Offset last = upper.offsets[place]; entry >= last; --entry) {
                add_block_product(size, -1, upper.values + entry * size.area(),
                                  y + Offset{upper.columns[entry]} * size.rows(), sums);
            }
            for (int k = 0; k < size.rows(); ++k) {
                y[first + k] = sums[k];
                if (x != nullptr) {
                    x[first + k] += sums[k];
                }
            }
        }
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return factors.pass(this->runs.count); }
};

}  // namespace wavelane::kernels
