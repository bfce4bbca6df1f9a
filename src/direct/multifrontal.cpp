#include "direct/multifrontal.hpp"

#include <algorithm>
#include <optional>
#include <variant>

#include "device/capacity.hpp"
#include "direct/fronts/plan.hpp"
#include "direct/fronts/trial.hpp"
#include "direct/host_inverse.hpp"
#include "direct/klu.hpp"
#include "direct/mumps.hpp"

namespace wavelane::direct {
namespace {

/// A constraint first waits for this share of its unknowns. That suits continuous pressures and
/// ties, with little fill. Pressures on cells may need all.
constexpr double usual_share_of_unknowns = 0.5;

class MultifrontalAnalysis final : public Analysis {
public:
    MultifrontalAnalysis(const ScalarMatrix& matrix, int threads)
        : threads_(threads), plan_(std::in_place, matrix, share_, threads) {}

    [[nodiscard]] FactorCost cost() const override {
        return plan_ ? plan_->cost() : pivoting_->cost();
    }

    void improve(double seconds) override {
        if (plan_ && factors_.index() == 0) {
            plan_->improve(seconds);
        }
    }

    std::unique_ptr<Operator> invert(const Context& context, const CsrView& view, double scale,
                                     VanishingPivots vanishing) override {
        const bool tries = plan_ && vanishing == VanishingPivots::kept;
        if (tries || !pivoting_) {
            const ScalarMatrix matrix(view);
            if (HostSolve solve = tries ? factor(matrix, scale) : nullptr) {
                return make_host_inverse(context, view.rows(), matrix.is_complex(),
                                         std::move(solve));
            }
            // No pivoting helps a line of zeros, and ordering for it might take long.
            if (tries && matrix.has_zero_line()) {
                return nullptr;
            }
            factors_ = {};
            start_pivoting(view, matrix, scale);
            // Later values are likely to fail as these did.
            if (tries) {
                plan_.reset();
            }
        }
        factors_ = {};
        return pivoting_->invert(context, view, scale, vanishing);
    }

private:
    template <class Scalar>
    using Shared = std::shared_ptr<FrontalFactors<Scalar>>;

    /// Null if the matrix needs pivoting.
    HostSolve factor(const ScalarMatrix& matrix, double scale) {
        pivoting_.reset();
        const std::vector<double> sizes = pivot_sizes(matrix);
        if (std::ranges::count(sizes, 0.0) > 0) {
            return nullptr;
        }
        // New values may lose their symmetry, or gain it.
        if (plan_->arithmetic() != Arithmetic{matrix.is_complex(), matrix.is_symmetric()}) {
            plan_again(matrix);
        }
        const auto attempt = [&](const auto& rows) { return factor_rows(rows, scale, sizes); };
        HostSolve solve = matrix.visit(attempt);
        if (!solve && share_ < 1 && !matrix.has_full_diagonal()) {
            share_ = 1;
            plan_again(matrix);
            solve = matrix.visit(attempt);
        }
        return solve;
    }

    template <class Scalar>
    HostSolve factor_rows(const ScalarRows<Scalar>& rows, double scale,
                          std::span<const double> sizes) {
        if (factors_.index() == 0) {
            if (planned_again_ && plan_->cost().bytes > device::free_host_memory_bytes()) {
                return nullptr;
            }
            factors_ =
                std::make_shared<FrontalFactors<Scalar>>(plan_->structure(), plan_->schedule());
        }
        const Shared<Scalar> factors = std::get<Shared<Scalar>>(factors_);
        if (!factors->factor(rows, scale, sizes) ||
            !(factors->is_definite() || passes_trial(*factors, rows, scale, sizes))) {
            return nullptr;
        }
        return [factors](std::span<double> vector, bool transposed) {
            auto* numbers = reinterpret_cast<Scalar*>(vector.data());
            factors->solve(numbers, numbers, transposed);
        };
    }

    void plan_again(const ScalarMatrix& matrix) {
        factors_ = {};
        FrontalPlan plan(matrix, share_, threads_);
        plan.improve(HUGE_VAL);
        plan_ = std::move(plan);
        planned_again_ = true;
    }

    void start_pivoting(const CsrView& view, const ScalarMatrix& matrix, double scale) {
        std::unique_ptr<Analysis> analysis = analyse_with_pivoting(view, matrix, scale, threads_);
        analysis->improve(HUGE_VAL);
        require_room_for(analysis->cost());
        pivoting_ = std::move(analysis);
    }

    int threads_;
    double share_ = usual_share_of_unknowns;
    std::optional<FrontalPlan> plan_;  ///< None once it has failed.
    /// The caller has made sure of the memory for the first plan alone.
    bool planned_again_ = false;
    std::variant<std::monostate, Shared<double>, Shared<Complex>> factors_;
    std::unique_ptr<Analysis> pivoting_;
};

}  // namespace

bool suits_multifrontal(const ScalarMatrix& matrix) {
    return matrix.size() > 0 && matrix.entries() <= most_entries_for_graph &&
           (matrix.has_full_diagonal() || std::ranges::count(pivot_sizes(matrix), 0.0) == 0);
}

std::unique_ptr<Analysis> analyse_multifrontal(const ScalarMatrix& matrix, int threads) {
    return std::make_unique<MultifrontalAnalysis>(matrix, threads);
}

std::unique_ptr<Analysis> analyse_with_pivoting(const CsrView& view, const ScalarMatrix& matrix,
                                                double scale, int threads) {
    return can_load_mumps() ? analyse_with_mumps(matrix, scale, threads) : analyse_with_klu(view);
}

double multifrontal_seconds(double rows, double entries, double factor_entries, double flops) {
    // FrontWork::seconds for fronts of the usual size, and the time of minimum degree.
    return 5e-7 * rows + 2e-8 * entries + 8e-9 * factor_entries + 1.5e-11 * flops;
}

}  // namespace wavelane::direct
