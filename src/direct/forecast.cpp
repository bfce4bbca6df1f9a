#include "direct/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "direct/klu.hpp"
#include "direct/multifrontal.hpp"

namespace wavelane::direct {
namespace {

// Nested dissection of a mesh with a largest separator of s rows takes about 10 s³ operations in
// LDLᵀ (George, 1973). The entries were fitted to meshes in 2D and 3D.
constexpr double flops_per_cubed_separator = 10;
constexpr double entries_per_squared_separator = 11;
constexpr double factor_entries_per_row = 35;
/// With longer rows, the levels of a search are thicker than a separator need be.
constexpr double entries_in_thin_row = 9;
constexpr double thinnest_share = 0.38;
constexpr double bytes_per_factor_entry = 12;

/// The most rows of one level of a breadth-first search that touch the next level. Such rows cut
/// the graph in two (George and Liu, 1981). Dense rows are left out, as an ordering puts them last.
Index widest_separator(const CsrView& pattern) {
    const Index rows = pattern.rows();
    const auto longest = static_cast<Offset>(10 * std::sqrt(rows));
    std::vector<Index> levels(rows, -1);
    std::vector<Index> queue;
    queue.reserve(rows);
    std::vector<Index> separators;
    for (Index next = 0, start = 0; next < rows; ++next) {
        for (; next == std::ssize(queue); ++start) {
            if (levels[start] < 0) {
                levels[start] = static_cast<Index>(separators.size());
                queue.push_back(start);
            }
        }
        const Index row = queue[next];
        const Index level = levels[row];
        separators.resize(level + 1);
        const Offset first = pattern.row_offsets[row];
        const Offset length = pattern.row_offsets[row + 1] - first;
        bool touches = false;
        for (const Index column : pattern.columns.subspan(first, length <= longest ? length : 0)) {
            if (levels[column] < 0) {
                levels[column] = level + 1;
                queue.push_back(column);
            }
            touches |= levels[column] > level;
        }
        separators[level] += touches ? 1 : 0;
    }
    return separators.empty() ? 0 : std::ranges::max(separators);
}

}  // namespace

FactorCost forecast(const CsrView& pattern, bool symmetric) {
    const double rows = pattern.rows();
    const auto entries = static_cast<double>(pattern.nonzeros());
    const double separator = widest_separator(pattern) *
                             std::clamp(entries_in_thin_row * rows / entries, thinnest_share, 1.0);
    const double triangles = symmetric ? 1 : 2;
    const double flops = triangles * flops_per_cubed_separator * std::pow(separator, 3);
    const double factor_entries =
        entries + triangles * (factor_entries_per_row * rows +
                               entries_per_squared_separator * separator * separator);
    return {flops, factor_entries, bytes_per_factor_entry * factor_entries,
            multifrontal_seconds(rows, entries, factor_entries, flops)};
}

double least_factor_seconds(double rows, double entries) {
    return klu_seconds(rows, entries, 0);
}

}  // namespace wavelane::direct
