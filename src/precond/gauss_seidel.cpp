#include "precond/gauss_seidel.hpp"

#include <algorithm>
#include <vector>

#include "kernels/precond/list.hpp"

namespace wavelane::precond {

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

namespace {

template <class T>
class GaussSeidelSmoother final : public Smoother<T> {
public:
    /// `own` has the matrix's own columns, on the builder.
    GaussSeidelSmoother(std::shared_ptr<const linalg::Matrix<T>> matrix, const kernels::Csr& own,
                        int sweeps)
        : matrix_(std::move(matrix)),
          gauss_seidel_(matrix_->context(),
                        linalg::download(matrix_->context().device.builder(), own).view()),
          sweeps_(sweeps) {}

    bool smooth(Iterate<T>& iterate, double* /*dot*/) override {
        linalg::GhostBlock* ghosts = matrix_->ghosts();
        for (int sweep = 0; sweep < sweeps_; ++sweep) {
            // The ghosts' part goes to the right-hand side.
            if (ghosts != nullptr) {
                matrix_->context().device.launch(matrix_->rows(),
                                                 kernels::Convert<T>{iterate.b, iterate.spare});
                ghosts->add_product(iterate.x,
                                    kernels::GhostTarget<T>{.plain = iterate.spare, .gain = -1});
            }
            gauss_seidel_.sweep(ghosts != nullptr ? iterate.spare : iterate.b, iterate.x);
        }
        return false;
    }

    [[nodiscard]] std::unique_ptr<Smoother<T>> transposed() const override {
        return std::make_unique<GaussSeidelSmoother>(matrix_->transposed(),
                                                     matrix_->transposed_block().view(), sweeps_);
    }
    [[nodiscard]] Offset bytes() const override { return gauss_seidel_.bytes(); }

private:
    std::shared_ptr<const linalg::Matrix<T>> matrix_;
    GaussSeidel<T> gauss_seidel_;
    int sweeps_;
};

}  // namespace

template <class T>
std::unique_ptr<Smoother<T>> make_gauss_seidel(const SmootherSource<T>& source, int sweeps) {
    const linalg::SplitRows split(source.level.matrix->context().device.builder(),
                                  source.rows.matrix, source.rows.map.own());
    return std::make_unique<GaussSeidelSmoother<T>>(source.level.matrix, split.own, sweeps);
}

template std::unique_ptr<Smoother<float>> make_gauss_seidel(const SmootherSource<float>&, int);
template std::unique_ptr<Smoother<double>> make_gauss_seidel(const SmootherSource<double>&, int);

}  // namespace wavelane::precond
