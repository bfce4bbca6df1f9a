#pragma once

#include <utility>
#include <vector>

#include "kernels/sparse/transposed_product.hpp"
#include "multigrid/level.hpp"
#include "sparse/operator.hpp"

namespace wavelane::multigrid {

/// Whether a cycle on these levels can take several vectors at once.
template <class T>
bool can_be_wide(const std::vector<Level<T>>& levels) {
    const Level<T>& last = levels.back();
    return levels.size() > 1 && !levels.front().gauss_seidel &&
           levels.front().transposed.sums.size() == 0 &&
           (!last.solver || last.solver->dense_inverse() != nullptr);
}

/// One V-cycle from zero, on `Width` interleaved vectors. It is symmetric if the matrix is, so that
/// CG may use it. The levels must outlive it.
template <class T, int Width = 1>
class Cycle final : public sparse::Operator {
public:
    Cycle(sparse::Context context, const std::vector<Level<T>>& levels)
        : context_(context), levels_(levels) {
        for (const Level<T>& level : levels) {
            const Offset size = Offset{level.matrix.rows} * Width;
            vectors_.push_back(
                {{context.device, size}, {context.device, size}, {context.device, size}});
        }
    }

    kernels::AnyVector apply(const double* r, double* dot) override {
        const Level<T>& level = levels_.front();
        context_.device.launch(level.matrix.rows * kernels::Batch<T, Width>::parts,
                               kernels::EnterCycle<T, Width>{r, first_step(0)});
        if (!level.solver && !level.gauss_seidel) {
            return descend(0, dot);
        }
        const T* z = descend(0, nullptr);
        context_.device.launch(level.matrix.rows, kernels::Dot{{}, r, z, dot});
        return z;
    }

private:
    struct WorkVectors {
        device::Buffer<T> b;
        device::Buffer<T> x;
        device::Buffer<T> spare;
    };

    [[nodiscard]] kernels::FirstStep<T, Width> first_step(std::size_t depth) const {
        return {levels_[depth].inverse_diagonal.data(),
                static_cast<T>(levels_[depth].weights.front()), vectors_[depth].b.data(),
                vectors_[depth].x.data()};
    }

    template <class Kernel>
    void multiply(const Kernel& kernel) const {
        sparse::launch_product(context_, kernel);
    }

    /// Expects b, and the first smoothing step in x. Returns the level's answer.
    const T* descend(std::size_t depth, double* dot) {
        const Level<T>& level = levels_[depth];
        const T* b = vectors_[depth].b.data();
        T* x = vectors_[depth].x.data();
        T* spare = vectors_[depth].spare.data();
        if (level.solver) {
            level.solver->solve(b, x, Width);
            return x;
        }
        for (std::size_t step = level.gauss_seidel ? 0 : 1; step < level.weights.size(); ++step) {
            smooth(level, step, b, x, spare, nullptr);
        }
        if (depth + 1 < levels_.size()) {
            multiply(kernels::CycleResidual<T, Width>{level.matrix, x, b, spare});
            restrict_from(depth, spare);
            multiply(kernels::Prolong<T, Width>{level.prolongator.view(),
                                                descend(depth + 1, nullptr),
                                                static_cast<T>(level.correction_gain), x});
        }
        for (std::size_t step = 0; step < level.weights.size(); ++step) {
            smooth(level, step, b, x, spare, step + 1 == level.weights.size() ? dot : nullptr);
        }
        return x;
    }

    void restrict_from(std::size_t depth, const T* r) {
        const Level<T>& level = levels_[depth];
        const TransposedRestriction& transposed = level.transposed;
        if (transposed.sums.size() == 0) {
            multiply(
                kernels::Restrict<T, Width>{level.restriction.view(), r, first_step(depth + 1)});
        } else if constexpr (Width == 1) {
            device::Executor& device = context_.device;
            const Index rows = level.matrix.rows;
            const kernels::FixedPointSums sums{
                transposed.sums.data(), transposed.largest_input.data(), transposed.largest_column};
            device.launch(rows, kernels::LargestMagnitude{{}, r, transposed.largest_input.data()});
            device.launch(rows, kernels::ScatterTransposed<T>{level.prolongator.view(), r, sums});
            device.launch(levels_[depth + 1].matrix.rows,
                          kernels::FinishTransposed<T>{sums, first_step(depth + 1)});
        }
    }

    /// Leaves the step's result in `x`, for which it may swap the two vectors.
    void smooth(const Level<T>& level, std::size_t step, const T* b, T*& x, T*& spare,
                double* dot) {
        if (level.gauss_seidel) {
            level.gauss_seidel->sweep(b, x);
            return;
        }
        const kernels::Smooth<T, Width> kernel{
            level.matrix, x, b, level.inverse_diagonal.data(), static_cast<T>(level.weights[step]),
            spare};
        if (dot != nullptr) {
            multiply(kernels::SmoothAndDot<T, Width>{kernel, dot});
        } else {
            multiply(kernel);
        }
        std::swap(x, spare);
    }

    sparse::Context context_;
    const std::vector<Level<T>>& levels_;
    std::vector<WorkVectors> vectors_;
};

}  // namespace wavelane::multigrid
