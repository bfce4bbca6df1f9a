#include "solver/verdict.hpp"

#include <fmt/core.h>

namespace wavelane::solver {
namespace {

const std::string asymmetry_fault = "CG needs a symmetric matrix, and this one is not";

std::string why_no_progress(const sparse::SystemMatrix& matrix) {
    if (const GlobalIndex empty = matrix.findings().empty_rows; empty > 0) {
        return fmt::format("the matrix is singular, since {} of its rows are zero", empty);
    }
    return "the matrix may be singular, with b outside its range, or too ill-conditioned or badly "
           "scaled for this method";
}

std::string why_not_definite(const sparse::SystemMatrix& matrix) {
    if (!matrix.symmetric()) {
        return asymmetry_fault;
    }
    return "p·Ap was not positive, so the matrix is indefinite, singular or not quite symmetric, "
           "and does not suit CG";
}

std::string note_on(const sparse::ResidualNorms& norms, bool singular, double tolerance) {
    if (norms.plain.value > tolerance) {
        return fmt::format(
            "rounding in double changes the residual by up to {:.1e}, so it cannot meet the "
            "tolerance; the estimated error does",
            norms.plain.rounding);
    }
    return singular ? "the matrix is singular to working precision, so x is one of many solutions, "
                      "and the error is that from the nearest"
                    : "";
}

Verdict at_rounding_level(Method method, const sparse::Refinement& refinement, bool singular) {
    // No other method would get much nearer than this.
    constexpr double nearly_exact = 1e-11;
    const double error = refinement.error_estimate();
    if (singular || error >= 1) {
        return {Status::stalled, "the matrix is singular to working precision", false,
                method == Method::direct};
    }
    return {Status::stalled,
            fmt::format("rounding in double leaves an estimated error of {:.1e}, so the tolerance "
                        "is out of reach; ask for {:.0e} or more",
                        error, 2 * error),
            method == Method::direct || error <= nearly_exact};
}

}  // namespace

Verdict judge(Method method, sparse::Ending ending, const sparse::SystemMatrix& matrix,
              const sparse::Refinement& refinement, const sparse::ErrorEstimator& estimator,
              double tolerance) {
    using sparse::Ending;
    const sparse::ResidualNorms& norms = refinement.norms();
    const bool cg_was_a_mistake = method == Method::cg && !matrix.symmetric();
    switch (ending) {
        case Ending::converged:
            return {.status = Status::converged,
                    .final = true,
                    .note = note_on(norms, estimator.found_singular(), tolerance)};
        case Ending::out_of_iterations:
            return {Status::max_iterations,
                    fmt::format("the limit of {} iterations was reached", refinement.iterations()) +
                        (cg_was_a_mistake ? "; " + asymmetry_fault : ""),
                    true};
        case Ending::at_rounding_level:
            return at_rounding_level(method, refinement, estimator.found_singular());
        case Ending::unverified:
            if (method == Method::direct) {
                return {Status::stalled, "the matrix is singular to working precision", false,
                        true};
            }
            return {Status::stalled,
                    "the residual is small, but x may be wrong all the same: this method failed on "
                    "a test problem with the same matrix"};
        case Ending::inconsistent:
            return {Status::stalled,
                    "the matrix is singular, since its rows add up to zero as in a pure Neumann "
                    "problem, and b is not consistent: its entries must add up to zero too, on "
                    "each connected part",
                    true};
        case Ending::stagnated:
            return {Status::stalled,
                    fmt::format("the residual stopped falling at {:.1e}", norms.prepared.value),
                    false, false,
                    "; " + (cg_was_a_mistake ? asymmetry_fault : why_no_progress(matrix))};
        case Ending::abandoned:
            return {Status::stalled, "factoring will be quicker than the iterations still needed"};
        case Ending::indefinite_matrix:
            return {Status::breakdown, why_not_definite(matrix)};
        case Ending::indefinite_preconditioner:
            break;
    }
    return {Status::breakdown, !matrix.symmetric()
                                   ? asymmetry_fault
                                   : "the preconditioner is not positive, so the matrix is "
                                     "indefinite or an eigenvalue bound is too low"};
}

}  // namespace wavelane::solver
