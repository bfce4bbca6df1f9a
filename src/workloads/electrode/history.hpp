#pragma once

#include <array>
#include <vector>

#include "workloads/electrode/vectors.hpp"

namespace wavelane::electrode {

/// Extrapolates charges along a trajectory. It fits the new right-hand side with the last few by
/// least squares, and combines their solutions alike (Fischer, 1998). Unlike a polynomial in time,
/// that needs no even steps, and does no harm where frames are unrelated. Each `b` here is a sample
/// of a right-hand side, at the same atoms every time.
class History {
public:
    [[nodiscard]] bool empty() const { return frames_.empty(); }
    void clear() { frames_.clear(); }

    /// Lets `change` renumber the stored charges.
    void renumber(const std::function<void(Vector&)>& change) {
        for (Frame& frame : frames_) {
            change(frame.charges);
        }
    }

    void add(Vector b, Vector charges) {
        Frame next{std::move(b), std::move(charges)};
        for (Frame& frame : frames_) {
            std::swap(frame, next);
            subtract_from(frame.b, next.b);
            subtract_from(frame.charges, next.charges);
        }
        if (frames_.size() < depth) {
            frames_.push_back(std::move(next));
        }
    }

    [[nodiscard]] Vector start_for(const Vector& b) const {
        // The normal equations, by Cholesky's method. A difference that adds nothing new is left
        // out.
        const std::size_t count = frames_.size();
        std::array<std::array<double, depth>, depth> lower{};
        std::array<double, depth> weights{};
        std::array<double, depth> inverse_pivots{};
        const double negligible = 1e-26 * dot(b, b);
        for (std::size_t i = 0; i < count; ++i) {
            double square = 0;
            weights[i] = dot(frames_[i].b, b);
            for (std::size_t j = 0; j <= i; ++j) {
                lower[i][j] = square = dot(frames_[i].b, frames_[j].b);
                for (std::size_t k = 0; k < j; ++k) {
                    lower[i][j] -= lower[i][k] * lower[j][k] * inverse_pivots[k];
                }
                weights[i] -= j < i ? lower[i][j] * inverse_pivots[j] * weights[j] : 0;
            }
            inverse_pivots[i] =
                lower[i][i] > std::max(1e-10 * square, negligible) ? 1 / lower[i][i] : 0;
        }
        Vector charges(frames_.front().charges.size());
        for (std::size_t i = count; i-- > 0;) {
            for (std::size_t j = i + 1; j < count; ++j) {
                weights[i] -= lower[j][i] * weights[j];
            }
            weights[i] *= inverse_pivots[i];
            add_multiple(charges, weights[i], frames_[i].charges);
        }
        return charges;
    }

private:
    static constexpr std::size_t depth = 5;

    struct Frame {
        Vector b;
        Vector charges;
    };

    static void subtract_from(const Vector& newer, Vector& older) {
        std::ranges::transform(newer, older, older.begin(), std::minus());
    }

    /// The last frame and its backward differences, which are far better conditioned than frames.
    std::vector<Frame> frames_;
};

}  // namespace wavelane::electrode
