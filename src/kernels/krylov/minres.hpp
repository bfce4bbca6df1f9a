#pragma once

// The vector steps of MINRES. src/krylov/minres.cpp shows the method.

#include <cmath>

#include "kernels/krylov/progress.hpp"
#include "kernels/linalg/vector.hpp"

namespace wavelane::kernels {

/// The QR factorisation of the Lanczos matrix, a column at a time, by Givens rotations.
struct LanczosRotations {
    double cosine = 1;
    double sine = 0;
    double old_cosine = 1;
    double old_sine = 0;
    /// The newest column of R, from its diagonal upwards.
    double diagonal = 0;
    double above = 0;
    double second_above = 0;

    /// Takes the column that has `gamma` above `delta`, and `next_gamma` below it.
    HOST_DEVICE void add(double gamma, double delta, double next_gamma) {
        const double rotated = cosine * delta - old_cosine * sine * gamma;
        diagonal = std::sqrt(rotated * rotated + next_gamma * next_gamma);
        above = sine * delta + old_cosine * cosine * gamma;
        second_above = old_sine * gamma;
        old_cosine = cosine;
        old_sine = sine;
        cosine = diagonal > 0 ? rotated / diagonal : 0;
        sine = diagonal > 0 ? next_gamma / diagonal : 0;
    }
};

/// The Lanczos vectors v, and z = M⁻¹v, are stored as γ times their normalised forms.
struct MinresScalars {
    double vz = 0;   ///< γ² of the newest v.
    double zaz = 0;  ///< z·Az, which is δγ².
    double rr = 0;
    double gamma = 0;
    double old_gamma = 0;
    double eta = 0;   ///< The residual's norm in M⁻¹, with a sign.
    double step = 0;  ///< Along the newest direction.
    Coefficients newest{};
    LanczosRotations rotations{};
};

/// next = (A z − δ v) / γ − (γ / old γ) old v, in the place of the old v.
struct MinresLanczos {
    static constexpr const char* name = "minres-lanczos";
    static constexpr Shape shape = Shape::index;
    const MinresScalars* scalars;
    bool first;
    AnyVector product;
    const double* v;
    double* next;
    double per_gamma = 0;
    double delta = 0;
    double back = 0;

    HOST_DEVICE bool prepare() {
        per_gamma = scalars->vz > 0 ? 1 / std::sqrt(scalars->vz) : 0;
        delta = scalars->zaz * per_gamma * per_gamma;
        back = first || scalars->old_gamma == 0 ? 0 : scalars->gamma / scalars->old_gamma;
        return true;
    }
    HOST_DEVICE void operator()(Index i) const {
        next[i] = (product[i] - delta * v[i]) * per_gamma - (first ? 0 : back * next[i]);
    }
    static Cost cost(Index n) { return per_item(n, 32, 5); }
};

/// Takes the first γ or, in an iteration, the new column. Launched for one index.
struct MinresRotate {
    static constexpr const char* name = "minres-rotate";
    static constexpr Shape shape = Shape::index;
    /// A pivot under this part of its column is rounding: the matrix is singular on this space.
    static constexpr double vanishing_pivot = 1e-15;
    Progress* progress;
    MinresScalars* scalars;
    bool starts;

    HOST_DEVICE void operator()(Index /*i*/) const {
        MinresScalars& s = *scalars;
        if (!(s.vz >= 0 && std::isfinite(s.vz)) && progress->running()) {
            progress->stop = Stop::indefinite_preconditioner;
        }
        if (!progress->running()) {
            return;
        }
        const double next_gamma = std::sqrt(s.vz);
        if (starts) {
            s = {.vz = s.vz, .gamma = next_gamma, .eta = next_gamma};
            return;
        }
        s.newest = {s.gamma > 0 ? s.zaz / s.gamma / s.gamma : 0, next_gamma};
        s.rotations.add(progress->iterations > 0 ? s.gamma : 0, s.newest.alpha, next_gamma);
        if (!(s.rotations.diagonal > vanishing_pivot * std::fabs(s.rotations.above))) {
            progress->stop = Stop::exhausted;
        }
        s.step = s.rotations.cosine * s.eta;
        s.eta *= -s.rotations.sine;
        s.old_gamma = s.gamma;
        s.gamma = next_gamma;
    }
    static Cost cost(Index n) { return per_item(n, sizeof(MinresScalars)); }
};

/// Makes the new direction in the place of the oldest, steps along it, and finds r·r. The residual
/// follows by the recurrence of Choi, Paige and Saunders (2011).
struct MinresUpdate : Summing {
    static constexpr const char* name = "minres-update";
    const Progress* progress;
    const MinresScalars* scalars;
    const double* z;
    const double* next_v;
    const double* w;
    double* old_w;
    double* x;
    double* r;
    double* result;
    MinresScalars s{};
    int done = 0;

    HOST_DEVICE bool prepare() {
        s = *scalars;
        done = progress->iterations;
        return progress->running();
    }
    HOST_DEVICE double operator()(Index i) const {
        const LanczosRotations& q = s.rotations;
        const double earlier =
            (done > 0 ? q.above * w[i] : 0) + (done > 1 ? q.second_above * old_w[i] : 0);
        const double direction = (z[i] / s.old_gamma - earlier) / q.diagonal;
        const double residual = q.sine * q.sine * r[i] - s.step / q.diagonal * next_v[i];
        old_w[i] = direction;
        x[i] = (done > 0 ? x[i] : 0) + s.step * direction;
        r[i] = residual;
        return residual * residual;
    }
    static Cost cost(Index n) { return per_item(n, 72, 13); }
};

/// Closes an iteration. Launched for one index.
struct MinresAdvance {
    static constexpr const char* name = "minres-advance";
    static constexpr Shape shape = Shape::index;
    Progress* progress;
    const MinresScalars* scalars;

    HOST_DEVICE void operator()(Index /*i*/) const {
        if (progress->running()) {
            progress->record(std::sqrt(scalars->rr), scalars->newest);
        }
    }
    static Cost cost(Index n) { return per_item(n, sizeof(Coefficients)); }
};

}  // namespace wavelane::kernels
