#pragma once

#include "kernels/kernel.hpp"

namespace wavelane::kernels {

/// x = inverse × b, for an inverse stored by columns. Launched for the entries of x.
template <class T>
struct DenseSolve {
    static constexpr const char* name = "dense-solve";
    static constexpr Shape shape = Shape::index;
    const double* inverse;
    Index size;
    const T* b;
    T* x;
    int width = 1;

    HOST_DEVICE void operator()(Index i) const {
        const Index row = i / width;
        const T* rhs = b + i % width;
        double sum = 0;
        for (Index k = 0; k < size; ++k) {
            sum += inverse[Offset{k} * size + row] * rhs[k * width];
        }
        x[i] = static_cast<T>(sum);
    }
    [[nodiscard]] Cost cost(Index n) const { return per_item(n, 8.0 * size, 2.0 * size); }
};

}  // namespace wavelane::kernels
