#pragma once

#include "kernels/kernel.hpp"

namespace wavelane::kernels::amr {

/// Shortens each row of `length` numbers to `ways` numbers that have the same sum.
struct FoldRows {
    static constexpr const char* name = "amr checksum";
    static constexpr Shape shape = Shape::index;

    const double* from;
    double* to;
    Offset length;
    Index ways;

    [[nodiscard]] Cost cost(Index n) const {
        const double terms = static_cast<double>(length) / ways;
        return per_item(n, 8 * (terms + 1), terms);
    }

    HOST_DEVICE void operator()(Index i) const {
        const double* row = from + i / ways * length;
        double sum = 0;
        for (Offset k = i % ways; k < length; k += ways) {
            sum += row[k];
        }
        to[i] = sum;
    }
};

}  // namespace wavelane::kernels::amr
