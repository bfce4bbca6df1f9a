#include "solver/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "solver/trust.hpp"

namespace wavelane::solver {
namespace {

/// KLU takes some tens of seconds for this.
constexpr double fallback_flops = 5e10;
/// Pivoting can take far more than the estimate, so factoring comes first only below this.
constexpr double quick_flops = 3e8;

class Planner {
public:
    Planner(const sparse::SystemMatrix& matrix, const SolverOptions& options, bool has_modes,
            const device::Traits& traits)
        : matrix_(matrix),
          busy_lanes_(matrix.sharing().comm.sum(Offset{traits.busy_lanes})),
          options_(options),
          has_modes_(has_modes),
          storage_(matrix.suits_float() ? options.multigrid.precision : Precision::full),
          fault_(matrix.diagonal_fault()) {}

    std::vector<Attempt> plan() {
        if (options_.method == Method::direct) {
            add_direct(most_direct_flops, "the direct solver was asked for");
        } else if (options_.method != Method::automatic) {
            add_iterations(options_.method);
        } else if (options_.preconditioner != Preconditioner::automatic) {
            add_krylov_methods();
        } else {
            choose_freely();
        }
        return std::move(attempts_);
    }

private:
    [[nodiscard]] bool looks_definite() const { return matrix_.symmetric() && fault_.empty(); }
    [[nodiscard]] bool dominant() const { return is_dominant(matrix_); }
    [[nodiscard]] bool multigrid_is_tuned() const {
        const MultigridOptions& multigrid = options_.multigrid;
        return multigrid.degree > 0 || multigrid.max_levels > 0 ||
               multigrid.smoother != Smoother::chebyshev ||
               multigrid.restriction != Restriction::stored || !multigrid.coarse_levels.empty() ||
               !multigrid.largest_eigenvalues.empty() || multigrid.eigenvalue_ratio > 0;
    }

    [[nodiscard]] std::string character() const {
        if (matrix_.triangular()) {
            return "the matrix is triangular";
        }
        if (!matrix_.symmetric()) {
            return "the matrix is not symmetric";
        }
        if (!fault_.empty()) {
            return "the matrix is indefinite: " + fault_;
        }
        return fmt::format("the matrix is symmetric with a {} diagonal",
                           matrix_.findings().negative_diagonals > 0 ? "negative" : "positive");
    }

    /// The limits here come from timing every method on public and generated matrices.
    void add_quick_starts() {
        const kernels::WholeFindings& found = matrix_.findings();
        const auto rows = static_cast<double>(matrix_.total_rows());
        const auto nonzeros = static_cast<double>(matrix_.total_nonzeros());
        const bool may_factor = !matrix_.annihilates_constants() && found.empty_rows == 0;
        const bool like_structure = 4 * found.opposing_rows > matrix_.total_rows();
        if (!looks_definite()) {
            if (may_factor && (!fault_.empty() || matrix_.triangular() || rows <= 400)) {
                add_direct(quick_flops, character());
            }
            return;
        }
        if (may_factor && busy_lanes_ == 0 && rows <= 20'000 &&
            nonzeros <= (like_structure ? 6.5 : 4.5) * rows) {
            add_direct(30 * nonzeros, "the system is small, and so are its factors");
        }
        // Jacobi-CG needs two iterations for each step across the mesh, and three with short rows.
        // A multigrid solve costs as much as 100 of them, or 330 on a GPU that is not filled.
        const bool underused = 2 * matrix_.total_rows() < busy_lanes_;
        const double steps_across = rows / std::max(static_cast<double>(found.bandwidth), 1.0);
        const double iterations = (nonzeros > 20 * rows ? 2 : 3) * steps_across;
        const bool few_steps = steps_across >= 8 && iterations <= (underused ? 330 : 100);
        if (is_uniform(matrix_) && (rows <= 800 || few_steps)) {
            add_trial(underused ? 300 : 200, "the system is too small to repay a multigrid set-up");
        } else if (like_structure && std::fabs(found.total) > found.couplings) {
            add_trial(100, "its entries have mostly one sign, as in a mass matrix");
        }
    }

    void add_trial(int iterations, const std::string& reason) {
        add({Method::cg, Preconditioner::jacobi, storage_, false, 0, character() + "; " + reason,
             iterations});
    }

    void choose_freely() {
        if (!multigrid_is_tuned() && !has_modes_ && !dominant()) {
            add_quick_starts();
        }
        if (looks_definite()) {
            add_iterations(Method::cg);
        } else {
            add_iterations(Method::gmres);
        }
        if (attempts_.front().flop_limit < fallback_flops && !matrix_.annihilates_constants()) {
            add_direct(fallback_flops, "the iteration failed, or was too slow");
        }
        if (looks_definite() || attempts_.back().preconditioner != Preconditioner::none) {
            add({Method::gmres, Preconditioner::jacobi, storage_, false, 0,
                 "nothing else is left"});
        }
    }

    void add_krylov_methods() {
        if (looks_definite()) {
            add_iterations(Method::cg);
        }
        add_iterations(Method::gmres);
    }

    void add_iterations(Method method) {
        Preconditioner preconditioner = options_.preconditioner;
        std::string reason = character();
        if (method == Method::gmres && !attempts_.empty() && looks_definite()) {
            reason = "the matrix may be indefinite";
        }
        if (options_.method != Method::automatic) {
            reason = fmt::format("{} was asked for, and {}", to_string(method), reason);
        }
        if (preconditioner == Preconditioner::automatic) {
            preconditioner = Preconditioner::amg;
            if (!fault_.empty()) {
                preconditioner = Preconditioner::jacobi;
            } else if (dominant() && !multigrid_is_tuned()) {
                preconditioner = Preconditioner::jacobi;
                reason += ", and the diagonal dominates every row";
            }
        } else if (options_.method != Method::automatic) {
            reason = "this method was asked for";
        }
        const bool multigrid = preconditioner == Preconditioner::amg;
        if (multigrid && !options_.multigrid.coarse_levels.empty()) {
            reason += "; the levels came with it";
        }
        if (multigrid && storage_ != options_.multigrid.precision) {
            reason += "; its diagonal varies too widely for float";
        }
        add({method, preconditioner, storage_, false, 0, reason});
        if (multigrid) {
            add({method, preconditioner, Precision::full, true, 0,
                 "the quicker multigrid settings did not converge"});
        }
    }

    void add_direct(double flop_limit, std::string reason) {
        add({Method::direct, Preconditioner::none, Precision::full, false, flop_limit,
             std::move(reason)});
    }

    void add(Attempt attempt) {
        const bool repeat = std::ranges::any_of(attempts_, [&](const Attempt& earlier) {
            return describe(earlier) == describe(attempt) &&
                   earlier.flop_limit >= attempt.flop_limit;
        });
        if (!repeat) {
            attempts_.push_back(std::move(attempt));
        }
    }

    const sparse::SystemMatrix& matrix_;
    Offset busy_lanes_;  ///< Of all ranks.
    const SolverOptions& options_;
    bool has_modes_;
    Precision storage_;
    std::string fault_;
    std::vector<Attempt> attempts_;
};

}  // namespace

std::vector<Attempt> make_plan(const sparse::SystemMatrix& matrix, const SolverOptions& options,
                               bool has_modes, const device::Traits& traits) {
    return Planner(matrix, options, has_modes, traits).plan();
}

std::string describe(const Attempt& attempt) {
    if (attempt.method == Method::direct) {
        return "the direct solver";
    }
    const std::string method = attempt.method == Method::cg ? "CG" : "GMRES";
    if (attempt.preconditioner == Preconditioner::amg) {
        return method + (attempt.careful ? " with careful multigrid in double" : " with multigrid");
    }
    return attempt.preconditioner == Preconditioner::jacobi ? method + " with Jacobi" : method;
}

std::vector<std::string> warnings_about(const sparse::PreparedSystem& system,
                                        const SolverOptions& options) {
    const sparse::SystemMatrix& matrix = system.given();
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
    if (options.method == Method::cg && !system.matrix().symmetric()) {
        warnings.emplace_back("CG needs a symmetric matrix, and this one is not");
    }
    if (options.method == Method::direct && options.preconditioner != Preconditioner::automatic &&
        options.preconditioner != Preconditioner::none) {
        warnings.emplace_back("the direct solver uses no preconditioner");
    }
    return warnings;
}

}  // namespace wavelane::solver
