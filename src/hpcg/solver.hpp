#pragma once

#include <memory>
#include <vector>

#include "sparse/iteration.hpp"

namespace wavelane::hpcg {

/// The course of one solve.
struct Convergence {
    double initial_residual = 0;
    std::vector<double> history{1};  ///< Scaled residuals, from iteration 0.
    bool reached = false;

    [[nodiscard]] int iterations() const { return static_cast<int>(history.size()) - 1; }
};

/// CG as HPCG runs it: from zero, and judged by the residual that the recurrence gives.
class Solver {
public:
    /// The operators must outlive it.
    Solver(const sparse::Context& context, Index rows, sparse::Operator& matrix,
           sparse::Operator& preconditioner)
        : context_(context), rows_(rows), cg_(make_cg(context, rows, matrix, preconditioner)) {}

    Convergence solve(const double* b, double tolerance, int max_iterations);

    /// How far the last solve ended from a solution of ones.
    [[nodiscard]] double largest_error() const;

private:
    sparse::Context context_;
    Index rows_;
    std::unique_ptr<sparse::Iteration> cg_;
};

}  // namespace wavelane::hpcg
