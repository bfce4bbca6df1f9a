#pragma once

#include <optional>
#include <span>

#include "amg/modes.hpp"
#include "amg/multigrid.hpp"
#include "direct/sparse_lu.hpp"
#include "krylov/error_estimator.hpp"
#include "krylov/solver.hpp"
#include "solver/prepared_system.hpp"
#include "solver/specification.hpp"

namespace wavelane::solver {

/// What a caller knows of the matrix beyond its entries. It must outlive the builder.
struct Hints {
    const amg::HostModes& modes;
    std::span<const CoarseLevel> coarse_levels;
    std::span<const double> largest_eigenvalues;
    /// The system whose preconditioning matrix the operand is, and the options for multigrid inside
    /// a preconditioner that takes it apart. Both are null on a level of multigrid.
    const PreparedSystem* system = nullptr;
    const MultigridOptions* options = nullptr;
};

/// Turns specifications into operators for one operand, which must outlive both. It keeps the
/// direct solver's ordering for the next values. All calls are collective. They throw InputError
/// for a kind or a setting that they do not know, and return null for a matrix that a direct
/// solver finds singular.
class Builder {
public:
    Builder(linalg::Operand& operand, const Hints& hints);

    /// A method with its preconditioner, which is built from the operand. It multiplies with
    /// `matrix` or, if that is null, with the operand too.
    std::unique_ptr<krylov::KrylovSolver> solver(const Spec& spec,
                                                 std::unique_ptr<linalg::Operator> matrix = {});
    /// A preconditioner, or a solver in that place.
    std::unique_ptr<linalg::Operator> inverse(Spec spec) { return complete(spec); }
    /// The same, and fills in the parts that the specification leaves to be chosen.
    std::unique_ptr<linalg::Operator> complete(Spec& spec);

    [[nodiscard]] linalg::Operand& operand() const { return operand_; }
    [[nodiscard]] const Hints& hints() const { return hints_; }
    [[nodiscard]] const Structure& structure() const { return hints_.system->stored().structure(); }
    /// Whether multigrid gets a near-null space, from the caller or from the nodes that were found.
    [[nodiscard]] bool has_modes() const;
    /// Whether those leave out a solid's rotations, so that multigrid takes its components apart.
    [[nodiscard]] bool has_bare_solid() const;
    direct::SparseLu& factors();

    /// Of the multigrid that was built last.
    amg::Summary summary;
    /// Of the solver that was built last, with nothing left to be chosen.
    Spec completed;
    /// What a preconditioner that solves constraints exactly inherits from the one inside it.
    std::optional<krylov::Trust> trust_under_cg;
    /// The widest range of units within a block of the saddle point that was built last.
    std::optional<double> range_in_blocks;

private:
    /// Null unless there are nodes that the caller has not told of.
    [[nodiscard]] const Nodes* found_nodes() const;

    linalg::Operand& operand_;
    amg::HostModes found_modes_;
    Hints hints_;
    std::optional<direct::SparseLu> factors_;
    std::vector<Index> grounded_;  ///< The operand's rows to ground, as the analysis saw them.
};

struct PreconditionerEntry {
    std::string_view name;   ///< In a specification and in the options.
    std::string_view title;  ///< In sentences.
    Preconditioner preconditioner;
    std::unique_ptr<linalg::Operator> (*make)(Builder& builder, Spec& spec);
};

std::span<const PreconditionerEntry> preconditioner_table();

/// The table's rows for a solver's specification, and for its part. The latter is null if that
/// part is a solver again.
const krylov::MethodEntry& method_of(const Spec& spec);
const PreconditionerEntry* preconditioner_of(const Spec& spec);

/// `amg(COARSENING, SMOOTHER)`.
std::unique_ptr<linalg::Operator> build_multigrid(Builder& builder, const Spec& spec);

}  // namespace wavelane::solver
