#include <fmt/core.h>

#include <utility>

#include "electrode/engine.hpp"
#include "electrode/history.hpp"
#include "electrode/system.hpp"
#include "electrode/tree.hpp"

namespace wavelane {

using electrode::Site;
using electrode::Vector;
using Part = ElectrodeError::Part;

namespace {

void expect_count(std::string_view what, std::size_t given, std::size_t needed) {
    if (given != needed) {
        throw InputError(
            fmt::format("{} {} were given, and the system has {}", given, what, needed));
    }
}

ElectrodeOptions in_atomic_units(ElectrodeOptions options, electrode::Units units) {
    options.ewald.cutoff *= units.length;
    options.tolerance *= units.potential;
    if (options.on_progress) {
        options.on_progress = [units, tell = options.on_progress](int iterations, double residual) {
            tell(iterations, residual / units.potential);
        };
    }
    return options;
}

}  // namespace

/// Translates between the caller's units and order and the engine's.
struct ElectrodeSolver::State {
    Device device;
    ElectrodeSystem system;
    electrode::Units units;
    ElectrodeOptions options;
    std::vector<Index> order;
    std::vector<Site> sorted_at;  ///< Where the atoms were when they were put in that order.
    Vector ramp;
    /// Null after a failed set-up, which the next call tries again.
    std::unique_ptr<electrode::Engine> engine;
    electrode::History history;
    ElectrodeSetup setup;
    double unreported_seconds = 0;

    [[nodiscard]] Vector sorted(const Vector& values) const {
        Vector result(values.size());
        std::ranges::transform(order, result.begin(), [&](Index atom) { return values[atom]; });
        return result;
    }

    /// What the electrodes' potentials ask of each atom, in the caller's order.
    [[nodiscard]] Vector applied(const Vector& potentials) const {
        Vector b(system.atoms.size());
        std::ranges::transform(system.atoms, b.begin(), [&](const ElectrodeAtom& atom) {
            return potentials[atom.electrode];
        });
        if (system.finite_field) {
            electrode::add_multiple(b, potentials[0] - potentials[1], ramp);
        }
        return b;
    }

    [[nodiscard]] Vector potentials() const {
        Vector values;
        for (const Electrode& electrode : system.electrodes) {
            values.push_back(electrode.potential * units.potential);
        }
        return values;
    }

    [[nodiscard]] std::optional<double> total_charge() const {
        if (system.neutrality == Neutrality::none) {
            return std::nullopt;
        }
        const Vector& charges = system.electrolyte_charges;
        return system.neutrality == Neutrality::global
                   ? -std::reduce(charges.begin(), charges.end())
                   : 0;
    }

    /// Follows each atom from where it was sorted. False if one has gone too far for that order and
    /// the approximate inverse to suit it.
    bool follow(std::vector<Site>& sites) const {
        constexpr double furthest = 1;
        const electrode::Periods periods = electrode::periods_of(system);
        for (std::size_t i = 0; i < sites.size(); ++i) {
            if (periods.square_distance(sites[i], sorted_at[i]) > furthest * furthest) {
                return false;
            }
            sites[i].x -= periods.x * std::round((sites[i].x - sorted_at[i].x) / periods.x);
            sites[i].y -= periods.y * std::round((sites[i].y - sorted_at[i].y) / periods.y);
            sites[i].z -= periods.z * std::round((sites[i].z - sorted_at[i].z) / periods.z);
        }
        return true;
    }

    [[nodiscard]] electrode::Cell cell_of(const std::vector<Site>& sites) const {
        electrode::Cell cell{electrode::periods_of(system), system.box[2] * units.length};
        for (const Index number : order) {
            const ElectrodeAtom& atom = system.atoms[number];
            cell.atoms.push_back(sites[number]);
            cell.atoms.back().spread = std::pow(units.length / atom.eta, 2);
            const double length = atom.thomas_fermi_length;
            cell.screening.push_back(length > 0 ? 4 * electrode::pi * length * length /
                                                      (atom.volume * units.length)
                                                : 0);
        }
        return cell;
    }

    /// Sets the engine up for the system's atoms.
    void place_atoms() {
        std::unique_ptr<electrode::Engine> next = std::move(engine);
        std::vector<Position> positions(system.atoms.size());
        std::ranges::transform(system.atoms, positions.begin(), &ElectrodeAtom::position);
        const std::vector<Site> sites = electrode::to_sites(system, positions, Part::atoms);
        ramp = electrode::field_ramp(system);
        electrode::Cell cell = cell_of(sites);
        if (next && follow(cell.atoms)) {
            electrode::refuse_overlaps(system, cell, order);
            next->move(std::move(cell.atoms));
        } else {
            next.reset();
            order = electrode::tree_order(sites);
            cell = cell_of(sites);
            electrode::refuse_overlaps(system, cell, order);
            sorted_at = cell.atoms;
            next = std::make_unique<electrode::Engine>(
                device::executor_of(device), std::move(cell), options,
                system.neutrality == Neutrality::none,
                electrode::to_sites(system, system.electrolyte, Part::electrolyte),
                system.electrolyte_charges, sorted(applied(potentials())));
        }
        engine = std::move(next);
        describe();
    }

    void describe() {
        const ElectrodeSetup sums = engine->describe();
        setup = {sums.alpha * units.length, sums.cutoff / units.length, sums.modes, setup.seconds};
    }

    /// Calls `work(engine)`. One that throws half-way through a set-up is dropped.
    template <class Work>
    void with_engine(const Work& work) {
        if (!engine) {
            place_atoms();
        }
        std::unique_ptr<electrode::Engine> borrowed = std::move(engine);
        work(*borrowed);
        engine = std::move(borrowed);
        describe();
    }

    /// `b` and `charges` are in the caller's order.
    void solve(const Vector& b, std::optional<double> total, Vector& charges,
               ElectrodeReport& report) {
        with_engine([&](electrode::Engine& ready) {
            Vector found = sorted(charges);
            ready.solve(sorted(b), total, found, report);
            for (std::size_t i = 0; i < found.size(); ++i) {
                charges[order[i]] = found[i];
            }
        });
        report.totals.assign(system.electrodes.size(), 0);
        for (std::size_t i = 0; i < charges.size(); ++i) {
            report.totals[system.atoms[i].electrode] += charges[i];
        }
        report.residual /= units.potential;
        for (double& residual : report.history) {
            residual /= units.potential;
        }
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
    executor.load<kernels::electrode::ShortRange>();
    const device::Stopwatch stopwatch;
    const electrode::Units units = electrode::Units::of(system);
    state_ = std::make_unique<State>(
        State{device, system, units, in_atomic_units(std::move(options), units)});
    state_->place_atoms();
    state_->setup.seconds = stopwatch.seconds();
}

ElectrodeSolver::ElectrodeSolver(ElectrodeSolver&& other) noexcept = default;
ElectrodeSolver& ElectrodeSolver::operator=(ElectrodeSolver&& other) noexcept = default;
ElectrodeSolver::~ElectrodeSolver() = default;

ElectrodeReport ElectrodeSolver::solve(std::span<const Position> electrolyte,
                                       std::span<double> charges) {
    State& state = *state_;
    expect_count("electrolyte positions", electrolyte.size(), state.system.electrolyte.size());
    expect_count("places for electrode charges", charges.size(), state.system.atoms.size());
    const device::Stopwatch stopwatch;
    ElectrodeReport report;
    std::vector<Site> points = electrode::to_sites(state.system, electrolyte, Part::electrolyte);
    Vector potential;
    state.with_engine([&](electrode::Engine& engine) {
        potential = engine.potential_of(std::move(points), report);
    });
    Vector b = state.applied(state.potentials());
    for (std::size_t i = 0; i < b.size(); ++i) {
        b[state.order[i]] -= potential[i];
    }
    report.rhs_seconds = stopwatch.seconds() - report.setup_seconds;

    const std::optional<double> total = state.total_charge();
    if (total) {
        electrode::shift_to_total(b, 0);
    }
    Vector found = state.history.start_for(b);
    if (state.history.empty()) {
        std::ranges::transform(state.system.atoms, found.begin(), &ElectrodeAtom::charge);
    }
    state.solve(b, total, found, report);
    std::ranges::copy(found, charges.begin());
    if (report.converged()) {
        state.history.add(std::move(b), std::move(found));
    }
    report.solve_seconds = stopwatch.seconds() - report.rhs_seconds - report.setup_seconds;
    report.setup_seconds += std::exchange(state.unreported_seconds, 0);
    return report;
}

void ElectrodeSolver::move_electrodes(std::span<const Position> positions) {
    std::vector<ElectrodeAtom>& atoms = state_->system.atoms;
    expect_count("electrode positions", positions.size(), atoms.size());
    if (state_->engine && std::ranges::equal(positions, atoms, {}, {}, &ElectrodeAtom::position)) {
        return;
    }
    const device::Stopwatch stopwatch;
    const double period = state_->system.box[2];
    for (std::size_t i = 0; i < atoms.size(); ++i) {
        // The finite field needs each atom's z without the jumps of a wrapped trajectory.
        const double turns = state_->system.finite_field
                                 ? std::round((positions[i][2] - atoms[i].position[2]) / period)
                                 : 0;
        atoms[i].position = positions[i];
        atoms[i].position[2] -= std::isfinite(turns) ? turns * period : 0;
    }
    state_->place_atoms();
    state_->unreported_seconds += stopwatch.seconds();
}

void ElectrodeSolver::set_potentials(std::span<const double> potentials) {
    expect_count("potentials", potentials.size(), state_->system.electrodes.size());
    for (Index number = 0; number < std::ssize(potentials); ++number) {
        electrode::check_potential(number, potentials[number]);
    }
    for (std::size_t number = 0; number < potentials.size(); ++number) {
        state_->system.electrodes[number].potential = potentials[number];
    }
}

void ElectrodeSolver::forget_charges() {
    state_->history.clear();
    for (ElectrodeAtom& atom : state_->system.atoms) {
        atom.charge = 0;
    }
}

double ElectrodeSolver::capacitance(Index electrode) {
    const std::size_t count = state_->system.electrodes.size();
    if (count < 2 || electrode < 0 || std::cmp_greater_equal(electrode, count)) {
        throw InputError(fmt::format(
            "the capacitance of electrode {} was asked for, and the system has {}; it takes "
            "one of at least two",
            Offset{electrode} + 1, count));
    }
    // At one volt the charges are of the size that the accuracy is meant for.
    Vector potentials(count);
    potentials[electrode] = hartrees_per_electronvolt;
    Vector charges(state_->system.atoms.size());
    ElectrodeReport report;
    state_->solve(state_->applied(potentials), 0.0, charges, report);
    if (!report.converged()) {
        throw Error("the capacitance was not found: " + report.diagnosis);
    }
    return report.totals[electrode] * state_->units.potential / hartrees_per_electronvolt;
}

const ElectrodeSetup& ElectrodeSolver::setup() const {
    return state_->setup;
}

}  // namespace wavelane
