#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "comm/agreement.hpp"
#include "device/timed_span.hpp"
#include "workloads/electrode/layout.hpp"

namespace wavelane {
namespace electrode {
namespace {

void expect_count(std::string_view what, std::size_t given, std::size_t needed) {
    if (given != needed) {
        throw InputError(
            fmt::format("{} {} were given, and the system has {}", given, what, needed));
    }
}

/// A rank that gave only its own atoms would get wrong charges, or wait for ever.
template <class Value>
void expect_same(const comm::Communicator& comm, std::string_view what,
                 std::span<const Value> values) {
    if (!comm.alone()) {
        const std::size_t hash = std::hash<std::string_view>()(
            {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
        comm::require_same(comm, what, {static_cast<double>(hash)});
    }
}

/// All that decides the work, but for the electrolyte's positions.
Vector numbers_of(const ElectrodeSystem& system, const ElectrodeOptions& options) {
    Vector numbers = system.electrolyte_charges;
    const auto add = [&](auto... values) { (numbers.push_back(static_cast<double>(values)), ...); };
    add(system.units, system.box[0], system.box[1], system.box[2], system.periodic_z,
        system.finite_field, system.neutrality);
    add(options.method, options.accuracy, options.mantissa_bits, options.max_iterations,
        options.ewald.cutoff, options.ewald.real_tolerance, options.ewald.wave_tolerance,
        options.tolerance, options.ranks_by_kernel);
    for (const Electrode& electrode : system.electrodes) {
        add(electrode.potential);
    }
    for (const auto& [at, electrode, eta, length, volume, charge] : system.atoms) {
        add(at[0], at[1], at[2], electrode, eta, length, volume, charge);
    }
    return numbers;
}

void check_ranks(const comm::Communicator& comm, const ElectrodeSystem& system,
                 const ElectrodeOptions& options) {
    if (!comm.alone()) {
        expect_same<double>(comm, "the cell or the options", numbers_of(system, options));
        expect_same<Position>(comm, "electrolyte positions", system.electrolyte);
    }
    if (!comm.alone() && options.method == ElectrodeMethod::matrix) {
        throw InputError(
            "the matrix method holds all N² entries on one process; run it without mpirun, or use "
            "the direct or the fast method");
    }
    if (options.ranks_by_kernel && options.method != ElectrodeMethod::direct) {
        throw InputError(
            "only the direct method can give ranks to its kernels; use --method direct");
    }
    if (const int kernels = system.periodic_z ? 2 : 3;
        options.ranks_by_kernel && comm.size() < kernels) {
        throw InputError(
            fmt::format("each of the {} kernels needs a rank of its own, and the job has {}; use "
                        "more ranks, or drop --ranks-by-kernel",
                        kernels, comm.size()));
    }
}

std::optional<double> total_charge(const ElectrodeSystem& system) {
    if (system.neutrality == Neutrality::none) {
        return std::nullopt;
    }
    const Vector& charges = system.electrolyte_charges;
    return system.neutrality == Neutrality::global ? -std::reduce(charges.begin(), charges.end())
                                                   : 0;
}

/// Adds the electrodes' totals, and converts to the caller's units.
void complete(const Layout& layout, const Vector& charges, ElectrodeReport& report) {
    report.totals.assign(layout.system().electrodes.size(), 0);
    for (std::size_t i = 0; i < charges.size(); ++i) {
        report.totals[layout.owners()[i]] += charges[i];
    }
    const double unit = Units::of(layout.system()).potential;
    report.residual /= unit;
    for (double& residual : report.history) {
        residual /= unit;
    }
}

}  // namespace
}  // namespace electrode

struct ElectrodeSolver::State {
    State(const ElectrodeSystem& system, ElectrodeOptions options, Device started)
        : device(std::move(started)),
          layout({device::executor_of(device), communicator()}, system, std::move(options)) {}

    Device device;
    electrode::Layout layout;
    ElectrodeSetup setup;
    bool uses_given_charges = true;
    double unreported_seconds = 0;

    [[nodiscard]] const comm::Communicator& communicator() const {
        return comm::communicator_of(device.processes());
    }

    void describe(const electrode::Engine& engine) {
        const double unit = electrode::Units::of(layout.system()).length;
        const ElectrodeSetup sums = engine.describe();
        setup = {sums.alpha * unit, sums.cutoff / unit, sums.modes,
                 setup.seconds,     sums.kernel_ranks,  sums.mode_groups};
    }

    [[nodiscard]] electrode::Vector start_for(const electrode::Vector& b) {
        if (!layout.history().empty()) {
            return layout.history().start_for(layout.sample(b));
        }
        electrode::Vector charges(b.size());
        for (std::size_t i = 0; uses_given_charges && i < b.size(); ++i) {
            charges[i] = layout.system().atoms[layout.order()[i]].charge;
        }
        return charges;
    }
};

ElectrodeSolver::ElectrodeSolver(const ElectrodeSystem& system, ElectrodeOptions options,
                                 const Device& device) {
    electrode::check_ranks(comm::communicator_of(device.processes()), system, options);
    electrode::check(system, options);
    device::Executor& executor = device::executor_of(device);
    if (options.method == ElectrodeMethod::fast && !executor.traits().runs_setup) {
        throw InputError(fmt::format(
            "the fast method does not run on {}; use --method direct there, or another device",
            device.info().id));
    }
    // A device that holds one image at a time may never need this kernel's.
    if (!options.ranks_by_kernel || executor.traits().runs_setup) {
        executor.load<kernels::electrode::FillPhases>();
    }
    const device::Stopwatch stopwatch;
    state_ = std::make_unique<State>(system, std::move(options), device);
    state_->layout.with_engine([&](const electrode::Engine& engine) { state_->describe(engine); });
    state_->setup.seconds = stopwatch.seconds();
}

ElectrodeSolver::ElectrodeSolver(ElectrodeSolver&& other) noexcept = default;
ElectrodeSolver& ElectrodeSolver::operator=(ElectrodeSolver&& other) noexcept = default;
ElectrodeSolver::~ElectrodeSolver() = default;

ElectrodeReport ElectrodeSolver::solve(std::span<const Position> electrolyte,
                                       std::span<double> charges) {
    using namespace electrode;
    Layout& layout = state_->layout;
    expect_same(state_->communicator(), "electrolyte positions", electrolyte);
    expect_count("electrolyte positions", electrolyte.size(), layout.system().electrolyte.size());
    expect_count("places for electrode charges", charges.size(), layout.system().atoms.size());
    const device::Stopwatch stopwatch;
    ElectrodeReport report;
    std::vector<Site> points =
        to_sites(layout.system(), electrolyte, ElectrodeError::Part::electrolyte);
    layout.with_engine([&](Engine& engine) {
        engine.place_electrolyte(std::move(points));
        const Demand demand{layout.applied(), total_charge(layout.system())};
        const Vector b = engine.right_hand_side(demand, report);
        report.rhs_seconds = stopwatch.seconds() - report.setup_seconds;

        Vector found = state_->start_for(b);
        {
            const device::TimedSpan span(device::executor_of(state_->device));
            engine.solve(demand, b, found, report);
        }
        state_->describe(engine);
        complete(layout, found, report);
        for (std::size_t i = 0; i < found.size(); ++i) {
            charges[layout.order()[i]] = found[i];
        }
        if (report.converged()) {
            layout.history().add(layout.sample(b), std::move(found));
        }
    });
    report.solve_seconds = stopwatch.seconds() - report.rhs_seconds - report.setup_seconds;
    report.setup_seconds += std::exchange(state_->unreported_seconds, 0);
    return report;
}

void ElectrodeSolver::move_electrodes(std::span<const Position> positions) {
    electrode::expect_same(state_->communicator(), "electrode positions", positions);
    electrode::expect_count("electrode positions", positions.size(),
                            state_->layout.system().atoms.size());
    const device::Stopwatch stopwatch;
    if (state_->layout.move(positions)) {
        state_->unreported_seconds += stopwatch.seconds();
    }
}

void ElectrodeSolver::set_potentials(std::span<const double> potentials) {
    electrode::expect_same(state_->communicator(), "potentials", potentials);
    electrode::expect_count("potentials", potentials.size(),
                            state_->layout.system().electrodes.size());
    state_->layout.set_potentials(potentials);
}

void ElectrodeSolver::forget_charges() {
    state_->layout.history().clear();
    state_->uses_given_charges = false;
}

double ElectrodeSolver::capacitance(Index electrode) {
    electrode::Layout& layout = state_->layout;
    const std::size_t count = layout.system().electrodes.size();
    if (count < 2 || electrode < 0 || std::cmp_greater_equal(electrode, count)) {
        throw InputError(fmt::format(
            "the capacitance of electrode {} was asked for, and the system has {}; it takes "
            "one of at least two",
            Offset{electrode} + 1, count));
    }
    // At one volt the charges are of the size that the accuracy is meant for.
    electrode::Vector potentials(count);
    potentials[electrode] = hartrees_per_electronvolt;
    ElectrodeReport report;
    layout.with_engine([&](electrode::Engine& engine) {
        electrode::Vector charges(layout.order().size());
        const electrode::Demand demand{layout.applied(potentials), 0.0, false};
        engine.solve(demand, engine.right_hand_side(demand, report), charges, report);
        electrode::complete(layout, charges, report);
    });
    if (!report.converged()) {
        throw Error("the capacitance was not found: " + report.diagnosis);
    }
    return report.totals[electrode] * electrode::Units::of(layout.system()).potential /
           hartrees_per_electronvolt;
}

const ElectrodeSetup& ElectrodeSolver::setup() const {
    return state_->setup;
}

Offset electrode_effort(const ElectrodeSystem& system, const ElectrodeOptions& options,
                        Offset frames) {
    constexpr double near_neighbours = 300;
    constexpr double most_work = 1e18;
    const auto atoms = static_cast<double>(system.atoms.size());
    const double partners = options.method == ElectrodeMethod::fast ? near_neighbours : 2 * atoms;
    return static_cast<Offset>(
        std::clamp(atoms * partners * static_cast<double>(frames), 0.0, most_work));
}

}  // namespace wavelane
