#pragma once

// The vector steps of COCG, on complex vectors whose real and imaginary parts alternate.
// src/krylov/cocg.cpp shows the method.

#include <cmath>

#include "kernels/krylov/bicgstab.hpp"

namespace wavelane::kernels {

/// A complex number is a DotPair. A denominator of zero is a breakdown, and gives zero.
HOST_DEVICE DotPair complex_ratio(const DotPair& a, const DotPair& b) {
    const double size = larger(std::fabs(b[0]), std::fabs(b[1]));
    if (size == 0) {
        return {};
    }
    const DotPair unit{b[0] / size, b[1] / size};
    const double square = unit[0] * b[0] + unit[1] * b[1];
    return {(a[0] * unit[0] + a[1] * unit[1]) / square, (a[1] * unit[0] - a[0] * unit[1]) / square};
}

struct CocgScalars {
    DotPair rho{};       ///< rᵀz
    DotPair last_rho{};  ///< Zero in the first iteration.
    DotPair p_q{};       ///< pᵀA p
    double norm_squared = 0;
};

/// xᵀy, with no conjugate.
struct BilinearDot : SummingPair {
    static constexpr const char* name = "bilinear-dot";
    const double* x;
    const double* y;
    DotPair* result;

    HOST_DEVICE DotPair operator()(Index pair) const {
        const Index i = 2 * pair;
        return {x[i] * y[i] - x[i + 1] * y[i + 1], x[i] * y[i + 1] + x[i + 1] * y[i]};
    }
    static Cost cost(Index n) { return per_item(n, 32, 8); }
};

/// p = z + β p. The first iteration sets p = z and x = 0.
struct CocgDirection {
    static constexpr const char* name = "cocg-direction";
    static constexpr Shape shape = Shape::index;
    const CocgScalars* scalars;
    bool first;
    const double* z;
    double* p;
    double* x;
    DotPair beta{};

    HOST_DEVICE bool prepare() {
        beta = complex_ratio(scalars->rho, scalars->last_rho);
        return true;
    }
    HOST_DEVICE void operator()(Index pair) const {
        const Index i = 2 * pair;
        const DotPair old = first ? DotPair{} : DotPair{p[i], p[i + 1]};
        p[i] = z[i] + beta[0] * old[0] - beta[1] * old[1];
        p[i + 1] = z[i + 1] + beta[0] * old[1] + beta[1] * old[0];
        if (first) {
            x[i] = x[i + 1] = 0;
        }
    }
    static Cost cost(Index n) { return per_item(n, 48, 8); }
};

/// x += α p and r −= α q, with ‖r‖².
struct CocgUpdate : Summing {
    static constexpr const char* name = "cocg-update";
    const Progress* progress;
    const CocgScalars* scalars;
    const double* p;
    const double* q;
    double* x;
    double* r;
    double* result;
    DotPair alpha{};

    HOST_DEVICE bool prepare() {
        alpha = complex_ratio(scalars->rho, scalars->p_q);
        return progress->running();
    }
    HOST_DEVICE double operator()(Index pair) const {
        const Index i = 2 * pair;
        const double real = r[i] - (alpha[0] * q[i] - alpha[1] * q[i + 1]);
        const double imaginary = r[i + 1] - (alpha[0] * q[i + 1] + alpha[1] * q[i]);
        const DotPair step{alpha[0] * p[i] - alpha[1] * p[i + 1],
                           alpha[0] * p[i + 1] + alpha[1] * p[i]};
        x[i] += step[0];
        x[i + 1] += step[1];
        r[i] = real;
        r[i + 1] = imaginary;
        return real * real + imaginary * imaginary;
    }
    static Cost cost(Index n) { return per_item(n, 96, 20); }
};

/// Closes an iteration. Launched for one index.
struct CocgAdvance {
    static constexpr const char* name = "cocg-advance";
    static constexpr Shape shape = Shape::index;
    Progress* progress;
    CocgScalars* scalars;

    HOST_DEVICE void operator()(Index /*i*/) const {
        if (!progress->running()) {
            return;
        }
        CocgScalars& s = *scalars;
        if (std::isfinite(s.norm_squared)) {
            progress->record(std::sqrt(s.norm_squared));
        }
        const DotPair alpha = complex_ratio(s.rho, s.p_q);
        if (progress->running() &&
            (!std::isfinite(s.norm_squared) || (alpha[0] == 0 && alpha[1] == 0))) {
            progress->stop = Stop::exhausted;
        }
        s.last_rho = s.rho;
    }
    static Cost cost(Index n) { return per_item(n, sizeof(CocgScalars)); }
};

}  // namespace wavelane::kernels
