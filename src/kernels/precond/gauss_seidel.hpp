#pragma once

#include "kernels/kernel.hpp"

namespace wavelane::kernels {

/// One Gauss-Seidel sweep in natural order, in place (Saad, 2003, section 4.1). A row whose
/// diagonal is zero or missing keeps its unknown.
template <class T>
struct GaussSeidelSweep {
    static constexpr const char* name = "gauss-seidel";
    static constexpr Shape shape = Shape::wavefront;
    Fronts fronts;
    const Offset* offsets;
    const Index* columns;
    const T* values;
    Offset nonzeros;
    const T* b;
    T* x;

    HOST_DEVICE void operator()(Index i) const {
        T rest = b[i];
        T diagonal = 0;
        const Offset end = offsets[i + 1];
        for (Offset k = offsets[i]; k < end; ++k) {
            const Index column = columns[k];
            const T value = values[k];
            const T known = x[column];
            if (column == i) {
                diagonal += value;
            } else {
                rest -= value * known;
            }
        }
        if (diagonal != 0) {
            x[i] = rest / diagonal;
        }
    }
    [[nodiscard]] Cost cost(Index n) const {
        const auto entries = static_cast<double>(nonzeros);
        return per_item(n, sizeof(Offset) + 3 * sizeof(T)) +
               Cost{entries * (sizeof(Index) + sizeof(T)), 2 * entries};
    }
};

}  // namespace wavelane::kernels
