#pragma once

// The multigrid cycle, in float or double. A smoothing step is x += weight × D⁻¹(b − A x). From
// x = 0 it needs no product, so the kernel that makes a level's b takes the first step too.
// `Width` is the count of interleaved vectors.

#include "kernels/sparse/batch.hpp"
#include "kernels/sparse/ghost_product.hpp"
#include "kernels/sparse/sliced.hpp"

namespace wavelane::kernels {

template <class T, int Width = 1>
struct FirstStep {
    using Vectors = Batch<T, Width>;
    const T* inverse_diagonal;
    T weight;
    T* b;
    T* x;

    HOST_DEVICE void take(Index row, typename Vectors::Part rhs, int part = 0) const {
        const auto step = weight * inverse_diagonal[row] * rhs;
        Vectors::at(b, row, part) = rhs;
        Vectors::at(x, row, part) = step;
    }
    [[nodiscard]] GhostTarget<T> ghost_target() const {
        return {.plain = b, .stepped = x, .weight = weight, .inverse_diagonal = inverse_diagonal};
    }
};

/// Launched for the parts of all rows.
template <class T, int Width = 1>
struct EnterCycle {
    static constexpr const char* name = "enter-cycle";
    static constexpr Shape shape = Shape::index;
    static constexpr int parts = Batch<T, Width>::parts;
    const double* r;
    FirstStep<T, Width> level;

    HOST_DEVICE void operator()(Index i) const {
        if constexpr (Width == 1) {
            level.take(i, static_cast<T>(r[i]));
        } else {
            const auto rhs = Piece<T>::tabulate(
                [&](int k) { return static_cast<T>(r[i * Piece<T>::size + k]); });
            level.take(i / parts, rhs, i % parts);
        }
    }
    static Cost cost(Index n) {
        return per_item(n / parts, sizeof(T) + Width * (8 + 2 * sizeof(T)), 2 * Width);
    }
};

template <class T, int Width = 1>
struct Smooth {
    static constexpr const char* name = "smooth";
    static constexpr Shape shape = Shape::rows;
    using Real = T;
    using Vectors = Batch<T, Width>;
    using Part = typename Vectors::Part;
    Sliced<T> matrix;
    const T* x;
    const T* b;
    const T* inverse_diagonal;
    T weight;
    T* y;

    [[nodiscard]] HOST_DEVICE Part step(Index row, Part sum, int part) const {
        return Vectors::at(x, row, part) +
               weight * inverse_diagonal[row] * (Vectors::at(b, row, part) - sum);
    }
    HOST_DEVICE void finish(Index row, Part sum, int part = 0) const {
        Vectors::at(y, row, part) = step(row, sum, part);
    }
    [[nodiscard]] GhostTarget<T> ghost_target() const {
        return {.stepped = y,
                .weight = -weight,
                .inverse_diagonal = inverse_diagonal,
                .dot_with_step = b};
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.template product<T>(3, 4); }
};

/// The last step of a cycle, and b·y.
template <class T, int Width = 1>
struct SmoothAndDot : Smooth<T, Width> {
    static constexpr const char* name = "smooth-and-dot";
    using Vectors = Batch<T, Width>;
    double* result;

    [[nodiscard]] HOST_DEVICE double finish(Index row, typename Vectors::Part sum,
                                            int part = 0) const {
        const auto rhs = Vectors::at(this->b, row, part);
        const auto value = this->step(row, sum, part);
        Vectors::at(this->y, row, part) = value;
        return inner(rhs, value);
    }
};

template <class T, int Width = 1>
struct CycleResidual {
    static constexpr const char* name = "residual";
    static constexpr Shape shape = Shape::rows;
    using Real = T;
    using Vectors = Batch<T, Width>;
    Sliced<T> matrix;
    const T* x;
    const T* b;
    T* r;

    HOST_DEVICE void finish(Index row, typename Vectors::Part sum, int part = 0) const {
        Vectors::at(r, row, part) = Vectors::at(b, row, part) - sum;
    }
    [[nodiscard]] GhostTarget<T> ghost_target() const { return {.plain = r, .gain = -1}; }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.template product<T>(2, 1); }
};

template <class T, int Width = 1>
struct Restrict {
    static constexpr const char* name = "restrict";
    static constexpr Shape shape = Shape::rows;
    using Real = T;
    using Vectors = Batch<T, Width>;
    Sliced<float> matrix;
    const T* x;
    FirstStep<T, Width> coarse;

    HOST_DEVICE void finish(Index row, typename Vectors::Part sum, int part = 0) const {
        coarse.take(row, sum, part);
    }
    [[nodiscard]] GhostTarget<T> ghost_target() const { return coarse.ghost_target(); }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.template product<T>(3, 2); }
};

template <class T, int Width = 1>
struct Prolong {
    static constexpr const char* name = "prolong";
    static constexpr Shape shape = Shape::rows;
    using Real = T;
    using Vectors = Batch<T, Width>;
    Sliced<float> matrix;
    const T* x;
    T gain;
    T* fine;

    HOST_DEVICE void finish(Index row, typename Vectors::Part sum, int part = 0) const {
        Vectors::at(fine, row, part) = Vectors::at(fine, row, part) + gain * sum;
    }
    [[nodiscard]] GhostTarget<T> ghost_target() const { return {.plain = fine, .gain = gain}; }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.template product<T>(2, 1); }
};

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
