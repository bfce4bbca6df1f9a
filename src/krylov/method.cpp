#include "krylov/method.hpp"

#include <algorithm>
#include <cmath>

namespace wavelane::krylov {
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

}  // namespace

KrylovMethod::KrylovMethod(Operator& matrix, Operator& preconditioner)
    : matrix_(matrix),
      preconditioner_(preconditioner),
      residual_(new_vector()),
      correction_(new_vector()),
      work_(new_vector()),
      progress_(context().device, 1) {}

kernels::AnyVector KrylovMethod::precondition(const double* r) const {
    return preconditioner_.apply_and_dot(r, work(), context().device.ignored_result());
}

PassResult KrylovMethod::drive(const Pass& pass, const std::function<void(int)>& step) {
    device::Executor& device = context().device;
    // Several ranks wait for their devices at every reduction anyway, and so may an operator.
    const bool in_batches =
        !device.traits().shares_host_memory && context().comm.alone() && recordable();
    device.write(progress(), Progress{.target = pass.target});
    PassResult result;
    double residual = pass.start;
    while (result.stop == Stop::running && !result.interrupted &&
           result.iterations < pass.max_iterations) {
        const int wanted = in_batches ? next_batch(pass, result.iterations, residual) : 1;
        const int end =
            result.iterations + std::min(wanted, pass.max_iterations - result.iterations);
        for (int iteration = result.iterations; iteration < end; ++iteration) {
            step(iteration);
        }
        const Progress now = device.read(progress());
        for (; result.iterations < now.iterations; ++result.iterations) {
            residual = now.recent[result.iterations % Progress::longest_batch];
            result.coefficients.push_back(
                now.coefficients[result.iterations % Progress::longest_batch]);
            result.interrupted |= !pass.observe(residual);
        }
        result.stop = now.stop;
    }
    return result;
}

}  // namespace wavelane::krylov
