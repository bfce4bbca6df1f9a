#include "krylov/joint_pass.hpp"

#include <algorithm>
#include <cmath>

namespace wavelane::krylov {

void run_joint_pass(const KrylovSolver& batch, ErrorEstimator& estimator, Index rows,
                    std::deque<VerifiedSolve>& columns, const RefinementLimits& limits) {
    const Context& context = batch.context();
    KrylovMethod& cg = batch.method();
    const int width = batch.size() / rows;
    const int count = static_cast<int>(columns.size());
    kernels::Interleave in{cg.correction(), cg.residual(), rows, count, width, {}, false};
    kernels::Interleave out{cg.residual(), cg.correction(), rows, count, width, {}, true};
    double start = 0;
    double goal = HUGE_VAL;
    for (int k = 0; k < count; ++k) {
        double* r = in.separate + Offset{k} * rows;
        const double own_goal = columns[k].test().goal(columns[k].norms());
        if (columns[k].norms().reducible > own_goal) {
            goal = std::min(goal, own_goal);
            out.scales[k] = columns[k].begin_pass(r);
            in.scales[k] = 1 / out.scales[k];
            start = std::hypot(start, columns[k].norms().reducible);
        } else {
            context.device.zero(r, rows);
        }
    }
    if (start == 0) {
        return;
    }
    context.device.launch(rows, in);

    // Whatever goes wrong here is left to the columns' own passes, which can tell why.
    constexpr int patience = 50;
    std::vector<double> estimates;
    double lowest = start;
    std::size_t last_gain = 0;
    const PassResult pass = cg.run(
        {start, std::max(0.98 * goal, 1e-14 * start), limits.max_iterations, [&](double residual) {
             estimates.push_back(residual);
             if (limits.on_progress) {
                 limits.on_progress(static_cast<int>(estimates.size()), residual);
             }
             last_gain = residual < 0.9 * lowest ? estimates.size() : last_gain;
             lowest = residual < 0.9 * lowest ? residual : lowest;
             return estimates.size() < last_gain + patience && !limits.deadline.passed();
         }});
    if (pass.iterations == 0) {
        return;
    }
    estimator.observe(cg, pass);
    context.device.launch(rows, out);
    for (int k = 0; k < count; ++k) {
        if (out.scales[k] != 0) {
            columns[k].end_pass(estimates, out.separate + Offset{k} * rows, cg.correction(),
                                estimator);
        }
    }
}

}  // namespace wavelane::krylov
