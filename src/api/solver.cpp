#include "wavelane/solver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <iterator>

#include "solver/strategy.hpp"
#include "wavelane/error.hpp"

namespace wavelane {
namespace {

void check_vectors(std::span<const double> b, std::span<const double> x, Offset rows) {
    if (std::ssize(b) != rows || std::ssize(x) != rows) {
        throw InputError(
            fmt::format("b has {} entries and x has {}; both need {}", b.size(), x.size(), rows));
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

    /// The vectors share their time equally.
    std::vector<SolveReport> solve(std::span<const double> b, std::span<double> x, int count) {
        device::Executor& executor = device::executor_of(device);
        const device::Stopwatch watch;
        const device::Mirror<const double> device_b(executor, b);
        const device::Mirror<double> device_x(executor, x);
        const double uploaded = watch.seconds();
        std::vector<SolveReport> reports = strategy.solve(device_b.data(), device_x.data(), count);
        executor.wait();
        const double solved = watch.seconds();
        device_x.copy_back(executor, x);
        const double transfer = watch.seconds() - solved + uploaded;
        double solving = solved - uploaded;
        for (const SolveReport& report : reports) {
            solving -= report.setup_seconds;
        }
        for (SolveReport& report : reports) {
            report.solve_seconds = solving / count;
            report.transfer_seconds = transfer / count;
        }
        return reports;
    }

    Device device;
    comm::Communicator alone;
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
    return state_->solve(b, x, 1).front();
}

std::vector<SolveReport> Solver::solve(const Vectors& b, Vectors& x) {
    const Index rows = state_->strategy.rows();
    if (b.rows != rows || x.rows != rows || x.count != b.count) {
        throw InputError(
            fmt::format("b is {} × {} and x is {} × {}; both need {} rows and the same count",
                        b.rows, b.count, x.rows, x.count, rows));
    }
    check_vectors(b.values, x.values, Offset{rows} * b.count);
    std::vector<SolveReport> reports;
    for (Index first = 0; first < b.count; first += kernels::widest_batch) {
        const int count = std::min(kernels::widest_batch, b.count - first);
        const std::size_t size = b.column(first).size() * count;
        std::ranges::move(
            state_->solve({b.column(first).data(), size}, {x.column(first).data(), size}, count),
            std::back_inserter(reports));
    }
    return reports;
}

void Solver::update_values(std::span<const double> values) {
    state_->strategy.update_values(values);
}

const SetupReport& Solver::setup() const {
    return state_->strategy.report();
}

}  // namespace wavelane
