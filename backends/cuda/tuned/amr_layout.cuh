#pragma once

#include "cuda/blocks.cuh"

namespace wavelane::cuda {

/// What the host and the device both know of tiles in shared memory. That holds the warps' sums,
/// the ghosts of y and z, the tiles, and then their routes.
struct ResidentLayout {
    using BlockShape = kernels::amr::BlockShape;
    static constexpr int faces = kernels::amr::faces;
    static constexpr int most_lanes = 1024;
    static constexpr int longest_run = 10;
    /// A byte that makes the mail look older than generations 0 and 1.
    static constexpr int no_mail = 0xFF;

    /// A link in terms of the mail, for one quarter of a face.
    struct Route {
        unsigned coarser : 1;
        unsigned sends : 1;  ///< Towards a coarser block, only one quarter does.
        unsigned start : 30;
    };

    /// Doubles for each tile.
    static int mail_size(const BlockShape& block) { return 2 * block.surface(); }

    HOST_DEVICE static int run_of(const BlockShape& block) {
        int run = longest_run;
        while (block.axis(0).cells() % run != 0) {
            --run;
        }
        return run;
    }
    HOST_DEVICE static int tiles_start(const BlockShape& block) {
        return most_lanes / warp_lanes + block.surface() - block.face_start(2);
    }
    HOST_DEVICE static int routes_start(const BlockShape& block, int slots) {
        return tiles_start(block) + slots * block.cells();
    }
    static int bytes(const BlockShape& block, int slots) {
        return static_cast<int>(sizeof(double) * routes_start(block, slots) +
                                sizeof(Route) * 4 * faces * slots);
    }
};

}  // namespace wavelane::cuda
