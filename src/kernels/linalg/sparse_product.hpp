#pragma once

// The product of two sparse matrices. A row of it merges rows of the right one through a heap (Azad
// and others, 2016), which needs no table and leaves the columns in order.

#include "kernels/linalg/csr.hpp"

namespace wavelane::kernels {

/// How far the merge has read the row that one entry of the left matrix selects.
struct MergeCursor {
    Index column;    ///< The next one of that row.
    Index entry;     ///< In the left row.
    Index position;  ///< In the right row.
};

/// The sum of the right matrix's rows that some entries of a left row select, a column at a time.
class RowMerge {
public:
    static constexpr Index finished = INT32_MAX;

    /// The heap has room for a cursor for each entry of the row.
    HOST_DEVICE RowMerge(const Csr::Row& row, const Csr& right, MergeCursor* heap)
        : row_(row), right_(right), heap_(heap) {
        for (Index k = 0; k < row.length; ++k) {
            if (const Csr::Row other = right.row(row.column(k)); other.length > 0) {
                heap_[size_++] = {other.column(0), k, 0};
            }
        }
        for (Index place = size_ / 2 - 1; place >= 0; --place) {
            sift_down(place, heap_[place]);
        }
        column_ = size_ > 0 ? heap_[0].column : finished;
    }

    [[nodiscard]] HOST_DEVICE Index column() const { return column_; }

    /// Returns the sum in that column, and moves on to the next.
    HOST_DEVICE double take() {
        double sum = 0;
        while (size_ > 0 && heap_[0].column == column_) {
            MergeCursor top = heap_[0];
            const Csr::Row other = right_.row(row_.column(top.entry));
            sum += row_.value(top.entry) * other.value(top.position);
            if (++top.position < other.length) {
                top.column = other.column(top.position);
            } else {
                top = heap_[--size_];
            }
            sift_down(0, top);
        }
        column_ = size_ > 0 ? heap_[0].column : finished;
        return sum;
    }

private:
    HOST_DEVICE void sift_down(Index place, MergeCursor cursor) const {
        while (place < size_ / 2) {
            Index child = 2 * place + 1;
            child += child + 1 < size_ && heap_[child + 1].column < heap_[child].column ? 1 : 0;
            if (cursor.column <= heap_[child].column) {
                break;
            }
            heap_[place] = heap_[child];
            place = child;
        }
        heap_[place] = cursor;
    }

    Csr::Row row_;
    const Csr& right_;
    MergeCursor* heap_;
    Index size_ = 0;
    Index column_ = finished;
};

/// Without `columns`, it only counts each row's entries.
struct MultiplyRows {
    static constexpr const char* name = "multiply-rows";
    static constexpr Shape shape = Shape::index;
    Csr left;
    Csr right;
    Index width;           ///< The columns of the right matrix.
    MergeCursor* cursors;  ///< One for each entry of the left matrix.
    Offset* offsets;
    Index* columns;
    double* values;

    HOST_DEVICE void operator()(Index i) const {
        RowMerge merge(left.row(i), right, cursors + left.offsets[i]);
        Offset count = 0;
        for (; merge.column() != RowMerge::finished; ++count) {
            const Index column = merge.column();
            const double sum = merge.take();
            if (columns != nullptr) {
                columns[offsets[i] + count] = column;
                values[offsets[i] + count] = sum;
            }
        }
        if (columns == nullptr) {
            offsets[i] = count;
        }
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return left.pass(24) + right.pass(12, 2); }
};

}  // namespace wavelane::kernels
