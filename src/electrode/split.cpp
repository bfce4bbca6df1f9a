#include "electrode/split.hpp"

#include <array>
#include <bit>
#include <set>

#include "device/capacity.hpp"
#include "wavelane/electrode.hpp"

namespace wavelane::electrode {
namespace {

using kernels::electrode::MeshShape;

/// A column of this length still fits the scratch memory of a GPU's group.
constexpr Index longest_side = 3072;
constexpr double most_levels = 8192;

/// The time of one unit of each kind of work. Only their ratios matter.
struct Prices {
    double pair;
    double mesh_point;
    double window_line;
};

/// Counts sources by their distance from a few of the targets.
class DistanceCounts {
public:
    DistanceCounts(const Cell& cell, std::span<const Site> sources) : periods_(cell.periods) {
        for (int probe = 0; probe < probes; ++probe) {
            const Site& target = cell.atoms[kernels::scramble(probe + 1) % cell.atoms.size()];
            for (const Site& source : sources) {
                ++counts_[bin(periods_.square_distance(target, source))];
            }
        }
        std::partial_sum(counts_.begin(), counts_.end(), counts_.begin());
    }

    [[nodiscard]] double within(double cutoff) const {
        double images = 1;
        for (const double period : {periods_.x, periods_.y, periods_.z}) {
            images *= std::max(1.0, 2 * cutoff / period);
        }
        // Every target also looks through the cells of those images.
        return images * (static_cast<double>(counts_[bin(cutoff * cutoff)]) / probes + 1);
    }

private:
    static constexpr int probes = 24;
    static constexpr int bins = 512;

    /// Sixteen to an octave, from the leading bits of the number.
    static int bin(double square) {
        const auto leading = [](double x) {
            return static_cast<int>(std::bit_cast<std::uint64_t>(x) >> 48U);
        };
        return std::clamp(leading(square) - leading(1.0 / 16), 0, bins - 1);
    }

    Periods periods_;
    std::array<Offset, bins> counts_{};
};

/// A sorted sample of the sites' z.
Vector sample_heights(std::span<const Site> sites) {
    Vector heights;
    for (std::size_t i = 0; i < sites.size(); i += sites.size() / 1024 + 1) {
        heights.push_back(sites[i].z);
    }
    std::ranges::sort(heights);
    return heights;
}

double count_levels(const Vector& heights, const Split& split) {
    double levels = split.depth;
    for (std::size_t i = 1; i < heights.size(); ++i) {
        levels += std::min<double>((heights[i] - heights[i - 1]) / split.dz, split.depth);
    }
    return levels;
}

/// The number of different z, or 0 if there are too many to be worth a level each.
int count_planes(std::span<const Site> sites) {
    std::set<double> planes;
    for (const Site& site : sites) {
        if (planes.insert(site.z); planes.size() > 256) {
            return 0;
        }
    }
    return static_cast<int>(planes.size());
}

/// The next side that the transform can take; beyond the longest if there is none.
Index mesh_side(double points) {
    Index side = MeshShape::side_step;
    for (; side <= longest_side; side += MeshShape::side_step) {
        Index rest = side;
        while (rest % kernels::electrode::radix_of(rest) == 0) {
            rest /= kernels::electrode::radix_of(rest);
        }
        if (side >= points && rest == 1) {
            break;
        }
    }
    return side;
}

/// Each part's error falls like exp(−exponent) (Kolafa and Perram, 1992, for the two cut-offs).
/// In z the two windows and the coupling each take a third of the Ewald Gaussian's variance.
Split split_at(const Cell& cell, double alpha, double exponent) {
    const double largest_wave = 2 * alpha * std::sqrt(exponent);
    Split split{
        .exponent = exponent,
        .alpha = alpha,
        .cutoff = std::sqrt(exponent) / alpha,
        .mesh = {mesh_side(largest_wave * cell.periods.x / pi),
                 mesh_side(largest_wave * cell.periods.y / pi)},
        .side = std::min(static_cast<int>(std::ceil((exponent + 2) / 2.3)), MeshShape::side_step),
        .variance = 1 / (6 * alpha * alpha)};
    split.dz = pi * std::sqrt(4 * split.variance / (3 * exponent));
    split.depth =
        static_cast<int>(std::ceil(2 * std::sqrt(2 * exponent * split.variance) / split.dz));
    return split;
}

Split choose(const Executor& device, const Cell& cell, std::span<const Site> sources, int planes,
             double spread, double tolerance, Prices prices) {
    const double exponent = std::clamp(-std::log(tolerance), 8.0, 36.0);
    const DistanceCounts distances(cell, sources);
    const Vector target_heights = sample_heights(cell.atoms);
    const Vector source_heights = sample_heights(sources);
    Split best;
    double least = HUGE_VAL;
    const auto consider = [&](const Split& split) {
        const double points = split.levels * split.mesh.nx * split.mesh.ny;
        const double lines = static_cast<double>(cell.atoms.size() + sources.size()) * split.side *
                             (split.side + cluster - 1.0) / cluster * split.depth;
        const double cost = prices.pair * split.neighbours * cell.size() +
                            prices.window_line * lines +
                            prices.mesh_point * (points + split.levels * split.levels);
        if (cost < least && split.levels < most_levels &&
            std::max(split.mesh.nx, split.mesh.ny) <= longest_side) {
            least = cost;
            best = split;
        }
    };
    // With a larger α, the Gaussians' own overlap would reach past the cut-off.
    for (int step = 0; step < 200; ++step) {
        Split split = split_at(cell, std::pow(0.97, step) / std::sqrt(spread), exponent);
        split.neighbours = distances.within(split.cutoff);
        split.levels =
            (count_levels(target_heights, split) + count_levels(source_heights, split)) / 2;
        consider(split);
        if (planes > 0) {
            split.depth = 1;
            split.dz = split.variance = 0;
            split.levels = planes;
            consider(split);
        }
    }
    if (best.alpha == 0) {
        throw ElectrodeError(
            "the box is too large beside the Gaussians' widths for a mesh. Check the units of both",
            ElectrodeError::Part::box);
    }
    device::require_memory(device,
                           24 * best.levels * best.mesh.nx * best.mesh.ny + 1500.0 * cell.size(),
                           "the fast method", "Use fewer atoms.");
    return best;
}

}  // namespace

Split choose_split(const Executor& device, const Cell& cell, double tolerance) {
    const int planes = count_planes(cell.atoms);
    // Without planes the mesh is deep, and outgrows the caches that a CPU's threads rely on.
    const bool slow_mesh = planes == 0 && device.traits().serial_workers > 0;
    return choose(device, cell, cell.atoms, planes, 2 * cell.largest_spread(), tolerance,
                  {.pair = slow_mesh ? 0.4 : 1, .mesh_point = 8, .window_line = 1});
}

Split choose_split(const Executor& device, const Cell& cell, std::span<const Site> points,
                   double tolerance) {
    return choose(device, cell, points, 0, cell.largest_spread(), tolerance,
                  {.pair = 5, .mesh_point = 12, .window_line = 1});
}

}  // namespace wavelane::electrode
