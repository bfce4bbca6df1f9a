#include "direct/ordering/graph.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>

namespace wavelane::direct {
namespace {

struct Pattern {
    std::span<const Offset> offsets;
    std::span<const Index> columns;
};

std::span<const Index> row_of(const Pattern& pattern, Index row) {
    return pattern.columns.subspan(pattern.offsets[row],
                                   pattern.offsets[row + 1] - pattern.offsets[row]);
}

Index rows_of(const Pattern& pattern) {
    return static_cast<Index>(pattern.offsets.size()) - 1;
}

/// Calls `take(row, column)` for each entry whose mirror image is missing, row after row. Going
/// down the rows meets the entries of each column in the order of that image. Columns that do not
/// ascend only add to the calls.
template <class Take>
void for_each_unmirrored(const Pattern& pattern, const Take& take) {
    std::vector<Offset> next(pattern.offsets.begin(), pattern.offsets.end() - 1);
    for (Index row = 0; row < rows_of(pattern); ++row) {
        for (const Index column : row_of(pattern, row)) {
            Offset& mirror = next[column];
            const Offset end = pattern.offsets[column + 1];
            while (mirror < end && pattern.columns[mirror] < row) {
                ++mirror;
            }
            if (mirror == end || pattern.columns[mirror] != row) {
                take(row, column);
            }
        }
    }
}

/// The pattern of A + Aᵀ, with ascending columns. It is A's own if that lacks no mirror image.
class SymmetrizedPattern {
public:
    explicit SymmetrizedPattern(const Pattern& pattern) : view_(pattern) {
        const Index rows = rows_of(pattern);
        // A row's count lies two places on, so that filling the row leaves its end one place on.
        std::vector<Offset> starts(Offset{rows} + 2);
        for_each_unmirrored(pattern, [&](Index /*row*/, Index column) { ++starts[column + 2]; });
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        if (starts.back() == 0) {
            return;
        }
        std::vector<Index> mirrored(starts.back());
        for_each_unmirrored(pattern,
                            [&](Index row, Index column) { mirrored[starts[column + 1]++] = row; });
        offsets_.resize(pattern.offsets.size());
        columns_.reserve(pattern.columns.size() + mirrored.size());
        std::vector<Index> own;
        for (Index row = 0; row < rows; ++row) {
            own.assign(row_of(pattern, row).begin(), row_of(pattern, row).end());
            if (!std::ranges::is_sorted(own)) {
                std::ranges::sort(own);
            }
            std::ranges::set_union(own, row_of({starts, mirrored}, row),
                                   std::back_inserter(columns_));
            offsets_[row + 1] = std::ssize(columns_);
        }
        view_ = {offsets_, columns_};
    }

    [[nodiscard]] Pattern view() const { return view_; }

private:
    Pattern view_;
    std::vector<Offset> offsets_;
    std::vector<Index> columns_;
};

/// Gives each row its vertex, and returns the first row of each vertex.
std::vector<Index> find_twins(const Pattern& pattern, std::span<const double> diagonal,
                              std::vector<Index>& vertices) {
    const Index rows = rows_of(pattern);
    std::vector<std::uint32_t> checksums(rows);
    for (Index row = 0; row < rows; ++row) {
        std::uint32_t sum = 0;
        for (const Index column : row_of(pattern, row)) {
            sum += column;
        }
        checksums[row] = sum;
    }
    vertices.assign(rows, -1);
    std::vector<Index> leaders;
    leaders.reserve(rows);
    for (Index row = 0; row < rows; ++row) {
        if (vertices[row] >= 0) {
            continue;
        }
        vertices[row] = static_cast<Index>(leaders.size());
        leaders.push_back(row);
        const std::span<const Index> columns = row_of(pattern, row);
        for (const Index other : columns) {
            // Both tests at once, as a branch on either alone is hard to predict.
            const bool likely =
                ((checksums[other] ^ checksums[row]) | (other == row ? 1U : 0U)) == 0;
            if (likely && vertices[other] < 0 && diagonal[row] != 0 && diagonal[other] != 0 &&
                std::ranges::equal(columns, row_of(pattern, other))) {
                vertices[other] = vertices[row];
            }
        }
    }
    return leaders;
}

CompressedGraph compress_symmetric(const Pattern& pattern, std::span<const double> diagonal) {
    CompressedGraph result;
    Graph& graph = result.graph;
    const std::vector<Index> leaders = find_twins(pattern, diagonal, result.vertices);
    graph.weights.resize(leaders.size());
    for (const Index vertex : result.vertices) {
        ++graph.weights[vertex];
    }
    std::size_t most = 0;
    for (const Index row : leaders) {
        most += row_of(pattern, row).size();
    }
    // Twins leave much of this room unused, so it is not touched until it is needed.
    graph.neighbours.reserve(most);
    graph.offsets.resize(leaders.size() + 1);
    std::vector<Index> last_seen_from(leaders.size(), -1);
    Index count = 0;
    for (Index vertex = 0; vertex < graph.size(); ++vertex) {
        last_seen_from[vertex] = vertex;
        graph.neighbours.resize(count + row_of(pattern, leaders[vertex]).size());
        for (const Index column : row_of(pattern, leaders[vertex])) {
            const Index other = result.vertices[column];
            graph.neighbours[count] = other;
            count += last_seen_from[other] != vertex ? 1 : 0;
            last_seen_from[other] = vertex;
        }
        graph.offsets[vertex + 1] = count;
    }
    graph.neighbours.resize(count);
    return result;
}

}  // namespace

CompressedGraph compress(const ScalarMatrix& matrix) {
    const Pattern pattern = matrix.visit([](const auto& rows) {
        return Pattern{rows.offsets, rows.columns};
    });
    return matrix.symmetry() == Symmetry::entries
               ? compress_symmetric(pattern, matrix.diagonal())
               : compress_symmetric(SymmetrizedPattern(pattern).view(), matrix.diagonal());
}

std::vector<Index> places_in(std::span<const Index> order) {
    std::vector<Index> places(order.size());
    for (Index place = 0; place < std::ssize(order); ++place) {
        places[order[place]] = place;
    }
    return places;
}

}  // namespace wavelane::direct
