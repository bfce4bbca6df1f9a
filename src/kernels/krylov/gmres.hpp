#pragma once

// GMRES (Saad and Schultz, 1986), with classical Gram-Schmidt done twice (Giraud, Langou and
// Rozložník, 2005) so that several dot products share a pass.

#include <array>
#include <cmath>

#include "kernels/krylov/progress.hpp"
#include "kernels/linalg/vector.hpp"

namespace wavelane::kernels {

inline constexpr int gmres_restart = 32;
inline constexpr int dots_per_pass = 8;
using Dots = std::array<double, dots_per_pass>;
/// The products of a new vector with the whole basis.
using Projections = std::array<Dots, gmres_restart / dots_per_pass>;

struct GmresScalars {
    using Column = std::array<double, gmres_restart + 1>;
    std::array<Projections, 2> projections{};  ///< Of the two Gram-Schmidt rounds.
    double norm_squared = 0;                   ///< Of the newest basis vector.
    std::array<Column, gmres_restart> triangle{};
    Column cosines{};
    Column sines{};
    Column rotated_rhs{};
    Column coefficients{};
};

/// Basis vectors, one after the other.
struct Basis {
    const double* values;
    Offset stride;
    int count;

    [[nodiscard]] HOST_DEVICE double at(int vector, Index i) const {
        return values[vector * stride + i];
    }
};

/// The products of w with up to dots_per_pass basis vectors.
struct GmresProject {
    static constexpr const char* name = "gmres-project";
    static constexpr Shape shape = Shape::reduction;
    using Value = Dots;
    Basis basis;
    AnyVector w;
    Dots* result;

    HOST_DEVICE static Dots join(Dots a, const Dots& b) {
        for (int k = 0; k < dots_per_pass; ++k) {
            a[k] += b[k];
        }
        return a;
    }
    HOST_DEVICE Dots operator()(Index i) const {
        Dots products{};
        for (int k = 0; k < dots_per_pass; ++k) {
            products[k] = k < basis.count ? basis.at(k, i) * w[i] : 0;
        }
        return products;
    }
    [[nodiscard]] Cost cost(Index n) const {
        return per_item(n, 8.0 * (basis.count + 1), 2.0 * basis.count);
    }
};

/// next = w − basis × projections, and next·next.
struct GmresSubtract : Summing {
    static constexpr const char* name = "gmres-subtract";
    Basis basis;
    const Projections* projections;
    AnyVector w;
    double* next;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        double value = w[i];
        for (int k = 0; k < basis.count; ++k) {
            value -= (*projections)[k / dots_per_pass][k % dots_per_pass] * basis.at(k, i);
        }
        next[i] = value;
        return value * value;
    }
    [[nodiscard]] Cost cost(Index n) const {
        return per_item(n, 8.0 * (basis.count + 2), 2.0 * (basis.count + 1));
    }
};

struct GmresNormalize {
    static constexpr const char* name = "gmres-normalize";
    static constexpr Shape shape = Shape::index;
    const double* norm_squared;
    const double* from;
    double* to;
    double factor = 0;

    HOST_DEVICE bool prepare() {
        factor = *norm_squared > 0 ? 1 / std::sqrt(*norm_squared) : 0;
        return true;
    }
    HOST_DEVICE void operator()(Index i) const { to[i] = factor * from[i]; }
    static Cost cost(Index n) { return per_item(n, 16, 1); }
};

/// Takes the new Hessenberg column through the Givens rotations. Launched for one index.
struct GmresAdvance {
    static constexpr const char* name = "gmres-advance";
    static constexpr Shape shape = Shape::index;
    Progress* progress;
    GmresScalars* scalars;

    HOST_DEVICE void operator()(Index /*i*/) const {
        if (!progress->running()) {
            return;
        }
        GmresScalars& s = *scalars;
        const int step = progress->iterations;
        GmresScalars::Column& column = s.triangle[step];
        double size = 0;
        for (int k = 0; k <= step; ++k) {
            const int pass = k / dots_per_pass;
            const int place = k % dots_per_pass;
            column[k] = s.projections[0][pass][place] + s.projections[1][pass][place];
            size += std::fabs(column[k]);
        }
        for (int k = 0; k < step; ++k) {
            const double upper = s.cosines[k] * column[k] + s.sines[k] * column[k + 1];
            column[k + 1] = s.cosines[k] * column[k + 1] - s.sines[k] * column[k];
            column[k] = upper;
        }
        const double pivot = std::sqrt(column[step] * column[step] + s.norm_squared);
        if (!(pivot > 1e-15 * size && std::isfinite(pivot))) {
            progress->stop = Stop::exhausted;
            return;
        }
        s.cosines[step] = column[step] / pivot;
        s.sines[step] = std::sqrt(s.norm_squared) / pivot;
        column[step] = pivot;
        s.rotated_rhs[step + 1] = -s.sines[step] * s.rotated_rhs[step];
        s.rotated_rhs[step] *= s.cosines[step];
        progress->record(std::fabs(s.rotated_rhs[step + 1]));
    }
    static Cost cost(Index n) { return per_item(n, 5 * sizeof(GmresScalars::Column)); }
};

/// Solves the least-squares triangle. Launched for one index.
struct GmresCoefficients {
    static constexpr const char* name = "gmres-coefficients";
    static constexpr Shape shape = Shape::index;
    GmresScalars* scalars;
    int count;

    HOST_DEVICE void operator()(Index /*i*/) const {
        for (int row = count - 1; row >= 0; --row) {
            double sum = scalars->rotated_rhs[row];
            for (int k = row + 1; k < count; ++k) {
                sum -= scalars->triangle[k][row] * scalars->coefficients[k];
            }
            scalars->coefficients[row] = sum / scalars->triangle[row][row];
        }
    }
    [[nodiscard]] Cost cost(Index n) const {
        return per_item(n, 4.0 * count * count, 1.0 * count * count);
    }
};

/// y = basis × coefficients.
struct GmresCombine {
    static constexpr const char* name = "gmres-combine";
    static constexpr Shape shape = Shape::index;
    Basis basis;
    const GmresScalars* scalars;
    double* y;

    HOST_DEVICE void operator()(Index i) const {
        double sum = 0;
        for (int k = 0; k < basis.count; ++k) {
            sum += scalars->coefficients[k] * basis.at(k, i);
        }
        y[i] = sum;
    }
    [[nodiscard]] Cost cost(Index n) const {
        return per_item(n, 8.0 * (basis.count + 1), 2.0 * basis.count);
    }
};

}  // namespace wavelane::kernels
