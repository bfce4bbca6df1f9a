#pragma once

#include <array>
#include <cmath>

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
    StrongGraph graph;
    const Index* aggregates;
    double omega;

    Sources* sources;
    float* weights;

    /// The aggregates around a node, its own first.
    struct Candidates {
        std::array<Index, max_candidates> aggregates;
        std::array<double, max_candidates> weights;
        int count;

        HOST_DEVICE void add(Index aggregate, double weight) {
            int place = 0;
            while (place < count && aggregates[place] != aggregate) {
                ++place;
            }
            if (place < count) {
                weights[place] += weight;
            } else if (count < max_candidates) {
                aggregates[count] = aggregate;
                weights[count++] = weight;
            } else {
                weights[0] += weight;
            }
        }
        /// Drops the lightest neighbours, and returns their weight.
        HOST_DEVICE double truncate() {
            double dropped = 0;
            while (count > prolongator_width) {
                int lightest = 1;
                for (int place = 2; place < count; ++place) {
                    lightest = weights[place] < weights[lightest] ? place : lightest;
                }
                dropped += weights[lightest];
                --count;
                aggregates[lightest] = aggregates[count];
                weights[lightest] = weights[count];
            }
            return dropped;
        }
    };

    HOST_DEVICE void operator()(Index i) const {
        Sources chosen{{left_out, left_out, left_out}};
        float* row_weights = weights + Offset{i} * prolongator_width;
        for (int place = 0; place < prolongator_width; ++place) {
            row_weights[place] = 0;
        }
        if (aggregates[i] != left_out) {
            Candidates near;
            gather(i, near);
            share(near);
            for (int place = 0; place < near.count; ++place) {
                int rank = 0;
                for (int other = 0; other < near.count; ++other) {
                    rank += near.aggregates[other] < near.aggregates[place] ? 1 : 0;
                }
                chosen.aggregates[rank] = near.aggregates[place];
                row_weights[rank] = static_cast<float>(near.weights[place]);
            }
        }
        sources[i] = chosen;
    }

    HOST_DEVICE void gather(Index i, Candidates& near) const {
        const Csr::Row row = graph.matrix.row(i);
        const Link* links = graph.links + graph.matrix.offsets[i];
        const Index own = aggregates[i];
        near.aggregates[0] = own;
        near.weights[0] = 0;
        near.count = 1;
        double diagonal = 0;
        double inside = 0;
        for (Index k = 0; k < row.length && omega != 0; ++k) {
            const Index aggregate = links[k] == Link::weak ? own : aggregates[row.column(k)];
            diagonal = row.column(k) == i ? row.value(k) : diagonal;
            if (aggregate == own) {
                inside += row.value(k);
            } else if (aggregate != left_out) {
                near.add(aggregate, -row.value(k));
            }
        }
        near.weights[0] -= inside;
        const double factor = diagonal > 0 ? omega / diagonal : 0;
        for (int place = 0; place < near.count; ++place) {
            near.weights[place] *= factor;
        }
        near.weights[0] += 1;
    }

    /// Weights are rounded to a grid on which float adds exactly. A row that sums to one then
    /// does so exactly, and a matrix that annihilates constants passes that on to the next level.
    HOST_DEVICE static void share(Candidates& near) {
        const auto on_grid = [](double weight) { return (weight + 0x1.8p30) - 0x1.8p30; };
        const double dropped = near.truncate();
        double neighbours = 0;
        for (int place = 1; place < near.count; ++place) {
            neighbours += near.weights[place];
        }
        const double growth = dropped > 0 ? 1 + dropped / neighbours : 1;
        double own = on_grid(near.weights[0] + neighbours + dropped);
        for (int place = 1; place < near.count; ++place) {
            near.weights[place] = on_grid(near.weights[place] * growth);
            own -= near.weights[place];
        }
        near.weights[0] = own;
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
