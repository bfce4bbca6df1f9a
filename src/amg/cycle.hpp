#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "amg/level.hpp"

namespace wavelane::amg {

/// One V-cycle from zero, on `Width` interleaved vectors. It is symmetric if the matrix is, so that
/// CG may use it.
template <class T, int Width = 1>
class Cycle : public linalg::Operator {
public:
    explicit Cycle(std::shared_ptr<const Hierarchy<T>> levels)
        : Operator(levels->front().matrix->context(), levels->front().matrix->rows() * Width),
          owner_(std::move(levels)),
          levels_(*owner_),
          device_(context().device) {
        for (const Level<T>& level : levels_) {
            const Offset length = Offset{level.matrix->rows()} * Width;
            vectors_.push_back({{device_, length}, {device_, length}, {device_, length}});
            if (level.handover) {
                vectors_.back().crossing.emplace(device_, *level.handover);
            }
        }
    }

    void apply(const double* in, double* out) override {
        enter(0, in);
        device_.launch(size(), kernels::Convert<double>{descend(0, nullptr).x, out});
    }

    kernels::AnyVector apply_and_dot(const double* in, double* /*out*/, double* dot) override {
        enter(0, in);
        const Answer answer = descend(0, dot);
        if (!answer.has_dot) {
            device_.launch(size(), kernels::Dot{{}, in, answer.x, dot});
        }
        return answer.x;
    }

    [[nodiscard]] bool recordable() const override {
        return std::ranges::all_of(levels_, [](const Level<T>& level) {
            return level.solver ? level.solver->recordable()
                                : level.smoothers_are(&precond::Smoother<T>::recordable);
        });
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

    struct Answer {
        const T* x;
        bool has_dot;
    };

    [[nodiscard]] kernels::FirstStep<T, Width> first_step(std::size_t depth) const {
        const Level<T>& level = levels_[depth];
        return {level.inverse_diagonal->data(),
                static_cast<T>(level.solver ? 0 : level.presmoother->first_weight()),
                vectors_[depth].b.data(), vectors_[depth].x.data()};
    }

    void enter(std::size_t depth, const double* r) {
        device_.launch(levels_[depth].matrix->rows() * kernels::Batch<T, Width>::parts,
                       kernels::EnterCycle<T, Width>{r, first_step(depth)});
    }

    /// Expects b, and the first smoothing step in x.
    Answer descend(std::size_t depth, double* dot) {
        const Level<T>& level = levels_[depth];
        const WorkVectors& own = vectors_[depth];
        precond::Iterate<T> v{own.b.data(), own.x.data(), own.spare.data(), Width};
        if (level.solver) {
            level.solver->solve(v.b, v.x, Width);
            return {v.x, false};
        }
        level.presmoother->finish_from_zero(v);
        if (const auto& prolongator = level.transfer.prolongator) {
            level.matrix->launch(
                kernels::Residual<T, Width>{level.matrix->rounded(), v.x, v.b, v.spare});
            prolongator->launch(
                kernels::Prolong<T, Width>{prolongator->rounded(), correct(depth, v.spare),
                                           static_cast<T>(level.correction_gain), v.x});
        }
        const bool has_dot = level.postsmoother->smooth(v, dot);
        return {v.x, has_dot};
    }

    /// The next level's answer to this level's residual.
    const T* correct(std::size_t depth, const T* r) {
        std::optional<Crossing>& crossing = vectors_[depth].crossing;
        if (!crossing) {
            restrict_to(levels_[depth], r, first_step(depth + 1));
            return descend(depth + 1, nullptr).x;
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
            device_.launch(static_cast<Index>(crossing->widened.size()),
                           kernels::Convert<double>{gathered, widened});
            enter(depth + 1, widened);
            answer = descend(depth + 1, nullptr).x;
        }
        crossing->back.start(answer, crossing->x.data(), Width);
        crossing->back.finish();
        return crossing->x.data();
    }

    void restrict_to(const Level<T>& level, const T* r,
                     const kernels::FirstStep<T, Width>& coarse) {
        if (const auto& restriction = level.transfer.restriction) {
            restriction->launch(kernels::Restrict<T, Width>{restriction->rounded(), r, coarse});
        } else if constexpr (Width == 1) {
            const ImplicitRestriction& implicit = *level.transfer.implicit;
            const Index rows = level.matrix->rows();
            const kernels::FixedPointSums sums{implicit.sums.data(), implicit.largest_input.data(),
                                               implicit.largest_column};
            device_.launch(rows, kernels::LargestMagnitude{{}, r, implicit.largest_input.data()});
            device_.launch(rows, kernels::ScatterTransposed<T>{
                                     level.transfer.prolongator->rounded(), r, sums});
            device_.launch(static_cast<Index>(implicit.sums.size()),
                           kernels::FinishTransposed<T>{sums, coarse});
            if (implicit.ghosts) {
                implicit.ghosts->add_product(r, coarse.ghost_target());
            }
        }
    }

    std::shared_ptr<const Hierarchy<T>> owner_;
    const Hierarchy<T>& levels_;
    device::Executor& device_;
    std::vector<WorkVectors> vectors_;
};

}  // namespace wavelane::amg
