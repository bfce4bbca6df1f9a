#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "direct/analysis.hpp"
#include "direct/gathered_matrix.hpp"

namespace wavelane::direct {

/// The factorisations of matrices of one pattern, which the first rank makes on behalf of all, with
/// the library that suits them. Everything here is collective.
class SparseLu {
public:
    /// `gather` gives the matrix with its present values, or nothing if that is too large. The
    /// symmetry is only for the forecast.
    SparseLu(const Context& context, bool symmetric,
             std::function<std::optional<GatheredMatrix>()> gather)
        : context_(context), symmetric_(symmetric), gather_(std::move(gather)) {}

    /// Whether factoring fits in memory and takes at most so long, by the model of FactorCost. It
    /// analyses the matrix only if a forecast comes near that.
    bool affords(double seconds);
    /// The best that is known so far.
    [[nodiscard]] const FactorCost& cost() const { return cost_; }
    /// In words, after `affords` has refused even without a limit on time.
    [[nodiscard]] std::string lack_of_memory() const;

    /// The operator takes each rank's own rows. It is null if the matrix is singular. Throws
    /// DeviceError if the factors do not fit in memory.
    [[nodiscard]] std::unique_ptr<Operator> invert(
        VanishingPivots vanishing = VanishingPivots::kept);

private:
    enum class Known : std::uint8_t { nothing, forecast, analysis };

    /// Runs the work on the first rank, and gives all ranks the cost that it returns.
    void learn(Known known, const std::function<FactorCost()>& work);
    void analyse(const GatheredMatrix& matrix);
    bool fits(double bytes);

    Context context_;
    bool symmetric_;
    std::function<std::optional<GatheredMatrix>()> gather_;
    Known known_ = Known::nothing;
    FactorCost cost_;
    double free_bytes_ = 0;
    bool has_factored_ = false;
    std::unique_ptr<Analysis> analysis_;
};

}  // namespace wavelane::direct
