#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/amg/hashed_sums.hpp"
#include "kernels/amg/prolongator.hpp"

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

/// A row of PᵀAP: first the row of PᵀA, then its product with P, each summed in a hash table. If
/// the first overflows, it is made of fewer rows of A at a time. If the second does, the row is
/// made in several windows of columns.
struct GalerkinProduct {
    static constexpr const char* name = "galerkin-product";
    static constexpr Shape shape = Shape::group;
    Csr matrix;
    Restriction restriction;
    const double* largest_weight;
    Index coarse_rows;
    int lanes;
    int row_shift;  ///< Two to this power of the lanes read one row of A together.
    int left_size;  ///< Of the first table, which is no smaller than the second.
    int whole_size;
    StagedRows out;

    struct Header {
        Offset start;
        std::int32_t exponent;
    };
    /// What the lanes know of their row.
    struct Work {
        Restriction::Row row;
        HashedSums left;
        HashedSums whole;
        double per_unit;  ///< The sums count in units of the inverse of this power of two.
    };
    struct Window {
        Index first;
        Index width;
    };
    static constexpr int least_exponent = -900;

    [[nodiscard]] std::size_t scratch_bytes() const {
        return sizeof(Header) + HashedSums::bytes(left_size) + HashedSums::bytes(whole_size);
    }

    template <class Group>
    HOST_DEVICE void operator()(const Group& group, Index coarse_row) const {
        auto* header = static_cast<Header*>(group.scratch());
        auto* tables = reinterpret_cast<char*>(header + 1);
        const Restriction::Row row = restriction.row(coarse_row);
        const Work work{row, HashedSums::at(tables, left_size),
                        HashedSums::at(tables + HashedSums::bytes(left_size), whole_size),
                        units_in_one(group, *header, row)};

        // A row of one window is written from the first pass, and any other is made again.
        Offset start = -1;
        for (bool again = true; again;) {
            const bool writes = start >= 0;
            Index length = 0;
            int windows = 0;
            for (Window window{0, coarse_rows}; window.first < coarse_rows; ++windows) {
                const Index count = fill_next(group, work, window);
                if (writes) {
                    write(group, work, count, start + length);
                }
                length += count;
            }
            if (writes) {
                return;
            }
            start = reserve(group, *header, coarse_row, length);
            const bool fits = start + length <= out.capacity;
            if (fits && windows == 1) {
                write(group, work, length, start);
            }
            again = fits && windows > 1;
        }
    }

    template <class Group>
    [[nodiscard]] HOST_DEVICE Offset reserve(const Group& group, Header& header, Index coarse_row,
                                             Index length) const {
        if (group.lane() == 0) {
            header.start = atomic_add(out.used, length);
            out.starts[coarse_row] = header.start;
            out.ends[coarse_row] = header.start + length;
        }
        group.sync();
        return header.start;
    }

    /// A power of two so large that any sum of the row's terms, times it, just fits 62 bits.
    template <class Group>
    [[nodiscard]] HOST_DEVICE double units_in_one(const Group& group, Header& header,
                                                  const Restriction::Row& row) const {
        if (group.lane() == 0) {
            header.exponent = least_exponent;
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
        const double bound = largest * larger(*largest_weight, 1.0) * row.length;
        if (bound > 0) {
            atomic_max(&header.exponent, smaller(std::ilogb(bound), 1023));
        }
        group.sync();
        return std::ldexp(1.0, 61 - header.exponent);
    }

    /// Fills the second table for as wide a window as fits, and moves the window on. Returns how
    /// many columns it met.
    template <class Group>
    [[nodiscard]] HOST_DEVICE Index fill_next(const Group& group, const Work& work,
                                              Window& window) const {
        window.width = smaller(window.width, coarse_rows - window.first);
        while (!accumulate(group, work, window)) {
            window.width = (window.width + 1) / 2;
        }
        const Index count = *work.whole.count;
        window.first += window.width;
        if (count < work.whole.most_keys() / 4 && window.width < coarse_rows / 2) {
            window.width *= 2;
        }
        return count;
    }

    /// Sums the terms in the window's columns. False if they do not fit.
    template <class Group>
    [[nodiscard]] HOST_DEVICE bool accumulate(const Group& group, const Work& work,
                                              Window window) const {
        work.whole.clear(group);
        Index rows = work.row.length;
        for (Index first = 0; first < work.row.length;) {
            rows = smaller(rows, work.row.length - first);
            work.left.clear(group);
            restrict_rows(group, work, first, first + rows);
            group.sync();
            const Index count = *work.left.count;
            const bool fits = count <= work.left.most_keys();
            if (!fits && rows > 1) {
                rows = (rows + 1) / 2;
                continue;
            }
            // A row of A that overflows the table alone has no terms to merge.
            const Csr::Row lone = fits ? Csr::Row{} : matrix.row(work.row.column(first));
            const double weight = fits ? 0 : work.row.value(first) * work.per_unit;
            for (Index k = group.lane(); k < (fits ? count : lone.length); k += group.size()) {
                const int slot = fits ? work.left.taken[k] : 0;
                prolong(work, window, fits ? work.left.keys[slot] : lone.column(k),
                        fits ? static_cast<double>(work.left.sums[slot]) : weight * lone.value(k));
            }
            first += rows;
            rows = count < work.left.most_keys() / 4 && rows < INT32_MAX / 2 ? 2 * rows : rows;
        }
        group.sync();
        return !work.whole.overflowed();
    }

    template <class Group>
    HOST_DEVICE void restrict_rows(const Group& group, const Work& work, Index first,
                                   Index end) const {
        const int shift = group.size() > 1 ? row_shift : 0;
        const int place = group.lane() & ((1 << shift) - 1);
        for (Index k = first + (group.lane() >> shift); k < end; k += group.size() >> shift) {
            const Csr::Row fine = matrix.row(work.row.column(k));
            const double weight = work.row.value(k) * work.per_unit;
            for (Index entry = place; entry < fine.length; entry += 1 << shift) {
                work.left.add(fine.column(entry), std::llrint(weight * fine.value(entry)));
            }
        }
    }

    /// Adds a multiple of a row of P.
    HOST_DEVICE void prolong(const Work& work, Window window, Index row, double factor) const {
        const Prolongator::Row right = restriction.prolongator.row(row);
        for (Index source = 0, place = 0; place < right.length; ++source) {
            const Index first_column = right.aggregates[source] * right.modes;
            for (Index column = first_column; column < first_column + right.modes; ++column) {
                const double weight = right.value(place++);
                if (column >= window.first && column - window.first < window.width) {
                    work.whole.add(column, std::llrint(factor * weight));
                }
            }
        }
    }

    /// Stores the second table's entries in the order of their columns. The first table is free to
    /// hold a list of them.
    template <class Group>
    HOST_DEVICE void write(const Group& group, const Work& work, Index count, Offset start) const {
        Index* columns = work.left.keys;
        for (Index k = group.lane(); k < count; k += group.size()) {
            columns[k] = work.whole.keys[work.whole.taken[k]];
        }
        group.sync();
        const double unit = 1 / work.per_unit;
        for (Index k = group.lane(); k < count; k += group.size()) {
            const Index column = columns[k];
            Index rank = 0;
            for (Index other = 0; other < count; ++other) {
                rank += columns[other] < column ? 1 : 0;
            }
            out.columns[start + rank] = column;
            out.values[start + rank] =
                unit * static_cast<double>(work.whole.sums[work.whole.taken[k]]);
        }
    }

    [[nodiscard]] Cost cost(Index /*n*/) const {
        const double row_weights = 1.0 * prolongator_width * restriction.prolongator.modes;
        return matrix.pass(12, 2 * row_weights) + restriction.pass(12);
    }
};

}  // namespace wavelane::kernels
