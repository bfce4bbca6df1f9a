#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "comm/communicator.hpp"
#include "device/executor.hpp"
#include "wavelane/amr.hpp"

namespace wavelane::amr {

/// How many variables go through the stages together. A batch is also a message, so all ranks
/// decide alike, even if their devices differ.
class Batching {
public:
    /// Collective.
    Batching(const Device& device, const AmrOptions& options)
        : variables_(options.num_vars),
          block_cells_(1.0 * options.cells[0] * options.cells[1] * options.cells[2]) {
        const comm::Communicator& comm = comm::communicator_of(device.processes());
        const device::Traits& traits = device::executor_of(device).traits();
        std::array<std::int64_t, 2> least{cells_for(traits, comm.alone()),
                                          std::max(traits.serial_workers, 1)};
        comm.reduce(least, comm::Join::smallest);
        cells_ = least[0];
        workers_ = static_cast<double>(least[1]);
        if (options.schedule != AmrSchedule::all_blocks) {
            fixed_width_ = variables_;
        } else if (!comm.alone()) {
            fixed_width_ = std::min(options.comm_vars, variables_);
        }
    }

    /// The cells that a batch should have, if a variable has fewer.
    [[nodiscard]] Offset cells() const { return cells_; }

    /// For the blocks of the rank that has the most.
    [[nodiscard]] int width(double blocks) const {
        if (fixed_width_ > 0) {
            return fixed_width_;
        }
        // A thread takes whole tiles. It does best with whole variables, if their spare copies are
        // few.
        constexpr double tiles_per_worker = 8;
        constexpr double variables_per_spare = 8;
        double width = std::floor(static_cast<double>(cells_) / (blocks * block_cells_));
        if (width < workers_ && variables_per_spare * workers_ <= variables_) {
            width = workers_;
        } else if (width < workers_ && blocks < tiles_per_worker * workers_) {
            width = std::ceil(workers_ / (blocks < workers_ ? blocks : workers_ / 2));
        } else if (width >= workers_ && width < variables_) {
            width -= std::fmod(width, workers_);
        }
        return static_cast<int>(std::clamp<double>(width, 1, variables_));
    }

private:
    static Offset cells_for(const device::Traits& traits, bool alone) {
        // Both copies then take 2 MB of a thread's cache.
        constexpr Offset cells_per_worker = Offset{1} << 17U;
        // A launch then lasts far longer than it takes to start.
        constexpr Offset cells_per_lane = 32;
        // And this one longer than a message takes.
        constexpr Offset cells_elsewhere = Offset{1} << 26U;
        if (traits.serial_workers > 0) {
            return cells_per_worker * traits.serial_workers;
        }
        return traits.busy_lanes > 0 && alone ? cells_per_lane * traits.busy_lanes
                                              : cells_elsewhere;
    }

    int variables_;
    double block_cells_;
    Offset cells_ = 0;
    double workers_ = 1;
    int fixed_width_ = 0;
};

}  // namespace wavelane::amr
