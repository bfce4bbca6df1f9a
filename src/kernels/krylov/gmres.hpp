#pragma once

// GMRES (Saad and Schultz, 1986), with modified Gram-Schmidt in its inverse compact WY form
// (Świrydowicz, Langou, Ananthan, Yang and Thomas, 2021). That reads the basis only twice in a
// step, as classical Gram-Schmidt does, and is as stable as the modified kind.

#include <array>
#include <cmath>

#include "kernels/krylov/progress.hpp"
#include "kernels/linalg/vector.hpp"

namespace wavelane::kernels {

inline constexpr int gmres_restart = 32;
inline constexpr int dots_per_pass = 8;

/// The products of some basis vectors with the next vector, and with the newest of the basis.
struct Dots {
    std::array<double, dots_per_pass> with_next{};
    std::array<double, dots_per_pass> with_newest{};
};

struct GmresScalars {
    using Column = std::array<double, gmres_restart + 1>;
    std::array<Dots, gmres_restart / dots_per_pass> dots{};
    /// Each basis vector's products with the earlier ones, which are zero but for rounding.
    std::array<Column, gmres_restart> overlaps{};
    Column projections{};     ///< Of the next vector on the basis.
    double norm_squared = 0;  ///< Of what is left of that vector.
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

/// The products of w, and of the newest vector, with up to dots_per_pass basis vectors.
struct GmresDots {
    static constexpr const char* name = "gmres-dots";
    static constexpr Shape shape = Shape::reduction;
    using Value = Dots;
    Basis basis;
    const double* w;
    const double* newest;
    Dots* result;

    HOST_DEVICE static Dots join(Dots a, const Dots& b) {
        for (int k = 0; k < dots_per_pass; ++k) {
            a.with_next[k] += b.with_next[k];
            a.with_newest[k] += b.with_newest[k];
        }
        return a;
    }
    HOST_DEVICE Dots operator()(Index i) const {
        Dots products{};
        for (int k = 0; k < dots_per_pass; ++k) {
            const double value = k < basis.count ? basis.at(k, i) : 0;
            products.with_next[k] = value * w[i];
            products.with_newest[k] = value * newest[i];
        }
        return products;
    }
    [[nodiscard]] Cost cost(Index n) const {
        return per_item(n, 8.0 * (basis.count + 2), 4.0 * basis.count);
    }
};

/// Turns the dots into the projections that modified Gram-Schmidt would find one after the other,
/// by a forward substitution with the overlaps. Launched for one index.
struct GmresProject {
    static constexpr const char* name = "gmres-project";
    static constexpr Shape shape = Shape::index;
    GmresScalars* scalars;
    int count;

    HOST_DEVICE void operator()(Index /*i*/) const {
        GmresScalars& s = *scalars;
        for (int k = 0; k < count; ++k) {
            const Dots& dots = s.dots[k / dots_per_pass];
            s.overlaps[count - 1][k] = dots.with_newest[k % dots_per_pass];
            double projection = dots.with_next[k % dots_per_pass];
            for (int earlier = 0; earlier < k; ++earlier) {
                projection -= s.overlaps[k][earlier] * s.projections[earlier];
            }
            s.projections[k] = projection;
        }
    }
    [[nodiscard]] Cost cost(Index n) const {
        return per_item(n, 4.0 * count * count, 1.0 * count * count);
    }
};

/// w −= basis × projections, and w·w.
struct GmresSubtract : Summing {
    static constexpr const char* name = "gmres-subtract";
    Basis basis;
    const GmresScalars* scalars;
    double* w;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        double value = w[i];
        for (int k = 0; k < basis.count; ++k) {
            value -= scalars->projections[k] * basis.at(k, i);
        }
        w[i] = value;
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
            column[k] = s.projections[k];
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
