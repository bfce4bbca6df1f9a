#include "sparse/gauss_seidel.hpp"

#include <algorithm>
#include <vector>

#include "kernels/sparse/gauss_seidel.hpp"

namespace wavelane::sparse {

template <class T>
GaussSeidel<T>::GaussSeidel(const Context& context, const CsrView& matrix, double scale)
    : context_(context),
      rows_(matrix.rows()),
      schedule_(FrontSchedule::of_rows(context.device, matrix)),
      offsets_(context.device, matrix.row_offsets),
      columns_(context.device, matrix.columns) {
    std::vector<T> values(matrix.values.size());
    std::ranges::transform(matrix.values, values.begin(),
                           [scale](double value) { return static_cast<T>(scale * value); });
    values_ = {context.device, values};
}

template <class T>
void GaussSeidel<T>::sweep(const T* b, T* x) {
    for (const kernels::Fronts& fronts : {schedule_.forward(), schedule_.backward()}) {
        context_.device.launch(
            rows_, kernels::GaussSeidelSweep<T>{fronts, offsets_.data(), columns_.data(),
                                                values_.data(), values_.size(), b, x});
    }
}

template class GaussSeidel<float>;
template class GaussSeidel<double>;

}  // namespace wavelane::sparse
