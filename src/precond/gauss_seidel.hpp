#pragma once

#include "precond/front_schedule.hpp"
#include "precond/smoother.hpp"

namespace wavelane::precond {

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

/// So many symmetric sweeps. Between ranks each is a step of Jacobi's.
template <class T>
std::unique_ptr<Smoother<T>> make_gauss_seidel(const SmootherSource<T>& source, int sweeps);

}  // namespace wavelane::precond
