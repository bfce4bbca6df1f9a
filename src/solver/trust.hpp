#pragma once

#include <optional>

#include "krylov/error_estimator.hpp"
#include "solver/prepared_system.hpp"
#include "solver/specification.hpp"

namespace wavelane::solver {

/// The diagonal dominates every row by a clear margin.
bool is_dominant(const linalg::SystemMatrix& matrix);

/// Whether a symmetric matrix is diffusion, or near enough for aggregation to be believed.
bool suits_aggregation(const linalg::SystemMatrix& matrix);

/// Diffusion in one material with a fixed boundary: no coupling or anchor is weak, so only the size
/// of the mesh makes it ill-conditioned, and no region can hide from Jacobi.
bool is_uniform(const linalg::SystemMatrix& matrix);

/// Collective. Upwind transport without sources, sinks or barriers. The diagonal then dominates
/// both rows and columns, so A + Aᵀ is diffusion with no weak link, and its smallest eigenvalue
/// bounds the singular values of A from below (Bendixson, 1902). A flow that converges on a region
/// would hide it, however strong its links.
bool is_incompressible_flow(const linalg::Context& context, const linalg::SystemMatrix& matrix);

/// Collective. Jacobi's gain for a complex symmetric matrix whose imaginary part is definite, as
/// for waves that are damped everywhere. No eigenvalue lies nearer to the real axis than those of
/// that part do (Bendixson, 1902). It is infinite for any other matrix, and where it is too large
/// to be of use.
double gain_of_damped_waves(const PreparedSystem& system);

/// How far the unknowns' units may lie apart.
double range_of_units(const PreparedSystem& system);

/// Collective. What inspection shows of a solver's preconditioner. Where it shows nothing, a probe
/// decides. The blocks of a saddle point are fields that are judged one by one, so there only the
/// range of units within a block counts.
krylov::Trust trust_in(const Spec& spec, const PreparedSystem& system, bool has_modes,
                       bool transposed, std::optional<double> range_in_blocks = {});

/// How strong a matrix's couplings were when its coarse levels were last checked. Those know
/// nothing of a fault that has sealed since.
class CouplingRecord {
public:
    /// Collective. Whether no coupling has fallen far below its record, which a no replaces.
    bool is_alike(const linalg::Context& context, const kernels::Csr& matrix);

private:
    linalg::Buffer<std::uint8_t> depths_;
};

}  // namespace wavelane::solver
