#include <fmt/core.h>

#include <utility>

#include "electrode/layout.hpp"

namespace wavelane {
namespace electrode {
namespace {

void expect_count(std::string_view what, std::size_t given, std::size_t needed) {
    if (given != needed) {
        throw InputError(
            fmt::format("{} {} were given, and the system has {}", given, what, needed));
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
          layout(device::executor_of(device), system, std::move(options)) {}

    Device device;
    electrode::Layout layout;
    ElectrodeSetup setup;
    bool uses_given_charges = true;
    double unreported_seconds = 0;

    void describe(const electrode::Engine& engine) {
        const double unit = electrode::Units::of(layout.system()).length;
        const ElectrodeSetup sums = engine.describe();
        setup = {sums.alpha * unit, sums.cutoff / unit, sums.modes, setup.seconds};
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
    electrode::check(system, options);
    device::Executor& executor = device::executor_of(device);
    if (options.method == ElectrodeMethod::fast && !executor.traits().runs_setup) {
        throw InputError(fmt::format(
            "the fast method does not run on {}; use --method direct there, or another device",
            device.info().id));
    }
    executor.load<kernels::electrode::FillPhases>();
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
        engine.solve(demand, b, found, report);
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
    electrode::expect_count("electrode positions", positions.size(),
                            state_->layout.system().atoms.size());
    const device::Stopwatch stopwatch;
    if (state_->layout.move(positions)) {
        state_->unreported_seconds += stopwatch.seconds();
    }
}

void ElectrodeSolver::set_potentials(std::span<const double> potentials) {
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

}  // namespace wavelane
