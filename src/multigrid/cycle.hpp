#pragma once

#include <utility>
#include <vector>

#include "kernels/sparse/transposed_product.hpp"
#include "multigrid/level.hpp"
#include "sparse/operator.hpp"

namespace wavelane::multigrid {

/// One V-cycle from zero. It is symmetric if the matrix is, so that CG may use it.
template <class T>
class Cycle final : public sparse::Operator {
public:
    Cycle(sparse::Context context, std::vector<Level<T>> levels)
        : context_(context), levels_(std::move(levels)) {}

    kernels::AnyVector apply(const double* r, double* dot) override {
        const Level<T>& level = finest();
        context_.device.launch(level.matrix.rows, kernels::EnterCycle<T>{r, level.first_step()});
        if (!level.solver && !level.gauss_seidel) {
            return descend(0, dot);
        }
        const T* z = descend(0, nullptr);
        context_.device.launch(level.matrix.rows, kernels::Dot{{}, r, z, dot});
        return z;
    }

    Level<T>& finest() { return levels_.front(); }

private:
    /// Expects b, and the first smoothing step in x. Returns the level's answer.
    const T* descend(std::size_t depth, double* dot) {
        const Level<T>& level = levels_[depth];
        T* x = level.x.data();
        T* spare = level.spare.data();
        if (level.solver) {
            level.solver->solve(level.b.data(), x);
            return x;
        }
        for (std::size_t step = level.gauss_seidel ? 0 : 1; step < level.weights.size(); ++step) {
            smooth(level, step, x, spare, nullptr);
        }
        if (depth + 1 < levels_.size()) {
            const auto& [device, comm] = context_;
            const Level<T>& coarse = levels_[depth + 1];
            comm.update_ghosts(x, level.matrix.rows);
            device.launch(kernels::CycleResidual<T>{level.matrix, x, level.b.data(), spare});
            restrict_to(coarse, level, spare);
            const T* correction = descend(depth + 1, nullptr);
            comm.update_ghosts(correction, coarse.matrix.rows);
            device.launch(kernels::Prolong<T>{level.prolongator.view(), correction,
                                              static_cast<T>(level.correction_gain), x});
        }
        for (std::size_t step = 0; step < level.weights.size(); ++step) {
            smooth(level, step, x, spare, step + 1 == level.weights.size() ? dot : nullptr);
        }
        return x;
    }

    void restrict_to(const Level<T>& coarse, const Level<T>& level, const T* r) {
        const auto& [device, comm] = context_;
        const TransposedRestriction& transposed = level.transposed;
        const Index rows = level.matrix.rows;
        if (transposed.sums.size() == 0) {
            comm.update_ghosts(r, rows);
            device.launch(kernels::Restrict<T>{level.restriction.view(), r, coarse.first_step()});
            return;
        }
        const kernels::FixedPointSums sums{transposed.sums.data(), transposed.largest_input.data(),
                                           transposed.largest_column};
        device.launch(rows, kernels::LargestMagnitude{{}, r, transposed.largest_input.data()});
        device.launch(rows, kernels::ScatterTransposed<T>{level.prolongator.view(), r, sums});
        device.launch(coarse.matrix.rows, kernels::FinishTransposed<T>{sums, coarse.first_step()});
    }

    /// Leaves the step's result in `x`, for which it may swap the two vectors.
    void smooth(const Level<T>& level, std::size_t step, T*& x, T*& spare, double* dot) {
        context_.comm.update_ghosts(x, level.matrix.rows);
        if (level.gauss_seidel) {
            level.gauss_seidel->sweep(level.b.data(), x);
            return;
        }
        const kernels::Smooth<T> kernel{level.matrix,
                                        x,
                                        level.b.data(),
                                        level.inverse_diagonal.data(),
                                        static_cast<T>(level.weights[step]),
                                        spare};
        if (dot != nullptr) {
            context_.device.launch(kernels::SmoothAndDot<T>{kernel, dot});
        } else {
            context_.device.launch(kernel);
        }
        std::swap(x, spare);
    }

    sparse::Context context_;
    std::vector<Level<T>> levels_;
};

}  // namespace wavelane::multigrid
