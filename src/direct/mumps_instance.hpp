#pragma once

#include <span>
#include <variant>

#include "device/mumps_plugin.hpp"
#include "direct/analysis.hpp"
#include "direct/triplets.hpp"

namespace wavelane::direct {

/// Loads it once. Throws DeviceError if that fails.
const device::MumpsPlugin& mumps_plugin();

/// One matrix in MUMPS, real or complex. The numbers of its controls are those of the MUMPS 5
/// users' guide. Calls throw DeviceError if memory runs out.
class MumpsInstance {
public:
    /// Analyses the triplets, which must stay until the last `factor`. Without `places`, the
    /// ordering is by minimum degree. A `definite` matrix is factored without pivoting.
    MumpsInstance(Triplets& matrix, std::span<Index> places, bool definite, int threads);
    MumpsInstance(const MumpsInstance&) = delete;
    MumpsInstance& operator=(const MumpsInstance&) = delete;
    ~MumpsInstance();

    [[nodiscard]] const FactorCost& cost() const { return cost_; }

    /// Takes triplets with the analysed pattern. Returns false as Analysis::invert returns null.
    bool factor(Triplets& matrix, VanishingPivots vanishing);
    /// Whether the last factors show that the matrix was wrongly taken for definite.
    [[nodiscard]] bool needed_pivoting() const { return needed_pivoting_; }
    /// Replaces b by x. The transpose of a complex matrix is not conjugated.
    void solve(std::span<double> vector, bool transposed);

private:
    void release();

    std::variant<DMUMPS_STRUC_C, ZMUMPS_STRUC_C> instance_;
    int threads_;
    bool analysed_ = false;  ///< False for a pattern that makes every matrix singular.
    bool needed_pivoting_ = false;
    FactorCost cost_;
};

/// The model behind FactorCost::seconds, for the analysis, the factors and a few solves.
double mumps_seconds(double rows, double entries, double factor_entries, double flops);

}  // namespace wavelane::direct
