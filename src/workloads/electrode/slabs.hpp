#pragma once

// How ranks divide a mesh. In space each has a slab of y, with all of x. After the transform along
// x, each has a band of the wave numbers of x, with all of y. Both have every level.

#include <optional>

#include "workloads/electrode/share.hpp"

namespace wavelane::electrode {

/// One rank's parts of a mesh.
struct MeshPart {
    Share slab;
    Index slab_rows = 0;  ///< With those of the next slab that its windows reach.
    Share band;

    static MeshPart of(kernels::electrode::MeshShape mesh, int rank, int ranks);
};

/// Turns slabs into bands, adding where they overlap; or bands into slabs.
class Redistribution {
public:
    enum class Into : std::uint8_t { bands, slabs };

    /// Meshes that go into bands are stored by y and then x, and those that go back by x and then
    /// y.
    Redistribution(const Context& context, kernels::electrode::MeshShape mesh, Into into);

    /// The values that `messages` must hold for each level.
    [[nodiscard]] Offset room() const { return room_; }
    void apply(Index levels, double* mesh, double* messages);

private:
    void move(const Buffer<kernels::electrode::Slots>& slots, bool packs, Index levels,
              double* mesh, double* messages) const;

    Executor& device_;
    Buffer<kernels::electrode::Slots> outgoing_;
    Buffer<kernels::electrode::Slots> incoming_;
    std::optional<comm::Exchange> exchange_;
    Offset room_ = 0;
};

}  // namespace wavelane::electrode
