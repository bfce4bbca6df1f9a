#pragma once

#include <span>
#include <vector>

#include "device/buffer.hpp"
#include "workloads/amr/batching.hpp"
#include "workloads/amr/placement.hpp"

namespace wavelane::amr {

/// The values of this rank's blocks, on the device. They are kept in batches of a few variables, so
/// a stage or a regrid needs a second copy of one batch only, and works within the cache.
class Fields {
public:
    /// By variable, slot and cell.
    struct Batch {
        int first;
        int variables;
        device::Buffer<double> values;
    };

    Fields(const Device& device, const AmrOptions& options, Batching batching);

    /// Refuses a mesh if the memory cannot hold a share of it.
    void require_room(double blocks, double share) const;
    [[nodiscard]] const Batching& batching() const { return batching_; }

    /// Gives the roots miniAMR's random values, and returns each variable's sum on this rank.
    std::vector<double> fill_roots(const Placement& placement, Index roots_per_rank);
    /// Collective.
    void regrid(std::span<const Move> moves);

    [[nodiscard]] std::span<const Batch> batches() const { return batches_; }
    /// A variable in the kernels' order.
    [[nodiscard]] std::vector<double> download(int variable) const;

private:
    [[nodiscard]] device::Buffer<double> allocate(int variables, Offset blocks) const;
    [[nodiscard]] double* find(int variable) const;
    /// Sets some blocks of every variable, from values that come by variable, block and cell.
    void upload(Index first_block, Index count, const double* values);

    device::Executor& device_;
    comm::Communicator comm_;
    BlockShape shape_;
    int variables_;
    Batching batching_;
    Index blocks_ = 0;
    std::vector<Batch> batches_;
};

/// What a run leaves behind.
struct State {
    State(Device started, AmrOptions chosen, Batching batching);

    Device device;
    comm::Communicator comm;
    AmrOptions options;
    Fields fields;
    Mesh mesh;
    Placement placement;
};

}  // namespace wavelane::amr
