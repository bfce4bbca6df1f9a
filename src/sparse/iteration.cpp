#include "sparse/iteration.hpp"

#include <algorithm>
#include <cmath>

namespace wavelane::sparse {
namespace {

using kernels::Progress;
using kernels::Stop;

/// Most of the iterations that the rate so far predicts, but at most as many again as are done.
int next_batch(const Pass& pass, int done, double residual) {
    constexpr int first_batch = 2;
    if (done == 0) {
        return first_batch;
    }
    const double rate = std::log(pass.start / residual) / done;
    const double needed = rate > 0 ? 0.7 * std::log(residual / pass.target) / rate : done;
    return static_cast<int>(std::clamp<double>(needed, 1, std::min(done, Progress::longest_batch)));
}

class SingleStep final : public Iteration {
public:
    SingleStep(const Context& context, Index rows, Operator& inverse)
        : Iteration(context, rows), inverse_(inverse), unused_dot_(context.device, 1) {}

    PassResult run(const Pass& /*pass*/) override {
        const kernels::AnyVector step = inverse_.apply(residual(), unused_dot_.data());
        context().device.launch(rows(), kernels::Convert<double>{step, correction()});
        return {.stop = Stop::reached, .iterations = 1};
    }
    [[nodiscard]] bool is_direct() const override { return true; }
    [[nodiscard]] double smallest_eigenvalue(const PassResult& /*last*/) const override {
        return 1;
    }

private:
    Operator& inverse_;
    Buffer<double> unused_dot_;
};

}  // namespace

Iteration::Iteration(const Context& context, Index rows)
    : context_(context),
      rows_(rows),
      residual_(context.device, rows),
      correction_(context.device, rows),
      progress_(context.device, 1) {}

PassResult Iteration::drive(const Pass& pass, const std::function<void(int)>& step) {
    device::Executor& device = context_.device;
    device.write(progress(), Progress{.target = pass.target});
    PassResult result;
    double residual = pass.start;
    while (result.stop == Stop::running && !result.interrupted &&
           result.iterations < pass.max_iterations) {
        // Several ranks wait for their devices at every reduction anyway.
        const int wanted = device.traits().shares_host_memory || !context_.comm.alone()
                               ? 1
                               : next_batch(pass, result.iterations, residual);
        const int end =
            result.iterations + std::min(wanted, pass.max_iterations - result.iterations);
        for (int iteration = result.iterations; iteration < end; ++iteration) {
            step(iteration);
        }
        const Progress now = device.read(progress());
        for (; result.iterations < now.iterations; ++result.iterations) {
            residual = now.recent[result.iterations % Progress::longest_batch];
            if (is_cg()) {
                result.cg_steps.push_back(now.steps[result.iterations % Progress::longest_batch]);
            }
            result.interrupted |= !pass.observe(residual);
        }
        result.stop = now.stop;
    }
    return result;
}

std::unique_ptr<Iteration> make_single_step(const Context& context, Index rows, Operator& inverse) {
    return std::make_unique<SingleStep>(context, rows, inverse);
}

}  // namespace wavelane::sparse
