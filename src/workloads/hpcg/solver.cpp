#include "workloads/hpcg/solver.hpp"

#include <cmath>

namespace wavelane::hpcg {

Convergence Solver::solve(const double* b, double tolerance, int max_iterations) {
    const double norm =
        std::sqrt(context_.reduce(rows_, kernels::ScaleAndShift{{}, b, 1, 0, cg_->residual()}));
    Convergence course{.initial_residual = norm};
    const auto observe = [&](double residual) {
        course.history.push_back(residual / norm);
        return true;
    };
    const krylov::PassResult pass = cg_->run({.start = norm,
                                              .target = tolerance * norm,
                                              .max_iterations = max_iterations,
                                              .observe = observe});
    course.reached = pass.stop == kernels::Stop::reached;
    context_.device.wait();
    return course;
}

double Solver::largest_error() const {
    double* error = cg_->residual();
    context_.device.reduce(rows_, kernels::ScaleAndShift{{}, cg_->correction(), 1, -1, error});
    return context_.reduce(rows_, kernels::LargestMagnitude{{}, error});
}

}  // namespace wavelane::hpcg
