#pragma once

#include <utility>
#include <vector>

#include "kernels/sparse/transposed_product.hpp"
#include "multigrid/level.hpp"
#include "sparse/operator.hpp"

namespace wavelane::multigrid {

/// Whether this rank's part of a cycle can take several vectors at once.
template <class T>
bool can_be_wide(const std::vector<Level<T>>& levels) {
    const Level<T>& last = levels.back();
    return (levels.size() > 1 || last.handover) && !levels.front().gauss_seidel &&
           levels.front().transposed.sums.data() == nullptr &&
           (!last.solver || last.solver->dense_inverse() != nullptr);
}

/// One V-cycle from zero, on `Width` interleaved vectors. It is symmetric if the matrix is, so that
/// CG may use it. The levels must outlive it.
template <class T, int Width = 1>
class Cycle final : public sparse::Operator {
public:
    Cycle(const sparse::Context& context, const std::vector<Level<T>>& levels)
        : context_(context), levels_(levels) {
        for (const Level<T>& level : levels) {
            const Offset size = Offset{level.matrix.rows} * Width;
            vectors_.push_back(
                {{context.device, size}, {context.device, size}, {context.device, size}});
            if (level.handover) {
                vectors_.back().crossing.emplace(context.device, *level.handover);
            }
        }
    }

    kernels::AnyVector apply(const double* r, double* dot) override {
        const Level<T>& level = levels_.front();
        enter(0, r);
        if (!level.solver && !level.gauss_seidel) {
            return descend(0, dot);
        }
        const T* z = descend(0, nullptr);
        context_.device.launch(level.matrix.rows, kernels::Dot{{}, r, z, dot});
        return z;
    }

private:
    /// A coarse level's vectors as they were before its handover, and their ways there and back.
    struct Crossing {
        Crossing(device::Executor& device, const Handover& handover)
            : rows(static_cast<Index>(handover.from.count(handover.comm.rank()))),
              no_diagonal(device::Buffer<T>::zeros(device, rows)),
              b(device, Offset{rows} * Width),
              x(device, b.size()),
              widened(device, handover.to.count(handover.comm.rank()) * Width),
              there(comm::Exchange::between(device, handover.comm, handover.from, handover.to)),
              back(comm::Exchange::between(device, handover.comm, handover.to, handover.from)) {}

        Index rows;
        device::Buffer<T> no_diagonal;
        device::Buffer<T> b;
        device::Buffer<T> x;
        device::Buffer<double> widened;
        comm::Exchange there;
        comm::Exchange back;
    };

    struct WorkVectors {
        device::Buffer<T> b;
        device::Buffer<T> x;
        device::Buffer<T> spare;
        std::optional<Crossing> crossing;
    };

    [[nodiscard]] kernels::FirstStep<T, Width> first_step(std::size_t depth) const {
        return {levels_[depth].inverse_diagonal.data(),
                static_cast<T>(levels_[depth].weights.front()), vectors_[depth].b.data(),
                vectors_[depth].x.data()};
    }

    void enter(std::size_t depth, const double* r) {
        context_.device.launch(levels_[depth].matrix.rows * kernels::Batch<T, Width>::parts,
                               kernels::EnterCycle<T, Width>{r, first_step(depth)});
    }

    template <class Kernel>
    void multiply(const Kernel& kernel, const std::shared_ptr<sparse::GhostBlock>& ghosts) const {
        sparse::launch_product(context_, kernel, ghosts.get());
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
        if (depth + 1 < levels_.size() || level.handover) {
            multiply(kernels::CycleResidual<T, Width>{level.matrix, x, b, spare}, level.ghosts);
            multiply(kernels::Prolong<T, Width>{level.prolongator.view(), correct(depth, spare),
                                                static_cast<T>(level.correction_gain), x},
                     level.transfer_ghosts.prolongator);
        }
        for (std::size_t step = 0; step < level.weights.size(); ++step) {
            smooth(level, step, b, x, spare, step + 1 == level.weights.size() ? dot : nullptr);
        }
        return x;
    }

    /// The next level's answer to this level's residual.
    const T* correct(std::size_t depth, const T* r) {
        std::optional<Crossing>& crossing = vectors_[depth].crossing;
        if (!crossing) {
            restrict_to(levels_[depth], r, first_step(depth + 1));
            return descend(depth + 1, nullptr);
        }
        restrict_to(levels_[depth], r,
                    {crossing->no_diagonal.data(), 0, crossing->b.data(), crossing->x.data()});
        const bool goes_on = depth + 1 < levels_.size();
        T* gathered = goes_on ? vectors_[depth + 1].b.data() : nullptr;
        crossing->there.start(crossing->b.data(), gathered, Width);
        crossing->there.finish();
        const T* answer = nullptr;
        if (goes_on) {
            double* widened = crossing->widened.data();
            context_.device.launch(static_cast<Index>(crossing->widened.size()),
                                   kernels::Convert<double>{gathered, widened});
            enter(depth + 1, widened);
            answer = descend(depth + 1, nullptr);
        }
        crossing->back.start(answer, crossing->x.data(), Width);
        crossing->back.finish();
        return crossing->x.data();
    }

    void restrict_to(const Level<T>& level, const T* r,
                     const kernels::FirstStep<T, Width>& coarse) {
        const TransposedRestriction& transposed = level.transposed;
        const std::shared_ptr<sparse::GhostBlock>& ghosts = level.transfer_ghosts.restriction;
        if (transposed.sums.data() == nullptr) {
            multiply(kernels::Restrict<T, Width>{level.restriction.view(), r, coarse}, ghosts);
        } else if constexpr (Width == 1) {
            device::Executor& device = context_.device;
            const Index rows = level.matrix.rows;
            const kernels::FixedPointSums sums{
                transposed.sums.data(), transposed.largest_input.data(), transposed.largest_column};
            device.launch(rows, kernels::LargestMagnitude{{}, r, transposed.largest_input.data()});
            device.launch(rows, kernels::ScatterTransposed<T>{level.prolongator.view(), r, sums});
            device.launch(static_cast<Index>(transposed.sums.size()),
                          kernels::FinishTransposed<T>{sums, coarse});
            if (ghosts) {
                ghosts->add_product(r, coarse.ghost_target());
            }
        }
    }

    /// Leaves the step's result in `x`, for which it may swap the two vectors.
    void smooth(const Level<T>& level, std::size_t step, const T* b, T*& x, T*& spare,
                double* dot) {
        if (level.gauss_seidel) {
            // Between ranks this is a step of Jacobi's: the ghosts' part goes to the right-hand
            // side.
            if (level.ghosts) {
                context_.device.launch(level.matrix.rows, kernels::Convert<T>{b, spare});
                level.ghosts->add_product(x, kernels::GhostTarget<T>{.plain = spare, .gain = -1});
            }
            level.gauss_seidel->sweep(level.ghosts ? spare : b, x);
            return;
        }
        const kernels::Smooth<T, Width> kernel{
            level.matrix, x, b, level.inverse_diagonal.data(), static_cast<T>(level.weights[step]),
            spare};
        if (dot != nullptr) {
            multiply(kernels::SmoothAndDot<T, Width>{kernel, dot}, level.ghosts);
        } else {
            multiply(kernel, level.ghosts);
        }
        std::swap(x, spare);
    }

    sparse::Context context_;
    const std::vector<Level<T>>& levels_;
    std::vector<WorkVectors> vectors_;
};

}  // namespace wavelane::multigrid
