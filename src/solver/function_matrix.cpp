#include "solver/function_matrix.hpp"

#include <cmath>
#include <utility>

#include "wavelane/error.hpp"

namespace wavelane::solver {
namespace {

using linalg::Buffer;

/// u·Av and v·Au agree to this share of ‖Av‖ if A is symmetric. It is SystemMatrix's limit.
constexpr double rounding_of_symmetry = 1e-7;

}  // namespace

/// A x = b, or Aᵀx = b. The transpose takes the sizes of A's rows for those of its own.
class FunctionMatrix::Side final : public krylov::Equations {
public:
    Side(const FunctionMatrix& matrix, bool transposed)
        : Equations(matrix.context_, matrix.function_.rows),
          matrix_(matrix),
          transposed_(transposed) {}

    [[nodiscard]] krylov::Preparation preparation() const override {
        return matrix_.preparation(transposed_);
    }

    [[nodiscard]] kernels::ResidualSums residual(const kernels::ResidualTarget& target,
                                                 const double* x, bool compensated) const override {
        if (compensated) {
            multiply_with_fresh_rounding(x, target.r);
        } else {
            matrix_.call(transposed_, x, target.r);
        }
        return context().reduce(rows(),
                                kernels::ResidualOfProduct{{target, x}, matrix_.sizes_.data()});
    }

    [[nodiscard]] bool compensates() const override { return false; }

    void simulate_rounding(const kernels::ResidualTarget& target, const double* x) const override {
        context().device.reduce(rows(),
                                kernels::RoundingOfProduct{{target, x}, matrix_.sizes_.data()});
    }

    [[nodiscard]] Buffer<double> terms_of_rows(const double* b, const double* x) const override {
        Buffer<double> terms = matrix_.new_vector();
        const Buffer<double> second = matrix_.new_vector();
        multiply_with_random_signs(x, terms.data());
        multiply_with_random_signs(x, second.data());
        context().device.launch(rows(), kernels::EstimateTerms{b, x, matrix_.sizes_.data(),
                                                               second.data(), terms.data()});
        return terms;
    }

    [[nodiscard]] kernels::ComponentwiseSums test_components(
        const kernels::ComponentwiseTest& test,
        std::span<const double> /*field_weights*/) const override {
        const Buffer<double> terms = terms_of_rows(test.b, test.x);
        return context().reduce(
            rows(), kernels::TestComponentsBySizes{test, terms.data(), matrix_.sizes_.data()});
    }

    void start_probe(double* weights, double* e) const override {
        context().device.launch(rows(), kernels::StartProbeBySizes{
                                            matrix_.prepared_sizes_.data(),
                                            static_cast<std::uint32_t>(first_row()), weights, e});
    }

    [[nodiscard]] kernels::ProbeSums probe_residual(
        const kernels::ProbeOfRows& probe) const override {
        const Buffer<double> work = matrix_.new_vector();
        const Buffer<double> mixed = matrix_.sample(0);
        const Buffer<double> terms = matrix_.new_vector();
        context().device.launch(rows(),
                                kernels::ScaleEntries{probe.e, 1, mixed.data(), mixed.data()});
        matrix_.call_prepared(transposed_, mixed.data(), terms.data(), work.data());
        matrix_.call_prepared(transposed_, probe.e, probe.r, work.data());
        return context().reduce(rows(), kernels::ProbeOfProduct{probe, terms.data()});
    }

private:
    /// A caller's sums cannot be compensated. But A (αx) / α rounds differently for each α, so no x
    /// can fit that rounding, and the error that it leaves shows in the correction.
    void multiply_with_fresh_rounding(const double* x, double* y) const {
        const double factor = 0.75 + 0.2 * kernels::noise(kernels::scramble(++evaluations_));
        const Buffer<double> scaled = matrix_.new_vector();
        context().device.launch(rows(), kernels::ScaleEntries{nullptr, factor, x, scaled.data()});
        matrix_.call(transposed_, scaled.data(), y);
        context().device.launch(rows(), kernels::ScaleEntries{nullptr, 1 / factor, y, y});
    }

    void multiply_with_random_signs(const double* x, double* y) const {
        const Buffer<double> mixed = matrix_.sample(++evaluations_);
        context().device.launch(rows(), kernels::ScaleEntries{x, 1, mixed.data(), mixed.data()});
        matrix_.call(transposed_, mixed.data(), y);
    }

    [[nodiscard]] bool has_fixed_rows() const override {
        return matrix_.likeness_.scaling().fixed_rows > 0;
    }
    [[nodiscard]] Buffer<double> sweep_fixed_rows(const double* b, double* x) const override {
        Buffer<double> old = matrix_.new_vector();
        context().device.copy(old.data(), x, rows());
        const Buffer<double> product = matrix_.new_vector();
        matrix_.call(transposed_, x, product.data());
        context().device.launch(
            rows(), kernels::RelaxByProduct{matrix_.sizes_.data(), preparation().units, b,
                                            product.data(), x});
        return old;
    }
    [[nodiscard]] bool has_reactions() const override { return transposed_ && has_fixed_rows(); }

    const FunctionMatrix& matrix_;
    bool transposed_;
    mutable std::uint32_t evaluations_ = 0;
};

class FunctionMatrix::Product final : public linalg::Operator {
public:
    Product(const FunctionMatrix& matrix, bool transposed)
        : Operator(matrix.context_, matrix.function_.rows),
          matrix_(matrix),
          transposed_(transposed),
          work_(matrix.new_vector()) {}

    void apply(const double* in, double* out) override {
        matrix_.call_prepared(transposed_, in, out, work_.data());
    }
    [[nodiscard]] bool recordable() const override { return false; }
    [[nodiscard]] std::unique_ptr<Operator> transposed() const override {
        return std::make_unique<Product>(matrix_, !transposed_);
    }
    bool take_new_values() override { return true; }

private:
    const FunctionMatrix& matrix_;
    bool transposed_;
    Buffer<double> work_;
};

FunctionMatrix::FunctionMatrix(MatrixFunction function, const PreparedMatrix& likeness)
    : function_(std::move(function)),
      likeness_(likeness),
      context_(likeness.context()),
      first_product_(new_vector()),
      sizes_(new_vector()),
      prepared_sizes_(new_vector()),
      forward_(std::make_unique<Side>(*this, false)),
      backward_(std::make_unique<Side>(*this, true)) {}

FunctionMatrix::~FunctionMatrix() = default;

Buffer<double> FunctionMatrix::new_vector() const {
    return {context_.device, function_.rows};
}

Buffer<double> FunctionMatrix::sample(std::uint32_t number) const {
    Buffer<double> v = new_vector();
    const auto first = static_cast<std::uint32_t>(likeness_.first_row());
    context_.device.launch(function_.rows, kernels::FillSample{2 * first + number + 1, v.data()});
    return v;
}

void FunctionMatrix::call(bool transposed, const double* x, double* y) const {
    device::Executor& device = context_.device;
    const MatrixFunction::Product& multiply =
        transposed ? function_.multiply_transposed : function_.multiply;
    const auto rows = static_cast<std::size_t>(function_.rows);
    if (function_.on_device || device.traits().shares_host_memory) {
        device.wait();
        context_.comm.together([&] { multiply({x, rows}, {y, rows}); });
        // This also waits for the caller's work on it.
        static_cast<void>(device.holds(y));
        return;
    }
    std::vector<double> product(rows);
    context_.comm.together([&] { multiply(device::to_host(device, x, function_.rows), product); });
    device.copy(y, product.data(), rows);
}

void FunctionMatrix::call_prepared(bool transposed, const double* x, double* y,
                                   double* work) const {
    const krylov::Preparation prepared = preparation(transposed);
    if (prepared.units != nullptr) {
        context_.device.launch(function_.rows, kernels::ScaleEntries{prepared.units, 1, x, work});
    }
    call(transposed, prepared.units != nullptr ? work : x, y);
    context_.device.launch(function_.rows, kernels::ScaleEntries{prepared.weights, scale_, y, y});
}

krylov::Preparation FunctionMatrix::preparation(bool transposed) const {
    const krylov::Preparation like = likeness_.preparation();
    const krylov::Preparation own{
        scale_,     like.weights, like.units,  symmetric_ ? nullspace_ : nullptr,
        nullspace_, false,        like.fields, like.has_named_fields,
        symmetric_, symmetric_};
    return transposed ? own.transposed() : own;
}

bool FunctionMatrix::inspect() {
    const Index rows = function_.rows;
    const double* units = likeness_.preparation().units;
    const Buffer<double> u = sample(0);
    const Buffer<double> v = sample(1);
    const Buffer<double> au = new_vector();
    const Buffer<double> av = new_vector();
    const auto largest = [&](const Buffer<double>& x) {
        return context_.reduce(rows, kernels::LargestMagnitude{{}, x.data()});
    };
    const auto dot = [&](const Buffer<double>& x, const Buffer<double>& y) {
        return context_.reduce(rows, kernels::Dot{{}, x.data(), y.data()});
    };
    const auto measure = [&](const double* fixed, const Buffer<double>& sizes) {
        return context_.reduce(
            rows, kernels::MeasureRows{
                      {}, u.data(), au.data(), v.data(), av.data(), fixed, sizes.data()});
    };

    call(false, u.data(), au.data());
    call(false, v.data(), av.data());
    if (std::isinf(largest(au)) || std::isinf(largest(av))) {
        throw InputError("the matrix's function returned a value that is not finite");
    }
    context_.device.launch(rows, kernels::Convert<double>{au.data(), first_product_.data()});
    if (measure(units, sizes_) > 0) {
        return false;
    }
    scale_ = 1;
    if (units != nullptr) {
        call_prepared(false, u.data(), au.data(), prepared_sizes_.data());
        call_prepared(false, v.data(), av.data(), prepared_sizes_.data());
    }
    // As for a stored matrix, the scale brings the entries near one, and makes the diagonal
    // positive.
    const double magnitude = linalg::unit_scale(largest(au));
    for (const Buffer<double>* product : {&au, &av}) {
        context_.device.launch(
            rows, kernels::ScaleEntries{nullptr, magnitude, product->data(), product->data()});
    }
    scale_ = std::copysign(magnitude, dot(u, au) + dot(v, av));
    static_cast<void>(measure(nullptr, prepared_sizes_));
    symmetric_ =
        std::fabs(dot(u, av) - dot(v, au)) <= rounding_of_symmetry * std::sqrt(dot(av, av));
    return true;
}

bool FunctionMatrix::has_changed() const {
    const Buffer<double> difference = new_vector();
    call(false, sample(0).data(), difference.data());
    context_.device.launch(function_.rows,
                           kernels::Axpy{-1, first_product_.data(), difference.data()});
    return context_.reduce(function_.rows, kernels::LargestMagnitude{{}, difference.data()}) > 0;
}

const krylov::Equations& FunctionMatrix::equations(bool transposed) const {
    if (transposed && !function_.multiply_transposed) {
        throw InputError(
            "a transposed solve needs the product with the transpose too; give that function");
    }
    return transposed ? *backward_ : *forward_;
}

std::unique_ptr<linalg::Operator> FunctionMatrix::product() const {
    return std::make_unique<Product>(*this, false);
}

}  // namespace wavelane::solver
