#pragma once

#include <span>
#include <vector>

#include "amr/mesh.hpp"
#include "device/buffer.hpp"

namespace wavelane::amr {

/// The values of all variables, on the device. They are kept in batches of a few variables, so a
/// stage or a regrid needs a second copy of one batch only, and works within the cache.
class Fields {
public:
    /// By variable, block and cell.
    struct Batch {
        int first;
        int variables;
        device::Buffer<double> values;
    };

    Fields(device::Executor& device, const AmrOptions& options);

    /// Refuses a mesh that the memory cannot hold.
    void require_room(double blocks) const;
    /// The cells that a batch should have for this device, if a variable has fewer.
    [[nodiscard]] Offset batch_cells() const;

    /// Gives the roots miniAMR's random values, and returns each variable's sum.
    std::vector<double> fill_roots(Index roots, Index roots_per_rank);
    void regrid(std::span<const Pass> passes);

    [[nodiscard]] std::span<const Batch> batches() const { return batches_; }
    /// A variable in the kernels' order.
    [[nodiscard]] std::vector<double> download(int variable) const;

private:
    [[nodiscard]] int batch_width(double blocks) const;
    [[nodiscard]] device::Buffer<double> allocate(int variables, Offset blocks) const;
    [[nodiscard]] double* find(int variable) const;
    /// Sets some blocks of every variable, from values that come by variable, block and cell.
    void upload(Index first_block, Index count, const double* values);

    device::Executor& device_;
    BlockShape shape_;
    int variables_;
    bool in_one_batch_;
    Index blocks_ = 0;
    std::vector<Batch> batches_;
};

/// What a run leaves behind.
struct State {
    State(Device started, AmrOptions chosen);

    Device device;
    AmrOptions options;
    Fields fields;
    Mesh mesh;
};

}  // namespace wavelane::amr
