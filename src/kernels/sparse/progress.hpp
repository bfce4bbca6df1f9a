#pragma once

#include <array>
#include <cstdint>

#include "kernels/kernel.hpp"

namespace wavelane::kernels {

enum class Stop : std::int32_t {
    running,
    reached,                    ///< The estimated residual met its target.
    indefinite_matrix,          ///< p·Ap was not positive.
    indefinite_preconditioner,  ///< r·Mr was not positive.
    exhausted,                  ///< The Krylov space stopped growing.
};

/// CG's α, and the β that made its direction. They give the Lanczos matrix (Saad, 2003, 6.7.3).
struct CgStep {
    double alpha = 0;
    double beta = 0;
};

/// The state of an iteration, kept on the device. The host reads it after a batch of iterations.
struct Progress {
    static constexpr int longest_batch = 32;

    double target = 0;
    int iterations = 0;
    Stop stop = Stop::running;
    std::array<double, longest_batch> recent{};  ///< Residual norms, by iteration modulo the size.
    std::array<CgStep, longest_batch> steps{};   ///< Likewise, if the method is CG.

    HOST_DEVICE void record(double residual) {
        recent[iterations % longest_batch] = residual;
        ++iterations;
        if (residual <= target) {
            stop = Stop::reached;
        }
    }
};

}  // namespace wavelane::kernels
