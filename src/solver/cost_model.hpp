#pragma once

// What iterating will take, in the model seconds of direct::FactorCost. All calls are collective.

#include "solver/prepared_system.hpp"
#include "solver/specification.hpp"

namespace wavelane::solver {

/// What inspection makes of a matrix. The first that fits holds.
enum class Kind : std::uint8_t {
    waves,       ///< Indefinite, or complex and not Hermitian; multigrid is of no use.
    flow,        ///< Far from symmetric.
    drift,       ///< Diffusion with a little convection.
    diffusion,   ///< Symmetric, and of the kind that aggregation is made for.
    stiff,       ///< Symmetric, with couplings of both signs and rows of very different sizes.
    high_order,  ///< Any other symmetric matrix.
};

Kind kind_of(const PreparedSystem& system);

/// A whole solve by the best iterative method for that kind, with its set-up and its probe.
double iterative_seconds(const PreparedSystem& system, Kind kind);

/// One iteration of a solver.
double iteration_seconds(const PreparedSystem& system, const Spec& spec);

}  // namespace wavelane::solver
