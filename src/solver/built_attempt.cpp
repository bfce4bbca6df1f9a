#include "solver/built_attempt.hpp"

#include <cmath>
#include <utility>

#include "krylov/joint_pass.hpp"
#include "wavelane/error.hpp"

namespace wavelane::solver {
namespace {

bool takes_apart(const Spec& spec) {
    return spec.contains("schur") || spec.contains("cpr");
}

/// What the diagonals show before anything is built.
Obstacle obstacle_to(const Spec& spec, const PreparedSystem& system) {
    const auto is_faulty = [](const linalg::SystemMatrix* matrix) {
        return matrix != nullptr && matrix->diagonal_fault() != linalg::DiagonalFault::none;
    };
    if (method_of(spec).needs == krylov::Needs::definiteness && is_faulty(system.matrix())) {
        return Obstacle::not_definite;
    }
    return spec.parts.front().kind == "amg" && is_faulty(&system.preconditioning_matrix())
               ? Obstacle::unsuited_to_multigrid
               : Obstacle::none;
}

}  // namespace

BuiltAttempt::BuiltAttempt(Attempt attempt, PreparedSystem& system, Builder& builder)
    : attempt_(std::move(attempt)),
      spec_(attempt_.spec),
      system_(system),
      has_modes_(builder.has_modes() && !builder.has_bare_solid()),
      obstacle_(obstacle_to(attempt_.spec, system)) {
    if (obstacle_ == Obstacle::none) {
        forward_.solver = builder.solver(attempt_.spec, system.separate_product());
        summary_ = std::exchange(builder.summary, {});
        spec_ = builder.completed;
        inherited_trust_ = std::exchange(builder.trust_under_cg, {});
        range_in_blocks_ = std::exchange(builder.range_in_blocks, {});
        if (!forward_.solver) {
            obstacle_ = takes_apart(spec_) ? Obstacle::unsuited_to_blocks : Obstacle::singular;
        }
    }
    if (forward_.solver) {
        estimator(false);
    }
}

krylov::Trust BuiltAttempt::trust(bool transposed) const {
    if (inherited_trust_ && spec_.kind == "projected-cg") {
        return *inherited_trust_;
    }
    krylov::Trust trust =
        trust_in(attempt_.spec, system_, has_modes_, transposed, range_in_blocks_);
    if (takes_apart(spec_) && system_.symmetric()) {
        // Units that keep a matrix symmetric show twice in its diagonal.
        trust.confirming_reduction = std::sqrt(trust.confirming_reduction);
    }
    return summary_.nearly_singular ? trust.withdrawn() : trust;
}

bool BuiltAttempt::take_new_values() {
    backward_.reset();
    forward_.batch.reset();
    if (summary_.levels.empty() || obstacle_to(attempt_.spec, system_) != Obstacle::none) {
        return false;
    }
    lags_ = forward_.solver->take_new_values();
    if (lags_ && forward_.estimator && system_.preconditions_itself()) {
        forward_.estimator->take_new_values(
            trust(false),
            couplings_.is_alike(system_.context(), system_.preconditioning_matrix().scaled()));
    } else {
        forward_.estimator.reset();
    }
    return lags_;
}

void BuiltAttempt::take_new_function() {
    forward_.estimator.reset();
    backward_.reset();
}

krylov::ErrorEstimator& BuiltAttempt::estimator(bool transposed) {
    const krylov::Equations& equations = system_.equations(transposed);
    if (transposed && !backward_) {
        // Factors are taken as exact, so for them even a rounding's worth of asymmetry counts.
        const bool same = system_.symmetric() && system_.stored().symmetric_throughout() &&
                          system_.preconditioning_matrix().symmetric() &&
                          !attempt_.spec.contains("given") && !attempt_.factors();
        std::shared_ptr<krylov::KrylovSolver> solver =
            same ? forward_.solver : forward_.solver->for_transpose();
        if (!solver) {
            throw InputError(attempt_.spec.line() +
                             " has no transpose; choose another preconditioner");
        }
        backward_.emplace().solver = std::move(solver);
    }
    Side& side = transposed ? *backward_ : forward_;
    if (!side.estimator) {
        // Only a probe can tell how well coarse levels of other values serve.
        side.estimator.emplace(equations, *side.solver,
                               lags_ && system_.preconditions_itself()
                                   ? trust(transposed).withdrawn()
                                   : trust(transposed));
    }
    return *side.estimator;
}

void BuiltAttempt::run_joint_pass(std::deque<krylov::VerifiedSolve>& columns, bool transposed,
                                  const krylov::RefinementLimits& limits) {
    const int width =
        std::ssize(columns) > kernels::narrow_batch ? kernels::widest_batch : kernels::narrow_batch;
    const bool fits = Offset{system_.stored().given().scaled().width()} * width <= max_rows;
    if (obstacle_ != Obstacle::none || attempt_.spec.kind != "cg" ||
        !system_.context().comm.smallest(fits)) {
        return;
    }
    krylov::ErrorEstimator& own = estimator(transposed);
    Side& side = transposed ? *backward_ : forward_;
    if (!side.batch || side.batch->size() != system_.rows() * width) {
        side.batch.reset();
        side.batch = side.solver->for_batch(width);
    }
    if (side.batch) {
        krylov::run_joint_pass(*side.batch, own, system_.rows(), columns, limits);
    }
}

}  // namespace wavelane::solver
