#pragma once

// The set-up's work at the border between ranks. Whole matrices stay on the device; only the
// entries that reach across go to the host.

#include <type_traits>

#include "kernels/linalg/csr.hpp"

namespace wavelane::kernels {

/// A rank's rows as its caller gives them: global columns, in any order.
struct GlobalRows {
    const Offset* offsets;
    const GlobalIndex* columns;
    const double* values;
    Offset nonzeros;

    struct Row {
        const GlobalIndex* columns;
        const double* values;
        Index length;

        [[nodiscard]] HOST_DEVICE GlobalIndex column(Index k) const { return columns[k]; }
        [[nodiscard]] HOST_DEVICE double value(Index k) const { return values[k]; }
    };
    [[nodiscard]] HOST_DEVICE Row row(Index i) const {
        return {columns + offsets[i], values + offsets[i],
                static_cast<Index>(offsets[i + 1] - offsets[i])};
    }
    [[nodiscard]] Cost pass(double bytes) const {
        return {2 * bytes * static_cast<double>(nonzeros)};
    }
};

struct Entry {
    Index row;
    Index position;  ///< Within the row.
    GlobalIndex column;
    double value;
};

/// A source of rows whose own columns run from `first` to `end`. The others are ghosts.
template <class Rows>
struct GhostSearch {
    Rows source;
    GlobalIndex first;
    GlobalIndex end;

    [[nodiscard]] HOST_DEVICE bool is_ghost(GlobalIndex column) const {
        return static_cast<std::uint64_t>(column) - static_cast<std::uint64_t>(first) >=
               static_cast<std::uint64_t>(end - first);
    }
};

template <class Rows>
struct CountGhostEntries : GhostSearch<Rows> {
    static constexpr const char* name = "count-ghost-entries";
    static constexpr Shape shape = Shape::index;
    Offset* counts;

    HOST_DEVICE void operator()(Index i) const {
        constexpr bool ghosts_come_last = !std::is_same_v<Rows, GlobalRows>;
        const auto row = this->source.row(i);
        Index count = 0;
        for (Index k = row.length - 1; k >= 0; --k) {
            const bool ghost = this->is_ghost(row.column(k));
            if (ghosts_come_last && !ghost) {
                break;
            }
            count += ghost ? 1 : 0;
        }
        counts[i] = count;
    }
    [[nodiscard]] Cost cost(Index n) const { return this->source.pass(4) + per_item(n, 8); }
};

template <class Rows>
struct ListGhostEntries : GhostSearch<Rows> {
    static constexpr const char* name = "list-ghost-entries";
    static constexpr Shape shape = Shape::index;
    const Offset* starts;
    Entry* entries;

    HOST_DEVICE void operator()(Index i) const {
        Offset next = starts[i];
        if (next == starts[i + 1]) {
            return;
        }
        const auto row = this->source.row(i);
        for (Index k = 0; k < row.length; ++k) {
            if (this->is_ghost(row.column(k))) {
                entries[next++] = {i, k, row.column(k), row.value(k)};
            }
        }
    }
    static Cost cost(Index n) { return per_item(n, 8); }
};

/// Where each row ends without its ghost entries.
struct TrimRows {
    static constexpr const char* name = "trim-rows";
    static constexpr Shape shape = Shape::index;
    const Offset* ends;
    const Offset* ghost_starts;
    Offset* own_ends;

    HOST_DEVICE void operator()(Index i) const {
        own_ends[i] = ends[i] - (ghost_starts[i + 1] - ghost_starts[i]);
    }
    static Cost cost(Index n) { return per_item(n, 24); }
};

struct GhostPlace {
    Index position;  ///< In the given row.
    Index slot;      ///< Among the row's ghost entries, which ascend by column.
    Index column;
};

/// Copies rows into the local numbering, own entries first. Without the given columns, it copies
/// only the values.
struct LocalizeRows {
    static constexpr const char* name = "localize-rows";
    static constexpr Shape shape = Shape::index;
    GlobalRows given;
    GlobalIndex first;
    const Offset* ghost_starts;
    const GhostPlace* places;
    Index* columns;
    double* values;

    HOST_DEVICE void operator()(Index i) const {
        const Offset start = given.offsets[i];
        const Offset end = given.offsets[i + 1];
        Offset ghost = ghost_starts[i];
        const Offset ghost_end = ghost_starts[i + 1];
        const Offset own_end = end - (ghost_end - ghost);
        Offset own = start;
        for (Offset entry = start; entry < end; ++entry) {
            const bool is_ghost = ghost < ghost_end && places[ghost].position == entry - start;
            const Offset target = is_ghost ? own_end + places[ghost].slot : own++;
            values[target] = given.values[entry];
            if (given.columns != nullptr) {
                columns[target] = is_ghost ? places[ghost].column
                                           : static_cast<Index>(given.columns[entry] - first);
            }
            ghost += is_ghost ? 1 : 0;
        }
    }
    [[nodiscard]] Cost cost(Index n) const { return given.pass(14) + per_item(n, 16); }
};

/// The sum of two matrices with sorted rows. The left one may have fewer rows. Without `columns`,
/// it only counts the entries.
struct AddRows {
    static constexpr const char* name = "add-rows";
    static constexpr Shape shape = Shape::index;
    Csr left;
    Csr right;
    Offset* offsets;
    Index* columns;
    double* values;

    HOST_DEVICE void operator()(Index i) const {
        const Csr::Row a = i < left.rows ? left.row(i) : Csr::Row{};
        const Csr::Row b = right.row(i);
        if (columns == nullptr) {
            offsets[i] = b.length == 0 ? a.length : merge(a, b, [](Index, Index, double) {});
            return;
        }
        Index* row_columns = columns + offsets[i];
        double* row_values = values + offsets[i];
        if (b.length == 0) {
            for (Index k = 0; k < a.length; ++k) {
                row_columns[k] = a.column(k);
                row_values[k] = a.value(k);
            }
            return;
        }
        merge(a, b, [=](Index place, Index column, double value) {
            row_columns[place] = column;
            row_values[place] = value;
        });
    }

    template <class Store>
    HOST_DEVICE static Index merge(const Csr::Row& a, const Csr::Row& b, Store store) {
        Index count = 0;
        for (Index k = 0, l = 0; k < a.length || l < b.length; ++count) {
            const Index from_a = k < a.length ? a.column(k) : INT32_MAX;
            const Index from_b = l < b.length ? b.column(l) : INT32_MAX;
            const double value = from_a <= from_b ? a.value(k++) : 0;
            store(count, smaller(from_a, from_b), value + (from_b <= from_a ? b.value(l++) : 0));
        }
        return count;
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return left.pass(columns != nullptr ? 24 : 0); }
};

}  // namespace wavelane::kernels
