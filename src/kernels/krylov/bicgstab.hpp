#pragma once

// The vector steps of BiCGStab. src/krylov/bicgstab.cpp shows the method.

#include <array>
#include <cmath>

#include "kernels/krylov/progress.hpp"
#include "kernels/linalg/vector.hpp"

namespace wavelane::kernels {

using DotPair = std::array<double, 2>;

struct BicgstabScalars {
    double rho = 0;  ///< r̂·r
    double beta = 0;
    double shadow_v = 0;  ///< r̂·v
    DotPair of_t{};       ///< t·s and t·t
    DotPair of_r{};       ///< r·r and r̂·r, for the new r

    /// A denominator of zero is a breakdown. It gives a step of zero, and then ends the pass.
    [[nodiscard]] HOST_DEVICE double alpha() const { return shadow_v != 0 ? rho / shadow_v : 0; }
    [[nodiscard]] HOST_DEVICE double omega() const { return of_t[1] > 0 ? of_t[0] / of_t[1] : 0; }
};

/// Base of the reductions that add up two numbers.
struct SummingPair {
    static constexpr Shape shape = Shape::reduction;
    using Value = DotPair;
    HOST_DEVICE static DotPair join(const DotPair& a, const DotPair& b) {
        return {a[0] + b[0], a[1] + b[1]};
    }
};

/// p = r + β (p − ω v). The first iteration sets p = r̂ = r and x = 0.
struct BicgstabDirection {
    static constexpr const char* name = "bicgstab-direction";
    static constexpr Shape shape = Shape::index;
    const BicgstabScalars* scalars;
    bool first;
    const double* r;
    const double* v;
    double* p;
    double* shadow;
    double* x;
    double beta = 0;
    double omega = 0;

    HOST_DEVICE bool prepare() {
        beta = scalars->beta;
        omega = scalars->omega();
        return true;
    }
    HOST_DEVICE void operator()(Index i) const {
        if (first) {
            p[i] = shadow[i] = r[i];
            x[i] = 0;
        } else {
            p[i] = r[i] + beta * (p[i] - omega * v[i]);
        }
    }
    static Cost cost(Index n) { return per_item(n, 32, 4); }
};

/// x += α z and r −= α v, which makes r the textbook's s.
struct BicgstabHalfStep {
    static constexpr const char* name = "bicgstab-half-step";
    static constexpr Shape shape = Shape::index;
    const Progress* progress;
    const BicgstabScalars* scalars;
    const double* z;
    const double* v;
    double* x;
    double* r;
    double alpha = 0;

    HOST_DEVICE bool prepare() {
        alpha = scalars->alpha();
        return progress->running();
    }
    HOST_DEVICE void operator()(Index i) const {
        x[i] += alpha * z[i];
        r[i] -= alpha * v[i];
    }
    static Cost cost(Index n) { return per_item(n, 48, 4); }
};

/// t·s and t·t.
struct BicgstabDots : SummingPair {
    static constexpr const char* name = "bicgstab-dots";
    const double* t;
    const double* s;
    DotPair* result;

    HOST_DEVICE DotPair operator()(Index i) const { return {t[i] * s[i], t[i] * t[i]}; }
    static Cost cost(Index n) { return per_item(n, 16, 4); }
};

/// x += ω z and r −= ω t, with r·r and r̂·r.
struct BicgstabUpdate : SummingPair {
    static constexpr const char* name = "bicgstab-update";
    const Progress* progress;
    const BicgstabScalars* scalars;
    const double* z;
    const double* t;
    const double* shadow;
    double* x;
    double* r;
    DotPair* result;
    double omega = 0;

    HOST_DEVICE bool prepare() {
        omega = scalars->omega();
        return progress->running();
    }
    HOST_DEVICE DotPair operator()(Index i) const {
        const double value = r[i] - omega * t[i];
        x[i] += omega * z[i];
        r[i] = value;
        return {value * value, shadow[i] * value};
    }
    static Cost cost(Index n) { return per_item(n, 56, 8); }
};

/// Closes an iteration. Launched for one index.
struct BicgstabAdvance {
    static constexpr const char* name = "bicgstab-advance";
    static constexpr Shape shape = Shape::index;
    Progress* progress;
    BicgstabScalars* scalars;

    HOST_DEVICE void operator()(Index /*i*/) const {
        if (!progress->running()) {
            return;
        }
        BicgstabScalars& s = *scalars;
        if (std::isfinite(s.of_r[0])) {
            progress->record(std::sqrt(s.of_r[0]));
        }
        s.beta = s.omega() != 0 ? (s.of_r[1] / s.rho) * (s.alpha() / s.omega()) : 0;
        s.rho = s.of_r[1];
        if (progress->running() && !(s.beta != 0 && std::isfinite(s.beta))) {
            progress->stop = Stop::exhausted;
        }
    }
    static Cost cost(Index n) { return per_item(n, sizeof(BicgstabScalars)); }
};

}  // namespace wavelane::kernels
