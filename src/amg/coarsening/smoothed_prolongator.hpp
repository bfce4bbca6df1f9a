#pragma once

#include "amg/coarsening/ghost_aggregates.hpp"
#include "amg/coarsening/node_graph.hpp"
#include "linalg/ghost_block.hpp"

namespace wavelane::amg {

/// How a level's rows form nodes, and the vectors that its coarse level must be able to express.
struct NearNullspace {
    int block = 1;
    int modes = 1;
    const double* values = nullptr;  ///< On the device. Null stands for the constant vector.
};

/// The entries of P and of Pᵀ that join a rank to others. Null on one process.
struct TransferGhosts {
    std::unique_ptr<linalg::GhostBlock> prolongator;
    std::unique_ptr<linalg::GhostBlock> restriction;
};

/// The prolongator between two levels, in the form that the set-up works with. Its calls are
/// collective, and the map must outlive it.
class SmoothedProlongator {
public:
    /// `omega` weighs the prolongator's smoothing step, and 0 leaves the step out.
    SmoothedProlongator(device::Executor& device, const kernels::Csr& matrix,
                        const linalg::IndexMap& map, const NodeGraph& graph,
                        const Aggregates& aggregates, const NearNullspace& fine, double omega);

    /// PᵀAP.
    [[nodiscard]] linalg::DistributedCsr coarsen(const kernels::Csr& matrix) const;

    /// After `coarsen`. Takes the entries that reach other ranks out of the prolongator, and puts
    /// them on `target`.
    TransferGhosts split_off_ghosts(device::Executor& target);

    [[nodiscard]] kernels::Prolongator prolongator() const;
    [[nodiscard]] kernels::Restriction restriction() const;

    /// The next level's near-null space; empty for the constant vector.
    Buffer<double> take_coarse_modes() { return std::move(coarse_modes_); }

    /// Frees what only `restriction` and `coarsen` need.
    void drop_restriction() {
        support_ = {};
        support_offsets_ = {};
    }

private:
    void transpose();
    void apply_modes(const kernels::Csr& matrix, const Aggregates& aggregates,
                     const NearNullspace& fine, double omega);
    /// Modes of `length` rows in place of `old_length`, cut short or with room at the end.
    [[nodiscard]] Buffer<double> resized(const double* modes, Offset old_length,
                                         Offset length) const;

    device::Executor& device_;
    const linalg::IndexMap& map_;
    Index nodes_;
    Index own_aggregates_;
    GhostAggregates ghost_aggregates_;
    bool is_smoothed_;
    int block_ = 1;
    int modes_ = 1;
    Buffer<kernels::Sources> sources_;
    Buffer<float> weights_;
    Buffer<Offset> support_offsets_;
    Buffer<Index> support_;
    Buffer<double> coarse_modes_;
};

}  // namespace wavelane::amg
