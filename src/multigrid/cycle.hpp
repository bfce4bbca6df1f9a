#pragma once

#include <utility>
#include <vector>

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
        const Level<T>& finest = levels_.front();
        context_.device.launch(finest.matrix.rows, kernels::EnterCycle<T>{r, finest.first_step()});
        if (!finest.solver) {
            return descend(0, dot);
        }
        const T* z = descend(0, nullptr);
        context_.device.launch(finest.matrix.rows, kernels::Dot{{}, r, z, dot});
        return z;
    }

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
        for (std::size_t step = 1; step < level.weights.size(); ++step) {
            smooth(level, step, x, spare, nullptr);
        }
        if (depth + 1 < levels_.size()) {
            const auto& [device, comm] = context_;
            const Level<T>& coarse = levels_[depth + 1];
            comm.update_ghosts(x, level.matrix.rows);
            device.launch(kernels::CycleResidual<T>{level.matrix, x, level.b.data(), spare});
            comm.update_ghosts(spare, level.matrix.rows);
            device.launch(
                kernels::Restrict<T>{level.restriction.view(), spare, coarse.first_step()});
            const T* correction = descend(depth + 1, nullptr);
            comm.update_ghosts(correction, coarse.matrix.rows);
            device.launch(kernels::Prolong<T>{level.prolongator.view(), correction, x});
        }
        for (std::size_t step = 0; step < level.weights.size(); ++step) {
            smooth(level, step, x, spare, step + 1 == level.weights.size() ? dot : nullptr);
        }
        return x;
    }

    /// Writes the step's result to `spare`, and swaps the two.
    void smooth(const Level<T>& level, std::size_t step, T*& x, T*& spare, double* dot) {
        context_.comm.update_ghosts(x, level.matrix.rows);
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
