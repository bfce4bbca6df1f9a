#include "solver/coupled/coupled_plan.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "solver/cost_model.hpp"
#include "solver/multigrid_choice.hpp"
#include "solver/trust.hpp"
#include "wavelane/error.hpp"

namespace wavelane::solver {
namespace {

// What a whole solve costs, in solves of high-order elements with as many rows and entries. They
// were measured on one Zen 5 core, at 5e4 to 2e5 rows.
constexpr double cost_with_constraints = 2;
constexpr double cost_of_symmetric_saddle = 0.8;
constexpr double cost_of_convected_saddle = 6;
constexpr double cost_of_cells = 2.7;
constexpr double cost_of_solid = 1.6;
constexpr double cost_of_bare_solid = 2.2;
/// Factors take several times the memory, so these methods give way only to a clear gain.
constexpr double gain_to_leave_for_factors = 1.5;
/// Once CG has found a solid's rotations, it converges about three times as fast as before.
constexpr double gain_to_leave_bare_solid = 4;
/// Their residuals stand still at first, and longest where a solid's rotations are not known.
constexpr int first_review = 16;
constexpr int first_review_of_bare_solid = 32;
/// From this size on, ordering a network for a look at its factors adds a third to its solve.
constexpr GlobalIndex rows_of_large_network = 20'000;
/// From this size on, a symmetric saddle point's factors are no quicker even in 2D, and a look at
/// them takes as much time and memory as its multigrid.
constexpr GlobalIndex rows_of_large_saddle = 300'000;

/// A preconditioner for cells that would need more iterations gives way to the next.
constexpr int most_iterations_on_cells = 200;

class CoupledPlanner {
public:
    CoupledPlanner(const PreparedSystem& system, const SolverOptions& options, bool has_modes)
        : system_(system),
          options_(options),
          structure_(system.stored().structure()),
          matrix_(system.preconditioning_matrix()),
          has_modes_(has_modes),
          multigrid_(
              matrix_, options.multigrid, true, true,
              system.context().comm.largest(system.context().device.traits().busy_lanes > 0)),
          reason_(is_automatic() && options.preconditioner == Preconditioner::automatic
                      ? Reason::suits_the_matrix
                      : Reason::asked_for) {}

    [[nodiscard]] std::vector<Attempt> plan() const {
        const Preconditioner named = options_.preconditioner;
        const bool iterates = options_.method != Method::direct;
        if (iterates && named == Preconditioner::schur) {
            require(has_blocks(),
                    structure_.hints().searches
                        ? "schur needs a matrix of two blocks, and this one shows none; give its "
                          "fields, with the pressure or the multipliers last"
                        : "schur needs a real, stored matrix, with no other matrix or coarse "
                          "levels beside it");
            return for_blocks();
        }
        if (iterates && named == Preconditioner::cpr) {
            require(structure_.nodes() != nullptr,
                    "cpr needs a real, stored matrix with several unknowns to a cell, and this one "
                    "shows none; give its block size");
            return by_each_method({"cpr"});
        }
        std::vector<Attempt> rest = make_plan(system_, options_, has_modes_);
        if (!iterates || named != Preconditioner::automatic || !structure_.hints().searches ||
            is_dominant(matrix_) || matrix_.triangular() || matrix_.findings().empty_rows > 0) {
            return rest;
        }
        if (has_blocks() && (options_.method != Method::cg || suits_projected_cg())) {
            // Jacobi has little hope here, so it comes after any factorisation.
            std::stable_partition(rest.begin(), rest.end(), std::mem_fn(&Attempt::factors));
            return joined(cost_of_blocks(), for_blocks(), std::move(rest));
        }
        if (structure_.has_cells() && !needs_symmetry() && !multigrid_.is_tuned()) {
            return joined(cost_of_cells, for_cells(), std::move(rest));
        }
        if (structure_.nodes() != nullptr && matrix_.symmetric()) {
            return joined(structure_.is_bare_solid() ? cost_of_bare_solid : cost_of_solid, {},
                          std::move(rest));
        }
        return rest;
    }

private:
    static void require(bool holds, const char* otherwise) {
        if (!holds) {
            throw InputError(otherwise);
        }
    }
    [[nodiscard]] bool is_automatic() const { return options_.method == Method::automatic; }
    [[nodiscard]] bool needs_symmetry() const {
        return options_.method == Method::cg || options_.method == Method::minres;
    }
    [[nodiscard]] bool has_blocks() const {
        return structure_.multipliers() != nullptr &&
               structure_.multipliers()->kind != Multipliers::Kind::irregular;
    }
    /// Whether nothing but a symmetric matrix is left once the constraints are solved exactly.
    [[nodiscard]] bool suits_projected_cg() const {
        const Multipliers& multipliers = *structure_.multipliers();
        return matrix_.symmetric() && multipliers.split_off_count == multipliers.count;
    }
    [[nodiscard]] double cost_of_blocks() const {
        if (suits_projected_cg()) {
            // Couplings of one sign, but for a few rows beside each constraint, are diffusion.
            const bool is_diffusion =
                matrix_.findings().opposing_rows <= 8 * structure_.multipliers()->count;
            return is_diffusion && matrix_.total_rows() > rows_of_large_network
                       ? 0
                       : cost_with_constraints;
        }
        if (!matrix_.symmetric()) {
            return cost_of_convected_saddle;
        }
        return matrix_.total_rows() > rows_of_large_saddle ? 0 : cost_of_symmetric_saddle;
    }

    /// Factoring comes first if it beats that cost, in place of the single field's comparison.
    [[nodiscard]] std::vector<Attempt> joined(double cost, std::vector<Attempt> first,
                                              std::vector<Attempt> rest) const {
        std::erase_if(rest, [](const Attempt& attempt) {
            return attempt.reason == Reason::quicker_than_iterating;
        });
        if (is_automatic() && cost > 0 && !matrix_.annihilates_constants() &&
            !multigrid_.is_tuned()) {
            first.insert(first.begin(), {{"direct", {{"lu"}}},
                                         Reason::quicker_than_iterating,
                                         cost * iterative_seconds(system_, Kind::high_order)});
        }
        first.insert(first.end(), rest.begin(), rest.end());
        for (Attempt& attempt : first) {
            attempt.least_gain_to_leave = std::max(
                attempt.least_gain_to_leave,
                structure_.is_bare_solid() ? gain_to_leave_bare_solid : gain_to_leave_for_factors);
            attempt.first_review = structure_.is_bare_solid() || attempt.spec.kind == "projected-cg"
                                       ? first_review_of_bare_solid
                                       : first_review;
        }
        return first;
    }

    [[nodiscard]] std::vector<Attempt> for_blocks() const {
        if (suits_projected_cg() && (is_automatic() || options_.method == Method::cg)) {
            std::vector<Attempt> attempts{{{"projected-cg", {{"schur"}}}, reason_}};
            if (is_automatic()) {
                attempts.push_back({{"fgmres", {{"schur"}}}, Reason::may_be_indefinite});
            }
            return attempts;
        }
        return by_each_method(needs_symmetry() ? Spec{"schur", {}, {{"form", "diagonal"}}}
                                               : Spec{"schur"});
    }

    [[nodiscard]] std::vector<Attempt> for_cells() const {
        const Nodes& nodes = *structure_.nodes();
        const bool suits_multigrid = matrix_.diagonal_fault() == linalg::DiagonalFault::none;
        const bool all_diffuse = nodes.all_diffuse || nodes.has_translations;
        std::vector<Attempt> attempts;
        for (const auto& [applies, preconditioner] :
             {std::pair(suits_multigrid && all_diffuse, multigrid_.aggregation_with_ilu()),
              std::pair(nodes.pressure.has_value(), Spec{"cpr"}), std::pair(true, Spec{"ilu"}),
              std::pair(suits_multigrid && !all_diffuse, multigrid_.aggregation_with_ilu())}) {
            if (applies) {
                attempts.push_back({.spec = by_each_method(preconditioner).front().spec,
                                    .reason = attempts.empty() ? reason_ : Reason::iteration_failed,
                                    .most_iterations = most_iterations_on_cells});
            }
        }
        // If none is quick, the likeliest gets all the time that it needs.
        attempts.push_back(
            {{is_automatic() ? "fgmres" : attempts.front().spec.kind, attempts.front().spec.parts},
             Reason::iteration_failed});
        return attempts;
    }

    /// BiCGStab takes a third less time than GMRES here, and has no restart to stall it. But it
    /// may break down.
    [[nodiscard]] std::vector<Attempt> by_each_method(const Spec& preconditioner) const {
        if (is_automatic()) {
            return {{{"bicgstab", {preconditioner}}, reason_},
                    {{"fgmres", {preconditioner}}, Reason::iteration_failed}};
        }
        const Method method = options_.method;
        return {{{method == Method::gmres ? "fgmres" : std::string(to_string(method)),
                  {preconditioner}},
                 reason_}};
    }

    const PreparedSystem& system_;
    const SolverOptions& options_;
    const Structure& structure_;
    const linalg::SystemMatrix& matrix_;
    bool has_modes_;
    MultigridChoice multigrid_;
    Reason reason_;
};

}  // namespace

std::vector<Attempt> plan_by_structure(const PreparedSystem& system, const SolverOptions& options,
                                       bool has_modes) {
    return CoupledPlanner(system, options, has_modes).plan();
}

}  // namespace wavelane::solver
