#pragma once

#include <optional>

#include "solver/function_matrix.hpp"
#include "solver/transposed_equations.hpp"

namespace wavelane::solver {

/// A whole matrix or, with a map, a rank's rows in its local numbering.
struct PlacedMatrix {
    CsrView rows;
    const linalg::IndexMap* map = nullptr;
};

/// A system's matrices, where they will be solved.
struct Matrices {
    std::variant<PlacedMatrix, MatrixFunction> matrix;
    /// The one to build the preconditioner from, if that is another.
    std::optional<PlacedMatrix> preconditioner;
    linalg::Field field = linalg::Field::real;
};

/// The one wrapper around any solver. It turns a caller's matrices into those that the methods work
/// on, and gives the equations by which their answers are turned back and judged. All calls are
/// collective.
class PreparedSystem {
public:
    /// Throws InputError if a matrix is malformed, or does not annihilate the null space.
    PreparedSystem(const linalg::Context& context, Matrices matrices, const Freedoms& freedoms,
                   Vectors nullspace, StructureHints structure = {});

    /// Each is for a matrix that is stored. They throw InputError, and change nothing, if the
    /// values do not fit.
    void update_values(std::span<const double> values);
    void update_preconditioner_values(std::span<const double> values);

    enum class Change : std::uint8_t { none, function, everything };
    /// Inspects a function again if its products have changed, and says what that has changed.
    Change follow_function();
    /// As in PreparedMatrix.
    bool look_for_floating_parts();

    [[nodiscard]] const linalg::Context& context() const { return stored_.context(); }
    [[nodiscard]] Index rows() const { return stored_.rows(); }
    const krylov::Equations& equations(bool transposed);

    /// The caller's matrix or, if that is a function, the one for its preconditioner.
    [[nodiscard]] const PreparedMatrix& stored() const { return stored_; }
    /// The prepared matrix that the methods multiply with. Null for a function.
    [[nodiscard]] const linalg::SystemMatrix* matrix() const {
        return function_ ? nullptr : &stored_.prepared();
    }
    [[nodiscard]] bool symmetric() const {
        return function_ ? function_->symmetric() : stored_.prepared().symmetric();
    }

    /// The prepared matrix that preconditioners are built from. For a function that came without
    /// one, it is the identity.
    [[nodiscard]] const linalg::SystemMatrix& preconditioning_matrix() const {
        return separate_ ? separate_->copy() : stored_.prepared();
    }
    [[nodiscard]] linalg::Operand& preconditioning_operand() { return *preconditioning_; }
    [[nodiscard]] bool preconditions_itself() const { return !function_ && !separate_; }
    [[nodiscard]] bool has_entries() const { return identity_.rows() == 0; }
    /// The product with the prepared matrix. Null if that is the preconditioning operand.
    std::unique_ptr<linalg::Operator> separate_product();

    [[nodiscard]] bool has_given_nullspace() const { return nullspace_holds_; }
    /// Whether new values no longer annihilate the given null space, which is then left out.
    [[nodiscard]] bool dropped_nullspace() const { return nullspace_ && !nullspace_holds_; }
    /// Of the constructor or of the last update.
    [[nodiscard]] double upload_seconds() const { return upload_seconds_; }

private:
    void prepare();
    /// The first given null vector that the matrix does not annihilate, if there is one.
    std::optional<Index> first_false_null_vector();
    void renew_operands();

    CsrMatrix identity_;
    PreparedMatrix stored_;
    std::optional<linalg::ScaledMatrix> separate_;
    std::optional<FunctionMatrix> function_;
    std::optional<linalg::SpannedNullspace> nullspace_;
    bool nullspace_holds_ = false;
    std::optional<TransposedEquations> transposed_;
    std::optional<linalg::Operand> preconditioning_;
    std::optional<linalg::Operand> multiplied_;  ///< Beside a separate matrix.
    double upload_seconds_ = 0;
};

}  // namespace wavelane::solver
