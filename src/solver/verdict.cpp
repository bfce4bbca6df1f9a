#include "solver/verdict.hpp"

#include <fmt/core.h>

namespace wavelane::solver {
namespace {

const std::string asymmetry_fault = "CG needs a symmetric matrix, and this one is not";

std::string why_no_progress(const sparse::SystemMatrix& matrix) {
    if (const GlobalIndex empty = matrix.findings().empty_rows; empty > 0) {
        return fmt::format("the matrix is singular, since {} of its rows are zero", empty);
    }
    if (matrix.annihilates_constants()) {
        return "the matrix is singular, since its rows add up to zero; b must add up to zero on "
               "each connected part";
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

}  // namespace

Verdict judge(Method method, sparse::Ending ending, const sparse::SystemMatrix& matrix,
              const sparse::Refinement& refinement) {
    using sparse::Ending;
    const sparse::ResidualNorms& norms = refinement.norms();
    const bool cg_was_a_mistake = method == Method::cg && !matrix.symmetric();
    switch (ending) {
        case Ending::converged:
            return {Status::converged, {}, true};
        case Ending::out_of_iterations:
            return {Status::max_iterations,
                    fmt::format("the limit of {} iterations was reached", refinement.iterations()) +
                        (cg_was_a_mistake ? "; " + asymmetry_fault : ""),
                    true};
        case Ending::at_rounding_level:
            if (norms.rounding > 1e-3) {
                return {Status::stalled, "the matrix is singular to working precision", false,
                        method == Method::direct};
            }
            return {Status::stalled,
                    fmt::format("rounding in double changes the residual by up to {:.1e}, so the "
                                "tolerance is out of reach; ask for {:.0e} or more",
                                norms.rounding, 2 * norms.whole),
                    true};
        case Ending::inconsistent:
            return {Status::stalled,
                    "the matrix is singular, since its rows add up to zero as in a pure Neumann "
                    "problem, and b is not consistent: its entries must add up to zero too; no x "
                    "has a smaller residual",
                    true};
        case Ending::stagnated:
            return {Status::stalled,
                    fmt::format("the residual stopped falling at {:.1e}", norms.whole), false,
                    false, "; " + (cg_was_a_mistake ? asymmetry_fault : why_no_progress(matrix))};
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
