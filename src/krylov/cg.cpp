// Conjugate gradients (Hestenes and Stiefel, 1952), for a matrix and a preconditioner that are both
// symmetric and positive definite.

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "kernels/cg/list.hpp"
#include "krylov/method.hpp"

namespace wavelane::krylov {
namespace {

/// The Lanczos matrix is L D Lᵀ with d = 1/α and l² = β. Bisection on its stationary qd transform
/// keeps the digits of a tiny eigenvalue (Dhillon and Parlett, 2004).
double smallest_ritz_value(std::span<const kernels::Coefficients> steps) {
    const auto has_one_below = [steps](double shift) {
        double carried = -shift;
        for (std::size_t k = 0; k < steps.size(); ++k) {
            const double pivot = 1 / steps[k].alpha + carried;
            if (!(pivot > 0)) {
                return true;
            }
            const double beta = k + 1 < steps.size() ? steps[k + 1].beta : 0;
            carried = beta / steps[k].alpha * carried / pivot - shift;
        }
        return false;
    };
    constexpr double widest_range = 1e-40;
    constexpr double precision = 1.01;
    double high = 1 / steps.front().alpha;
    double low = widest_range * high;
    while (low > 0 && high > precision * low) {
        const double middle = std::sqrt(low) * std::sqrt(high);
        (has_one_below(middle) ? high : low) = middle;
    }
    return low;
}

class ConjugateGradients final : public KrylovMethod {
public:
    ConjugateGradients(Operator& matrix, Operator& preconditioner)
        : KrylovMethod(matrix, preconditioner),
          direction_(new_vector()),
          scalars_(Buffer<kernels::CgScalars>::zeros(context().device, 1)),
          step_([this] { iterate(); }) {
        if (recordable()) {
            step_ = context().record(step_);
        }
    }

    PassResult run(const Pass& pass) override {
        z_.reset();
        looks_ahead_ = false;
        double last = pass.start;
        Pass watched = pass;
        watched.observe = [&](double residual) {
            // Looking ahead wastes a preconditioner in the last iteration, so it stops in time.
            const double rate = std::min(residual / last, 1.0);
            looks_ahead_ = !context().comm.alone() && residual * rate * rate > pass.target;
            last = residual;
            return pass.observe(residual);
        };
        PassResult result = drive(watched, [&](int iteration) {
            looks_ahead_ &= iteration + 1 < pass.max_iterations;
            step_();
        });
        // The deferred update of the last iteration.
        context().device.launch(
            size(), kernels::CgFinish{scalars_.data(), direction_.data(), correction()});
        return result;
    }

    [[nodiscard]] bool is_lanczos() const override { return true; }
    [[nodiscard]] double smallest_eigenvalue(const PassResult& last) const override {
        return smallest_ritz_value(last.coefficients);
    }

private:
    /// Beside the two operators, this moves 60 bytes a row if z is float. The scalars stay on the
    /// device, where each kernel works out the α or β that it needs.
    void iterate() {
        device::Executor& device = context().device;
        kernels::CgScalars* s = scalars_.data();
        double* x = correction();
        double* r = residual();
        double* p = direction_.data();
        double* sums = s->of_new_residual.data();

        // z = M⁻¹r and ρ = r·z.
        if (!z_) {
            z_ = preconditioner().apply_and_dot(r, work(), &s->rz);
            context().sum(&s->rz);
        }

        // p = z + β p, with β = ρ / old ρ. The deferred update: the last iteration's x += α p
        // happens here too, where p is read anyway.
        device.launch(size(), kernels::CgDirection{progress(), s, *z_, p, x});
        z_.reset();

        // q = A p and α = ρ / p·q.
        const kernels::AnyVector q = matrix().apply_and_dot(p, work(), &s->pq);
        context().sum(&s->pq);

        // r −= α q, and r·r.
        device.launch(size(), kernels::CgUpdate{{}, progress(), s, q, r, sums});

        // The look-ahead: several ranks find the next z now, so that r·r and r·z share a message.
        if (looks_ahead_) {
            z_ = preconditioner().apply_and_dot(r, work(), sums + 1);
        }
        context().sum(sums, looks_ahead_ ? 2 : 1);

        // Stop if ‖r‖ is small enough.
        device.launch(1, kernels::CgAdvance{progress(), s});
    }

    Buffer<double> direction_;
    Buffer<kernels::CgScalars> scalars_;
    std::optional<kernels::AnyVector> z_;
    bool looks_ahead_ = false;
    std::function<void()> step_;
};

}  // namespace

std::unique_ptr<KrylovMethod> make_cg(Operator& matrix, Operator& preconditioner) {
    return std::make_unique<ConjugateGradients>(matrix, preconditioner);
}

}  // namespace wavelane::krylov
