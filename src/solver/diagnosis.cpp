#include "solver/diagnosis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "solver/build.hpp"
#include "solver/trust.hpp"

namespace wavelane::solver {
namespace {

using krylov::Ending;

const krylov::MethodEntry& entry_of(Method method) {
    return method_of({std::string(to_string(method))});
}

/// Such as "CG with multigrid".
std::string title_of(const Spec& spec) {
    const krylov::MethodEntry& method = method_of(spec);
    const PreconditionerEntry* part = preconditioner_of(spec);
    if (method.method == Method::direct || part == nullptr ||
        part->preconditioner == Preconditioner::none) {
        return std::string(method.title);
    }
    if (spec.contains("classical") && !spec.parts.front().settings.contains("bounds")) {
        return fmt::format("{} with classical {}", method.title, part->title);
    }
    return spec.parts.front().settings.contains("bounds")
               ? fmt::format("{} with conservative {} in double", method.title, part->title)
               : fmt::format("{} with {}", method.title, part->title);
}

bool is_complex(const PreparedSystem& system) {
    return system.stored().field() != linalg::Field::real;
}

/// A count of rows as the caller sees them.
GlobalIndex callers_rows(GlobalIndex rows, const PreparedSystem& system) {
    return is_complex(system) ? (rows + 1) / 2 : rows;
}

std::string diagonal_fault(const linalg::SystemMatrix& matrix, const PreparedSystem& system) {
    return matrix.diagonal_fault() == linalg::DiagonalFault::zeros
               ? fmt::format("{} of its diagonal entries {}",
                             callers_rows(matrix.zero_diagonals(), system),
                             is_complex(system) ? "have no real part" : "are zero")
               : "its diagonal has both signs";
}

/// Empty unless the method needs a symmetric matrix, and did not get one.
std::string asymmetry_fault(Method method, const PreparedSystem& system) {
    if (method == Method::automatic || system.symmetric() ||
        (method == Method::cg && system.stored().field() == linalg::Field::complex_symmetric)) {
        return {};
    }
    const krylov::MethodEntry& entry = entry_of(method);
    const bool needs_it =
        entry.needs == krylov::Needs::symmetry || entry.needs == krylov::Needs::definiteness;
    return needs_it ? fmt::format("{} needs a {} matrix, and this one is not", entry.title,
                                  is_complex(system) ? "Hermitian" : "symmetric")
                    : "";
}

std::string character_of(const PreparedSystem& system) {
    const linalg::SystemMatrix* matrix = system.matrix();
    if (matrix == nullptr) {
        return fmt::format("the function is {}symmetric", system.symmetric() ? "" : "not ");
    }
    if (is_complex(system)) {
        if (matrix->symmetric()) {
            return "the matrix is Hermitian";
        }
        return system.stored().field() == linalg::Field::complex
                   ? "the matrix is complex"
                   : "the matrix is complex symmetric";
    }
    if (matrix->triangular()) {
        return "the matrix is triangular";
    }
    if (!matrix->symmetric()) {
        return "the matrix is not symmetric";
    }
    if (matrix->diagonal_fault() != linalg::DiagonalFault::none) {
        return "the matrix is indefinite: " + diagonal_fault(*matrix, system);
    }
    if (matrix->has_negative_energy()) {
        return "the matrix is indefinite: its entries' sum has the other sign than its diagonal";
    }
    return fmt::format("the matrix is symmetric with a {} diagonal",
                       matrix->findings().negative_diagonals > 0 ? "negative" : "positive");
}

std::vector<std::string> steps_of_preparation(const PreparedSystem& system) {
    const linalg::Scaling& scaling = system.stored().scaling();
    std::vector<std::string> steps;
    if (const GlobalIndex rows = callers_rows(scaling.fixed_rows, system); rows > 0) {
        steps.push_back(rows == 1 ? "a row that fixes a value was taken out"
                                  : fmt::format("{} rows that fix a value were taken out", rows));
    }
    if (scaling.flips_signs) {
        steps.emplace_back("the rows were given one sign");
    }
    if (scaling.scales_rows || scaling.scales_columns) {
        steps.emplace_back(scaling.scales_columns ? "the rows and columns were scaled"
                                                  : "the rows were scaled");
    }
    if (scaling.balances_blocks) {
        steps.emplace_back("the two blocks were brought to one size");
    }
    if (system.stored().has_free_pressure()) {
        steps.emplace_back("the second field is fixed only up to a constant");
    }
    if (const GlobalIndex parts = callers_rows(system.stored().floating_parts(), system);
        parts > 0) {
        steps.push_back(parts == 1
                            ? "one part is fixed only up to a constant"
                            : fmt::format("{} parts are each fixed only up to a constant", parts));
    }
    if (system.has_given_nullspace()) {
        steps.emplace_back("the null space was given");
    }
    return steps;
}

std::string choice_of(const Attempt& attempt, const PreparedSystem& system,
                      const SolverOptions& options) {
    std::string character = character_of(system);
    switch (attempt.reason) {
        case Reason::suits_the_matrix:
            break;
        case Reason::asked_for:
            if (options.method == Method::direct) {
                return "the direct solver was asked for";
            }
            return options.preconditioner != Preconditioner::automatic
                       ? "this method was asked for"
                       : fmt::format("{} was asked for, and {}", to_string(options.method),
                                     character);
        case Reason::small_factors:
            return "the system is small, and so are its factors";
        case Reason::quicker_than_iterating:
            return character + "; factoring is predicted to be quicker than iterating";
        case Reason::too_small_for_multigrid:
            return character + "; the system is too small to repay a multigrid set-up";
        case Reason::like_a_mass_matrix:
            return character + "; its entries have mostly one sign, as in a mass matrix";
        case Reason::may_be_indefinite:
            return "the matrix may be indefinite";
        case Reason::quick_multigrid_failed:
            return "the quicker multigrid settings did not converge";
        case Reason::iteration_failed:
            return "the iteration failed, or was too slow";
        case Reason::nothing_else_left:
            return "nothing else is left";
    }
    return character;
}

std::string why_no_progress(const PreparedSystem& system) {
    if (system.matrix() != nullptr && system.matrix()->findings().empty_rows > 0) {
        return fmt::format("the matrix is singular, since {} of its rows are zero",
                           callers_rows(system.matrix()->findings().empty_rows, system));
    }
    return "the matrix may be singular, with b outside its range, or too ill-conditioned or badly "
           "scaled for this method";
}

bool has_named_fields(const PreparedSystem& system) {
    return system.stored().structure().given_fields() > 0;
}

constexpr std::string_view advice_on_small_values =
    "if they do not matter, name the fields, or set one-field for a single quantity";

std::string words_for(Obstacle obstacle, const Outcome& outcome, const PreparedSystem& system) {
    const std::string_view which =
        system.preconditions_itself() ? "this matrix" : "the preconditioner's matrix";
    if (obstacle == Obstacle::not_definite) {
        return fmt::format("{} needs a definite matrix, and this one is not: {}",
                           entry_of(outcome.method).title,
                           diagonal_fault(system.stored().prepared(), system));
    }
    if (obstacle == Obstacle::unsuited_to_multigrid) {
        return fmt::format("multigrid does not suit {}: {}", which,
                           diagonal_fault(system.preconditioning_matrix(), system));
    }
    if (obstacle == Obstacle::unsuited_to_blocks) {
        return "a block of the matrix is singular, or does not suit its preconditioner";
    }
    return fmt::format("{} is singular", system.preconditions_itself() ? "the matrix" : which);
}

}  // namespace

std::string reason_for(const Attempt& attempt, const PreparedSystem& system,
                       const SolverOptions& options) {
    const Spec& part = attempt.spec.parts.front();
    std::vector<std::string> clauses = steps_of_preparation(system);
    clauses.push_back(choice_of(attempt, system, options));
    if (part.kind == "jacobi" && options.preconditioner == Preconditioner::automatic &&
        attempt.reason != Reason::nothing_else_left && system.preconditions_itself() &&
        is_dominant(system.preconditioning_matrix())) {
        clauses.back() += ", and the diagonal dominates every row";
    }
    if (!system.preconditions_itself()) {
        clauses.emplace_back(system.has_entries() ? "the preconditioner has a matrix of its own"
                                                  : "there is no matrix for a preconditioner");
    }
    if (part.kind == "amg" && attempt.reason != Reason::quick_multigrid_failed) {
        if (part.contains("given")) {
            clauses.emplace_back("the levels came with it");
        }
        if (part.settings.at("precision") != to_string(options.multigrid.precision)) {
            clauses.emplace_back("its diagonal varies too widely for float");
        }
    }
    return fmt::format("{}", fmt::join(clauses, "; "));
}

std::vector<std::string> warnings_about(const PreparedSystem& system,
                                        const SolverOptions& options) {
    const linalg::SystemMatrix& matrix = system.stored().given();
    std::vector<std::string> warnings;
    if (matrix.triangular()) {
        warnings.emplace_back(
            "the matrix is triangular, and is solved as such; if it is one half of a symmetric "
            "matrix, store both halves or mark the file as symmetric");
    }
    if (matrix.was_sorted_on_host()) {
        warnings.emplace_back(
            "the columns of a row do not ascend, so the matrix was copied and sorted");
    }
    if (matrix.was_renumbered()) {
        warnings.emplace_back(
            "neighbours have distant numbers, so a renumbered copy of the matrix was made");
    }
    if (std::string fault = asymmetry_fault(options.method, system); !fault.empty()) {
        warnings.push_back(std::move(fault));
    }
    if (options.method == Method::direct && options.preconditioner != Preconditioner::automatic &&
        options.preconditioner != Preconditioner::none &&
        options.preconditioner != Preconditioner::lu) {
        warnings.emplace_back("the direct solver uses no preconditioner");
    }
    if (const Structure& structure = system.stored().structure();
        !structure.hints().points.empty() && structure.multipliers() == nullptr &&
        (structure.nodes() == nullptr || structure.nodes()->points.empty())) {
        warnings.emplace_back(amg::unused_coordinates);
    }
    if (system.dropped_nullspace()) {
        warnings.emplace_back("the matrix no longer annihilates the null space, which is left out");
    }
    return warnings;
}

std::string cause_of(const Outcome& outcome, const PreparedSystem& system) {
    if (outcome.obstacle != Obstacle::none) {
        return words_for(outcome.obstacle, outcome, system);
    }
    if (outcome.lost_all_digits()) {
        return "the matrix is singular to working precision";
    }
    std::string asymmetry = asymmetry_fault(outcome.method, system);
    switch (outcome.ending) {
        case Ending::converged:
            return {};
        case Ending::out_of_iterations:
            if (!outcome.above_tolerance && asymmetry.empty()) {
                return fmt::format(
                    "the limit of {} iterations was reached; the residual meets the tolerance, but "
                    "the estimated error, which holds each field to its own size, does not yet",
                    outcome.iterations);
            }
            return fmt::format("the limit of {} iterations was reached{}{}", outcome.iterations,
                               asymmetry.empty() ? "" : "; ", asymmetry);
        case Ending::out_of_time:
            return "the time limit was reached, and x is the best so far";
        case Ending::at_rounding_level:
            if (outcome.small_values == krylov::SmallValues::unresolved) {
                return "the error stopped falling";
            }
            return fmt::format(
                "rounding in double leaves an estimated error of {:.1e}, so the tolerance is out "
                "of "
                "reach; ask for {:.0e} or more",
                outcome.error, 2 * outcome.error);
        case Ending::unverified:
            return "the residual is small, but x may be wrong all the same: this method failed on "
                   "a "
                   "test problem with the same matrix";
        case Ending::inconsistent:
            if (system.has_given_nullspace()) {
                return "b is not consistent: it has a part along the null space, which no x can "
                       "give";
            }
            if (system.stored().has_free_pressure()) {
                return "the second field is fixed only up to a constant, and b is not consistent: "
                       "its "
                       "entries in that field's rows must add up to zero, as where no fluid enters "
                       "or leaves";
            }
            return "the matrix is singular, since its rows add up to zero as in a pure Neumann "
                   "problem, and b is not consistent: its entries must add up to zero too, on each "
                   "connected part";
        case Ending::stagnated:
            return fmt::format("the residual stopped falling at {:.1e}",
                               outcome.norms.prepared.value);
        case Ending::abandoned:
            return "it converged too slowly";
        case Ending::indefinite_matrix:
        case Ending::indefinite_preconditioner:
            break;
    }
    if (!asymmetry.empty()) {
        return asymmetry;
    }
    return outcome.ending == Ending::indefinite_matrix
               ? "p·Ap was not positive, so the matrix is indefinite, singular or not quite "
                 "symmetric, and does not suit CG"
               : "the preconditioner is not positive, so the matrix is indefinite or an eigenvalue "
                 "bound is too low";
}

std::string diagnosis_of(const Outcome& outcome, const Outcome* singular,
                         const PreparedSystem& system) {
    if (singular != nullptr && !outcome.is(Ending::converged) && !outcome.is(Ending::out_of_time)) {
        return cause_of(*singular, system) + ", and no solution was found for this b";
    }
    if (outcome.small_values == krylov::SmallValues::unresolved && !outcome.is(Ending::converged)) {
        return fmt::format(
            "{}; x is right beside its largest value, but not yet in far smaller ones{}{}",
            cause_of(outcome, system), has_named_fields(system) ? "" : "; ",
            has_named_fields(system) ? "" : advice_on_small_values);
    }
    if (!outcome.is(Ending::stagnated)) {
        return cause_of(outcome, system);
    }
    const std::string asymmetry = asymmetry_fault(outcome.method, system);
    return fmt::format("{}; {}", cause_of(outcome, system),
                       asymmetry.empty() ? why_no_progress(system) : asymmetry);
}

std::string note_on(const Outcome& outcome, const PreparedSystem& system) {
    if (!outcome.is(Ending::converged)) {
        return {};
    }
    if (outcome.only_absolute) {
        return "the residual meets the absolute tolerance, which sets no bound on the error";
    }
    if (outcome.above_tolerance) {
        return fmt::format(
            "rounding in double changes the residual by up to {:.1e}, so it cannot meet the "
            "tolerance; the estimated error does",
            outcome.norms.plain.rounding);
    }
    if (outcome.probe_found_singular) {
        return "the matrix is singular to working precision, so x is one of many solutions, and "
               "the error is that from the nearest";
    }
    return outcome.small_values == krylov::SmallValues::costly && !has_named_fields(system)
               ? fmt::format(
                     "much of the time went to values far below x's largest, which may be a trace "
                     "field; {}",
                     advice_on_small_values)
               : "";
}

std::string describe(const Fallback& fallback, const Outcome& outcome,
                     const PreparedSystem& system) {
    switch (fallback.kind) {
        case Fallback::Kind::levels_rebuilt:
            return "the coarse levels of earlier values converged too slowly, and were rebuilt";
        case Fallback::Kind::pivots_pinned:
            return "the matrix was factored again with its free unknowns pinned: " +
                   cause_of(outcome, system);
        case Fallback::Kind::parts_pinned:
            return "the matrix turned out to have parts that nothing holds, and was set up anew";
        case Fallback::Kind::next_attempt:
        case Fallback::Kind::trial_ended:
            break;
    }
    return fmt::format("{} gave way to {}: {}", title_of(fallback.from), title_of(fallback.to),
                       fallback.kind == Fallback::Kind::trial_ended
                           ? "it had used up its share of iterations"
                           : cause_of(outcome, system));
}

}  // namespace wavelane::solver
