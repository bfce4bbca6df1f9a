#pragma once

// For each wave vector h in x and y, the levels of the mesh act on each other through the exact
// integral over kz (Parry, 1975). So a slab needs no vacuum, and empty levels cost nothing. The
// coupling falls like exp(−h z), which leaves most wave vectors a narrow band.

#include "kernels/electrode/mesh.hpp"

namespace wavelane::kernels::electrode {

/// A strip is `strip` wave vectors in a row along y. It has an entry for each distance between
/// levels, from the shortest to the last that matters. Strips of +x and −x share their entries.
inline constexpr int strip = MeshShape::side_step;

struct Wave {
    double number;
    double gain;  ///< Undoes the windows.
};

/// Launched for each value of the table.
struct FillCouplings {
    static constexpr const char* name = "fill-couplings";
    static constexpr Shape shape = Shape::index;
    static constexpr int width = strip;
    const Wave* x_waves;
    const Wave* y_waves;
    Index strips_in_y;
    const Index* strip_starts;
    const Index* strip_of_entry;
    const double* distances;
    Periods periods;
    int images;         ///< On each side in z; those beyond are plain exponentials.
    double alpha;       ///< Of the smoothing that the windows in z leave to be done.
    double background;  ///< Makes a periodic cell's mean potential independent of the split.
    double* table;

    /// exp(h z) erfc(h / 2α + α z) + exp(−h z) erfc(h / 2α − α z), for z ≥ 0.
    [[nodiscard]] HOST_DEVICE double profile(double h, double z) const {
        const double u = h / (2 * alpha);
        const double v = alpha * z;
        const double gaussian = decay(u * u + v * v);
        const double tail = gaussian * scaled_erfc(std::fabs(u - v));
        const double beyond = 2 * decay(h * z) - tail;
        return gaussian * scaled_erfc(u + v) + (u > v ? tail : beyond);
    }

    /// The same for h = 0, where it has its own form and scale.
    [[nodiscard]] HOST_DEVICE double mean_profile(double z) const {
        if (periods.slab()) {
            return -2 * smoothed_distance(z, alpha);
        }
        double sum = z * z / periods.z - z + periods.z / 6 + background;
        for (int image = -images; image <= images; ++image) {
            const double distance = std::fabs(z + image * periods.z);
            sum += distance - smoothed_distance(distance, alpha);
        }
        return 2 * sum;
    }

    template <int Width>
    HOST_DEVICE void run(Index first) const {
        const Index number = strip_of_entry[first / strip];
        const double z = distances[first / strip - strip_starts[number]];
        const Wave x = x_waves[number / strips_in_y];
        const Wave* y = y_waves + number % strips_in_y * strip + first % strip;
        double h[Width];
        double sums[Width]{};
        EACH_LANE for (int k = 0; k < Width; ++k) {
            h[k] = larger(std::sqrt(x.number * x.number + y[k].number * y[k].number), 1e-12);
        }
        for (int image = -images; image <= images; ++image) {
            const double distance = std::fabs(z + image * periods.z);
            EACH_LANE for (int k = 0; k < Width; ++k) {
                sums[k] += profile(h[k], distance);
            }
        }
        if (!periods.slab()) {
            const double next = (images + 1) * periods.z;
            EACH_LANE for (int k = 0; k < Width; ++k) {
                sums[k] += 2 * (decay(h[k] * (next + z)) + decay(h[k] * (next - z))) /
                           (1 - decay(h[k] * periods.z));
            }
        }
        const double factor = pi / (periods.x * periods.y) * x.gain;
        EACH_LANE for (int k = 0; k < Width; ++k) {
            table[first + k] = factor * y[k].gain * sums[k] / h[k];
        }
        if (number == 0 && first % strip == 0) {
            table[first] = factor * y[0].gain * mean_profile(z);
        }
    }
    HOST_DEVICE void operator()(Index i) const { run<1>(i); }
    [[nodiscard]] Cost cost(Index n) const { return per_item(n, 8, 150.0 * (2 * images + 1)); }
};

struct LevelLink {
    Index source;
    Index distance;  ///< Its place among the distances.
};

/// Launched for each mesh point of the targets: by strip, then by level, then along the strip.
struct CoupleLevels {
    static constexpr const char* name = "couple-levels";
    static constexpr Shape shape = Shape::index;
    static constexpr int width = strip;
    MeshShape mesh;
    Index targets;
    Index sources;
    const LevelLink* links;  ///< For each target all sources, nearest first.
    const Index* strip_starts;
    const double* table;
    Index entries;
    const double* from;
    double* to;

    template <int Width>
    HOST_DEVICE void run(Index first) const {
        const Index strips_in_y = mesh.ny / strip;
        const Index target = first / strip % targets;
        const Index number = first / strip / targets;
        const Index x = number / strips_in_y;
        const Index shared = smaller(x, mesh.nx - x) * strips_in_y + number % strips_in_y;
        const Index reach = strip_starts[shared + 1] - strip_starts[shared];
        const double* couplings = table + Offset{strip_starts[shared]} * strip + first % strip;
        const Index point = number * strip + first % strip;
        const LevelLink* link = links + Offset{target} * sources;
        double sums[Width]{};
        for (const LevelLink* end = link + sources; link < end && link->distance < reach; ++link) {
            const double* values = from + link->source * mesh.pitch() + point;
            const double* weights = couplings + link->distance * strip;
            EACH_LANE for (int k = 0; k < Width; ++k) {
                sums[k] += weights[k] * values[k];
            }
        }
        double* out = to + target * mesh.pitch() + point;
        EACH_LANE for (int k = 0; k < Width; ++k) {
            out[k] = sums[k];
        }
    }
    HOST_DEVICE void operator()(Index i) const { run<1>(i); }
    /// Counts one source for each entry that a target could use.
    [[nodiscard]] Cost cost(Index n) const {
        return per_item(n, 8 + 8.0 * sources / targets) +
               per_item(entries, 8 * strip, 4.0 * strip * targets);
    }
};

}  // namespace wavelane::kernels::electrode
