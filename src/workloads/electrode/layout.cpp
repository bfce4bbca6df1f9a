#include "workloads/electrode/layout.hpp"

#include "workloads/electrode/tree.hpp"

namespace wavelane::electrode {

Layout::Layout(const Context& context, ElectrodeSystem system, ElectrodeOptions options)
    : context_(context), system_(std::move(system)), options_(std::move(options)) {
    const Units units = Units::of(system_);
    options_.ewald.cutoff *= units.length;
    options_.tolerance *= units.potential;
    if (options_.on_progress) {
        options_.on_progress = [units, tell = options_.on_progress](int iterations,
                                                                    double residual) {
            tell(iterations, residual / units.potential);
        };
    }
    place_atoms();
}

Vector Layout::sample(const Vector& values) const {
    Vector few(sampled_.size());
    std::ranges::transform(sampled_, few.begin(), [&](Index i) { return values[i]; });
    return few;
}

bool Layout::move(std::span<const Position> positions) {
    std::vector<ElectrodeAtom>& atoms = system_.atoms;
    if (engine_ && std::ranges::equal(positions, atoms, {}, {}, &ElectrodeAtom::position)) {
        return false;
    }
    // Checked first, so that no NaN is kept.
    to_sites(system_, positions, ElectrodeError::Part::atoms);
    const double period = system_.box[2];
    for (std::size_t i = 0; i < atoms.size(); ++i) {
        // The finite field needs each atom's z without the jumps of a wrapped trajectory.
        const double turns = system_.finite_field
                                 ? std::round((positions[i][2] - atoms[i].position[2]) / period)
                                 : 0;
        atoms[i].position = positions[i];
        atoms[i].position[2] -= turns * period;
    }
    place_atoms();
    return true;
}

void Layout::set_potentials(std::span<const double> potentials) {
    for (Index number = 0; number < std::ssize(potentials); ++number) {
        check_potential(number, potentials[number]);
    }
    for (std::size_t number = 0; number < potentials.size(); ++number) {
        system_.electrodes[number].potential = potentials[number];
    }
}

Vector Layout::applied(const Vector& potentials) const {
    Vector b(owners_.size());
    std::ranges::transform(owners_, b.begin(), [&](Index owner) { return potentials[owner]; });
    for (std::size_t i = 0; i < ramp_.size(); ++i) {
        b[i] -= (potentials[1] - potentials[0]) * ramp_[order_[i]];
    }
    return b;
}

Vector Layout::applied() const {
    Vector potentials;
    for (const Electrode& electrode : system_.electrodes) {
        potentials.push_back(electrode.potential * Units::of(system_).potential);
    }
    return applied(potentials);
}

/// Follows each atom from where it was sorted. False if one has gone too far for that order and the
/// approximate inverse to suit it.
bool Layout::follow(std::vector<Site>& sites) const {
    constexpr double furthest = 1;
    const Periods periods = periods_of(system_);
    for (std::size_t i = 0; i < sites.size(); ++i) {
        if (periods.square_distance(sites[i], sorted_at_[i]) > furthest * furthest) {
            return false;
        }
        sites[i].x -= periods.x * std::round((sites[i].x - sorted_at_[i].x) / periods.x);
        sites[i].y -= periods.y * std::round((sites[i].y - sorted_at_[i].y) / periods.y);
        sites[i].z -= periods.z * std::round((sites[i].z - sorted_at_[i].z) / periods.z);
    }
    return true;
}

Cell Layout::cell_of(const std::vector<Site>& sites) const {
    const double unit = Units::of(system_).length;
    Cell cell{periods_of(system_), system_.box[2] * unit};
    for (const Index number : order_) {
        const ElectrodeAtom& atom = system_.atoms[number];
        cell.atoms.push_back(sites[number]);
        cell.atoms.back().spread = std::pow(unit / atom.eta, 2);
        const double length = atom.thomas_fermi_length;
        cell.screening.push_back(length > 0 ? 4 * pi * length * length / (atom.volume * unit) : 0);
    }
    return cell;
}

void Layout::reorder(std::vector<Index> order) {
    history_.renumber([&](Vector& values) {
        Vector by_number(values.size());
        for (std::size_t i = 0; i < values.size(); ++i) {
            by_number[order_[i]] = values[i];
        }
        std::ranges::transform(order, values.begin(),
                               [&](Index number) { return by_number[number]; });
    });
    order_ = std::move(order);
    const auto size = static_cast<Index>(order_.size());
    const Index stride = size / 4096 + 1;
    sampled_.resize((size - 1) / stride + 1);
    for (Index i = 0; i < size; ++i) {
        if (order_[i] % stride == 0) {
            sampled_[order_[i] / stride] = i;
        }
    }
    owners_.resize(order_.size());
    std::ranges::transform(order_, owners_.begin(),
                           [&](Index number) { return system_.atoms[number].electrode; });
}

void Layout::place_atoms() {
    using Part = ElectrodeError::Part;
    std::unique_ptr<Engine> next = std::move(engine_);
    std::vector<Position> positions(system_.atoms.size());
    std::ranges::transform(system_.atoms, positions.begin(), &ElectrodeAtom::position);
    const std::vector<Site> sites = to_sites(system_, positions, Part::atoms);
    ramp_ = field_ramp(system_);
    Cell cell = cell_of(sites);
    if (next && follow(cell.atoms)) {
        refuse_overlaps(system_, cell, order_);
        next->move(std::move(cell.atoms));
    } else {
        next.reset();
        reorder(tree_order(sites));
        cell = cell_of(sites);
        refuse_overlaps(system_, cell, order_);
        sorted_at_ = cell.atoms;
        next = std::make_unique<Engine>(context_, std::move(cell), options_,
                                        system_.neutrality == Neutrality::none,
                                        to_sites(system_, system_.electrolyte, Part::electrolyte),
                                        system_.electrolyte_charges, applied());
    }
    engine_ = std::move(next);
}

}  // namespace wavelane::electrode
