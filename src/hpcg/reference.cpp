#include "hpcg/reference.hpp"

#include "hpcg/border.hpp"
#include "hpcg/options.hpp"
#include "kernels/hpcg/reference.hpp"
#include "kernels/sparse/gauss_seidel.hpp"
#include "sparse/front_schedule.hpp"

namespace wavelane::hpcg {
namespace {

/// The hyperplanes x + 2y + 4z (Lamport, 1974): the fronts that level scheduling would find,
/// without bringing the matrix to the host.
sparse::FrontSchedule schedule_of(device::Executor& device, kernels::GridBox box) {
    std::vector<Index> front_of(box.points());
    for (Index i = 0; i < box.points(); ++i) {
        const kernels::GridPoint point = box.point(i);
        front_of[i] = point.x + 2 * point.y + 4 * point.z;
    }
    return {device, front_of};
}

class ReferenceMatrix final : public sparse::Operator {
public:
    ReferenceMatrix(const sparse::Context& context, const Level& level)
        : device_(context.device),
          matrix_(level.matrix.view()),
          border_(context, level, Border::Order::natural),
          y_(device_, matrix_.rows) {}

    kernels::AnyVector apply(const double* x, double* dot) override {
        border_.multiply(x, y_.data(), dot, [&](double* own_dot) {
            device_.launch(matrix_.rows,
                           kernels::ReferenceMultiply{{}, matrix_, x, y_.data(), own_dot});
        });
        return y_.data();
    }

private:
    device::Executor& device_;
    kernels::Csr matrix_;
    Border border_;
    Buffer<double> y_;
};

class ReferenceCycle final : public sparse::Operator {
public:
    ReferenceCycle(const sparse::Context& context, const Problem& levels)
        : device_(context.device),
          levels_(levels),
          own_b_(device_, context.comm.alone() ? 0 : levels[0].box.points()) {
        for (const Level& level : levels) {
            schedules_.push_back(schedule_of(device_, level.box));
            borders_.emplace_back(context, level, Border::Order::natural);
            solutions_.emplace_back(device_, level.box.points());
        }
    }

    kernels::AnyVector apply(const double* r, double* dot) override {
        const double* z = cycle(0, r);
        device_.launch(levels_[0].box.points(), kernels::Dot{{}, r, z, dot});
        return z;
    }

private:
    const double* cycle(std::size_t depth, const double* b) {
        const Level& level = levels_[depth];
        double* x = solutions_[depth].data();
        device_.zero(x, level.box.points());
        sweep(depth, b, x);
        if (depth + 1 < levels_.size()) {
            const Index coarse_rows = levels_[depth + 1].box.points();
            double* coarse_b = levels_[depth + 1].b.data();
            const Index* injected = level.injected.data();
            Border& border = borders_[depth];
            border.start(x);
            device_.launch(coarse_rows, kernels::ReferenceRestrict{level.matrix.view(), injected, b,
                                                                   x, coarse_b});
            border.finish();
            border.restrict_to(coarse_b);
            const double* coarse_x = cycle(depth + 1, coarse_b);
            device_.launch(coarse_rows, kernels::ReferenceProlong{injected, coarse_x, x});
            sweep(depth, without_ghosts(depth, b, x), x);
        }
        return x;
    }

    /// A sweep fetches its ghosts once, so they can move to the right-hand side.
    const double* without_ghosts(std::size_t depth, const double* b, const double* x) {
        Border& border = borders_[depth];
        if (border.empty()) {
            return b;
        }
        border.start(x);
        device_.launch(levels_[depth].box.points(), kernels::Convert<double>{b, own_b_.data()});
        border.finish();
        border.add(-1, own_b_.data());
        return own_b_.data();
    }

    void sweep(std::size_t depth, const double* b, double* x) {
        const kernels::Csr a = levels_[depth].matrix.view();
        for (const auto& fronts : {schedules_[depth].forward(), schedules_[depth].backward()}) {
            device_.launch(a.rows, kernels::GaussSeidelSweep<double>{fronts, a.offsets, a.columns,
                                                                     a.values, a.nonzeros, b, x});
        }
    }

    device::Executor& device_;
    const Problem& levels_;
    std::vector<sparse::FrontSchedule> schedules_;
    std::vector<Border> borders_;
    std::vector<Buffer<double>> solutions_;
    Buffer<double> own_b_;
};

}  // namespace

Convergence run_reference(const sparse::Context& context, Problem problem) {
    for (Level& level : problem) {
        level.move_to(context.device);
    }
    const Level& finest = problem.front();
    ReferenceMatrix matrix(context, finest);
    ReferenceCycle cycle(context, problem);
    Solver solver(context, finest.box.points(), matrix, cycle);
    return solver.solve(finest.b.data(), 0, reference_iterations);
}

}  // namespace wavelane::hpcg
