#pragma once

// The multigrid cycle, in float or double. A smoothing step is x += weight × D⁻¹(b − A x). From
// x = 0 it needs no product, so the kernel that makes a level's b takes the first step too.

#include "kernels/sparse/sliced.hpp"

namespace wavelane::kernels {

template <class T>
struct FirstStep {
    const T* inverse_diagonal;
    T weight;
    T* b;
    T* x;

    HOST_DEVICE void take(Index i, T rhs) const {
        const T step = weight * inverse_diagonal[i] * rhs;
        b[i] = rhs;
        x[i] = step;
    }
};

template <class T>
struct EnterCycle {
    static constexpr const char* name = "enter-cycle";
    static constexpr Shape shape = Shape::index;
    const double* r;
    FirstStep<T> level;

    HOST_DEVICE void operator()(Index i) const { level.take(i, static_cast<T>(r[i])); }
    static Cost cost(Index n) { return per_item(n, 8 + 3 * sizeof(T), 2); }
};

template <class T>
struct Smooth {
    static constexpr const char* name = "smooth";
    static constexpr Shape shape = Shape::rows;
    using Real = T;
    Sliced<T> matrix;
    const T* x;
    const T* b;
    const T* inverse_diagonal;
    T weight;
    T* y;

    [[nodiscard]] HOST_DEVICE T step(Index row, T sum) const {
        return x[row] + weight * inverse_diagonal[row] * (b[row] - sum);
    }
    HOST_DEVICE void finish(Index row, T sum) const { y[row] = step(row, sum); }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.template product<T>(3, 4); }
};

/// The last step of a cycle, and b·y.
template <class T>
struct SmoothAndDot : Smooth<T> {
    static constexpr const char* name = "smooth-and-dot";
    double* result;

    [[nodiscard]] HOST_DEVICE double finish(Index row, T sum) const {
        const double rhs = this->b[row];
        const T value = this->step(row, sum);
        this->y[row] = value;
        return rhs * value;
    }
};

template <class T>
struct CycleResidual {
    static constexpr const char* name = "residual";
    static constexpr Shape shape = Shape::rows;
    using Real = T;
    Sliced<T> matrix;
    const T* x;
    const T* b;
    T* r;

    HOST_DEVICE void finish(Index row, T sum) const { r[row] = b[row] - sum; }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.template product<T>(2, 1); }
};

template <class T>
struct Restrict {
    static constexpr const char* name = "restrict";
    static constexpr Shape shape = Shape::rows;
    using Real = T;
    Sliced<float> matrix;
    const T* x;
    FirstStep<T> coarse;

    HOST_DEVICE void finish(Index row, T sum) const { coarse.take(row, sum); }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.template product<T>(3, 2); }
};

template <class T>
struct Prolong {
    static constexpr const char* name = "prolong";
    static constexpr Shape shape = Shape::rows;
    using Real = T;
    Sliced<float> matrix;
    const T* x;
    T gain;
    T* fine;

    HOST_DEVICE void finish(Index row, T sum) const { fine[row] += gain * sum; }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.template product<T>(2, 1); }
};

/// x = inverse × b, for an inverse stored by columns.
template <class T>
struct DenseSolve {
    static constexpr const char* name = "dense-solve";
    static constexpr Shape shape = Shape::index;
    const double* inverse;
    Index size;
    const T* b;
    T* x;

    HOST_DEVICE void operator()(Index i) const {
        double sum = 0;
        for (Index k = 0; k < size; ++k) {
            sum += inverse[Offset{k} * size + i] * b[k];
        }
        x[i] = static_cast<T>(sum);
    }
    [[nodiscard]] Cost cost(Index n) const { return per_item(n, 8.0 * size, 2.0 * size); }
};

}  // namespace wavelane::kernels
