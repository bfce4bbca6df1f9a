#pragma once

// For a matrix that is known only by its products. Two pseudo-random vectors show the size of each
// row, which then stands in for the magnitudes of its entries.

#include <cfloat>
#include <cmath>
#include <cstdint>

#include "kernels/refinement/probe.hpp"
#include "kernels/refinement/residual.hpp"

namespace wavelane::kernels {

/// Entries of either sign, with magnitudes from one to two.
struct FillSample {
    static constexpr const char* name = "fill-sample";
    static constexpr Shape shape = Shape::index;
    std::uint32_t seed;
    double* v;

    HOST_DEVICE void operator()(Index i) const {
        const double value = noise(scramble(scramble(seed) + i + 1));
        v[i] = value + (value < 0 ? -1 : 1);
    }
    static Cost cost(Index n) { return per_item(n, 8, 1); }
};

/// From two samples and their products, stores each row's size. It has the sign of the diagonal
/// where that is all of the row. The result counts the rows with a unit of zero that hold more.
struct MeasureRows : Summing {
    static constexpr const char* name = "measure-rows";
    const double* u;
    const double* product_of_u;
    const double* v;
    const double* product_of_v;
    const double* units;
    double* sizes;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        const double first = product_of_u[i] / u[i];
        const double second = product_of_v[i] / v[i];
        sizes[i] = std::fabs(first) > std::fabs(second) ? first : second;
        const bool lone = std::fabs(first - second) < 10 * negligible_coupling * std::fabs(first);
        return units != nullptr && units[i] == 0 && !lone ? 1 : 0;
    }
    static Cost cost(Index n) { return per_item(n, 48, 4); }
};

/// |A||x| over a row's size and its own unknown, as for a stencil of some ten points.
inline constexpr double terms_per_size = 2;

/// Expects A x in r.
struct ResidualOfProduct : ResidualOfRows {
    static constexpr const char* name = "residual-of-product";
    const double* sizes;
    Value* result;

    HOST_DEVICE Value operator()(Index i) const {
        return finish(i, b[i] - r[i], terms_per_size * std::fabs(sizes[i] * x[i]), 1);
    }
    static Cost cost(Index n) { return per_item(n, 40, 16); }
};

/// A pseudo-random residual of the size of each row's rounding.
struct RoundingOfProduct : ResidualOfRows {
    static constexpr const char* name = "rounding-of-product";
    const double* sizes;
    Value* result;

    HOST_DEVICE Value operator()(Index i) const {
        const double terms = terms_per_size * std::fabs(sizes[i] * x[i]);
        return finish(i, DBL_EPSILON * terms * noise(scramble(i + 1)), terms, 1);
    }
    static Cost cost(Index n) { return per_item(n, 32, 16); }
};

/// A step of Jacobi's on the rows that fix a value, whose size is their diagonal.
struct RelaxByProduct {
    static constexpr const char* name = "relax-by-product";
    static constexpr Shape shape = Shape::index;
    const double* sizes;
    const double* units;
    const double* b;
    const double* product;
    double* x;

    HOST_DEVICE void operator()(Index i) const {
        if (units[i] == 0) {
            x[i] += (b[i] - product[i]) / sizes[i];
        }
    }
    static Cost cost(Index n) { return per_item(n, 8); }
};

/// As StartProbe, with the rows' sizes for their diagonals.
struct StartProbeBySizes {
    static constexpr const char* name = "start-probe";
    static constexpr Shape shape = Shape::index;
    const double* sizes;
    std::uint32_t seed;
    double* weights;
    double* e;

    HOST_DEVICE void operator()(Index i) const {
        weights[i] = std::sqrt(std::fabs(sizes[i]));
        e[i] = weights[i] > 0 ? noise(scramble(seed + i + 1)) / weights[i] : 0;
    }
    static Cost cost(Index n) { return per_item(n, 24, 2); }
};

/// Expects A e in r. With random signs on e, a row's terms do not cancel, and show their size.
struct ProbeOfProduct : ProbeOfRows {
    static constexpr const char* name = "probe-of-product";
    const double* product_with_random_signs;
    Value* result;

    HOST_DEVICE Value operator()(Index i) const {
        return finish(i, r[i], std::fabs(product_with_random_signs[i]));
    }
    static Cost cost(Index n) { return per_item(n, 32, 10); }
};

}  // namespace wavelane::kernels
