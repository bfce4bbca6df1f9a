#pragma once

// Every kernel of Shape::rows is affine in its row's sum. So a rank multiplies with its own columns
// while the ghosts are on their way, and adds the ghosts' part afterwards.

#include "kernels/kernel.hpp"

namespace wavelane::kernels {

/// What an addition s to a row's sum changes. Any pointer may be null.
template <class T>
struct GhostTarget {
    T* plain = nullptr;  ///< Gains gain × s.
    T gain = 1;
    T* stepped = nullptr;  ///< Gains the step, weight × D⁻¹ s.
    T weight = 1;
    const T* inverse_diagonal = nullptr;
    const T* dot_with_sum = nullptr;
    const T* dot_with_step = nullptr;
};

/// Launched for the `width` interleaved values of each row that has ghost entries. Its result is
/// the whole dot product, of which the own columns gave `own_dot`.
template <class T>
struct AddGhostProducts {
    static constexpr const char* name = "ghost-spmv";
    static constexpr Shape shape = Shape::reduction;
    using Value = double;
    const Index* rows;
    const Offset* offsets;
    const Index* columns;
    const double* values;
    Offset nonzeros;
    const T* ghosts;
    int width;
    GhostTarget<T> target;
    const double* own_dot;
    double* result;

    HOST_DEVICE static double join(double a, double b) { return a + b; }
    HOST_DEVICE double operator()(Index i) const {
        const Index place = width == 1 ? i : i / width;
        const int vector = i - place * width;
        double sum = 0;
        for (Offset entry = offsets[place]; entry < offsets[place + 1]; ++entry) {
            sum += values[entry] * ghosts[Offset{columns[entry]} * width + vector];
        }
        const Offset at = Offset{rows[place]} * width + vector;
        double dot = i == 0 ? *own_dot : 0;
        if (target.plain != nullptr) {
            target.plain[at] += static_cast<T>(target.gain * sum);
        }
        if (target.stepped != nullptr) {
            const double step = target.weight * target.inverse_diagonal[rows[place]] * sum;
            target.stepped[at] += static_cast<T>(step);
            dot += target.dot_with_step != nullptr ? target.dot_with_step[at] * step : 0;
        }
        return dot + (target.dot_with_sum != nullptr ? target.dot_with_sum[at] * sum : 0);
    }
    [[nodiscard]] Cost cost(Index n) const {
        const auto entries = static_cast<double>(nonzeros);
        return per_item(n, 12 + 3 * sizeof(T), 4) +
               Cost{entries * (12 + width * sizeof(T)), 2 * width * entries};
    }
};

}  // namespace wavelane::kernels
