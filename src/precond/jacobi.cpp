#include "precond/jacobi.hpp"

#include <utility>

#include "kernels/precond/list.hpp"

namespace wavelane::precond {
namespace {

using linalg::Buffer;

class Jacobi final : public linalg::FusedOperator {
public:
    Jacobi(const linalg::Context& context, std::shared_ptr<const Buffer<double>> inverse)
        : FusedOperator(context, static_cast<Index>(inverse->size())),
          inverse_(std::move(inverse)) {}

    kernels::AnyVector apply_and_dot(const double* in, double* out, double* dot) override {
        context().device.launch(size(),
                                kernels::ScaleByDiagonal{{}, inverse_->data(), in, out, dot});
        return out;
    }

    [[nodiscard]] std::unique_ptr<Operator> transposed() const override {
        return std::make_unique<Jacobi>(context(), inverse_);
    }

private:
    std::shared_ptr<const Buffer<double>> inverse_;
};

}  // namespace

std::unique_ptr<linalg::Operator> make_jacobi(const linalg::Operand& operand, Diagonal diagonal) {
    device::Executor& device = operand.context().device;
    device::Executor& builder = device.builder();
    const auto inverse = std::make_shared<Buffer<double>>(builder, operand.size());
    builder.reduce(operand.size(),
                   kernels::InvertDiagonal<double>{{}, operand.rows().matrix, 1, inverse->data()});
    if (diagonal == Diagonal::absolute) {
        builder.launch(operand.size(), kernels::DropSigns{inverse->data()});
    }
    inverse->move_to(device);
    return std::make_unique<Jacobi>(operand.context(), inverse);
}

}  // namespace wavelane::precond
