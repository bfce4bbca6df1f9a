#pragma once

// Which couplings are strong: those near the largest negative one of their row (Ruge and Stüben,
// 1987). With several unknowns to a node, the test is made on a graph of the nodes.

#include <array>
#include <cmath>
#include <cstdint>

#include "kernels/linalg/block_size.hpp"
#include "kernels/linalg/csr.hpp"
#include "kernels/linalg/vector.hpp"

namespace wavelane::kernels {

enum class Link : std::uint8_t {
    weak,
    one_way,  ///< Strong for this row only.
    mutual,   ///< Strong for both ends.
};

/// The values of a node's election key, apart from the priorities between them.
inline constexpr std::uint32_t not_candidate = 0;
inline constexpr std::uint32_t root_key = UINT32_MAX;

/// The values of a node's owner, apart from the root that owns it.
inline constexpr Index unowned = -2;
inline constexpr Index left_out = -1;

struct StrongGraph {
    Csr matrix;
    const Link* links;
};

/// Walks the rows of a node side by side, a neighbouring node at a time.
template <class Visit>
HOST_DEVICE void for_each_block(const Csr& matrix, int block, Index node, Visit visit) {
    const Offset* offsets = matrix.offsets + Offset{node} * block;
    const Offset* ends = matrix.ends + Offset{node} * block;
    std::array<Offset, max_block_size> cursors;
    Index next = INT32_MAX;
    for (int r = 0; r < block; ++r) {
        cursors[r] = offsets[r];
        next = offsets[r] < ends[r] ? smaller(next, matrix.columns[offsets[r]]) : next;
    }
    while (next != INT32_MAX) {
        const Index neighbour = next / block;
        const Index end = (neighbour + 1) * block;
        double magnitude = 0;
        next = INT32_MAX;
        for (int r = 0; r < block; ++r) {
            Offset entry = cursors[r];
            for (; entry < ends[r] && matrix.columns[entry] < end; ++entry) {
                magnitude += std::fabs(matrix.values[entry]);
            }
            cursors[r] = entry;
            next = entry < ends[r] ? smaller(next, matrix.columns[entry]) : next;
        }
        visit(neighbour, magnitude * std::fabs(matrix.scale));
    }
}

struct CountNodeLinks {
    static constexpr const char* name = "count-node-links";
    static constexpr Shape shape = Shape::index;
    Csr matrix;
    int block;
    Offset* counts;

    HOST_DEVICE void operator()(Index node) const {
        Offset count = 0;
        for_each_block(matrix, block, node, [&count](Index, double) { ++count; });
        counts[node] = count;
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.pass(4); }
};

/// Makes the graph Laplacian whose weights are the blocks' sums of magnitudes.
struct FillNodeLinks {
    static constexpr const char* name = "fill-node-links";
    static constexpr Shape shape = Shape::index;
    Csr matrix;
    int block;
    const Offset* offsets;
    Index* columns;
    double* values;

    HOST_DEVICE void operator()(Index node) const {
        Offset entry = offsets[node];
        Offset diagonal = -1;
        double total = 0;
        for_each_block(matrix, block, node, [&](Index neighbour, double magnitude) {
            diagonal = neighbour == node ? entry : diagonal;
            total += neighbour == node ? 0 : magnitude;
            columns[entry] = neighbour;
            values[entry++] = -magnitude;
        });
        if (diagonal >= 0) {
            values[diagonal] = total;
        }
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.pass(12, 1); }
};

/// Counts, in a sample of rows, those of stretched elements. Bilinear ones that are three times as
/// long as high have a positive coupling of 0.4 of the strongest, and flatter ones of up to half.
struct CountStretchedRows : Summing {
    static constexpr const char* name = "count-stretched-rows";
    static constexpr double least_positive = 0.4;
    Csr matrix;
    double* result;

    HOST_DEVICE double operator()(Index sample) const {
        const auto i = static_cast<Index>(scramble(sample + 1) % matrix.rows);
        const Csr::Row row = matrix.row(i);
        double strongest = 0;
        double positive = 0;
        for (Index k = 0; k < row.length; ++k) {
            strongest = larger(strongest, -row.value(k));
            positive = larger(positive, row.column(k) == i ? 0 : row.value(k));
        }
        return positive > least_positive * strongest ? 1 : 0;
    }
    static Cost cost(Index n) { return per_item(n, 200); }
};

/// A row that its diagonal dominates needs only the smoother, and gets an infinite threshold. So
/// does one whose negative couplings are negligible: it would spoil whichever aggregate they led
/// to.
struct StrengthThreshold {
    static constexpr const char* name = "strength-threshold";
    static constexpr Shape shape = Shape::index;
    static constexpr double dominance = 0.2;
    static constexpr double negligible = 1e-3;
    /// Across stretched elements, a positive coupling cancels the negative ones beside it, so those
    /// are weak. On graded meshes and their coarse levels they reach twice its size, and a third of
    /// the strongest.
    static constexpr double cancelled_by_positive = 2;
    static constexpr double most_cancelled = 0.35;
    Csr matrix;
    double fraction;
    bool stretched;
    double* thresholds;

    HOST_DEVICE void operator()(Index i) const {
        const Csr::Row row = matrix.row(i);
        double diagonal = 0;
        double strongest = 0;
        double positive = 0;
        double magnitudes = 0;
        double sum = 0;
        for (Index k = 0; k < row.length; ++k) {
            const double value = row.value(k);
            diagonal = row.column(k) == i ? value : diagonal;
            positive = larger(positive, row.column(k) == i ? 0 : value);
            strongest = larger(strongest, -value);
            magnitudes += std::fabs(value);
            sum += value;
        }
        const double pulls = (magnitudes - sum) / 2;
        const bool coupled = diagonal > 0 && pulls > negligible * diagonal &&
                             magnitudes > (1 + dominance) * diagonal;
        const double raised =
            stretched ? smaller(cancelled_by_positive * positive, most_cancelled * strongest) : 0;
        thresholds[i] = coupled ? larger(fraction * strongest, raised) : HUGE_VAL;
    }
    [[nodiscard]] Cost cost(Index n) const { return matrix.pass(12, 2) + per_item(n, 8); }
};

/// Marks the links, and opens the election: a node with a mutual link may become a root.
struct MarkStrongLinks {
    static constexpr const char* name = "mark-strong-links";
    static constexpr Shape shape = Shape::index;
    Csr matrix;
    const double* thresholds;
    bool stretched;
    Link* links;
    std::uint32_t* keys;
    std::uint32_t* nearby_keys;
    Index* owners;

    HOST_DEVICE void operator()(Index i) const {
        const Csr::Row row = matrix.row(i);
        Link* marks = links + matrix.offsets[i];
        const double own = thresholds[i];
        const double* others = thresholds;
        int mutual_links = 0;
        for (Index k = 0; k < row.length; ++k) {
            const double pull = -row.value(k);
            const int strong = pull >= own ? 1 : 0;
            const int mutual = pull >= others[row.column(k)] ? strong : 0;
            marks[k] = static_cast<Link>(strong + mutual);
            mutual_links += mutual;
        }
        if (stretched && mutual_links > 0) {
            drop_cancelled_links(i, row, marks);
        }
        const std::uint32_t priority = (scramble(scramble(i)) >> 1U) + 1;
        keys[i] = mutual_links > 0 ? priority : not_candidate;
        nearby_keys[i] = keys[i];
        owners[i] = std::isinf(own) ? left_out : unowned;
    }

    /// A row on a free edge of stretched elements has only half its couplings along the edge, so
    /// those across look strong, though only from this side.
    HOST_DEVICE void drop_cancelled_links(Index i, const Csr::Row& row, Link* marks) const {
        double positive = 0;
        for (Index k = 0; k < row.length; ++k) {
            positive = larger(positive, row.column(k) == i ? 0 : row.value(k));
        }
        for (Index k = 0; positive > thresholds[i] && k < row.length; ++k) {
            const bool within_rank = row.column(k) < matrix.rows;
            marks[k] = marks[k] == Link::one_way && within_rank ? Link::weak : marks[k];
        }
    }
    [[nodiscard]] Cost cost(Index n) const { return matrix.pass(13) + per_item(n, 20); }
};

}  // namespace wavelane::kernels
