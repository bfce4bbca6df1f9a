#pragma once

// Preconditioned conjugate gradients (Hestenes and Stiefel, 1952). The update of x is put off
// until p is next read, which saves a pass over p.

#include <cmath>

#include "kernels/sparse/progress.hpp"
#include "kernels/sparse/vector.hpp"

namespace wavelane::kernels {

struct CgScalars {
    double rz = 0;
    double pq = 0;
    double rr = 0;
    double next_rz = 0;  ///< Follows rr, so that one reduction can take both.
    double previous_rz = 0;
    double pending_alpha = 0;  ///< x still lacks this multiple of p.
};

/// x += α p for the last step, then p = z + β p.
struct CgDirection {
    static constexpr const char* name = "cg-direction";
    static constexpr Shape shape = Shape::index;
    const Progress* progress;
    const CgScalars* scalars;
    AnyVector z;
    double* p;
    double* x;
    double alpha = 0;
    double beta = 0;
    bool first = false;

    HOST_DEVICE bool prepare() {
        first = progress->iterations == 0;
        alpha = scalars->pending_alpha;
        beta = first ? 0 : scalars->rz / scalars->previous_rz;
        return progress->stop == Stop::running;
    }
    HOST_DEVICE void operator()(Index i) const {
        if (first) {
            x[i] = 0;
            p[i] = z[i];
            return;
        }
        const double direction = p[i];
        const double next = z[i] + beta * direction;
        x[i] += alpha * direction;
        p[i] = next;
    }
    [[nodiscard]] Cost cost(Index n) const { return per_item(n, 32 + z.item_bytes(), 4); }
};

/// r −= α q, and r·r.
struct CgUpdate : Summing {
    static constexpr const char* name = "cg-update";
    const Progress* progress;
    const CgScalars* scalars;
    AnyVector q;
    double* r;
    double* result;
    double alpha = 0;

    HOST_DEVICE bool prepare() {
        alpha = scalars->rz / scalars->pq;
        return progress->stop == Stop::running;
    }
    HOST_DEVICE double operator()(Index i) const {
        const double value = r[i] - alpha * q[i];
        r[i] = value;
        return value * value;
    }
    static Cost cost(Index n) { return per_item(n, 24, 4); }
};

/// Closes an iteration. Launched for one index.
struct CgAdvance {
    static constexpr const char* name = "cg-advance";
    static constexpr Shape shape = Shape::index;
    Progress* progress;
    CgScalars* scalars;

    HOST_DEVICE void operator()(Index /*i*/) const {
        if (progress->stop != Stop::running) {
            return;
        }
        scalars->pending_alpha = 0;
        if (!(scalars->rz > 0 && std::isfinite(scalars->rz))) {
            progress->stop = Stop::indefinite_preconditioner;
        } else if (!(scalars->pq > 0 && std::isfinite(scalars->rr))) {
            progress->stop = Stop::indefinite_matrix;
        } else {
            scalars->pending_alpha = scalars->rz / scalars->pq;
            progress->steps[progress->iterations % Progress::longest_batch] = {
                scalars->pending_alpha,
                progress->iterations > 0 ? scalars->rz / scalars->previous_rz : 0};
            scalars->previous_rz = scalars->rz;
            scalars->rz = scalars->next_rz;
            progress->record(std::sqrt(scalars->rr));
        }
    }
    static Cost cost(Index n) { return per_item(n, sizeof(CgScalars)); }
};

/// Adds the step that x still lacks.
struct CgFinish {
    static constexpr const char* name = "cg-finish";
    static constexpr Shape shape = Shape::index;
    const CgScalars* scalars;
    const double* p;
    double* x;
    double alpha = 0;

    HOST_DEVICE bool prepare() {
        alpha = scalars->pending_alpha;
        return alpha != 0;
    }
    HOST_DEVICE void operator()(Index i) const { x[i] += alpha * p[i]; }
    static Cost cost(Index n) { return per_item(n, 24, 2); }
};

}  // namespace wavelane::kernels
