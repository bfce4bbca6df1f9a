#pragma once

#include <unordered_map>

#include "kernels/amg/list.hpp"
#include "linalg/distributed_csr.hpp"

namespace wavelane::amg {

/// The aggregates of other ranks that a rank's prolongator meets. They are numbered after its own:
/// first those of its ghost nodes, then those that these nodes interpolate from. Everything here is
/// collective, and does nothing on one process. Arrays are on the device, with room for ghosts.
class GhostAggregates {
public:
    /// Enters the aggregates of the ghost nodes.
    GhostAggregates(device::Executor& device, const linalg::IndexMap& fine, int block,
                    Index own_aggregates, Index* aggregate_of_node);

    [[nodiscard]] Index aggregates() const { return own_ + static_cast<Index>(others_.size()); }

    /// Fetches the sources of the ghost nodes, which adds aggregates.
    void fetch_sources(kernels::Sources* sources);
    /// For arrays with `width` values for each fine row.
    template <class T>
    void fetch_rows(T* values, int width = 1) const {
        fetch(fine_.pattern, values, fine_.own(), width);
    }
    /// Likewise for each own aggregate and those of the ghost nodes.
    void fetch_aggregates(double* values, int width) const {
        fetch(aggregate_pattern_, values, own_, width);
    }

    /// Who owns the coarse rows, of which an aggregate has `modes`.
    [[nodiscard]] comm::Ownership coarse_ownership(int modes) const;
    [[nodiscard]] GlobalIndex global_coarse_row(GlobalIndex row, int modes) const {
        return global(static_cast<Index>(row / modes)) * modes + row % modes;
    }

    /// Completes the coarse matrix from each rank's share PᵀAP of its own fine rows.
    [[nodiscard]] linalg::DistributedCsr assemble(linalg::DeviceCsr share, int modes) const;

private:
    [[nodiscard]] GlobalIndex global(Index aggregate) const;
    /// The global numbers of the `width` aggregates that each ghost node has with its owner.
    [[nodiscard]] std::vector<GlobalIndex> fetch_numbers(const Index* of_node, int width) const;
    /// Stores them as the ghost nodes' local numbers, which are given out as needed.
    void store_numbers(const std::vector<GlobalIndex>& numbers, Index* ghost_values);
    Index local(GlobalIndex aggregate);

    template <class T>
    void fetch(const comm::HaloPattern& pattern, T* values, Offset own, int width) const {
        if (!fine_.comm.alone()) {
            comm::Halo(device_, fine_.comm, pattern).fetch(values, values + own * width, width);
        }
    }

    device::Executor& device_;
    const linalg::IndexMap& fine_;
    Index nodes_;
    Index own_;
    comm::Ownership ownership_;  ///< Of the aggregates.
    comm::HaloPattern node_pattern_;
    comm::HaloPattern aggregate_pattern_;
    std::vector<GlobalIndex> others_;
    std::unordered_map<GlobalIndex, Index> numbers_;
};

}  // namespace wavelane::amg
