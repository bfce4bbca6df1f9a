#pragma once

// Preconditioners for a matrix of two blocks [A U; L C], from inverses of A and of the Schur
// complement S = C − L A⁻¹U (Benzi, Golub and Liesen, 2005, section 10).

#include "linalg/matrix.hpp"
#include "linalg/operator.hpp"
#include "linalg/submatrix.hpp"

namespace wavelane::precond {

using SharedMatrix = std::shared_ptr<const linalg::Matrix<double>>;

/// One block's rows in the whole matrix, and the inverse that stands for it.
struct Block {
    linalg::RowList rows;
    std::unique_ptr<linalg::Operator> inverse;
};

/// y = A⁻¹f, then p = S⁻¹(g − L y), and then u = y − W p. Without L it is block diagonal, without W
/// block triangular (Murphy, Golub and Wathen, 2000), and with W = A⁻¹U the whole factorisation.
struct BlockFactors {
    Block first;
    Block second;
    SharedMatrix lower;
    SharedMatrix back_substitution;
    /// The transposed order: p = S⁻¹(g − W f), and then u = A⁻¹(f − L p). L is then an upper block.
    bool reversed = false;
};

std::unique_ptr<linalg::Operator> make_block_factors(const linalg::Context& context, Index size,
                                                     BlockFactors factors);

/// The whole factorisation where the second block has a few rows, and S is dense. It holds exactly
/// in those rows whatever stands for A⁻¹, so it is a constraint preconditioner (Keller, Gould and
/// Wathen, 2000).
struct Border {
    Block first;
    linalg::RowList rows;
    SharedMatrix upper;
    SharedMatrix lower;
    SharedMatrix corner;
};

std::unique_ptr<linalg::Operator> make_bordered(const linalg::Context& context, Index size,
                                                Border border);

/// A preconditioner of the same rows in another order, which may have padding.
std::unique_ptr<linalg::Operator> make_reordered(const linalg::Context& context, Index size,
                                                 Block block);

/// A square matrix as an operator.
std::unique_ptr<linalg::Operator> make_product(SharedMatrix matrix);

}  // namespace wavelane::precond
