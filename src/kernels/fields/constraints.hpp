#pragma once

// A constraint can be eliminated with an unknown that no other constraint touches: its slave. The
// two are each other's partners. Ranks name rows to each other by global numbers, held in doubles.

#include <cmath>

#include "kernels/fields/selection.hpp"
#include "kernels/linalg/inspect.hpp"

namespace wavelane::kernels {

struct Pairing : PlacedRows {
    const Index* multipliers;
    Index* partners;  ///< A column, or not_selected.
    /// What each row, ghosts included, has proposed: a global number, or not_selected.
    double* proposals;

    HOST_DEVICE void propose(Index i, Index column) const {
        partners[i] = column;
        proposals[i] = column != not_selected ? static_cast<double>(global(column)) : not_selected;
    }
    [[nodiscard]] HOST_DEVICE bool proposes(Index column, Index i) const {
        return proposals[column] == static_cast<double>(first_row + i);
    }
};

/// Each other row proposes itself to its multiplier, if it has only one.
struct ProposeSlaves : Pairing {
    static constexpr const char* name = "propose-slaves";
    static constexpr Shape shape = Shape::index;

    HOST_DEVICE void operator()(Index i) const {
        const Csr::Row row = multipliers[i] == 0 ? matrix.row(i) : Csr::Row{};
        Index count = 0;
        Index last = not_selected;
        for (Index k = 0; k < row.length && count < 2; ++k) {
            if (multipliers[row.column(k)] != 0 && row.values[k] != 0) {
                last = row.column(k);
                ++count;
            }
        }
        propose(i, count == 1 ? last : not_selected);
    }
    [[nodiscard]] Cost cost(Index n) const { return matrix.pass(4) + per_item(n, 16); }
};

/// Each constraint takes the proposal with the largest entry. Counts those that find one.
struct ChooseSlaves : Pairing, Summing {
    static constexpr const char* name = "choose-slaves";
    /// Threshold pivoting's usual bar (Duff, Erisman and Reid, 1986).
    static constexpr double least_pivot = 0.1;
    /// Elimination couples all of a constraint's unknowns to each other.
    static constexpr Index longest_row = 32;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        if (multipliers[i] == 0) {
            return 0;
        }
        const Csr::Row row = matrix.row(i);
        bool suits = row.length <= longest_row;
        double largest = 0;
        double pivot = 0;
        Index slave = not_selected;
        for (Index k = 0; k < row.length && suits; ++k) {
            const Index j = row.column(k);
            const double size = std::fabs(row.values[k]);
            suits = multipliers[j] == 0 || size == 0;
            largest = larger(largest, size);
            // Equals go by the global number, so that a node's unknowns fall on one side.
            if (multipliers[j] == 0 && size > 0 && proposes(j, i) &&
                (size > pivot || (size == pivot && global(j) > global(slave)))) {
                pivot = size;
                slave = j;
            }
        }
        propose(i, suits && pivot >= least_pivot * largest ? slave : not_selected);
        return partners[i] != not_selected ? 1 : 0;
    }
    static Cost cost(Index n) { return per_item(n, 4); }
};

/// Drops the proposals that were not taken, and labels the rows that have a partner.
struct ConfirmPairs : Pairing {
    static constexpr const char* name = "confirm-pairs";
    static constexpr Shape shape = Shape::index;
    Index* paired;

    HOST_DEVICE void operator()(Index i) const {
        paired[i] = partners[i] != not_selected && proposes(partners[i], i) ? 1 : 0;
        partners[i] = paired[i] != 0 ? partners[i] : not_selected;
    }
    static Cost cost(Index n) { return per_item(n, 12); }
};

/// The matrix of the reciprocals of the entries between partners. Without `columns`, it only counts
/// them.
struct InvertPairs {
    static constexpr const char* name = "invert-pairs";
    static constexpr Shape shape = Shape::index;
    Csr matrix;
    const Index* partners;
    Offset* offsets;
    Index* columns;
    double* values;

    HOST_DEVICE void operator()(Index i) const {
        if (columns == nullptr) {
            offsets[i] = partners[i] != not_selected ? 1 : 0;
        } else if (partners[i] != not_selected) {
            columns[offsets[i]] = partners[i];
            values[offsets[i]] = 1 / (matrix.scale * matrix.at(i, partners[i]));
        }
    }
    static Cost cost(Index n) { return per_item(n, 12); }
};

}  // namespace wavelane::kernels
