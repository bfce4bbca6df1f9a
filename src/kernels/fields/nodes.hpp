#pragma once

// Tests, on a sample of rows, of whether a matrix has several unknowns to a node. Rows that reach
// other ranks are left out.

#include <array>
#include <cmath>

#include "kernels/amg/strength.hpp"
#include "kernels/fields/selection.hpp"
#include "kernels/linalg/inspect.hpp"

namespace wavelane::kernels {

/// Where a rank's rows stand when each node has `block` places in a row, one for each component.
struct NodeLayout {
    int block = 1;
    Index size = 0;    ///< The rank's rows.
    Index stride = 0;  ///< If not zero, the rows go by component, with so many of each.
    Index shift = 0;   ///< Otherwise they go by node, and the first has this component.
    /// Unless these are null, they hold any other layout.
    const Index* places = nullptr;
    const Index* rows = nullptr;

    [[nodiscard]] HOST_DEVICE Index place(Index i) const {
        if (places != nullptr) {
            return places[i];
        }
        return stride > 0 ? i % stride * block + i / stride : i + shift;
    }
    [[nodiscard]] HOST_DEVICE Index row(Index node, int component) const {
        const Index place = node * block + component;
        if (rows != nullptr) {
            return rows[place];
        }
        const Index i = stride > 0 ? component * stride + node : place - shift;
        return i >= 0 && i < size ? i : not_selected;
    }
};

struct PlaceInNodes {
    static constexpr const char* name = "place-in-nodes";
    static constexpr Shape shape = Shape::index;
    NodeLayout layout;
    bool components_only;
    Index* places;

    HOST_DEVICE void operator()(Index i) const {
        places[i] = components_only ? layout.place(i) % layout.block : layout.place(i);
    }
    static Cost cost(Index n) { return per_item(n, 4); }
};

struct SampledRows {
    /// The tests take time quadratic in a row's length.
    static constexpr Index longest_row = 512;
    Csr matrix;

    /// Returns not_selected for a row that tells nothing.
    [[nodiscard]] HOST_DEVICE Index pick(Index sample) const {
        const auto i = static_cast<Index>(scramble(sample + 1) % matrix.rows);
        const Csr::Row row = matrix.row(i);
        return row.length > 1 && row.length <= longest_row &&
                       row.column(row.length - 1) < matrix.rows
                   ? i
                   : not_selected;
    }
};

/// Counts of sampled rows.
struct NodeEvidence {
    double rows = 0;
    double coupled = 0;     ///< With sizeable entries for another component.
    double translated = 0;  ///< Whose entries for each other component add up to zero.
    double same_reach = 0;  ///< Whose node's next row reaches all the nodes that they do.
    double density = 0;     ///< Each gives the share of its node's other unknowns that it reads.
};

struct TestNodes : SampledRows {
    static constexpr const char* name = "test-nodes";
    static constexpr Shape shape = Shape::reduction;
    using Value = NodeEvidence;
    /// It allows for a file that was printed with five digits.
    static constexpr double rounding = 1e-5;
    NodeLayout layout;
    Value* result;

    HOST_DEVICE static Value join(const Value& a, const Value& b) {
        return {a.rows + b.rows, a.coupled + b.coupled, a.translated + b.translated,
                a.same_reach + b.same_reach, a.density + b.density};
    }

    [[nodiscard]] HOST_DEVICE bool reaches(Index i, Index node) const {
        bool found = false;
        for (int c = 0; c < layout.block && !found; ++c) {
            const Index j = layout.row(node, c);
            found = j != not_selected && matrix.at(i, j) != 0;
        }
        return found;
    }

    HOST_DEVICE Value operator()(Index sample) const {
        const Index i = pick(sample);
        if (i == not_selected) {
            return {};
        }
        const Csr::Row row = matrix.row(i);
        const int block = layout.block;
        const int own = layout.place(i) % block;
        const Index sibling = layout.row(layout.place(i) / block, (own + 1) % block);
        std::array<double, max_block_size> sums{};
        std::array<double, max_block_size> terms{};
        int siblings = 0;
        bool coupled = false;
        bool same_reach = sibling != not_selected;
        for (Index k = 0; k < row.length; ++k) {
            const Index place = layout.place(row.column(k));
            sums[place % block] += row.values[k];
            terms[place % block] += std::fabs(row.values[k]);
            coupled |= place % block != own && row.values[k] != 0;
            siblings += place / block == layout.place(i) / block && place % block != own &&
                                row.values[k] != 0
                            ? 1
                            : 0;
            same_reach = same_reach && (row.values[k] == 0 || reaches(sibling, place / block));
        }
        bool translated = true;
        for (int c = 0; c < block; ++c) {
            translated &=
                c == own || std::fabs(sums[c]) <= rounding * terms[c] + balanced_sum * terms[own];
        }
        return {1, coupled ? 1.0 : 0, translated ? 1.0 : 0, same_reach ? 1.0 : 0,
                siblings / (block - 1.0)};
    }
    static Cost cost(Index n) { return per_item(n, 1000); }
};

struct SpeciesEvidence {
    double rows = 0;
    /// Rows whose entries for other components are weak, and only at nodes that their own reaches.
    double fitting = 0;
    double coupled = 0;  ///< Rows that read another component at their own node.
    /// Rows that read their own component elsewhere, and no other at all.
    double apart = 0;
    double local = 0;  ///< Rows that read other components at their own node alone, if at all.
};

struct TestSpecies : SampledRows {
    static constexpr const char* name = "test-species";
    static constexpr Shape shape = Shape::reduction;
    using Value = SpeciesEvidence;
    NodeLayout layout;
    double weak;  ///< As a part of the diagonal.
    Value* result;

    HOST_DEVICE static Value join(const Value& a, const Value& b) {
        return {a.rows + b.rows, a.fitting + b.fitting, a.coupled + b.coupled, a.apart + b.apart,
                a.local + b.local};
    }
    HOST_DEVICE Value operator()(Index sample) const {
        // The halves of one species' rows would pass for two, but for those where they meet.
        const bool at_seam = layout.stride > 0 && sample < layout.block;
        const Index i = at_seam ? layout.row(0, sample) : pick(sample);
        if (i == not_selected || matrix.at(i, i) == 0 || matrix.row(i).length > longest_row) {
            return {};
        }
        const Csr::Row row = matrix.row(i);
        const int component = layout.place(i) % layout.block;
        const double limit = weak * std::fabs(matrix.at(i, i));
        bool fitting = true;
        bool coupled = false;
        bool local = true;
        bool spreads = false;
        for (Index k = 0; k < row.length && row.column(k) < matrix.rows && (fitting || local);
             ++k) {
            const Index place = layout.place(row.column(k));
            if (place % layout.block == component) {
                spreads |= row.column(k) != i;
            } else if (row.values[k] != 0) {
                const Index own_kind = layout.row(place / layout.block, component);
                fitting &= std::fabs(row.values[k]) <= limit && own_kind != not_selected &&
                           matrix.at(i, own_kind) != 0;
                coupled |= own_kind == i;
                local &= own_kind == i;
            }
        }
        const double misfit = at_seam ? -HUGE_VAL : 0;
        return {1, fitting ? 1 : misfit, coupled ? 1.0 : 0, spreads && local && !coupled ? 1.0 : 0,
                local ? 1 : misfit};
    }
    static Cost cost(Index n) { return per_item(n, 1000); }
};

struct TwinCounts {
    /// Of sampled rows, by how many of their neighbours have the same columns.
    std::array<double, max_block_size> with_twins{};
    double rows = 0;
    double balanced = 0;
};

struct CountTwins : SampledRows {
    static constexpr const char* name = "count-twins";
    static constexpr Shape shape = Shape::reduction;
    using Value = TwinCounts;
    /// A sum under this part of its terms counts as zero. It allows for some mass.
    static constexpr double balanced = 0.05;
    Value* result;

    HOST_DEVICE static Value join(Value a, const Value& b) {
        for (int k = 0; k < max_block_size; ++k) {
            a.with_twins[k] += b.with_twins[k];
        }
        return {a.with_twins, a.rows + b.rows, a.balanced + b.balanced};
    }
    HOST_DEVICE static bool are_twins(const Csr::Row& a, const Csr::Row& b) {
        bool same = a.length == b.length;
        for (Index k = 0; k < a.length && same; ++k) {
            same = a.column(k) == b.column(k);
        }
        return same;
    }

    HOST_DEVICE Value operator()(Index sample) const {
        Value counts;
        const Index i = pick(sample);
        const Csr::Row row = i != not_selected ? matrix.row(i) : Csr::Row{};
        int twins = 0;
        double sum = 0;
        double magnitudes = 0;
        for (Index k = 0; k < row.length; ++k) {
            twins += row.column(k) != i && are_twins(row, matrix.row(row.column(k))) ? 1 : 0;
            sum += row.values[k];
            magnitudes += std::fabs(row.values[k]);
        }
        counts.rows = row.length > 0 ? 1 : 0;
        counts.with_twins[twins < max_block_size ? twins : 0] = counts.rows;
        counts.balanced = std::fabs(sum) <= balanced * magnitudes ? counts.rows : 0;
        return counts;
    }
    static Cost cost(Index n) { return per_item(n, 1000); }
};

/// Sums over the sampled rows that couple to one component of other nodes. Each row gives 0 to 1.
struct ComponentSums {
    double rows = 0;
    double skew = 0;       ///< How far a coupling to a node is from that node's coupling back.
    double imbalance = 0;  ///< How far the row's entries for the component are from a zero sum.
};

/// A pressure shows as a component that diffuses in every equation, and is hardly stored.
struct MeasureComponent : SampledRows {
    static constexpr const char* name = "measure-component";
    static constexpr Shape shape = Shape::reduction;
    using Value = ComponentSums;
    NodeLayout layout;
    int component;
    Value* result;

    HOST_DEVICE static Value join(const Value& a, const Value& b) {
        return {a.rows + b.rows, a.skew + b.skew, a.imbalance + b.imbalance};
    }
    HOST_DEVICE Value operator()(Index sample) const {
        const Index i = pick(sample);
        const Csr::Row row = i != not_selected ? matrix.row(i) : Csr::Row{};
        const Index own = i != not_selected ? layout.place(i) : 0;
        const Index back = layout.row(own / layout.block, component);
        double sum = 0;
        double magnitudes = 0;
        double differences = 0;
        double pairs = 0;
        for (Index k = 0; k < row.length && back != not_selected; ++k) {
            const Index place = layout.place(row.column(k));
            const Index other = layout.row(place / layout.block, own % layout.block);
            if (place % layout.block == component) {
                sum += row.values[k];
                magnitudes += std::fabs(row.values[k]);
                const bool has_mirror = other != i && other != not_selected;
                const double mirror = has_mirror ? matrix.at(other, back) : 0;
                differences += has_mirror ? std::fabs(row.values[k] - mirror) : 0;
                pairs += has_mirror ? std::fabs(row.values[k]) + std::fabs(mirror) : 0;
            }
        }
        return pairs > 0 ? Value{1, differences / pairs, std::fabs(sum) / magnitudes} : Value{};
    }
    static Cost cost(Index n) { return per_item(n, 1000); }
};

}  // namespace wavelane::kernels
