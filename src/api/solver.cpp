#include "wavelane/solver.hpp"

#include <fmt/core.h>

#include <functional>

#include "solver/strategy.hpp"
#include "wavelane/error.hpp"

namespace wavelane {
namespace {

void check_vectors(std::span<const double> b, std::span<const double> x, Index rows) {
    if (std::ssize(b) != rows || std::ssize(x) != rows) {
        throw InputError(
            fmt::format("b has {} entries and x has {}; both need one for each of the "
                        "{} rows",
                        b.size(), x.size(), rows));
    }
    const std::less before;
    if (before(b.data(), x.data() + rows) && before(x.data(), b.data() + rows)) {
        throw InputError("b and x overlap; give each an array of its own");
    }
}

}  // namespace

struct Solver::State {
    State(const CsrView& matrix, SolverOptions options, Device on)
        : device(std::move(on)),
          strategy({device::executor_of(device), alone}, matrix, std::move(options)) {}

    Device device;
    comm::OneProcess alone;
    solver::Strategy strategy;
};

Solver::Solver(const CsrView& matrix, SolverOptions options)
    : Solver(matrix, std::move(options), Device::best_for(matrix)) {}

Solver::Solver(const CsrView& matrix, SolverOptions options, const Device& device) {
    const device::Stopwatch watch;
    state_ = std::make_unique<State>(matrix, std::move(options), device);
    state_->strategy.set_up(watch);
}

Solver::Solver(Solver&& other) noexcept = default;
Solver& Solver::operator=(Solver&& other) noexcept = default;
Solver::~Solver() = default;

SolveReport Solver::solve(std::span<const double> b, std::span<double> x) {
    check_vectors(b, x, state_->strategy.rows());
    device::Executor& device = device::executor_of(state_->device);
    const device::Stopwatch watch;
    const device::Mirror<const double> device_b(device, b);
    const device::Mirror<double> device_x(device, x);
    const double uploaded = watch.seconds();
    SolveReport report = state_->strategy.solve(device_b.data(), device_x.data());
    device.wait();
    report.solve_seconds = watch.seconds() - uploaded - report.setup_seconds;
    device_x.copy_back(device, x);
    report.transfer_seconds = watch.seconds() - report.solve_seconds - report.setup_seconds;
    return report;
}

void Solver::update_values(std::span<const double> values) {
    state_->strategy.update_values(values);
}

const SetupReport& Solver::setup() const {
    return state_->strategy.report();
}

}  // namespace wavelane
