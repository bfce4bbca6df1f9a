#include "solver/verdict.hpp"

#include <fmt/core.h>

namespace wavelane::solver {
namespace {

const std::string asymmetry_fault = "CG needs a symmetric matrix, and this one is not";

std::string why_no_progress(const sparse::SystemMatrix& matrix) {
    if (const Index empty = matrix.findings().empty_rows; empty > 0) {
        return fmt::format("the matrix is singular, since {} of its rows are zero", empty);
    }
    return "the matrix may be singular, with b outside its range, or too ill-conditioned";
}

std::string why_not_definite(const sparse::SystemMatrix& matrix, std::string_view evidence) {
    if (!matrix.symmetric()) {
        return asymmetry_fault;
    }
    return fmt::format("CG needs a definite matrix, and this one is indefinite or singular ({})",
                       evidence);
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
                return {Status::stalled, "the matrix is singular to working precision"};
            }
            return {Status::stalled,
                    fmt::format("rounding x to double changes the residual by up to {:.1e}, so the "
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
                    fmt::format("the residual stopped falling at {:.1e}; {}", norms.whole,
                                cg_was_a_mistake ? asymmetry_fault : why_no_progress(matrix))};
        case Ending::abandoned:
            return {Status::stalled, "factoring will be quicker than the iterations still needed"};
        case Ending::indefinite_matrix:
            return {Status::breakdown, why_not_definite(matrix, "p·Ap was not positive")};
        case Ending::indefinite_preconditioner:
            break;
    }
    return {Status::breakdown, why_not_definite(matrix, "the preconditioner was not positive")};
}

}  // namespace wavelane::solver
