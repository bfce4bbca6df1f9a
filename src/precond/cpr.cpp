#include "precond/cpr.hpp"

#include <utility>

#include "precond/block_vectors.hpp"

namespace wavelane::precond {
namespace {

using linalg::Buffer;
using linalg::Operator;

class Cpr final : public Operator {
public:
    explicit Cpr(CprStages stages)
        : Operator(stages.smoother->context(), stages.smoother->size()),
          stages_(std::move(stages)),
          pressure_(context().device, stages_.pressure.rows),
          work_(context().device, size()) {}

    void apply(const double* in, double* out) override {
        device::Executor& device = context().device;
        const SharedMatrix& columns = stages_.pressure_columns;
        if (stages_.transposed) {
            stages_.smoother->apply(in, out);
            pressure_.take(in);
            subtract_product(columns, out, pressure_.in());
            stages_.pressure.inverse->apply(pressure_.in(), pressure_.out());
            stages_.restriction->multiply(pressure_.out(), work_.data());
        } else {
            stages_.restriction->multiply(in, pressure_.in());
            stages_.pressure.inverse->apply(pressure_.in(), pressure_.out());
            columns->launch(
                kernels::Residual<double>{columns->rounded(), pressure_.out(), in, work_.data()});
            stages_.smoother->apply(work_.data(), out);
            device.zero(work_.data(), size());
            pressure_.put(work_.data());
        }
        device.launch(size(), kernels::Axpy{1, work_.data(), out});
    }

    [[nodiscard]] bool recordable() const override {
        return stages_.pressure.inverse->recordable() && stages_.smoother->recordable();
    }
    [[nodiscard]] std::unique_ptr<Operator> transposed() const override {
        CprStages stages{stages_.restriction->transposed(),
                         {stages_.pressure.rows, stages_.pressure.inverse->transposed()},
                         stages_.pressure_columns->transposed(),
                         stages_.smoother->transposed(),
                         !stages_.transposed};
        return stages.pressure.inverse && stages.smoother ? make_cpr(std::move(stages)) : nullptr;
    }

private:
    CprStages stages_;
    BlockVectors pressure_;
    Buffer<double> work_;
};

}  // namespace

std::unique_ptr<Operator> make_cpr(CprStages stages) {
    return std::make_unique<Cpr>(std::move(stages));
}

}  // namespace wavelane::precond
