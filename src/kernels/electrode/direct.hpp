#pragma once

// The three Ewald sums of the MetalWalls mini-app (Prouveur, Haefele, Kenter and Voss, 2023). Each
// gives the potential that charges on `sources` make on `targets`.

#include "kernels/electrode/pairs.hpp"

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
        const double square = periods.square_distance(row.site, sources[j]);
        const double entry = screened_potential(square, alpha, row.site.spread + sources.spread[j]);
        const double share = narrow(entry) * charges[j];
        const double within = square < square_cutoff ? share : 0;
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

    [[nodiscard]] HOST_DEVICE Index columns() const { return sources.count; }
    [[nodiscard]] HOST_DEVICE double row(Index i) const { return targets.z[i]; }
    [[nodiscard]] HOST_DEVICE Value term(double z, Index j) const {
        return {narrow(factor * smoothed_distance(sources.z[j] - z, alpha)) * charges[j]};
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
struct Phases {
    const double* values;
    Offset pitch;
    Index lines;

    [[nodiscard]] HOST_DEVICE const double* line(Index number) const {
        return values + 2 * pitch * number;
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
        const Offset sine = phases.pitch + j;
        const double cos_z = charges[j] * row.z[j];
        const double sin_z = charges[j] * row.z[sine];
        const double cc = row.x[j] * row.y[j];
        const double cs = row.x[j] * row.y[sine];
        const double sc = row.x[sine] * row.y[j];
        const double ss = row.x[sine] * row.y[sine];
        return {cc * cos_z, cc * sin_z, cs * cos_z, cs * sin_z,
                sc * cos_z, sc * sin_z, ss * cos_z, ss * sin_z};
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

    [[nodiscard]] HOST_DEVICE Index columns() const { return mode_count; }
    HOST_DEVICE static Index row(Index i) { return i; }
    [[nodiscard]] HOST_DEVICE Value term(Index i, Index j) const {
        const double* x = phases.line(modes[j].x);
        const double* y = phases.line(modes[j].y);
        const double* z = phases.line(modes[j].z);
        const double* a = amplitudes + Offset{j} * 8;
        const Offset sine = phases.pitch + i;
        const double cc = a[0] * z[i] + a[1] * z[sine];
        const double cs = a[2] * z[i] + a[3] * z[sine];
        const double sc = a[4] * z[i] + a[5] * z[sine];
        const double ss = a[6] * z[i] + a[7] * z[sine];
        return {x[i] * (cc * y[i] + cs * y[sine]) + x[sine] * (sc * y[i] + ss * y[sine])};
    }
    HOST_DEVICE void finish(Index i, const Value& sums) const { potentials[i] = sums[0]; }
    [[nodiscard]] Cost cost(Index n) const {
        return per_item(mode_count, sizeof(Mode) + 64, 22.0 * n) + Cost{phases.bytes() + 8.0 * n};
    }
};

}  // namespace wavelane::kernels::electrode
