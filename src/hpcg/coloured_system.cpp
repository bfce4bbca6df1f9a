#include "hpcg/coloured_system.hpp"

namespace wavelane::hpcg {

ColouredCycle::ColouredCycle(const sparse::Context& context, const Problem& problem)
    : device_(context.device) {
    for (const Level& level : problem) {
        levels_.emplace_back(context, level, levels_.empty());
    }
}

kernels::AnyVector ColouredCycle::apply(const double* r, double* dot) {
    cycle(0, r);
    device_.launch(finest().rows(), kernels::Dot{{}, r, finest().x(), dot});
    return finest().x();
}

void ColouredCycle::cycle(std::size_t depth, const double* b) const {
    const ColouredLevel& level = levels_[depth];
    level.presmooth(b);
    if (depth + 1 < levels_.size()) {
        const ColouredLevel& coarse = levels_[depth + 1];
        level.restrict_to(coarse, b);
        cycle(depth + 1, coarse.b());
        level.correct_and_smooth(coarse, b);
    }
}

}  // namespace wavelane::hpcg
