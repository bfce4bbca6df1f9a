#pragma once

// A spanning forest by hooking and pointer jumping (Shiloach and Vishkin, 1982). Each node carries
// the product of the links' ratios on its way to the root. Every choice is a largest or a smallest
// number, so the forest does not depend on the order of the lanes.

#include <cmath>

#include "kernels/atomic.hpp"
#include "kernels/linalg/scaling.hpp"

namespace wavelane::kernels {

/// If row weights make the matrix symmetric, its diagonals then have the ratio u_i / u_j that this
/// returns. It is negative where they get opposite signs, and zero for a pair of entries that may
/// be noise.
HOST_DEVICE double symmetrizing_ratio(double a_ij, double a_ji, double a_ii, double a_jj) {
    const double forth = a_ij / a_ii;
    const double back = a_ji / a_jj;
    return std::fabs(forth * back) > noise_pair ? back / forth : 0;
}

/// The links of a graph. Without mirrors they are the entries that are not zero, with ratios of
/// one. With them they join the rows that have a unit, and have the symmetrizing ratios.
struct Links : MirroredCsr {
    const double* units = nullptr;

    [[nodiscard]] HOST_DEVICE double ratio(Index i, Offset entry) const {
        if (mirrors == nullptr) {
            return matrix.values[entry] != 0 ? 1 : 0;
        }
        const Index j = matrix.columns[entry];
        return units[i] != 0 && units[j] != 0
                   ? symmetrizing_ratio(matrix.values[entry], mirrors[entry], diagonal[i],
                                        diagonal[j])
                   : 0;
    }
};

struct Trees {
    Index* parents;
    double* ratios;  ///< Of each node to its parent.
};

/// Hangs each node on its first neighbour, if that has a lower number.
struct PlantTrees {
    static constexpr const char* name = "plant-trees";
    static constexpr Shape shape = Shape::index;
    Links links;
    Trees trees;

    HOST_DEVICE void operator()(Index i) const {
        const Csr& matrix = links.matrix;
        trees.parents[i] = i;
        trees.ratios[i] = 1;
        for (Offset entry = matrix.offsets[i]; entry < matrix.ends[i] && matrix.columns[entry] < i;
             ++entry) {
            if (const double ratio = links.ratio(i, entry); ratio != 0) {
                trees.parents[i] = matrix.columns[entry];
                trees.ratios[i] = ratio;
                return;
            }
        }
    }
    static Cost cost(Index n) { return per_item(n, 44); }
};

/// What one round of hooking keeps. Every node's parent is its root, and the last two arrays,
/// which are read at the roots, start as zeros.
struct Hooking {
    Links links;
    Trees trees;
    Index* positions;  ///< In each node's row, of its link to the lowest other root, or -1.
    Index* drops;      ///< How far below a root the lowest root beside its tree lies.
    Index* hooks;      ///< One more than the last node that has a link to that tree.

    [[nodiscard]] HOST_DEVICE Offset entry_of(Index i) const {
        return links.matrix.offsets[i] + positions[i];
    }
};

/// Counts the nodes that have a link to a tree with a lower root.
struct FindHooks : Hooking, Summing {
    static constexpr const char* name = "find-hooks";
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        const Csr& matrix = links.matrix;
        const Index root = trees.parents[i];
        Index lowest = root;
        Index position = -1;
        for (Offset entry = matrix.offsets[i]; entry < matrix.ends[i]; ++entry) {
            const Index j = matrix.columns[entry];
            if (j < matrix.rows && trees.parents[j] < lowest && links.ratio(i, entry) != 0) {
                lowest = trees.parents[j];
                position = static_cast<Index>(entry - matrix.offsets[i]);
            }
        }
        positions[i] = position;
        if (position < 0) {
            return 0;
        }
        atomic_max(drops + root, root - lowest);
        return 1;
    }
    [[nodiscard]] Cost cost(Index n) const { return links.matrix.pass(4) + per_item(n, 8); }
};

struct ChooseHooks : Hooking {
    static constexpr const char* name = "choose-hooks";
    static constexpr Shape shape = Shape::index;

    HOST_DEVICE void operator()(Index i) const {
        const Index root = trees.parents[i];
        if (positions[i] >= 0 &&
            trees.parents[links.matrix.columns[entry_of(i)]] == root - drops[root]) {
            atomic_max(hooks + root, i + 1);
        }
    }
    static Cost cost(Index n) { return per_item(n, 8); }
};

/// Hangs each root that has a hook on the lowest root beside it.
struct HookTrees : Hooking {
    static constexpr const char* name = "hook-trees";
    static constexpr Shape shape = Shape::index;
    Trees next;

    HOST_DEVICE void operator()(Index node) const {
        next.parents[node] = trees.parents[node];
        next.ratios[node] = trees.ratios[node];
        if (const Index i = hooks[node] - 1; i >= 0) {
            const Index j = links.matrix.columns[entry_of(i)];
            next.parents[node] = trees.parents[j];
            next.ratios[node] = links.ratio(i, entry_of(i)) * trees.ratios[j] / trees.ratios[i];
        }
    }
    static Cost cost(Index n) { return per_item(n, 28); }
};

/// Hangs each node on an ancestor, and counts those that have not reached their root.
struct ShortenTrees : Summing {
    static constexpr const char* name = "shorten-trees";
    static constexpr int jumps = 4;
    Trees trees;
    Trees next;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        Index ancestor = trees.parents[i];
        double ratio = trees.ratios[i];
        for (int jump = 0; jump < jumps && trees.parents[ancestor] != ancestor; ++jump) {
            ratio *= trees.ratios[ancestor];
            ancestor = trees.parents[ancestor];
        }
        next.parents[i] = ancestor;
        next.ratios[i] = ratio;
        return trees.parents[ancestor] != ancestor ? 1 : 0;
    }
    static Cost cost(Index n) { return per_item(n, 36, jumps); }
};

struct FlagRoots {
    static constexpr const char* name = "flag-roots";
    static constexpr Shape shape = Shape::index;
    const Index* owners;
    Offset* flags;

    HOST_DEVICE void operator()(Index i) const { flags[i] = owners[i] == i ? 1 : 0; }
    static Cost cost(Index n) { return per_item(n, 12); }
};

/// Replaces each node's root by that root's place among the roots. A node without one gets -1.
struct NumberByRoots {
    static constexpr const char* name = "number-by-roots";
    static constexpr Shape shape = Shape::index;
    const Offset* root_numbers;
    Index* owners;

    HOST_DEVICE void operator()(Index i) const {
        owners[i] = owners[i] < 0 ? -1 : static_cast<Index>(root_numbers[owners[i]]);
    }
    static Cost cost(Index n) { return per_item(n, 16); }
};

}  // namespace wavelane::kernels
