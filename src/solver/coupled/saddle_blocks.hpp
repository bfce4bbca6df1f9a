#pragma once

#include "precond/schur.hpp"
#include "solver/coupled/subsystem.hpp"

namespace wavelane::solver {

/// The blocks of a saddle-point matrix [A U; L C], with D for the diagonal of A. All calls are
/// collective.
class SaddleBlocks {
public:
    explicit SaddleBlocks(const Builder& builder);

    /// D⁻¹ × rows that belong to the first block.
    [[nodiscard]] linalg::DistributedCsr divided(linalg::DistributedCsr rows) const;

    linalg::Context context;
    device::Executor& device;  ///< The builder.
    linalg::Selection first_rows;
    linalg::Selection second_rows;
    std::shared_ptr<Subsystem> first;
    linalg::DistributedCsr corner;
    linalg::Buffer<double> inverse_diagonal;
    precond::SharedMatrix upper;
    precond::SharedMatrix lower;
    linalg::DistributedCsr divided_upper{{}, linalg::IndexMap(0)};
    /// L D⁻¹U. For a flow it is a Laplacian of the pressure.
    linalg::DistributedCsr laplacian{{}, linalg::IndexMap(0)};
};

/// sign × an approximate inverse of the Schur complement C − L A⁻¹U, given one of A. Its kinds are
/// `laplacian`, where D is like A, and `mass` or `commutator` for viscous flow without and with
/// convection. Their parts invert the matrices that they are made of, and are chosen if there are
/// none. Null if a part cannot be built.
std::unique_ptr<linalg::Operator> invert_schur_complement(const SaddleBlocks& blocks,
                                                          linalg::Operator& first_inverse,
                                                          double sign, Spec& spec,
                                                          Builder& builder);

}  // namespace wavelane::solver
