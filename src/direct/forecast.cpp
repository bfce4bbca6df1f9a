#include "direct/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "direct/klu.hpp"
#include "direct/multifrontal.hpp"
#include "direct/ordering/graph.hpp"

namespace wavelane::direct {
namespace {

// Nested dissection of a mesh with a largest separator of s rows takes a multiple of s³ operations
// in LDLᵀ (George, 1973). The multiples were fitted to the generators' meshes in 2D and 3D.
constexpr double flops_per_cubed_separator = 5.5;
constexpr double entries_per_squared_separator = 7;
constexpr double factor_entries_per_row = 42;
/// With longer rows, the levels of a search are thicker than a separator need be.
constexpr double entries_in_thin_row = 9;
constexpr double thinnest_share = 0.38;
constexpr double bytes_per_factor_entry = 11;

/// The most rows of one level of a breadth-first search that touch the next level. Such rows cut
/// the graph in two (George and Liu, 1981). Dense rows are left out, as an ordering puts them last.
Index widest_separator(const CsrView& pattern) {
    const Index rows = pattern.rows();
    const auto longest = static_cast<Offset>(10 * std::sqrt(rows));
    constexpr Index unreached = INT32_MAX;
    std::vector<Index> levels(rows, unreached);
    std::vector<Index> queue(rows);
    std::vector<Index> separators;
    for (Index next = 0, end = 0, start = 0; next < rows; ++next) {
        for (; next == end; ++start) {
            if (levels[start] == unreached) {
                levels[start] = static_cast<Index>(separators.size());
                queue[end++] = start;
            }
        }
        prefetch_rows(std::span(queue).first(end), next, pattern.row_offsets.data(),
                      pattern.columns.data());
        const Index row = queue[next];
        const Index level = levels[row];
        separators.resize(level + 1);
        const Offset first = pattern.row_offsets[row];
        const Offset length = pattern.row_offsets[row + 1] - first;
        Index farthest = 0;
        for (const Index column : pattern.columns.subspan(first, length <= longest ? length : 0)) {
            if (levels[column] == unreached) {
                levels[column] = level + 1;
                queue[end++] = column;
            }
            farthest = std::max(farthest, levels[column]);
        }
        separators[level] += farthest > level ? 1 : 0;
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
    return std::min(klu_seconds(rows, entries, 0),
                    multifrontal_seconds(rows, entries, entries / 2, 0));
}

}  // namespace wavelane::direct
