#include "solver/structure/node_groups.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace wavelane::solver {
namespace {

std::span<const Index> columns_of_row(const CsrView& matrix, Index row) {
    const Offset first = matrix.row_offsets[row];
    return matrix.columns.subspan(first, matrix.row_offsets[row + 1] - first);
}

}  // namespace

int NodeGroups::largest() const {
    return std::transform_reduce(
        starts.begin() + 1, starts.end(), starts.begin(), 0,
        [](Index a, Index b) { return std::max(a, b); }, std::minus());
}

Vectors NodeGroups::spread(const Vectors& of_nodes) const {
    const auto size = static_cast<Index>(rows.size());
    Vectors of_rows{size, of_nodes.count, std::vector<double>(rows.size() * of_nodes.count)};
    for (Index k = 0; k < of_nodes.count; ++k) {
        for (Index node = 0; node < count(); ++node) {
            for (const Index row : rows_of(node)) {
                of_rows.column(k)[row] = of_nodes.column(k)[node];
            }
        }
    }
    return of_rows;
}

NodeGroups group_twins(const CsrView& matrix, int block) {
    NodeGroups groups;
    std::vector<bool> taken(matrix.rows());
    for (Index row = 0; row < matrix.rows(); ++row) {
        if (taken[row]) {
            continue;
        }
        groups.rows.push_back(row);
        const std::span<const Index> columns = columns_of_row(matrix, row);
        for (auto other = std::ranges::upper_bound(columns, row);
             other != columns.end() && *other < matrix.rows() &&
             std::ssize(groups.rows) - groups.starts.back() < block;
             ++other) {
            if (!taken[*other] && std::ranges::equal(columns, columns_of_row(matrix, *other))) {
                taken[*other] = true;
                groups.rows.push_back(*other);
            }
        }
        groups.starts.push_back(static_cast<Index>(groups.rows.size()));
    }
    return groups;
}

NodeGroups group_by_points(const Vectors& points) {
    const auto point = [&](Index row) {
        return std::tuple(points.column(0)[row], points.column(1)[row],
                          points.column(points.count - 1)[row]);
    };
    std::vector<Index> sorted(points.rows);
    std::iota(sorted.begin(), sorted.end(), 0);
    std::ranges::stable_sort(sorted, {}, point);
    // Two bodies that touch have a node each at one point, and then their rows lie apart.
    std::vector<std::span<const Index>> nodes;
    for (auto first = sorted.begin(); first != sorted.end();) {
        const auto end = std::find_if(first, sorted.end(),
                                      [&](Index row) { return point(row) != point(*first); });
        const bool is_crowded = end - first > points.count;
        for (auto last = first; first != end; first = last) {
            for (++last; last != end && last - first < points.count &&
                         (!is_crowded || *last == *(last - 1) + 1);) {
                ++last;
            }
            nodes.emplace_back(first, last);
        }
    }
    std::ranges::sort(nodes, {}, [](std::span<const Index> rows) { return rows.front(); });
    NodeGroups groups;
    for (const std::span<const Index> rows : nodes) {
        groups.rows.insert(groups.rows.end(), rows.begin(), rows.end());
        groups.starts.push_back(static_cast<Index>(groups.rows.size()));
    }
    return groups;
}

std::vector<Index> rank_components(const CsrView& matrix, const NodeGroups& groups) {
    std::vector<Index> readers(matrix.rows());
    for (Offset k = 0; k < matrix.nonzeros(); ++k) {
        if (matrix.columns[k] < matrix.rows() && matrix.values[k] != 0) {
            ++readers[matrix.columns[k]];
        }
    }
    std::vector<Index> components(matrix.rows());
    for (Index node = 0; node < groups.count(); ++node) {
        const std::span<const Index> rows = groups.rows_of(node);
        for (const Index row : rows) {
            components[row] = static_cast<Index>(std::ranges::count_if(rows, [&](Index other) {
                return std::pair(-readers[other], other) < std::pair(-readers[row], row);
            }));
        }
    }
    return components;
}

}  // namespace wavelane::solver
