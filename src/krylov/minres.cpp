// MINRES (Paige and Saunders, 1975), for a symmetric matrix that may be indefinite, and a
// preconditioner that is positive definite. The steps are those of Elman, Silvester and Wathen
// (2014, algorithm 4.1).

#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/krylov/list.hpp"
#include "krylov/method.hpp"

namespace wavelane::krylov {
namespace {

/// The least singular value of the Lanczos matrix with its extra row, by inverse iteration on its
/// factor R. A Ritz value of an indefinite matrix may lie anywhere near zero, but this comes down
/// to the eigenvalue of least magnitude from above.
double smallest_singular_value(const std::vector<kernels::Coefficients>& steps) {
    constexpr int inverse_iterations = 12;
    const std::size_t count = steps.size();
    std::vector<kernels::LanczosRotations> r(count + 2);
    std::vector<double> v(count + 2);
    kernels::LanczosRotations rotations;
    for (std::size_t k = 0; k < count; ++k) {
        rotations.add(k > 0 ? steps[k - 1].beta : 0, steps[k].alpha, steps[k].beta);
        r[k] = rotations;
        v[k] = kernels::noise(kernels::scramble(static_cast<std::uint32_t>(k) + 1));
    }
    const auto normalize = [&v] {
        const double norm = std::sqrt(std::inner_product(v.begin(), v.end(), v.begin(), 0.0));
        for (double& value : v) {
            value /= norm;
        }
        return norm;
    };
    double growth = normalize();
    for (int round = 0; round < inverse_iterations; ++round) {
        for (std::size_t k = 0; k < count; ++k) {
            v[k] -=
                (k > 0 ? r[k].above * v[k - 1] : 0) + (k > 1 ? r[k].second_above * v[k - 2] : 0);
            v[k] /= r[k].diagonal;
        }
        normalize();
        for (std::size_t k = count; k-- > 0;) {
            v[k] -= r[k + 1].above * v[k + 1] + r[k + 2].second_above * v[k + 2];
            v[k] /= r[k].diagonal;
        }
        growth = normalize();
    }
    return 1 / growth;
}

class Minres final : public KrylovMethod {
public:
    using KrylovMethod::KrylovMethod;

    PassResult run(const Pass& pass) override {
        return drive(pass, [this](int iteration) { iterate(iteration == 0); });
    }

    [[nodiscard]] bool is_lanczos() const override { return true; }
    [[nodiscard]] double smallest_eigenvalue(const PassResult& last) const override {
        return smallest_singular_value(last.coefficients);
    }

private:
    void iterate(bool first) {
        device::Executor& device = context().device;
        kernels::MinresScalars* s = scalars_.data();

        // z = M⁻¹v and γ² = v·z, which give the Lanczos matrix its start or its next column.
        const auto precondition_and_rotate = [&](const double* v, double* z, bool starts) {
            preconditioner().apply(v, z);
            device.launch(size(), kernels::Dot{{}, v, z, &s->vz});
            context().sum(&s->vz);
            device.launch(1, kernels::MinresRotate{progress(), s, starts});
        };
        if (first) {
            device.launch(size(), kernels::Convert<double>{residual(), v_.data()});
            precondition_and_rotate(v_.data(), z_, true);
        }

        // The Lanczos step. The next v takes the place of the one before.
        const kernels::AnyVector product = matrix().apply_and_dot(z_, next_z_, &s->zaz);
        context().sum(&s->zaz);
        device.launch(size(),
                      kernels::MinresLanczos{s, first, product, v_.data(), other_v_.data()});
        precondition_and_rotate(other_v_.data(), next_z_, false);

        // The next direction w, the step along it, and the residual that is left.
        device.launch(size(), kernels::MinresUpdate{{},
                                                    progress(),
                                                    s,
                                                    z_,
                                                    other_v_.data(),
                                                    w_.data(),
                                                    other_w_.data(),
                                                    correction(),
                                                    residual(),
                                                    &s->rr});
        context().sum(&s->rr);
        device.launch(1, kernels::MinresAdvance{progress(), s});

        std::swap(v_, other_v_);
        std::swap(w_, other_w_);
        std::swap(z_, next_z_);
    }

    Buffer<double> v_ = new_vector();
    Buffer<double> other_v_ = new_vector();
    Buffer<double> w_ = new_vector();
    Buffer<double> other_w_ = new_vector();
    Buffer<double> second_work_ = new_vector();
    double* z_ = work();
    double* next_z_ = second_work_.data();
    Buffer<kernels::MinresScalars> scalars_ =
        Buffer<kernels::MinresScalars>::zeros(context().device, 1);
};

}  // namespace

std::unique_ptr<KrylovMethod> make_minres(Operator& matrix, Operator& preconditioner) {
    return std::make_unique<Minres>(matrix, preconditioner);
}

}  // namespace wavelane::krylov
