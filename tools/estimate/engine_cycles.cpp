#include "estimate/engine_cycles.hpp"

#include <algorithm>
#include <cmath>

namespace wavelane::tools {
namespace {

constexpr double beat_bytes = 64;
constexpr Index beat_words = 8;
constexpr Index line_words = Band::line_words;
/// Of a step of a band, and of loading a line of x.
constexpr double cycles_of_line = 8;
constexpr Offset kept_lines = Band::kept_entries / line_words;
constexpr int heat_chain_steps = 8;
constexpr Index heat_strip_beats = 512;

/// Fitted: what turning between reads and writes adds to a stream.
constexpr double loss_in_streams = 1.11;
/// Fitted: filling and draining the pipelines.
constexpr double start_of_vector_pass = 170;
constexpr double start_of_product = 500;
constexpr double end_of_reduction = 175;
constexpr double start_of_heat_pass = 720;
constexpr double start_of_sweep_pass = 325;
constexpr double start_of_variable = 15;
constexpr double start_of_pair_sums = 400;
constexpr double turn_of_lanes = 10;
/// Fitted: the turns of a channel for each burst of the sweep engine.
constexpr double turns_of_burst = 1.25;
/// The faces of a block that have finer neighbours, as measured in a mesh around a sphere.
constexpr double finer_faces = 0.4;

}  // namespace

std::vector<Band> bands_of(const CsrView& matrix) {
    std::vector<Band> bands;
    std::vector<Offset> loaded_as(matrix.rows() / line_words + 1, -kept_lines - 1);
    std::vector<Index> lines;
    Offset loaded = 0;
    for (Offset first = 0; first < matrix.rows(); first += Band::rows) {
        Band& band = bands.emplace_back();
        lines.clear();
        for (Offset row = first; row < std::min<Offset>(first + Band::rows, matrix.rows()); ++row) {
            // Stored zeros are not packed.
            double length = 0;
            for (Offset k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
                if (matrix.values[k] != 0) {
                    lines.push_back(matrix.columns[k] / line_words);
                    ++length;
                }
            }
            band.steps = std::max(band.steps, length);
        }
        std::ranges::sort(lines);
        lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
        for (const Index line : lines) {
            if (loaded_as[line] < loaded - kept_lines) {
                loaded_as[line] = loaded++;
                ++band.lines;
            }
        }
    }
    return bands;
}

std::vector<Band> even_bands(double rows, double steps, double loaded_entries) {
    const double count = std::ceil(rows / Band::rows);
    return {static_cast<std::size_t>(count), Band{steps, loaded_entries / line_words / count}};
}

double loaded_when_scattered(double rows, double scattered_in_row) {
    const double of_band =
        rows * (1 - std::exp(-scattered_in_row * line_words * Band::rows / rows));
    return rows <= Band::kept_entries ? rows : of_band * rows / Band::rows;
}

EngineCycles::EngineCycles(const Board& board)
    : beat_(beat_bytes * board.megahertz / 1e3 / board.channel_gigabytes_per_second),
      least_burst_(beat_ * board.least_burst_bytes / beat_bytes),
      turnaround_(board.turnaround_nanoseconds * board.megahertz / 1e3) {}

double EngineCycles::streamed(double vectors) const {
    return std::max(1.0 / beat_words, loss_in_streams * vectors * beat_ / line_words);
}

double EngineCycles::vector_pass(double rows, double vectors, bool reduces) const {
    return start_of_vector_pass + rows * streamed(vectors) + (reduces ? end_of_reduction : 0);
}

double EngineCycles::product(std::span<const Band> bands, double rows, double vectors,
                             bool reduces) const {
    constexpr double beats_of_step = 5;
    const double step = std::max(cycles_of_line, beats_of_step * beat_);
    double loaded = 0;
    double multiplied = 0;
    double lines = 0;
    for (const Band& band : bands) {
        // The loader can be ahead only by the rest of the ring.
        constexpr double spare_lines = 128;
        loaded = std::max(loaded, multiplied - spare_lines * cycles_of_line) +
                 band.lines * cycles_of_line;
        multiplied = std::max(multiplied, loaded) + band.steps * step;
        lines += band.lines;
    }
    const double last_band = std::min<double>(rows, Band::rows) * streamed(vectors);
    return start_of_product + (reduces ? end_of_reduction : 0) +
           std::max(multiplied + last_band, rows * streamed(vectors + lines * line_words / rows));
}

double EngineCycles::heat_steps(Index side, int steps) const {
    const Index pitch = (side - 1) / beat_words + 1;
    int passes = (steps + heat_chain_steps - 1) / heat_chain_steps;
    // Strips overlap by a beat on each side, and their passes must end in the right field.
    const double strips =
        pitch <= heat_strip_beats ? 1 : std::ceil((pitch - 2.0) / (heat_strip_beats - 2));
    passes += strips > 1 ? (steps - passes) % 2 : 0;
    const double beats = pitch + 2 * (strips - 1);
    // Fitted: a row that ends within a line is written in a burst of its own.
    constexpr double beats_of_ragged_row = 2.4;
    constexpr double turns_of_ragged_row = 1.45;
    const double ragged = pitch % (line_words / beat_words) == 0
                              ? 0
                              : beats_of_ragged_row * beats * beat_ * beat_words / line_words +
                                    turns_of_ragged_row * turnaround_;
    return passes *
           (strips * start_of_heat_pass +
            (side + heat_chain_steps) * std::max(beats * beat_words * streamed(2), ragged));
}

double EngineCycles::sweep_pass(const AmrOptions& options, double blocks, bool has_levels,
                                Axes read, Axes made) const {
    const auto [nx, ny, nz] = options.cells;
    const double octets = nx / 2.0 * ny / 2 * nz / 2;
    const double faces = 2 + (has_levels ? finer_faces : 0);
    double read_lines = 0;
    double making = 0;
    double writing = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const double quads = 2 * octets / options.cells.at(axis);
        const double lines = std::ceil(quads / beat_words);
        read_lines += read.at(axis) ? 2 * lines : 0;
        making += made.at(axis) ? faces * quads : 0;
        writing += made.at(axis) ? faces * std::max(lines * beat_, least_burst_) : 0;
    }
    constexpr double burst_lines = 16;
    const double tile_lines = octets / 4;
    // A pass that reads no ghosts only makes them, and leaves the tiles alone.
    const double memory = beat_ * ((read_lines > 0 ? 2 : 1) * tile_lines + read_lines) + writing +
                          turns_of_burst * turnaround_ * (tile_lines + read_lines) / burst_lines;
    const double tile = std::max({octets, making, memory, 4 * read_lines});
    return start_of_sweep_pass + (blocks * options.num_vars - 1) * tile + 2 * octets + making +
           start_of_variable * options.num_vars;
}

double EngineCycles::sweeps(const AmrOptions& options, double blocks, bool has_levels,
                            double stages) const {
    const auto pass = [&](Axes read, Axes made) {
        return sweep_pass(options, blocks, has_levels, read, made);
    };
    constexpr Axes none{};
    if (options.stencil == 7) {
        constexpr Axes all{true, true, true};
        return pass(none, all) + (stages - 1) * pass(all, all) + pass(all, none);
    }
    constexpr Axes x{true, false, false};
    constexpr Axes y{false, true, false};
    constexpr Axes z{false, false, true};
    return pass(none, x) + stages * (pass(x, y) + pass(y, z)) + (stages - 1) * pass(z, x) +
           pass(z, none);
}

double EngineCycles::pair_sums(double rows, double columns, int lanes, int sums) {
    return rows == 0 || columns == 0
               ? 0
               : start_of_pair_sums +
                     std::ceil(rows / lanes) * std::max(columns, lanes * sums + turn_of_lanes);
}

}  // namespace wavelane::tools
