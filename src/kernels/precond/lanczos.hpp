#pragma once

// Lanczos (1950) on D⁻¹A in the inner product of D. The vectors v_j are left unnormalised:
// norms[j] = v_j·D v_j and energies[j] = v_j·A v_j stay on the device and give the tridiagonal.

#include <cmath>

#include "kernels/linalg/product.hpp"
#include "kernels/linalg/vector.hpp"

namespace wavelane::kernels {

template <class T>
struct LanczosStart : Summing {
    static constexpr const char* name = "lanczos-start";
    const T* inverse_diagonal;
    T* v;
    T* previous;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        const T value = inverse_diagonal[i] > 0 ? static_cast<T>(noise(scramble(i + 1))) : 0;
        v[i] = value * std::sqrt(std::fabs(inverse_diagonal[i]));
        previous[i] = 0;
        return value * value;
    }
    static Cost cost(Index n) { return per_item(n, 3 * sizeof(T), 4); }
};

/// previous = D⁻¹A x − γ previous, and x·A x.
template <class T>
struct LanczosMultiply {
    static constexpr const char* name = "lanczos-multiply";
    static constexpr Shape shape = Shape::rows;
    using Real = T;
    using Vectors = Batch<T, 1>;
    Sliced<T> matrix;
    const T* x;
    const T* inverse_diagonal;
    const double* norms;
    int step;
    T* previous;
    double* result;
    T gamma = 0;

    HOST_DEVICE bool prepare() {
        if (step > 0 && norms[step - 1] > 0) {
            gamma = static_cast<T>(norms[step] / norms[step - 1]);
        }
        return true;
    }
    [[nodiscard]] HOST_DEVICE double finish(Index row, T sum) const {
        const double energy = x[row] * sum;
        previous[row] = inverse_diagonal[row] * sum - gamma * previous[row];
        return energy;
    }
    [[nodiscard]] GhostTarget<T> ghost_target() const {
        return {.stepped = previous, .inverse_diagonal = inverse_diagonal, .dot_with_sum = x};
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.template product<T>(3, 5); }
};

/// next −= α v, and next·D next.
template <class T>
struct LanczosOrthogonalize : Summing {
    static constexpr const char* name = "lanczos-orthogonalize";
    const T* v;
    const T* inverse_diagonal;
    const double* energy;
    const double* norm;
    T* next;
    double* result;
    T alpha = 0;

    HOST_DEVICE bool prepare() {
        alpha = *norm > 0 ? static_cast<T>(*energy / *norm) : 0;
        return true;
    }
    HOST_DEVICE double operator()(Index i) const {
        const T value = next[i] - alpha * v[i];
        const T inverse = inverse_diagonal[i];
        next[i] = value;
        return value * value / (inverse > 0 ? inverse : T{1});
    }
    static Cost cost(Index n) { return per_item(n, 4 * sizeof(T), 5); }
};

}  // namespace wavelane::kernels
