#pragma once

#include "kernels/sparse/block_prolongator.hpp"
#include "multigrid/aggregation.hpp"

namespace wavelane::multigrid {

/// How a level's rows form nodes, and the vectors that its coarse level must be able to express.
struct NearNullspace {
    int block = 1;
    int modes = 1;
    const double* values = nullptr;  ///< On the device. Null stands for the constant vector.
};

/// The prolongator between two levels, in the form that the set-up works with.
class Transfer {
public:
    /// `omega` weighs the prolongator's smoothing step, and 0 leaves the step out.
    Transfer(device::Executor& device, const kernels::Csr& matrix, const NodeGraph& graph,
             const Aggregates& aggregates, const NearNullspace& fine, double omega);

    [[nodiscard]] kernels::Prolongator prolongator() const;
    [[nodiscard]] kernels::Restriction restriction() const;
    [[nodiscard]] Index coarse_rows() const { return aggregates_ * modes_; }

    /// The next level's near-null space; empty for the constant vector.
    Buffer<double> take_coarse_modes() { return std::move(coarse_modes_); }

    /// Frees what only `restriction` and `coarsen` need.
    void drop_restriction() {
        support_ = {};
        support_offsets_ = {};
    }

    /// PᵀAP.
    [[nodiscard]] sparse::DeviceCsr coarsen(const kernels::Csr& matrix) const;

private:
    void transpose();
    void apply_modes(const kernels::Csr& matrix, const Aggregates& aggregates,
                     const NearNullspace& fine, double omega);

    device::Executor& device_;
    Index nodes_;
    Index aggregates_;
    int block_ = 1;
    int modes_ = 1;
    Buffer<kernels::Sources> sources_;
    Buffer<float> weights_;
    Buffer<Offset> support_offsets_;
    Buffer<Index> support_;
    Buffer<double> coarse_modes_;
};

}  // namespace wavelane::multigrid
