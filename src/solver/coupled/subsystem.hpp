#pragma once

#include <memory>
#include <optional>

#include "krylov/error_estimator.hpp"
#include "solver/build.hpp"
#include "solver/prepared_system.hpp"

namespace wavelane::solver {

/// A square matrix that is derived from a system's, such as a block or a Schur complement. It is
/// inspected and prepared as a caller's is, and may have a structure of its own. All calls are
/// collective.
class Subsystem : public std::enable_shared_from_this<Subsystem> {
public:
    /// Throws InputError if a value has overflowed. The parent's options must outlive this.
    Subsystem(const Builder& parent, linalg::DistributedCsr rows, StructureHints structure = {},
              amg::HostModes modes = {});

    [[nodiscard]] const PreparedSystem& system() const { return system_; }
    [[nodiscard]] const linalg::SystemMatrix& matrix() const {
        return system_.preconditioning_matrix();
    }
    [[nodiscard]] linalg::DistributedRows rows() const { return rows_.view(); }
    [[nodiscard]] Builder& builder() { return builder_; }

    /// Whether most rows add up to zero, so that it has no mass or reaction.
    [[nodiscard]] bool has_stiffness_alone() const {
        return 2 * matrix().findings().unbalanced_rows < matrix().total_rows();
    }
    /// The preconditioner that suits it.
    [[nodiscard]] Spec usual_inverse() const;
    /// Builds one for the rows as they came, which keeps this alive. The parent gets its summary,
    /// and `spec` what was left open. Null if it cannot be built.
    std::unique_ptr<linalg::Operator> invert(Spec& spec, Builder& parent);

private:
    linalg::DistributedCsr rows_;
    amg::HostModes modes_;
    PreparedSystem system_;
    Builder builder_;
};

/// The diagonal of a place of padding. A scaled matrix's largest rows are about as large.
inline constexpr double padding_diagonal = 1;

/// What a block inherits: the search for a structure, and its rows' coordinates.
StructureHints hints_for_block(const Builder& parent, const linalg::Selection& block);

/// A copy to multiply with, on the device.
std::shared_ptr<const linalg::Matrix<double>> to_device(const Builder& builder,
                                                        const linalg::DistributedCsr& matrix);

}  // namespace wavelane::solver
