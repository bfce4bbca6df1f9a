#include "solver/joint_pass.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/sparse/wide.hpp"

namespace wavelane::solver {

void run_joint_pass(const sparse::Context& context, Index rows, const Machinery& machinery,
                    std::deque<sparse::Refinement>& columns,
                    const sparse::RefinementLimits& limits) {
    const WideMachinery& wide = machinery.wide;
    sparse::Iteration& cg = *wide.iteration;
    const int count = static_cast<int>(columns.size());
    kernels::Interleave in{cg.correction(), cg.residual(), rows, count, wide.width, {}, false};
    kernels::Interleave out{cg.residual(), cg.correction(), rows, count, wide.width, {}, true};
    double start = 0;
    for (int k = 0; k < count; ++k) {
        double* r = in.separate + Offset{k} * rows;
        if (columns[k].norms().reducible > limits.tolerance) {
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
    const sparse::PassResult pass =
        cg.run({start, std::max(0.98 * limits.tolerance, 1e-14 * start), limits.max_iterations,
                [&](double residual) {
                    estimates.push_back(residual);
                    if (limits.on_progress) {
                        limits.on_progress(static_cast<int>(estimates.size()), residual);
                    }
                    last_gain = residual < 0.9 * lowest ? estimates.size() : last_gain;
                    lowest = residual < 0.9 * lowest ? residual : lowest;
                    return estimates.size() < last_gain + patience;
                }});
    if (pass.iterations == 0) {
        return;
    }
    machinery.estimator->observe(cg, pass);
    context.device.launch(rows, out);
    for (int k = 0; k < count; ++k) {
        if (out.scales[k] != 0) {
            columns[k].end_pass(estimates, out.separate + Offset{k} * rows, cg.correction(),
                                *machinery.estimator);
        }
    }
}

}  // namespace wavelane::solver
