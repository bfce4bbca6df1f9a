#pragma once

// The first step of ILU's set-up: a matrix's entries go to their places in the factors.

#include <array>
#include <cmath>

#include "kernels/precond/ilu_factors.hpp"

namespace wavelane::kernels {

/// Copies a node's blocks into the factors. Until they have room, it only counts them. A coupling
/// between two parts of one colour is left out, since neither comes first.
template <class T>
struct GatherBlocks : Nodes {
    static constexpr const char* name = "gather-blocks";
    static constexpr Shape shape = Shape::index;
    IluFactors<T> factors;
    const Index* places;  ///< These two are null for the natural order.
    const Index* colours;
    Index part_nodes;
    /// For a scalar smoother: couplings under this part of their row's largest are left out, and
    /// positive ones go to the diagonal. The factors of that M-matrix are stable (Axelsson and
    /// Kolotilina, 1994). Zero keeps the matrix as it is.
    double least_coupling;

    /// Returns −1 for a coupling that is left out.
    [[nodiscard]] HOST_DEVICE Index place_of(Index other, Index node) const {
        if (places == nullptr) {
            return other;
        }
        return colours[other] != colours[node] || other / part_nodes == node / part_nodes
                   ? places[other]
                   : -1;
    }

    /// Calls `visit(other, cursors)` for each neighbour in ascending order. The cursors point at
    /// the first entry of each row that can lie in its block.
    template <class Visit>
    HOST_DEVICE void for_each_block(Index node, Visit visit) const {
        if (block == 1) {
            for (Offset entry = matrix.offsets[node];
                 entry < matrix.ends[node] && matrix.columns[entry] < matrix.rows; ++entry) {
                visit(matrix.columns[entry], &entry);
            }
            return;
        }
        std::array<Offset, max_block_size> cursors{};
        for (int r = 0; r < block; ++r) {
            cursors[r] = matrix.offsets[node * block + r];
        }
        for (Index passed = 0;;) {
            Index column = matrix.rows;
            for (int r = 0; r < block; ++r) {
                const Offset end = matrix.ends[node * block + r];
                while (cursors[r] < end && matrix.columns[cursors[r]] < passed) {
                    ++cursors[r];
                }
                column = cursors[r] < end ? smaller(column, matrix.columns[cursors[r]]) : column;
            }
            if (column == matrix.rows) {
                return;
            }
            visit(column / block, cursors.data());
            passed = (column / block + 1) * block;
        }
    }

    HOST_DEVICE void copy_block(Index node, Index other, const Offset* cursors, T* to) const {
        if (block == 1) {
            *to = static_cast<T>(matrix.scale * matrix.values[*cursors]);
            return;
        }
        for (int r = 0; r < block; ++r) {
            Offset entry = cursors[r];
            for (int c = 0; c < block; ++c) {
                const bool stored = entry < matrix.ends[node * block + r] &&
                                    matrix.columns[entry] == other * block + c;
                to[r * block + c] =
                    stored ? static_cast<T>(matrix.scale * matrix.values[entry++]) : 0;
            }
        }
    }

    struct Filter {
        double bar = 0;           ///< What a negative coupling must exceed.
        double compensation = 0;  ///< The sum of the positive ones.
    };
    [[nodiscard]] HOST_DEVICE Filter filter_of(Index node) const {
        Filter filter;
        const Csr::Row row = least_coupling > 0 ? matrix.row(node) : Csr::Row{};
        for (Index k = 0; k < row.length; ++k) {
            // Arithmetic in place of choices, whose branches would be mispredicted.
            const double coupling = row.value(k) * static_cast<double>(row.column(k) != node);
            filter.bar = larger(filter.bar, -least_coupling * coupling);
            filter.compensation += (coupling + std::fabs(coupling)) / 2;
        }
        return filter;
    }

    /// Makes room for a column in a row that so far ends at `entry`. Returns its block.
    HOST_DEVICE T* insert(const Triangle<T>& side, Index place, Offset entry, Index column) const {
        const int area = block * block;
        for (; entry > side.offsets[place] && side.columns[entry - 1] > column; --entry) {
            side.columns[entry] = side.columns[entry - 1];
            for (int k = 0; k < area; ++k) {
                side.values[entry * area + k] = side.values[(entry - 1) * area + k];
            }
        }
        side.columns[entry] = column;
        return side.values + entry * area;
    }

    /// Scalars in their natural order need no sorting. An entry that is left out is overwritten by
    /// the next, which spares a branch that cannot be predicted.
    HOST_DEVICE void gather_in_order(Index i) const {
        const bool counts = factors.inverse_pivots == nullptr;
        const Csr::Row row = matrix.row(i);
        const Filter filter = filter_of(i);
        const double bar = least_coupling > 0 ? filter.bar : -HUGE_VAL;
        Index k = 0;
        const auto copy_up_to = [&](Index column, const Triangle<T>& side) {
            Offset entry = counts ? 0 : side.offsets[i];
            const Offset end = counts ? 0 : side.offsets[i + 1];
            for (; k < row.length && row.column(k) < column; ++k) {
                if (entry < end) {
                    side.columns[entry] = row.column(k);
                    side.values[entry] = static_cast<T>(row.value(k));
                }
                entry += -row.value(k) > bar ? 1 : 0;
            }
            if (counts) {
                side.offsets[i] = entry;
            }
        };
        copy_up_to(i, factors.lower);
        const double diagonal = k < row.length && row.column(k) == i ? row.value(k++) : 0;
        copy_up_to(matrix.rows, factors.upper);
        if (!counts) {
            factors.inverse_pivots[i] = static_cast<T>(diagonal + filter.compensation);
        }
    }

    HOST_DEVICE void operator()(Index node) const {
        if (block == 1 && places == nullptr) {
            gather_in_order(node);
        } else {
            gather_by_places(node);
        }
    }

    HOST_DEVICE void gather_by_places(Index node) const {
        const Index place = places != nullptr ? places[node] : node;
        const int area = block * block;
        const bool counts = factors.inverse_pivots == nullptr;
        Offset below = counts ? 0 : factors.lower.offsets[place];
        Offset above = counts ? 0 : factors.upper.offsets[place];
        for (int k = 0; !counts && k < area; ++k) {
            factors.inverse_pivots[Offset{place} * area + k] = 0;
        }
        const Filter filter = filter_of(node);
        for_each_block(node, [&](Index other, const Offset* cursors) {
            if (least_coupling > 0 && other != node &&
                -matrix.scale * matrix.values[*cursors] <= filter.bar) {
                return;
            }
            const Index there = place_of(other, node);
            if (there == place && !counts) {
                copy_block(node, other, cursors, factors.inverse_pivots + Offset{place} * area);
            }
            if (there == place || there < 0) {
                return;
            }
            const Triangle<T>& side = there < place ? factors.lower : factors.upper;
            const Offset entry = there < place ? below++ : above++;
            if (!counts) {
                copy_block(node, other, cursors, insert(side, place, entry, there));
            }
        });
        if (counts) {
            factors.lower.offsets[place] = below;
            factors.upper.offsets[place] = above;
        } else {
            factors.inverse_pivots[Offset{place} * area] += static_cast<T>(filter.compensation);
        }
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.pass(20); }
};

/// Replaces the places in a triangle's columns by their nodes.
struct PlacesToNodes {
    static constexpr const char* name = "places-to-nodes";
    static constexpr Shape shape = Shape::index;
    const Offset* offsets;
    const Index* order;
    Index* columns;

    HOST_DEVICE void operator()(Index place) const {
        for (Offset entry = offsets[place]; entry < offsets[place + 1]; ++entry) {
            columns[entry] = order[columns[entry]];
        }
    }
    static Cost cost(Index n) { return per_item(n, 48); }
};

}  // namespace wavelane::kernels
