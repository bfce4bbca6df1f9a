#include "solver/trust.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/precond/list.hpp"

namespace wavelane::solver {
namespace {

// The limits were checked against the true errors of the seeded systems in tests/solver.

constexpr double dominant_ratio = 0.9;
/// A 27-point stencil has links of 1/26, and coefficients that vary tenfold lower that.
constexpr double uniform_link = 1e-2;
constexpr double uniform_diagonal_range = 20;
/// A wider range beside couplings of both signs may be ties or hinges, which aggregates miss.
constexpr double plain_diagonal_range = 1e4;
/// Multigrid's gain is 1.5 to 5 where it suits the matrix.
constexpr double usual_multigrid_gain = 4;
constexpr double largest_multigrid_gain = 50;
constexpr int iterations_to_see_gain = 8;
/// In one material the slow modes spread over the whole mesh. They hold at most the mean of a
/// residual, which after CG is rough, and has peaks of three to five times its mean.
constexpr double share_of_spread_modes = 0.3;
/// Convection outweighs diffusion by this much at a cell Péclet number of about 2,000.
constexpr double weakest_link_of_flow = 2e-4;
/// A flow's matrix is not normal, so its eigenvalues show less of the gain.
constexpr double usual_gain_of_flow = 10;
/// Over this, a proven gain costs more iterations than a probe, which may find a smaller one.
constexpr double largest_proven_gain = 1e4;
/// Jacobi's gain is about the condition number, and one this small leaves rounding harmless.
constexpr double harmless_gain_of_jacobi = 100;

/// A pass can go this deep even with a cycle in float.
constexpr double deepest_confirmation = 1e-8;

bool has_diagonal_within(const linalg::SystemMatrix& matrix, double range) {
    return matrix.findings().largest_diagonal <= range * matrix.findings().smallest_diagonal;
}

/// A network of conductances, or nearly: its slow modes are constant wherever couplings are strong,
/// which is just what aggregates express.
bool is_diffusion(const linalg::SystemMatrix& matrix) {
    const kernels::WholeFindings& found = matrix.findings();
    return matrix.symmetric() && matrix.diagonal_fault() == linalg::DiagonalFault::none &&
           found.opposing_rows == 0 && found.deficient_rows == 0;
}

/// Obtuse elements give some rows couplings of both signs, and next to a boundary a deficit.
bool is_mostly_diffusion(const linalg::SystemMatrix& matrix) {
    const kernels::WholeFindings& found = matrix.findings();
    return 1000 * found.deficient_rows <= matrix.total_rows() &&
           4 * found.opposing_rows <= matrix.total_rows();
}

/// Whether enough rows are tied to a fixed value for a whole boundary.
bool is_anchored(const linalg::SystemMatrix& matrix) {
    const kernels::WholeFindings& found = matrix.findings();
    return static_cast<double>(found.unbalanced_rows - found.lone_rows) >=
           std::sqrt(matrix.total_rows());
}

}  // namespace

bool suits_aggregation(const linalg::SystemMatrix& matrix) {
    return is_diffusion(matrix) ||
           (is_mostly_diffusion(matrix) && has_diagonal_within(matrix, plain_diagonal_range));
}

bool is_dominant(const linalg::SystemMatrix& matrix) {
    return matrix.findings().largest_ratio <= dominant_ratio;
}

bool is_incompressible_flow(const linalg::Context& context, const linalg::SystemMatrix& matrix) {
    // Entries that were assembled in float add up to zero only to about 1e-7.
    constexpr double balanced_ratio = 1 + 1e-6;
    const kernels::WholeFindings& found = matrix.findings();
    if (matrix.diagonal_fault() != linalg::DiagonalFault::none || found.opposing_rows > 0 ||
        found.largest_ratio > balanced_ratio || found.weakest_link < weakest_link_of_flow ||
        !has_diagonal_within(matrix, plain_diagonal_range) || !is_anchored(matrix)) {
        return false;
    }
    const linalg::Context builder = context.builder();
    const linalg::DistributedCsr columns =
        linalg::transpose(builder.device, {matrix.for_setup(), matrix.map()});
    const linalg::Buffer<float> unused(builder.device, matrix.rows());
    return builder.reduce(matrix.rows(),
                          kernels::InvertDiagonal<float>{
                              {}, columns.view().matrix, 0, unused.data()}) <= 1 + balanced_ratio;
}

double gain_of_damped_waves(const PreparedSystem& system) {
    const linalg::SystemMatrix& matrix = system.preconditioning_matrix();
    if (system.stored().field() != linalg::Field::complex_symmetric ||
        matrix.diagonal_fault() != linalg::DiagonalFault::none) {
        return HUGE_VAL;
    }
    const kernels::Range damping = system.context().builder().reduce(
        matrix.rows() / 2, kernels::RangeOfDamping{{}, matrix.for_setup()});
    const double least = std::max(damping.low, -damping.high);
    return least * largest_proven_gain > 1 ? std::max(1.0, 1 / least) : HUGE_VAL;
}

bool is_uniform(const linalg::SystemMatrix& matrix) {
    const kernels::WholeFindings& found = matrix.findings();
    return is_diffusion(matrix) && found.weakest_link >= uniform_link &&
           has_diagonal_within(matrix, uniform_diagonal_range) && is_anchored(matrix);
}

namespace {

krylov::Trust trust_in_gain(const Spec& spec, const PreparedSystem& system, bool has_modes,
                            bool transposed) {
    if (!system.preconditions_itself()) {
        return {.pointwise = true};
    }
    const linalg::SystemMatrix& matrix = system.preconditioning_matrix();
    const kernels::WholeFindings& found = matrix.findings();
    const Spec& preconditioner = spec.parts.front();
    const bool symmetric = system.stored().symmetric_throughout();
    if (preconditioner.kind == "jacobi" && is_dominant(matrix) && (symmetric || !transposed)) {
        // This gain is proven (Varah, 1975).
        return {1 / (1 - found.largest_ratio), HUGE_VAL};
    }
    if (const double gain =
            preconditioner.kind == "jacobi" ? gain_of_damped_waves(system) : HUGE_VAL;
        std::isfinite(gain)) {
        return {gain, HUGE_VAL};
    }
    if (spec.kind == "fgmres" && preconditioner.kind == "amg" &&
        !preconditioner.contains("given") && !has_modes &&
        is_incompressible_flow(system.context(), matrix)) {
        return {usual_gain_of_flow, largest_multigrid_gain, iterations_to_see_gain};
    }
    const krylov::Trust none{.pointwise =
                                 preconditioner.kind != "amg" && preconditioner.kind != "lu"};
    if (spec.kind != "cg" || !symmetric) {
        return none;
    }
    const bool aggregates = preconditioner.contains("aggregation");
    if (aggregates && is_diffusion(matrix) && !has_modes) {
        return {usual_multigrid_gain, largest_multigrid_gain};
    }
    if (is_uniform(matrix)) {
        return {1, HUGE_VAL, iterations_to_see_gain, share_of_spread_modes};
    }
    if (aggregates && (has_modes || is_mostly_diffusion(matrix)) &&
        has_diagonal_within(matrix, plain_diagonal_range)) {
        return {usual_multigrid_gain, largest_multigrid_gain, iterations_to_see_gain};
    }
    return none;
}

/// A column in another unit shows in its diagonal or, if its row was scaled to make up for that, in
/// couplings far above the diagonal.
double range_in(const linalg::SystemMatrix& matrix) {
    const kernels::WholeFindings& found = matrix.findings();
    return std::max(found.largest_diagonal / found.smallest_diagonal,
                    matrix.zero_diagonals() == 0 ? found.largest_ratio : 1);
}

}  // namespace

double range_of_units(const PreparedSystem& system) {
    const bool rescaled = system.stored().scaling().scales_columns;
    return std::max({range_in(system.stored().prepared()),
                     range_in(system.preconditioning_matrix()),
                     rescaled ? range_in(system.stored().given()) : 1});
}

krylov::Trust trust_in(const Spec& spec, const PreparedSystem& system, bool has_modes,
                       bool transposed, std::optional<double> range_in_blocks) {
    krylov::Trust trust = trust_in_gain(spec, system, has_modes, transposed);
    const std::string& preconditioner = spec.parts.front().kind;
    const bool exact = preconditioner == "lu" && system.preconditions_itself();
    const bool rescaled = system.stored().scaling().scales_columns;
    const double range = range_in_blocks.value_or(range_of_units(system));
    if (!exact && range > plain_diagonal_range) {
        // A gain that is known in the prepared units says little in the caller's.
        trust = rescaled && preconditioner != "amg" ? krylov::Trust{.pointwise = true} : trust;
        trust.confirming_reduction = std::max(deepest_confirmation, 1 / range);
    } else if (preconditioner == "jacobi" && system.preconditions_itself()) {
        trust.harmless_gain = harmless_gain_of_jacobi;
    }
    return trust;
}

bool CouplingRecord::is_alike(const linalg::Context& context, const kernels::Csr& matrix) {
    const auto compare = [&](bool records) {
        return context.reduce(matrix.rows,
                              kernels::CompareCouplings{{}, matrix, records, depths_.data()});
    };
    if (context.comm.largest(depths_.size()) > 0 && compare(false) == 0) {
        return true;
    }
    depths_ = {context.device, matrix.nonzeros};
    compare(true);
    return false;
}

}  // namespace wavelane::solver
