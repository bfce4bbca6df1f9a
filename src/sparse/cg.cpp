#include "kernels/sparse/cg.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "sparse/iteration.hpp"

namespace wavelane::sparse {
namespace {

/// The Lanczos matrix is L D Lᵀ with d = 1/α and l² = β. Bisection on its stationary qd transform
/// keeps the digits of a tiny eigenvalue (Dhillon and Parlett, 2004).
double smallest_ritz_value(std::span<const kernels::CgStep> steps) {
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

class ConjugateGradients final : public Iteration {
public:
    ConjugateGradients(const Context& context, Index rows, Operator& matrix,
                       Operator& preconditioner)
        : Iteration(context, rows),
          matrix_(matrix),
          preconditioner_(preconditioner),
          direction_(context.device, rows),
          scalars_(Buffer<kernels::CgScalars>::zeros(context.device, 1)),
          step_(context.record([this] { iterate(); })) {}

    PassResult run(const Pass& pass) override {
        z_.reset();
        Pass watched = pass;
        double last = pass.start;
        look_ahead_ = false;
        watched.observe = [&](double residual) {
            const double rate = std::min(residual / last, 1.0);
            look_ahead_ = !context().comm.alone() && residual * rate * rate > pass.target;
            last = residual;
            return pass.observe(residual);
        };
        const PassResult result = drive(watched, [&](int iteration) {
            look_ahead_ &= iteration + 1 < pass.max_iterations;
            step_();
        });
        context().device.launch(
            rows(), kernels::CgFinish{scalars_.data(), direction_.data(), correction()});
        return result;
    }
    [[nodiscard]] bool is_cg() const override { return true; }
    [[nodiscard]] double smallest_eigenvalue(const PassResult& last) const override {
        return smallest_ritz_value(last.cg_steps);
    }

private:
    /// Beside the two operators, this moves 60 bytes a row if z is float.
    /// Unless it is likely to be the last, an iteration on several ranks also applies the
    /// preconditioner for the next, so that r·r and r·z share one reduction.
    void iterate() {
        device::Executor& device = context().device;
        kernels::CgScalars* scalars = scalars_.data();
        double* p = direction_.data();

        if (!z_) {
            z_ = preconditioner_.apply(residual(), &scalars->rz);
            context().sum(&scalars->rz);
        }
        device.launch(rows(), kernels::CgDirection{progress(), scalars, *z_, p, correction()});
        z_.reset();
        const kernels::AnyVector q = matrix_.apply(p, &scalars->pq);
        context().sum(&scalars->pq);
        device.launch(rows(),
                      kernels::CgUpdate{{}, progress(), scalars, q, residual(), &scalars->rr});
        if (look_ahead_) {
            z_ = preconditioner_.apply(residual(), &scalars->next_rz);
        }
        context().sum(&scalars->rr, look_ahead_ ? 2 : 1);
        device.launch(1, kernels::CgAdvance{progress(), scalars});
    }

    Operator& matrix_;
    Operator& preconditioner_;
    Buffer<double> direction_;
    Buffer<kernels::CgScalars> scalars_;
    std::optional<kernels::AnyVector> z_;
    bool look_ahead_ = false;
    std::function<void()> step_;
};

}  // namespace

std::unique_ptr<Iteration> make_cg(const Context& context, Index rows, Operator& matrix,
                                   Operator& preconditioner) {
    return std::make_unique<ConjugateGradients>(context, rows, matrix, preconditioner);
}

}  // namespace wavelane::sparse
