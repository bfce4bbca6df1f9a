#pragma once

#include "linalg/system_matrix.hpp"

namespace wavelane::linalg {

/// What turns A into the prepared matrix diag(weights) × A × diag(units). Both vectors are on the
/// builder, go on over the ghosts, and are zero for the rows that fix a value. They may be empty
/// if nothing changes.
struct Scaling {
    Buffer<double> weights;
    Buffer<double> units;
    double fixed_diagonal = 1;  ///< A value of the size of the other rows' prepared diagonals.
    GlobalIndex fixed_rows = 0;
    bool flips_signs = false;
    bool scales_rows = false;
    bool scales_columns = false;
    bool beyond_symmetry = false;  ///< Weights that make the matrix symmetric were sought in vain.
    bool balances_blocks = false;  ///< Those of a saddle point, each by one weight and one unit.

    [[nodiscard]] bool changes_matrix() const {
        return fixed_rows > 0 || flips_signs || scales_rows || scales_columns || balances_blocks;
    }
};

/// A complex matrix is held in its real form, in which a + ib is the block [a −b; b a].
enum class Field : std::uint8_t { real, complex, complex_symmetric };

struct ScalingOptions {
    bool seeks_symmetry = true;
    bool may_scale_columns = true;
    Field field = Field::real;
};

/// Collective. The stored a_ji in the place of each a_ij.
Buffer<double> find_mirrors(device::Executor& device, const kernels::Csr& matrix,
                            const IndexMap& map);

/// Whether inspection found anything that a scaling might cure.
bool may_need_scaling(const SystemMatrix& matrix);

/// Collective. Takes out the rows that fix a value, and gives the others one sign. It then makes
/// the matrix symmetric if row weights can, and else equilibrates the rows. Units are chosen so
/// that the constant vector is nearly annihilated, as multigrid expects.
Scaling choose_scaling(const Context& context, const SystemMatrix& matrix,
                       const ScalingOptions& options);

}  // namespace wavelane::linalg
