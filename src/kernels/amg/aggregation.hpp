#pragma once

// Aggregates grow around roots that are more than two mutual links apart. Roots are picked in
// order within chunks (Vaněk, Mandel and Brezina, 1996), and elsewhere by rounds of a distance-2
// independent set (Bell, Dalton and Olson, 2012).

#include <cstdint>

#include "kernels/amg/strength.hpp"
#include "kernels/linalg/vector.hpp"

namespace wavelane::kernels {

struct Election {
    StrongGraph graph;
    std::uint32_t* keys;
    std::uint32_t* nearby_keys;  ///< The highest key within one link.
    Index* owners;
};

/// Sweeps one chunk of rows. It passes over a node with a mutual link that leaves the chunk, and
/// counts those.
struct GreedyRoots : Election, Summing {
    static constexpr const char* name = "greedy-roots";
    Index first_row;
    Index chunk_rows;
    double* result;

    HOST_DEVICE double operator()(Index chunk) const {
        const Csr& matrix = graph.matrix;
        const Offset first = first_row + Offset{chunk} * chunk_rows;
        const Offset end = smaller<Offset>(first + chunk_rows, matrix.rows);
        Index passed = 0;
        for (auto i = static_cast<Index>(smaller(first, end)); i < end; ++i) {
            if (keys[i] == not_candidate || keys[i] == root_key) {
                continue;
            }
            Offset entry = matrix.offsets[i];
            const Offset last = matrix.ends[i];
            for (; entry < last; ++entry) {
                const Index j = matrix.columns[entry];
                if (graph.links[entry] != Link::mutual) {
                    continue;
                }
                if (j < first || j >= end) {
                    ++passed;
                    break;
                }
                if (owners[j] >= 0) {
                    keys[i] = not_candidate;
                    nearby_keys[i] = not_candidate;
                    break;
                }
            }
            if (entry == last) {
                claim(i);
            }
        }
        return passed;
    }

    HOST_DEVICE void claim(Index root) const {
        const Csr& matrix = graph.matrix;
        for (Offset entry = matrix.offsets[root]; entry < matrix.ends[root]; ++entry) {
            if (graph.links[entry] == Link::mutual) {
                const Index j = matrix.columns[entry];
                keys[j] = not_candidate;
                nearby_keys[j] = root_key;
                owners[j] = root;
            }
        }
        keys[root] = nearby_keys[root] = root_key;
        owners[root] = root;
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return graph.matrix.pass(5); }
};

/// Passes keys one link on. A node beside a root joins it.
struct SpreadPriority : Election {
    static constexpr const char* name = "spread-priority";
    static constexpr Shape shape = Shape::index;
    bool first_round;

    HOST_DEVICE void operator()(Index i) const {
        if (nearby_keys[i] == root_key || (nearby_keys[i] == not_candidate && !first_round)) {
            return;
        }
        const Csr& matrix = graph.matrix;
        std::uint32_t highest = keys[i];
        Index holder = i;
        for (Offset entry = matrix.offsets[i]; entry < matrix.ends[i]; ++entry) {
            const Index j = matrix.columns[entry];
            const std::uint32_t key = graph.links[entry] == Link::mutual ? keys[j] : not_candidate;
            holder = key > highest ? j : holder;
            highest = larger(highest, key);
        }
        nearby_keys[i] = highest;
        if (highest == root_key) {
            owners[i] = holder;
        }
    }
    [[nodiscard]] Cost cost(Index n) const { return graph.matrix.pass(5) + per_item(n, 12); }
};

/// A candidate with the highest key within two links becomes a root, and one that near a root
/// withdraws. Counts the candidates that it had to look at.
struct ElectRoots : Election, Summing {
    static constexpr const char* name = "elect-roots";
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        const std::uint32_t key = keys[i];
        if (key == not_candidate || key == root_key) {
            return 0;
        }
        const Csr& matrix = graph.matrix;
        std::uint32_t highest = nearby_keys[i];
        for (Offset entry = matrix.offsets[i]; entry < matrix.ends[i] && highest != root_key;
             ++entry) {
            if (graph.links[entry] == Link::mutual) {
                highest = larger(highest, nearby_keys[matrix.columns[entry]]);
            }
        }
        if (highest == root_key) {
            keys[i] = not_candidate;
            return 0;
        }
        if (highest <= key) {
            keys[i] = root_key;
        }
        return 1;
    }
    [[nodiscard]] Cost cost(Index n) const { return graph.matrix.pass(5) + per_item(n, 12); }
};

/// A node without an owner takes that of its strongest neighbour. If none has one, it stays as it
/// is or, as the last resort, stands alone.
struct JoinAggregates {
    static constexpr const char* name = "join-aggregates";
    static constexpr Shape shape = Shape::index;
    StrongGraph graph;
    const Index* owners;
    bool last_resort;
    Index* next_owners;

    HOST_DEVICE void operator()(Index i) const {
        Index owner = owners[i];
        if (owner == unowned) {
            const Csr::Row row = graph.matrix.row(i);
            const Link* links = graph.links + graph.matrix.offsets[i];
            owner = last_resort ? i : unowned;
            double strongest = 0;
            for (Index k = 0; k < row.length; ++k) {
                const Index candidate = owners[row.column(k)];
                if (links[k] != Link::weak && candidate >= 0 && -row.value(k) > strongest) {
                    strongest = -row.value(k);
                    owner = candidate;
                }
            }
        }
        next_owners[i] = owner;
    }
    static Cost cost(Index n) { return per_item(n, 8); }
};

}  // namespace wavelane::kernels
