#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "kernels/amg/strength.hpp"
#include "kernels/linalg/vector.hpp"

namespace wavelane::kernels {

/// The most aggregates that a node interpolates from. A fourth costs more in the set-up
/// than it saves in iterations.
inline constexpr int prolongator_width = 3;

/// A node's aggregates in ascending order, then `left_out`.
struct Sources {
    std::array<Index, prolongator_width> aggregates;

    [[nodiscard]] HOST_DEVICE int count() const {
        int used = 0;
        for (const Index aggregate : aggregates) {
            used += aggregate >= 0 ? 1 : 0;
        }
        return used;
    }
    /// The place of an aggregate, or prolongator_width.
    [[nodiscard]] HOST_DEVICE int find(Index aggregate) const {
        int found = prolongator_width;
        for (int place = 0; place < prolongator_width; ++place) {
            found = aggregates[place] == aggregate ? place : found;
        }
        return found;
    }
};

/// A node has `block` rows and an aggregate `modes` columns. A row stores `modes` weights for
/// each of its node's sources. Any P gives a valid Galerkin product, so float is enough.
struct Prolongator {
    const Sources* sources;
    const float* weights;
    Index nodes;
    int block;
    int modes;

    [[nodiscard]] HOST_DEVICE const float* row_weights(Index row) const {
        return weights + Offset{row} * prolongator_width * modes;
    }
    [[nodiscard]] HOST_DEVICE const Sources& row_sources(Index row) const {
        return sources[block == 1 ? row : row / block];
    }

    struct Row {
        const Index* aggregates;
        const float* weights;
        Index length;
        int modes;

        [[nodiscard]] HOST_DEVICE Index column(Index k) const {
            return modes == 1 ? aggregates[k] : aggregates[k / modes] * modes + k % modes;
        }
        [[nodiscard]] HOST_DEVICE double value(Index k) const { return weights[k]; }
    };
    [[nodiscard]] HOST_DEVICE Row row(Index i) const {
        const Sources& own = row_sources(i);
        return {own.aggregates.data(), row_weights(i), own.count() * modes, modes};
    }
    [[nodiscard]] Cost pass(double bytes) const {
        return per_item(nodes, bytes * prolongator_width * block * modes);
    }
};

/// Pᵀ, as the ascending list of the nodes that interpolate from each aggregate.
struct Restriction {
    Prolongator prolongator;
    const Offset* offsets;
    const Index* support;

    struct Row {
        Prolongator p;
        const Index* nodes;
        Index length;
        Index aggregate;
        int mode;

        [[nodiscard]] HOST_DEVICE Index column(Index k) const {
            return p.block == 1 ? nodes[k] : nodes[k / p.block] * p.block + k % p.block;
        }
        [[nodiscard]] HOST_DEVICE double value(Index k) const {
            const Index row = column(k);
            return p.row_weights(row)[p.row_sources(row).find(aggregate) * p.modes + mode];
        }
    };
    [[nodiscard]] HOST_DEVICE Row row(Index i) const {
        const Index aggregate = prolongator.modes == 1 ? i : i / prolongator.modes;
        const auto nodes = static_cast<Index>(offsets[aggregate + 1] - offsets[aggregate]);
        return {prolongator, support + offsets[aggregate], nodes * prolongator.block, aggregate,
                i - aggregate * prolongator.modes};
    }
    [[nodiscard]] Cost pass(double bytes) const { return prolongator.pass(bytes); }
};

/// P = (I − ω D⁻¹A) T for the piecewise constant T (Vaněk, Mandel and Brezina, 1996), with weak
/// couplings moved to the diagonal. The largest weights are kept, and scaled to the row's sum.
struct SmoothProlongator {
    static constexpr const char* name = "smooth-prolongator";
    static constexpr Shape shape = Shape::index;
    static constexpr int max_candidates = 16;
    /// Smoothing may all but cancel a row that its diagonal dominates. Its aggregate would then
    /// pass for a floating part.
    static constexpr double least_row_sum = 0.1;
    StrongGraph graph;
    const Index* aggregates;
    Index aggregate_count;
    double omega;
    Sources* sources;
    float* weights;

    /// A weight above an aggregate, in one number that orders them. Zero stands for none.
    using Choice = std::uint64_t;

    /// What a row of A gives, with its entries times ω/a_ii.
    struct Sums {
        double kept = 0;     ///< Of the entries, but for strong ones to nodes that are left out.
        double foreign = 0;  ///< Of the weights on other aggregates.
        Choice heaviest = 0;
        Choice second = 0;

        HOST_DEVICE void offer(Index aggregate, double weight) {
            const auto bits = std::bit_cast<std::int32_t>(static_cast<float>(weight));
            const Choice choice =
                bits > 0 ? static_cast<Choice>(bits) << 32U | static_cast<Choice>(aggregate) : 0;
            second = larger(second, smaller(heaviest, choice));
            heaviest = larger(heaviest, choice);
            foreign += weight;
        }
    };

    HOST_DEVICE void operator()(Index i) const {
        const Csr::Row row = graph.matrix.row(i);
        const Link* links = graph.links + graph.matrix.offsets[i];
        const Index own = aggregates[i];
        std::array<Index, max_candidates> near;
        std::array<double, max_candidates> pulls;
        int count = 0;
        double diagonal = 0;
        Sums sums;
        for (Index k = 0; k < row.length && omega != 0 && own != left_out; ++k) {
            const Index aggregate = links[k] == Link::weak ? own : aggregates[row.column(k)];
            diagonal = row.column(k) == i ? row.value(k) : diagonal;
            sums.kept += aggregate != left_out ? row.value(k) : 0;
            if (aggregate == own || aggregate == left_out) {
                continue;
            }
            int place = 0;
            while (place < count && near[place] != aggregate) {
                ++place;
            }
            if (place < count) {
                pulls[place] -= row.value(k);
            } else if (count < max_candidates) {
                near[count] = aggregate;
                pulls[count++] = -row.value(k);
            }
        }
        const double factor = diagonal > 0 ? omega / diagonal : 0;
        sums.kept *= factor;
        for (int place = 0; place < count; ++place) {
            sums.offer(near[place], factor * pulls[place]);
        }
        store(i, own, sums);
    }

    /// Weights are rounded to a grid on which float adds exactly. A row that sums to one then
    /// does so exactly, and a matrix that annihilates constants passes that on to the next level.
    HOST_DEVICE void store(Index i, Index own, const Sums& sums) const {
        static_assert(prolongator_width == 3);
        const auto on_grid = [](double weight) { return (weight + 0x1.8p30) - 0x1.8p30; };
        const auto weight_of = [](Choice choice) -> double {
            return std::bit_cast<float>(static_cast<std::uint32_t>(choice >> 32U));
        };
        // Without their sign, the places that are left out come last.
        const auto aggregate_of = [](Choice choice) {
            return choice > 0 ? static_cast<std::uint32_t>(choice) : UINT32_MAX;
        };
        const double chosen = weight_of(sums.heaviest) + weight_of(sums.second);
        const double growth = chosen > 0 ? sums.foreign / chosen : 0;
        const double first = on_grid(weight_of(sums.heaviest) * growth);
        const double second = on_grid(weight_of(sums.second) * growth);
        const double rest =
            own != left_out ? on_grid(larger(1 - sums.kept, least_row_sum)) - first - second : 0;

        const auto a = static_cast<std::uint32_t>(own);
        const std::uint32_t b = aggregate_of(sums.heaviest);
        const std::uint32_t c = aggregate_of(sums.second);
        const auto put = [&](int place, std::uint32_t aggregate, double weight) {
            sources[i].aggregates[place] = static_cast<Index>(aggregate);
            weights[Offset{i} * prolongator_width + place] = static_cast<float>(weight);
        };
        put((b < a ? 1 : 0) + (c < a ? 1 : 0), a, rest);
        put((a <= b ? 1 : 0) + (c < b ? 1 : 0), b, first);
        put((a <= c ? 1 : 0) + (b <= c ? 1 : 0), c, second);
    }
    [[nodiscard]] Cost cost(Index n) const { return graph.matrix.pass(13, 1) + per_item(n, 36); }
};

struct LargestWeight : Maximizing {
    static constexpr const char* name = "largest-weight";
    Prolongator prolongator;
    double* result;

    HOST_DEVICE double operator()(Index row) const {
        const float* weights = prolongator.row_weights(row);
        float largest = 0;
        for (int k = 0; k < prolongator_width * prolongator.modes; ++k) {
            largest = larger(largest, std::fabs(weights[k]));
        }
        return largest;
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return prolongator.pass(4); }
};

/// Leaves a prolongator only the aggregates of its own rank.
struct DropGhostSources {
    static constexpr const char* name = "drop-ghost-sources";
    static constexpr Shape shape = Shape::index;
    Index own_aggregates;
    Sources* sources;

    HOST_DEVICE void operator()(Index node) const {
        for (Index& aggregate : sources[node].aggregates) {
            if (aggregate >= own_aggregates) {
                aggregate = left_out;
            }
        }
    }
    static Cost cost(Index n) { return per_item(n, sizeof(Sources)); }
};

}  // namespace wavelane::kernels
