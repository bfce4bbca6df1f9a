#include "krylov/refinement.hpp"

namespace wavelane::krylov {

Ending Refinement::refine() {
    failure_.reset();
    for (;;) {
        if (const std::optional<Ending> ending = judge()) {
            return *ending;
        }
        const int done = iterations();
        if (failure_ || done >= limits_.max_iterations) {
            return failure_.value_or(Ending::out_of_iterations);
        }
        if (limits_.deadline.passed()) {
            return Ending::out_of_time;
        }
        const Step step = take_pass(limits_.max_iterations - done);
        if (iterations() < done + step.iterations) {
            note(step.residual);
        }
        failure_ = step.failure;
    }
}

void Refinement::note(double residual) {
    record(residual);
    if (limits_.on_progress) {
        limits_.on_progress(iterations(), residual);
    }
}

}  // namespace wavelane::krylov
