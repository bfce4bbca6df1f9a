#pragma once

// The High Performance Conjugate Gradients benchmark, version 3.1.

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "wavelane/device.hpp"
#include "wavelane/matrix.hpp"

namespace wavelane {

/// Each side of a rank's grid is a multiple of 8, at least 16, and at least an eighth of the
/// longest.
struct HpcgGrid {
    Index nx = 104;
    Index ny = 104;
    Index nz = 104;

    [[nodiscard]] Offset rows() const { return Offset{nx} * ny * nz; }
    [[nodiscard]] Offset nonzeros() const {
        return (3 * Offset{nx} - 2) * (3 * Offset{ny} - 2) * (3 * Offset{nz} - 2);
    }
    bool operator==(const HpcgGrid&) const = default;
};

struct HpcgOptions {
    HpcgGrid grid;       ///< Of each rank.
    double seconds = 0;  ///< How long to go on solving; 0 times one solve.
    /// Ranks along x, y and z. A 0 is chosen so that the process grid is as near a cube as can be.
    std::array<int, 3> process_grid{};

    /// Throws InputError if these cannot be run. For a grid it names the nearest allowed one.
    void check() const;
};

/// The contents of an hpcg.dat, and what had to be assumed about them.
struct HpcgInput {
    HpcgOptions options;
    std::vector<std::string> warnings;
};

/// Throws InputError, naming the line. A process grid that does not fit `ranks` is left out.
HpcgInput read_hpcg_input(const std::string& path, int ranks = 1);

/// One condition of a valid run.
struct HpcgCheck {
    std::string name;
    double value = 0;
    double limit = 0;

    [[nodiscard]] bool passed() const { return value <= limit; }
};

/// The same on every rank. Times are the slowest rank's.
struct HpcgResult {
    HpcgGrid grid;  ///< Of all ranks together.
    std::array<int, 3> process_grid{1, 1, 1};
    std::vector<HpcgCheck> checks;
    /// Why the run cannot be submitted as a rating; empty if it can.
    std::vector<std::string> unofficial_because;

    /// Scaled residuals from iteration 0: of 50 iterations in natural order, and of a timed solve.
    std::vector<double> reference_history;
    std::vector<double> history;
    double initial_residual = 0;
    double largest_error = 0;  ///< Of the last timed solve, against the exact solution.

    int iterations = 0;  ///< In each timed solve.
    std::int64_t solves = 0;
    double setup_seconds = 0;
    double optimization_seconds = 0;
    double reference_seconds = 0;
    double check_seconds = 0;
    double solve_seconds = 0;  ///< All timed solves together.

    double raw_gflops = 0;
    double gflops = 0;  ///< The rating, after the penalties for extra iterations and for set-up.

    [[nodiscard]] bool valid() const;
    [[nodiscard]] bool official() const { return unofficial_because.empty(); }
};

/// Runs the benchmark on the device's processes. `on_stage`, if given, is told what is about to be
/// done.
HpcgResult run_hpcg(const Device& device, const HpcgOptions& options,
                    const std::function<void(std::string_view)>& on_stage = {});

}  // namespace wavelane
