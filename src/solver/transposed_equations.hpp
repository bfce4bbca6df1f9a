#pragma once

#include <optional>

#include "solver/prepared_matrix.hpp"

namespace wavelane::solver {

/// Aᵀx = b for a stored A. Its prepared matrix is the transpose of A's, so the set-up serves both.
class TransposedEquations final : public StoredEquations {
public:
    /// Collective. The matrix must outlive this.
    explicit TransposedEquations(const PreparedMatrix& matrix);

    /// Collective. Follows a change of the prepared matrix alone.
    void follow_preparation();

    [[nodiscard]] krylov::Preparation preparation() const override {
        return matrix_.preparation().transposed();
    }

private:
    [[nodiscard]] linalg::DistributedRows given_rows() const override { return given_.view(); }
    [[nodiscard]] linalg::DistributedRows prepared_rows() const override {
        return prepared_ ? prepared_->view() : given_.view();
    }
    [[nodiscard]] bool has_fixed_rows() const override { return matrix_.scaling().fixed_rows > 0; }
    [[nodiscard]] bool has_reactions() const override { return has_fixed_rows(); }

    const PreparedMatrix& matrix_;
    linalg::DistributedCsr given_;
    std::optional<linalg::DistributedCsr> prepared_;
};

}  // namespace wavelane::solver
