#include "precond/chebyshev.hpp"

#include <cmath>
#include <numbers>
#include <utility>

#include "kernels/precond/list.hpp"
#include "precond/lanczos.hpp"

namespace wavelane::precond {
namespace {

/// The weights are the reciprocal roots of the smoother's polynomial, taken from the two ends in
/// turn so that no run of steps amplifies rounding errors.
template <class Weight>
std::vector<double> from_both_ends(int degree, const Weight& weight_of_root) {
    std::vector<double> weights(degree);
    for (int step = 0; step < degree; ++step) {
        weights[step] = weight_of_root(step % 2 == 0 ? degree - step / 2 : (step + 1) / 2);
    }
    return weights;
}

template <class T>
class Polynomial final : public Smoother<T> {
public:
    Polynomial(SmoothedMatrix<T> level, std::vector<double> weights)
        : level_(std::move(level)), weights_(std::move(weights)) {}

    [[nodiscard]] double first_weight() const override { return weights_.front(); }
    void finish_from_zero(Iterate<T>& iterate) override { take_steps(iterate, 1, nullptr); }
    bool smooth(Iterate<T>& iterate, double* dot) override {
        take_steps(iterate, 0, dot);
        return true;
    }

    [[nodiscard]] std::unique_ptr<Smoother<T>> transposed() const override {
        return std::make_unique<Polynomial>(level_.transposed(), weights_);
    }
    [[nodiscard]] bool is_polynomial() const override { return true; }

private:
    void take_steps(Iterate<T>& iterate, std::size_t first, double* dot) const {
        for (std::size_t step = first; step < weights_.size(); ++step) {
            const auto weight = static_cast<T>(weights_[step]);
            double* wanted = step + 1 == weights_.size() ? dot : nullptr;
            if (iterate.width == 1) {
                take_step<1>(iterate, weight, wanted);
            } else if constexpr (std::is_same_v<T, float>) {
                if (iterate.width == kernels::narrow_batch) {
                    take_step<kernels::narrow_batch>(iterate, weight, wanted);
                } else {
                    take_step<kernels::widest_batch>(iterate, weight, wanted);
                }
            }
            std::swap(iterate.x, iterate.spare);
        }
    }

    template <int Width>
    void take_step(const Iterate<T>& iterate, T weight, double* dot) const {
        const linalg::Matrix<T>& matrix = *level_.matrix;
        const kernels::Smooth<T, Width> kernel{matrix.rounded(), iterate.x,
                                               iterate.b,        level_.inverse_diagonal->data(),
                                               weight,           iterate.spare};
        if (dot != nullptr) {
            matrix.launch(kernels::SmoothAndDot<T, Width>{kernel, dot});
        } else {
            matrix.launch(kernel);
        }
    }

    SmoothedMatrix<T> level_;
    std::vector<double> weights_;
};

}  // namespace

std::vector<double> chebyshev_weights(int degree, double bound) {
    constexpr double optimised_single_step = 9.0 / 8;
    return from_both_ends(degree, [=](int root) {
        const double sine = std::sin(std::numbers::pi * root / (2 * degree + 1));
        return (degree == 1 ? optimised_single_step : 1) / (bound * sine * sine);
    });
}

std::vector<double> chebyshev_weights(int degree, double bound, double ratio) {
    const double low = bound / eigenvalue_margin / ratio;
    return from_both_ends(degree, [=](int root) {
        const double cosine = std::cos(std::numbers::pi * (root - 0.5) / degree);
        return 2 / (bound + low - (bound - low) * cosine);
    });
}

std::vector<double> damped_jacobi_weights(int degree, double bound) {
    return from_both_ends(degree, [=](int /*root*/) { return 4 / (3 * bound); });
}

template <class T>
std::unique_ptr<Smoother<T>> make_polynomial(SmoothedMatrix<T> level, std::vector<double> weights) {
    return std::make_unique<Polynomial<T>>(std::move(level), std::move(weights));
}

template std::unique_ptr<Smoother<float>> make_polynomial(SmoothedMatrix<float>,
                                                          std::vector<double>);
template std::unique_ptr<Smoother<double>> make_polynomial(SmoothedMatrix<double>,
                                                           std::vector<double>);

}  // namespace wavelane::precond
