#include "direct/ordering/constraints.hpp"

#include <algorithm>
#include <utility>

namespace wavelane::direct {
namespace {

/// Calls `take(j, a_ij² / |a_jj|)` where that is finite and not zero.
template <class Take>
void for_each_coupling(const ScalarMatrix& matrix, Index row, const Take& take) {
    const std::vector<double>& diagonal = matrix.diagonal();
    matrix.visit([&](const auto& rows) {
        for (Offset k = rows.offsets[row]; k < rows.offsets[row + 1]; ++k) {
            const Index column = rows.columns[k];
            const double size = magnitude(rows.values[k]);
            if (size != 0 && diagonal[column] != 0) {
                take(column, size * (size / diagonal[column]));
            }
        }
    });
}

}  // namespace

std::vector<double> pivot_sizes(const ScalarMatrix& matrix) {
    std::vector<double> sizes = matrix.diagonal();
    for (Index row = 0; row < std::ssize(sizes); ++row) {
        if (sizes[row] == 0) {
            for_each_coupling(matrix, row,
                              [&](Index /*column*/, double weight) { sizes[row] += weight; });
        }
    }
    return sizes;
}

Constraints::Constraints(const ScalarMatrix& matrix, std::span<const Index> vertices) {
    for (Index row = 0; row < std::ssize(vertices); ++row) {
        if (matrix.diagonal()[row] == 0) {
            for_each_coupling(matrix, row, [&](Index column, double weight) {
                couplings_.push_back({vertices[column], weight});
            });
            vertices_.push_back(vertices[row]);
            offsets_.push_back(std::ssize(couplings_));
        }
    }
}

std::vector<Index> Constraints::postponed(std::vector<Index> order, double share) const {
    if (empty()) {
        return order;
    }
    // A constraint may fix the mean of unknowns whose own matrix is singular, and must then come
    // before the last of them.
    const auto last_unknown = std::find_if(order.rbegin(), order.rend(), [&](Index vertex) {
        return !std::ranges::binary_search(vertices_, vertex);
    });
    if (last_unknown != order.rend()) {
        std::rotate(last_unknown.base() - 1, last_unknown.base(), order.end());
    }
    const std::vector<Index> places = places_in(order);
    // The place that a constraint is to follow, and its vertex.
    std::vector<std::pair<Index, Index>> moves;
    std::vector<std::pair<Index, double>> later;
    for (std::size_t number = 0; number < vertices_.size(); ++number) {
        const Index vertex = vertices_[number];
        double total = 0;
        double before = 0;
        later.clear();
        for (Offset k = offsets_[number]; k < offsets_[number + 1]; ++k) {
            const auto [other, weight] = couplings_[k];
            total += weight;
            if (places[other] < places[vertex]) {
                before += weight;
            } else {
                later.emplace_back(places[other], weight);
            }
        }
        if (later.empty() || (share < 1 && before > share * total)) {
            continue;
        }
        std::ranges::sort(later);
        auto last = later.begin();
        for (; last + 1 != later.end() && (share >= 1 || before + last->second <= share * total);
             ++last) {
            before += last->second;
        }
        moves.emplace_back(last->first, vertex);
        order[places[vertex]] = -1;
    }
    std::ranges::sort(moves);
    std::vector<Index> result;
    result.reserve(order.size());
    auto move = moves.begin();
    for (Index place = 0; place < std::ssize(order); ++place) {
        if (order[place] >= 0) {
            result.push_back(order[place]);
        }
        for (; move != moves.end() && move->first == place; ++move) {
            result.push_back(move->second);
        }
    }
    return result;
}

}  // namespace wavelane::direct
