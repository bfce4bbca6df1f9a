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
        const Csr::Row row = left.row(i);
        MergeCursor* heap = cursors + left.offsets[i];
        Index size = 0;
        for (Index k = 0; k < row.length; ++k) {
            if (const Csr::Row other = right.row(row.column(k)); other.length > 0) {
                heap[size++] = {other.column(0), k, 0};
            }
        }
        for (Index place = size / 2 - 1; place >= 0; --place) {
            sift_down(heap, size, place, heap[place]);
        }
        Offset count = 0;
        for (; size > 0; ++count) {
            const Index column = heap[0].column;
            double sum = 0;
            while (size > 0 && heap[0].column == column) {
                MergeCursor top = heap[0];
                const Csr::Row other = right.row(row.column(top.entry));
                sum += row.value(top.entry) * other.value(top.position);
                if (++top.position < other.length) {
                    top.column = other.column(top.position);
                } else {
                    top = heap[--size];
                }
                sift_down(heap, size, 0, top);
            }
            if (columns != nullptr) {
                columns[offsets[i] + count] = column;
                values[offsets[i] + count] = sum;
            }
        }
        if (columns == nullptr) {
            offsets[i] = count;
        }
    }

    HOST_DEVICE static void sift_down(MergeCursor* heap, Index size, Index place,
                                      MergeCursor cursor) {
        while (place < size / 2) {
            Index child = 2 * place + 1;
            child += child + 1 < size && heap[child + 1].column < heap[child].column ? 1 : 0;
            if (cursor.column <= heap[child].column) {
                break;
            }
            heap[place] = heap[child];
            place = child;
        }
        heap[place] = cursor;
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return left.pass(24) + right.pass(12, 2); }
};

}  // namespace wavelane::kernels
