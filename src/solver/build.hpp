#pragma once

#include <optional>
#include <span>

#include "amg/modes.hpp"
#include "amg/multigrid.hpp"
#include "direct/sparse_lu.hpp"
#include "krylov/solver.hpp"
#include "solver/specification.hpp"

namespace wavelane::solver {

/// What a caller knows of the matrix beyond its entries. It must outlive the builder.
struct Hints {
    const amg::HostModes& modes;
    std::span<const CoarseLevel> coarse_levels;
    std::span<const double> largest_eigenvalues;
};

/// Turns specifications into operators for one operand, which must outlive both. It keeps the
/// direct solver's ordering for the next values. All calls are collective. They throw InputError
/// for a kind or a setting that they do not know, and return null for a matrix that a direct
/// solver finds singular.
class Builder {
public:
    Builder(linalg::Operand& operand, const Hints& hints) : operand_(operand), hints_(hints) {}

    /// A method with its preconditioner, which is built from the operand. It multiplies with
    /// `matrix` or, if that is null, with the operand too.
    std::unique_ptr<krylov::KrylovSolver> solver(const Spec& spec,
                                                 std::unique_ptr<linalg::Operator> matrix = {});
    /// A preconditioner, or a solver in that place.
    std::unique_ptr<linalg::Operator> inverse(const Spec& spec);

    [[nodiscard]] linalg::Operand& operand() const { return operand_; }
    [[nodiscard]] const Hints& hints() const { return hints_; }
    direct::SparseLu& factors();

    /// Of the multigrid that was built last.
    amg::Summary summary;

private:
    linalg::Operand& operand_;
    Hints hints_;
    std::optional<direct::SparseLu> factors_;
    std::vector<Index> grounded_;  ///< The operand's rows to ground, as the analysis saw them.
};

struct PreconditionerEntry {
    std::string_view name;   ///< In a specification and in the options.
    std::string_view title;  ///< In sentences.
    Preconditioner preconditioner;
    std::unique_ptr<linalg::Operator> (*make)(Builder& builder, const Spec& spec);
};

std::span<const PreconditionerEntry> preconditioner_table();

/// The table's rows for a solver's specification, and for its part. The latter is null if that
/// part is a solver again.
const krylov::MethodEntry& method_of(const Spec& spec);
const PreconditionerEntry* preconditioner_of(const Spec& spec);

/// `amg(COARSENING, SMOOTHER)`.
std::unique_ptr<linalg::Operator> build_multigrid(Builder& builder, const Spec& spec);

}  // namespace wavelane::solver
