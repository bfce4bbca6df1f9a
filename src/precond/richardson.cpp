#include "precond/richardson.hpp"

#include <utility>

namespace wavelane::precond {
namespace {

/// A copy of a level's rows, which the set-up of a hierarchy does not keep.
struct KeptRows {
    KeptRows(const Context& context, const linalg::DistributedRows& source, bool symmetric)
        : rows(copy_of(context.device.builder(), source)),
          operand(context, rows.view(), {.symmetric = symmetric}) {}

    static linalg::DistributedCsr copy_of(device::Executor& builder,
                                          const linalg::DistributedRows& source) {
        auto copy =
            linalg::DeviceCsr::upload(builder, linalg::download(builder, source.matrix).view());
        copy.ghosts = source.matrix.ghosts;
        return {std::move(copy), source.map};
    }

    linalg::DistributedCsr rows;
    linalg::Operand operand;
};

template <class T>
class Richardson final : public Smoother<T> {
public:
    Richardson(std::shared_ptr<const linalg::Matrix<T>> matrix, std::shared_ptr<KeptRows> rows,
               std::unique_ptr<Operator> inverse)
        : matrix_(std::move(matrix)),
          rows_(std::move(rows)),
          inverse_(std::move(inverse)),
          widened_(matrix_->context().device, matrix_->rows()),
          step_(matrix_->context().device, matrix_->rows()) {}

    bool smooth(Iterate<T>& iterate, double* /*dot*/) override {
        device::Executor& device = matrix_->context().device;
        const Index rows = matrix_->rows();
        matrix_->launch(
            kernels::Residual<T>{matrix_->rounded(), iterate.x, iterate.b, iterate.spare});
        device.launch(rows, kernels::Convert<double>{iterate.spare, widened_.data()});
        inverse_->apply(widened_.data(), step_.data());
        device.launch(rows, kernels::Convert<double>{iterate.x, widened_.data()});
        device.launch(rows, kernels::Axpy{1, step_.data(), widened_.data()});
        device.launch(rows, kernels::Convert<T>{widened_.data(), iterate.x});
        return false;
    }

    [[nodiscard]] std::unique_ptr<Smoother<T>> transposed() const override {
        std::unique_ptr<Operator> inverse = inverse_->transposed();
        return inverse
                   ? std::make_unique<Richardson>(matrix_->transposed(), rows_, std::move(inverse))
                   : nullptr;
    }
    [[nodiscard]] bool recordable() const override { return inverse_->recordable(); }
    [[nodiscard]] Offset bytes() const override { return widened_.bytes() + step_.bytes(); }

private:
    std::shared_ptr<const linalg::Matrix<T>> matrix_;
    std::shared_ptr<KeptRows> rows_;
    std::unique_ptr<Operator> inverse_;
    Buffer<double> widened_;
    Buffer<double> step_;
};

}  // namespace

template <class T>
std::unique_ptr<Smoother<T>> make_richardson(const SmootherSource<T>& source,
                                             const InverseFactory& make_inverse) {
    auto rows =
        std::make_shared<KeptRows>(source.level.matrix->context(), source.rows, source.symmetric);
    std::unique_ptr<Operator> inverse = make_inverse(rows->operand);
    if (!inverse) {
        return nullptr;
    }
    return std::make_unique<Richardson<T>>(source.level.matrix, std::move(rows),
                                           std::move(inverse));
}

template std::unique_ptr<Smoother<float>> make_richardson(const SmootherSource<float>&,
                                                          const InverseFactory&);
template std::unique_ptr<Smoother<double>> make_richardson(const SmootherSource<double>&,
                                                           const InverseFactory&);

}  // namespace wavelane::precond
