#pragma once

// The three Ewald sums of the MetalWalls mini-app (Prouveur, Haefele, Kenter and Voss, 2023). Each
// gives the potential that charges on `sources` make on `targets`.
//
// `narrow` rounds the terms of one launch. `narrowest` is that of the narrowest launch in its
// solve, by which a device with hardware for several widths chooses.

#include "kernels/electrode/pairs.hpp"
#include "kernels/electrode/rules.hpp"

namespace wavelane::kernels::electrode {

/// The screened potential of the nearest images within the cut-off.
struct ShortRange : OverPairs<1, Contiguous::columns> {
    static constexpr const char* name = "short-range";
    Sites targets;
    Sites sources;
    Periods periods;
    double alpha;
    double square_cutoff;
    /// The first target's place among the sources, or −1 if the targets are not among them.
    Index first_target;
    Rounding narrow;
    const double* charges;
    double* potentials;
    Rounding narrowest{};

    struct Row {
        Site site;
        Offset own_column;
    };
    [[nodiscard]] HOST_DEVICE Index columns() const { return sources.count; }
    [[nodiscard]] HOST_DEVICE Row row(Index i) const {
        return {targets[i], first_target >= 0 ? first_target + i : -1};
    }
    [[nodiscard]] HOST_DEVICE bool reaches(const Row& row, Index j) const {
        return periods.square_distance(row.site, sources[j]) < square_cutoff;
    }
    [[nodiscard]] HOST_DEVICE Value term(const Row& row, Index j) const {
        const double within =
            short_range_term(periods.square_distance(row.site, sources[j]), square_cutoff, alpha,
                             row.site.spread + sources.spread[j], charges[j], narrow);
        return {j == row.own_column ? 0 : within};
    }
    HOST_DEVICE void finish(Index i, const Value& sums) const { potentials[i] = sums[0]; }
    /// Counts the distances alone, since the pairs within the cut-off are not known.
    [[nodiscard]] Cost cost(Index n) const {
        return per_item(n, 40, 14.0 * sources.count) + per_item(sources.count, 40);
    }
};

/// A slab's wave vector of zero in x and y, which depends on z alone.
struct ZeroWave : OverPairs<1, Contiguous::columns> {
    static constexpr const char* name = "zero-wave";
    Sites targets;
    Sites sources;
    double alpha;
    double factor;  ///< −2π / area
    Rounding narrow;
    const double* charges;
    double* potentials;
    Rounding narrowest{};

    [[nodiscard]] HOST_DEVICE Index columns() const { return sources.count; }
    [[nodiscard]] HOST_DEVICE double row(Index i) const { return targets.z[i]; }
    [[nodiscard]] HOST_DEVICE Value term(double z, Index j) const {
        return {zero_wave_term(sources.z[j] - z, alpha, factor, charges[j], narrow)};
    }
    HOST_DEVICE void finish(Index i, const Value& sums) const { potentials[i] = sums[0]; }
    [[nodiscard]] Cost cost(Index n) const {
        return per_item(n, 16, 80.0 * sources.count) + per_item(sources.count, 16);
    }
};

/// The wave vectors (±l, ±m, ±n) together. Their cos k·d add up to a multiple of
/// cos(kx dx) cos(ky dy) cos(kz dz), which is a sum of eight products of one factor for each site.
struct Mode {
    Index x;  ///< Lines of Phases.
    Index y;
    Index z;
    double weight;
};

/// A line holds the cosines of one wave number times a coordinate of each site, then the sines.
/// Engines need no values: they make each phase from the sites and the axes.
struct Phases {
    struct Axis {
        double period;
        Index first_line;

        /// A line's wave number, in turns for each bohr.
        [[nodiscard]] double turns(Index line) const { return (line - first_line) / period; }
    };
    const double* values;
    Offset pitch;
    Index lines;
    Sites sites;
    Axis axes[3];

    [[nodiscard]] HOST_DEVICE const double* line(Index number) const {
        return values + 2 * pitch * number;
    }
    [[nodiscard]] HOST_DEVICE Phase<double> of(const double* cosines, Index site) const {
        return {cosines[site], cosines[pitch + site]};
    }
    [[nodiscard]] double bytes() const { return 16.0 * static_cast<double>(pitch) * lines; }
};

/// Fills one axis's lines, for the wave numbers 0, `step`, 2 `step`, and so on.
struct FillPhases {
    static constexpr const char* name = "fill-phases";
    static constexpr Shape shape = Shape::index;
    const double* coordinates;
    double step;
    Index lines;
    Offset pitch;
    Rounding narrow;
    double* values;

    HOST_DEVICE void operator()(Index i) const {
        for (Index line = 0; line < lines; ++line) {
            const double angle = line * step * coordinates[i];
            values[2 * pitch * line + i] = narrow(std::cos(angle));
            values[2 * pitch * line + pitch + i] = narrow(std::sin(angle));
        }
    }
    [[nodiscard]] Cost cost(Index n) const { return per_item(n, 8 + 16.0 * lines, 60.0 * lines); }
};

/// The first half of the sum over the other wave vectors: eight weighted amplitudes for each mode.
struct StructureFactors : OverPairs<8, Contiguous::columns> {
    static constexpr const char* name = "structure-factors";
    const Mode* modes;
    Phases phases;
    Index sources;
    Rounding narrow;
    const double* charges;
    double* amplitudes;
    Rounding narrowest{};

    struct Row {
        const double* x;
        const double* y;
        const double* z;
    };
    [[nodiscard]] HOST_DEVICE Index columns() const { return sources; }
    [[nodiscard]] HOST_DEVICE Row row(Index i) const {
        return {phases.line(modes[i].x), phases.line(modes[i].y), phases.line(modes[i].z)};
    }
    [[nodiscard]] HOST_DEVICE Value term(const Row& row, Index j) const {
        return structure_terms(phases.of(row.x, j), phases.of(row.y, j), phases.of(row.z, j),
                               charges[j]);
    }
    HOST_DEVICE void finish(Index i, const Value& sums) const {
        UNROLLED for (int k = 0; k < sum_count; ++k) {
            amplitudes[Offset{i} * sum_count + k] = narrow(modes[i].weight * sums[k]);
        }
    }
    [[nodiscard]] Cost cost(Index n) const {
        return per_item(n, sizeof(Mode) + 64, 22.0 * sources) +
               Cost{phases.bytes() + 8.0 * sources};
    }
};

/// The second half: those amplitudes' potential.
struct WavePotential : OverPairs<1, Contiguous::rows> {
    static constexpr const char* name = "wave-potential";
    const Mode* modes;
    Index mode_count;
    Phases phases;
    const double* amplitudes;
    double* potentials;
    Rounding narrow{};  ///< The phases and the amplitudes have it already.
    Rounding narrowest{};

    [[nodiscard]] HOST_DEVICE Index columns() const { return mode_count; }
    HOST_DEVICE static Index row(Index i) { return i; }
    [[nodiscard]] HOST_DEVICE Value term(Index i, Index j) const {
        const double* x = phases.line(modes[j].x);
        const double* y = phases.line(modes[j].y);
        const double* z = phases.line(modes[j].z);
        return {wave_potential_term(phases.of(x, i), phases.of(y, i), phases.of(z, i),
                                    amplitudes + Offset{j} * 8)};
    }
    HOST_DEVICE void finish(Index i, const Value& sums) const { potentials[i] = sums[0]; }
    [[nodiscard]] Cost cost(Index n) const {
        return per_item(mode_count, sizeof(Mode) + 64, 22.0 * n) + Cost{phases.bytes() + 8.0 * n};
    }
};

}  // namespace wavelane::kernels::electrode
