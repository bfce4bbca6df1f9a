#pragma once

#include <memory>
#include <vector>

#include "kernels/sparse/cycle.hpp"
#include "multigrid/coarse_solver.hpp"
#include "multigrid/handover.hpp"
#include "multigrid/transfer.hpp"
#include "sparse/gauss_seidel.hpp"
#include "sparse/sliced_matrix.hpp"

namespace wavelane::multigrid {

/// What restricting with the prolongator's own rows needs.
struct TransposedRestriction {
    device::Buffer<std::int64_t> sums;
    device::Buffer<double> largest_input;
    double largest_column = 0;
};

/// A rank's part of one level. The coarsest has no transfers, and is smoothed if it has no solver.
/// A rank's levels end early where it hands its coarse rows over.
template <class T>
struct Level {
    sparse::SlicedMatrix<T> storage;  ///< Empty on the finest level, whose matrix is borrowed.
    kernels::Sliced<T> matrix{};      ///< The rank's own columns, as with the transfers.
    std::shared_ptr<sparse::GhostBlock> ghosts;
    TransferGhosts transfer_ghosts;
    std::optional<Handover> handover;  ///< Of the next level.
    sparse::SlicedMatrix<float> prolongator;
    sparse::SlicedMatrix<float> restriction;  ///< Empty if `transposed` is not.
    TransposedRestriction transposed;
    double correction_gain = 1;  ///< Makes up for coarser levels that were built for other values.
    std::unique_ptr<CoarseSolver<T>> solver;
    bool nearly_singular = false;  ///< A pivot or a diagonal here is no more than rounding.
    device::Buffer<T> inverse_diagonal;
    std::vector<double> weights;  ///< Of the smoothing steps; zeros for Gauss-Seidel.
    std::unique_ptr<sparse::GaussSeidel<T>> gauss_seidel;

    /// Brings the level from the builder to its device.
    void install(device::Executor& device) {
        if (storage.bytes() > 0) {
            storage.move_to(device);
            matrix = storage.view();
        }
        if (ghosts) {
            ghosts->move_to(device);
        }
        prolongator.move_to(device);
        restriction.move_to(device);
        inverse_diagonal.move_to(device);
    }

    /// With the three vectors that a cycle keeps for it.
    [[nodiscard]] Offset bytes() const {
        Offset ghost_bytes = 0;
        for (const auto& block :
             {ghosts, transfer_ghosts.prolongator, transfer_ghosts.restriction}) {
            ghost_bytes += block ? block->bytes() : 0;
        }
        return ghost_bytes + (matrix.slices != nullptr ? matrix.bytes : 0) + prolongator.bytes() +
               restriction.bytes() + transposed.sums.bytes() + 4 * inverse_diagonal.bytes() +
               (solver ? solver->bytes() : 0) + (gauss_seidel ? gauss_seidel->bytes() : 0);
    }
};

}  // namespace wavelane::multigrid
