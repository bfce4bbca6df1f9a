#pragma once

// The cycles of the RTL engines, as formulas. The sizes are the defaults of wavelane_core.sv. The
// constants that are called fitted come from the simulation of a U280, whose memory has a latency
// of 72 cycles, and tests/estimate/simulation_test.cpp holds the formulas to it at other sizes.

#include <array>
#include <span>
#include <vector>

#include "estimate/board.hpp"
#include "wavelane/amr.hpp"
#include "wavelane/matrix.hpp"

namespace wavelane::tools {

/// 512 rows, which the product engine's 64 lanes take together.
struct Band {
    static constexpr Index rows = 512;
    /// A line has a beat in each of the vectors' four channels.
    static constexpr Index line_words = 32;
    /// Those of the ring's 16,384 that a band may read.
    static constexpr Index kept_entries = 12'288;

    double steps = 0;  ///< The entries of its longest row.
    double lines = 0;  ///< Of 32 entries of x, which must be loaded before it starts.
};

/// Follows the engine's ring of x through the matrix.
std::vector<Band> bands_of(const CsrView& matrix);
/// For a matrix of which only its totals are known. Each band has the same share.
std::vector<Band> even_bands(double rows, double steps, double loaded_entries);

/// The entries of x that are loaded in all, if each row reads so many that lie anywhere.
double loaded_when_scattered(double rows, double scattered_in_row);

class EngineCycles {
public:
    /// The board must have a memory channel.
    explicit EngineCycles(const Board& board);

    /// The vector unit, reading and writing so many vectors together.
    [[nodiscard]] double vector_pass(double rows, double vectors, bool reduces = false) const;
    /// The same behind a sparse product, whose x is not among the `vectors`.
    [[nodiscard]] double product(std::span<const Band> bands, double rows, double vectors,
                                 bool reduces = false) const;

    /// All passes of the heat chain over a square grid.
    [[nodiscard]] double heat_steps(Index side, int steps) const;

    /// One launch of the sweep engine, for so many stages on one mesh.
    [[nodiscard]] double sweeps(const AmrOptions& options, double blocks, bool has_levels,
                                double stages) const;

    /// One run of a pair engine, whose lanes each hold a row and give it so many sums.
    static double pair_sums(double rows, double columns, int lanes, int sums = 1);

private:
    using Axes = std::array<bool, 3>;

    /// For one row of each of so many vectors.
    [[nodiscard]] double streamed(double vectors) const;
    [[nodiscard]] double sweep_pass(const AmrOptions& options, double blocks, bool has_levels,
                                    Axes read, Axes made) const;

    double beat_;  ///< These three are the cycles of a channel.
    double least_burst_;
    double turnaround_;
};

}  // namespace wavelane::tools
