#pragma once

#include "sparse/context.hpp"
#include "sparse/front_schedule.hpp"

namespace wavelane::sparse {

/// Symmetric Gauss-Seidel in natural order, with its own copy of the matrix in precision T.
template <class T>
class GaussSeidel {
public:
    /// Smooths with scale × matrix, whose arrays are on the host and are not needed afterwards.
    GaussSeidel(const Context& context, const CsrView& matrix, double scale = 1);

    /// A forward and then a backward sweep on x, in place. It only launches kernels.
    void sweep(const T* b, T* x);

    [[nodiscard]] Offset bytes() const {
        return schedule_.bytes() + offsets_.bytes() + columns_.bytes() + values_.bytes();
    }

private:
    Context context_;
    Index rows_;
    FrontSchedule schedule_;
    Buffer<Offset> offsets_;
    Buffer<Index> columns_;
    Buffer<T> values_;
};

extern template class GaussSeidel<float>;
extern template class GaussSeidel<double>;

}  // namespace wavelane::sparse
