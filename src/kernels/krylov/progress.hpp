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

/// The two numbers that an iteration adds to the Lanczos matrix, in a method's own form.
struct Coefficients {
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
    std::array<Coefficients, longest_batch> coefficients{};  ///< Likewise.

    [[nodiscard]] HOST_DEVICE bool running() const { return stop == Stop::running; }
    HOST_DEVICE void record(double residual, Coefficients step = {}) {
        coefficients[iterations % longest_batch] = step;
        recent[iterations % longest_batch] = residual;
        ++iterations;
        if (residual <= target) {
            stop = Stop::reached;
        }
    }
};

}  // namespace wavelane::kernels
