#include "linalg/operand.hpp"

#include <utility>

namespace wavelane::linalg {
namespace {

template <class T, int Width>
class BatchProduct final : public FusedOperator {
public:
    explicit BatchProduct(std::shared_ptr<const Matrix<T>> matrix)
        : FusedOperator(matrix->context(), matrix->rows() * Width), matrix_(std::move(matrix)) {}

    kernels::AnyVector apply_and_dot(const double* in, double* out, double* dot) override {
        matrix_->launch(kernels::MultiplyAndDot<T, Width>{matrix_->exact(), in, out, dot});
        return out;
    }

private:
    std::shared_ptr<const Matrix<T>> matrix_;
};

template <class T>
class Product : public Operator {
public:
    /// Without an operand, it cannot take new values.
    Product(std::shared_ptr<const Matrix<T>> matrix, Operand* operand)
        : Operator(matrix->context(), matrix->rows()),
          matrix_(std::move(matrix)),
          operand_(operand) {}

    void apply(const double* in, double* out) override { matrix_->multiply(in, out); }

    kernels::AnyVector apply_and_dot(const double* in, double* out, double* dot) override {
        matrix_->launch(kernels::MultiplyAndDot<T>{matrix_->exact(), in, out, dot});
        return out;
    }

    [[nodiscard]] std::unique_ptr<Operator> transposed() const override {
        return std::make_unique<Product>(matrix_->transposed(), nullptr);
    }

    [[nodiscard]] std::unique_ptr<Operator> batched([[maybe_unused]] int width) const override {
        if constexpr (std::is_same_v<T, float>) {
            if (width == kernels::widest_batch) {
                return std::make_unique<BatchProduct<T, kernels::widest_batch>>(matrix_);
            }
            return std::make_unique<BatchProduct<T, kernels::narrow_batch>>(matrix_);
        }
        return nullptr;
    }

    bool take_new_values() override {
        const bool stays_exact = operand_ != nullptr &&
                                 (std::is_same_v<T, double> || operand_->properties().suits_float);
        return stays_exact && operand_->matrix<T>() == matrix_;
    }

private:
    std::shared_ptr<const Matrix<T>> matrix_;
    Operand* operand_;
};

/// Multiplies the operand's rows where they lie.
class ProductInPlace final : public Product<float> {
public:
    ProductInPlace(const std::shared_ptr<Matrix<float>>& borrowed, const Operand& operand)
        : Product(borrowed, nullptr), borrowed_(*borrowed), source_(operand) {}

    bool take_new_values() override {
        borrowed_.take_values(source_.rows(), false);
        return true;
    }

private:
    Matrix<float>& borrowed_;
    const Operand& source_;
};

}  // namespace

void Operand::take_new_values(const DistributedRows& rows, const Properties& properties) {
    matrix_ = rows.matrix;
    map_ = &rows.map;
    properties_ = properties;
    std::apply([](auto&... copies) { ((copies.current = false), ...); }, copies_);
}

template <class T>
std::shared_ptr<const Matrix<T>> Operand::matrix() {
    auto& other =
        std::get<Copy<std::conditional_t<std::is_same_v<T, float>, double, float>>>(copies_);
    if (other.matrix.use_count() == 1) {
        other = {};
    }
    auto& copy = std::get<Copy<T>>(copies_);
    if (!copy.matrix) {
        copy.matrix = std::make_shared<Matrix<T>>(context_);
    }
    if (!copy.current) {
        copy.matrix->take_values(rows(), properties_.fits_float);
        copy.current = true;
    }
    return copy.matrix;
}

std::unique_ptr<Operator> Operand::product() {
    const bool shares = std::apply(
        [](const auto&... copies) { return ((copies.matrix.use_count() > 1) || ...); }, copies_);
    // Slices in float would serve no part, and the product would read the rows all the same.
    if (!shares && !properties_.fits_float && context_.device.traits().multiplies_in_place) {
        const auto borrowed = std::make_shared<Matrix<float>>(context_, true);
        borrowed->take_values(rows(), false);
        return std::make_unique<ProductInPlace>(borrowed, *this);
    }
    if (properties_.suits_float && std::get<Copy<double>>(copies_).matrix.use_count() <= 1) {
        return std::make_unique<Product<float>>(matrix<float>(), this);
    }
    return std::make_unique<Product<double>>(matrix<double>(), this);
}

template std::shared_ptr<const Matrix<float>> Operand::matrix();
template std::shared_ptr<const Matrix<double>> Operand::matrix();

}  // namespace wavelane::linalg
