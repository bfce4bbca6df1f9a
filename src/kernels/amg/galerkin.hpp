#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/amg/prolongator.hpp"
#include "kernels/atomic.hpp"

namespace wavelane::kernels {

/// Rows in the order that they were finished. A row that finds no room is counted but not stored.
struct StagedRows {
    Offset* used;
    Offset capacity;
    Offset* starts;
    Offset* ends;
    Index* columns;
    double* values;
};

/// A row of PᵀAP, summed in a hash table in scratch memory. The sums are in fixed point, so they
/// do not depend on the order in which the lanes arrive. A row that overfills the table is made
/// in several windows of columns.
struct GalerkinProduct {
    static constexpr const char* name = "galerkin-product";
    static constexpr Shape shape = Shape::group;
    Csr matrix;
    Restriction restriction;
    const double* largest_weight;
    Index coarse_rows;
    int lanes;
    int table_size;  ///< A power of two, and at least four times `lanes`.
    StagedRows out;

    struct Header {
        Offset start;
        std::int32_t exponent;
        std::int32_t count;
    };
    struct Table {
        Header* header;
        std::int64_t* sums;
        Index* keys;
        Index* taken;  ///< The slots in use, in the order of their taking.
    };
    static constexpr Index no_key = -1;
    static constexpr int least_exponent = -900;

    [[nodiscard]] std::size_t scratch_bytes() const {
        return sizeof(Header) + std::size_t{16} * table_size;
    }
    [[nodiscard]] HOST_DEVICE int most_keys() const { return table_size / 2; }

    template <class Group>
    HOST_DEVICE void operator()(const Group& group, Index coarse_row) const {
        auto* header = static_cast<Header*>(group.scratch());
        auto* sums = reinterpret_cast<std::int64_t*>(header + 1);
        auto* keys = reinterpret_cast<Index*>(sums + table_size);
        const Table table{header, sums, keys, keys + table_size};
        const Restriction::Row row = restriction.row(coarse_row);
        const double unit = fixed_point_unit(group, table, row);

        Index length = 0;
        int windows = 0;
        for_each_window(group, table, row, unit, [&](Index count) {
            length += count;
            ++windows;
        });
        if (group.lane() == 0) {
            header->start = atomic_add(out.used, length);
            out.starts[coarse_row] = header->start;
            out.ends[coarse_row] = header->start + length;
        }
        group.sync();
        Offset start = header->start;
        if (start + length > out.capacity) {
            return;
        }
        if (windows == 1) {
            write(group, table, length, unit, start);
            return;
        }
        for_each_window(group, table, row, unit, [&](Index count) {
            write(group, table, count, unit, start);
            start += count;
        });
    }

    /// Fills the table for one window after another, each as wide as fits.
    template <class Group, class Visit>
    HOST_DEVICE void for_each_window(const Group& group, const Table& table,
                                     const Restriction::Row& row, double unit, Visit visit) const {
        Index window = coarse_rows;
        for (Index first = 0; first < coarse_rows;) {
            window = smaller(window, coarse_rows - first);
            const Index count = accumulate(group, table, row, unit, first, window);
            if (count > most_keys()) {
                window = (window + 1) / 2;
                continue;
            }
            visit(count);
            first += window;
            window = count < most_keys() / 4 && window < coarse_rows / 2 ? 2 * window : window;
        }
    }

    /// A power of two so small that any sum of the row's terms just fits 62 bits.
    template <class Group>
    [[nodiscard]] HOST_DEVICE double fixed_point_unit(const Group& group, const Table& table,
                                                      const Restriction::Row& row) const {
        if (group.lane() == 0) {
            table.header->exponent = least_exponent;
        }
        group.sync();
        double largest = 0;
        for (Index k = group.lane(); k < row.length; k += group.size()) {
            const Csr::Row fine = matrix.row(row.column(k));
            double magnitudes = 0;
            for (Index entry = 0; entry < fine.length; ++entry) {
                magnitudes += std::fabs(fine.value(entry));
            }
            largest = larger(largest, magnitudes * std::fabs(row.value(k)));
        }
        const double bound = largest * *largest_weight * row.length;
        if (bound > 0) {
            atomic_max(&table.header->exponent, smaller(std::ilogb(bound), 1023));
        }
        group.sync();
        return std::ldexp(1.0, table.header->exponent - 61);
    }

    /// Sums the terms in the window's columns. Returns how many columns it met, or more than
    /// most_keys() if it gave up.
    template <class Group>
    [[nodiscard]] HOST_DEVICE Index accumulate(const Group& group, const Table& table,
                                               const Restriction::Row& row, double unit,
                                               Index first, Index window) const {
        group.sync();
        for (int slot = group.lane(); slot < table_size; slot += group.size()) {
            table.keys[slot] = no_key;
            table.sums[slot] = 0;
        }
        if (group.lane() == 0) {
            table.header->count = 0;
        }
        group.sync();
        for (Index k = group.lane(); k < row.length; k += group.size()) {
            const Csr::Row fine = matrix.row(row.column(k));
            const double left = row.value(k) / unit;
            for (Index entry = 0; entry < fine.length; ++entry) {
                const double factor = left * fine.value(entry);
                const Prolongator::Row right = restriction.prolongator.row(fine.column(entry));
                for (Index place = 0; place < right.length; ++place) {
                    const Index column = right.column(place);
                    if (column >= first && column - first < window) {
                        add(table, column, std::llrint(factor * right.value(place)));
                    }
                }
            }
        }
        group.sync();
        return table.header->count;
    }

    HOST_DEVICE void add(const Table& table, Index column, std::int64_t term) const {
        const auto mask = static_cast<std::uint32_t>(table_size - 1);
        for (std::uint32_t slot = (column * 0x9E3779B1U >> 16U) & mask;; slot = (slot + 1) & mask) {
            Index key = atomic_load(table.keys + slot);
            if (key == no_key) {
                if (atomic_load(&table.header->count) > most_keys()) {
                    return;
                }
                key = atomic_replace(table.keys + slot, no_key, column);
                if (key == no_key) {
                    table.taken[atomic_add(&table.header->count, 1)] = static_cast<Index>(slot);
                    key = column;
                }
            }
            if (key == column) {
                atomic_accumulate(table.sums + slot, term);
                return;
            }
        }
    }

    /// Stores the table's entries in the order of their columns.
    template <class Group>
    HOST_DEVICE void write(const Group& group, const Table& table, Index count, double unit,
                           Offset start) const {
        for (Index k = group.lane(); k < count; k += group.size()) {
            const Index slot = table.taken[k];
            Index rank = 0;
            for (Index other = 0; other < count; ++other) {
                rank += table.keys[table.taken[other]] < table.keys[slot] ? 1 : 0;
            }
            out.columns[start + rank] = table.keys[slot];
            out.values[start + rank] = unit * static_cast<double>(table.sums[slot]);
        }
    }

    [[nodiscard]] Cost cost(Index /*n*/) const {
        const double row_weights = 1.0 * prolongator_width * restriction.prolongator.modes;
        return matrix.pass(12, 2 * row_weights) + restriction.pass(12);
    }
};

}  // namespace wavelane::kernels
