#include "hpcg/reference.hpp"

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
    ReferenceMatrix(device::Executor& device, const kernels::Csr& matrix)
        : device_(device), matrix_(matrix), y_(device, matrix.rows) {}

    kernels::AnyVector apply(const double* x, double* dot) override {
        device_.launch(matrix_.rows, kernels::ReferenceMultiply{{}, matrix_, x, y_.data(), dot});
        return y_.data();
    }

private:
    device::Executor& device_;
    kernels::Csr matrix_;
    Buffer<double> y_;
};

class ReferenceCycle final : public sparse::Operator {
public:
    ReferenceCycle(device::Executor& device, const Problem& levels)
        : device_(device), levels_(levels) {
        for (const Level& level : levels) {
            schedules_.push_back(schedule_of(device, level.box));
            solutions_.emplace_back(device, level.box.points());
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
            device_.launch(coarse_rows, kernels::ReferenceRestrict{level.matrix.view(), injected, b,
                                                                   x, coarse_b});
            const double* coarse_x = cycle(depth + 1, coarse_b);
            device_.launch(coarse_rows, kernels::ReferenceProlong{injected, coarse_x, x});
            sweep(depth, b, x);
        }
        return x;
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
    std::vector<Buffer<double>> solutions_;
};

}  // namespace

Convergence run_reference(sparse::Context context, Problem problem) {
    for (Level& level : problem) {
        level.move_to(context.device);
    }
    const Level& finest = problem.front();
    ReferenceMatrix matrix(context.device, finest.matrix.view());
    ReferenceCycle cycle(context.device, problem);
    Solver solver(context, finest.box.points(), matrix, cycle);
    return solver.solve(finest.b.data(), 0, reference_iterations);
}

}  // namespace wavelane::hpcg
