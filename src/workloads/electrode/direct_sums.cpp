#include "workloads/electrode/direct_sums.hpp"

#include "device/capacity.hpp"

namespace wavelane::electrode {

using namespace kernels::electrode;

Ewald::Ewald(const Executor& device, const Cell& cell, const EwaldSettings& settings,
             double z_period, Offset sites)
    : cutoff(settings.cutoff),
      alpha(std::sqrt(-std::log(settings.real_tolerance * cutoff)) / cutoff),
      edges{cell.periods.x, cell.periods.y, z_period} {
    const double square_limit = -4 * alpha * alpha * std::log(settings.wave_tolerance);
    std::array<double, 3> counts{};
    for (int axis = 0; axis < 3; ++axis) {
        counts[axis] = std::floor(std::sqrt(square_limit) * edges[axis] / (2 * pi)) + 1;
    }
    const double candidates = counts[0] * counts[1] * counts[2];
    if (candidates > 1e8) {
        throw ElectrodeError(
            "the direct sums would need more than 100 million wave vectors. Use a longer cut-off "
            "or "
            "looser tolerances, or the fast method",
            ElectrodeError::Part::cutoff);
    }
    device::require_memory(
        device,
        70 * candidates + 32 * (counts[0] + counts[1] + counts[2]) * static_cast<double>(sites),
        "the direct method", "Use a longer cut-off, or the fast method.");
    std::ranges::copy(counts, lines.begin());

    const auto square = [&](int axis, Index number) {
        return std::pow(2 * pi * number / edges[axis], 2);
    };
    const auto signs = [](Index number) { return number > 0 ? 2 : 1; };
    const double factor = 4 * pi / (edges[0] * edges[1] * edges[2]);
    for (Index l = 0; l < lines[0]; ++l) {
        for (Index m = l == 0 && cell.periods.slab() ? 1 : 0; m < lines[1]; ++m) {
            for (Index n = l + m == 0 ? 1 : 0; n < lines[2]; ++n) {
                const double k2 = square(0, l) + square(1, m) + square(2, n);
                if (k2 >= square_limit) {
                    break;
                }
                const int copies = signs(l) * signs(m) * signs(n);
                modes.push_back({l, lines[0] + m, lines[0] + lines[1] + n,
                                 copies * factor * std::exp(-k2 / (4 * alpha * alpha)) / k2});
                wave_vectors += copies / 2;
            }
        }
    }
}

DirectSums::DirectSums(Executor& device, const Cell& cell, const Ewald& ewald,
                       const Division& division, Rounding narrow)
    : device_(device),
      periods_(cell.periods),
      ewald_(ewald),
      division_(division),
      narrow_(narrow),
      atoms_(device, all_wrapped(cell.atoms, cell.periods)),
      modes_(device, std::span(ewald.modes).subspan(division.waves.first, division.waves.count)),
      phases_(tabulate(atoms_.view(), {})),
      amplitudes_(device, modes_.size() * StructureFactors::sum_count) {
    if (narrow.dropped != 0) {
        narrow_phases_ = tabulate(atoms_.view(), narrow);
    }
    Vector diagonal = cell.screening;
    for (Index i = 0; i < cell.size(); ++i) {
        diagonal[i] += screened_potential(0, ewald.alpha, 2 * cell.atoms[i].spread);
    }
    diagonal_ = upload(device, division.short_range.kept_of(diagonal));
    for (Buffer<double>& potentials : potentials_) {
        potentials = Buffer<double>::zeros(device, cell.size());
    }
}

DirectSums::PhaseTable DirectSums::tabulate(Sites sites, Rounding rounding) const {
    if (division_.waves.count == 0) {
        return {};
    }
    // An odd number of cache lines spreads the table's lines over a cache's sets.
    const Offset pitch = whole_clusters(sites.count) | cluster;
    const Index lines = ewald_.lines[0] + ewald_.lines[1] + ewald_.lines[2];
    const auto [x, y, z] = ewald_.edges;
    PhaseTable table;
    table.view = {nullptr,
                  pitch,
                  lines,
                  sites,
                  {{x, 0}, {y, ewald_.lines[0]}, {z, ewald_.lines[0] + ewald_.lines[1]}}};
    if (device_.traits().has_engines) {
        return table;
    }
    table.values = Buffer<double>(device_, 2 * pitch * lines);
    table.view.values = table.values.data();
    const std::array coordinates{sites.x, sites.y, sites.z};
    double* next = table.values.data();
    for (int axis = 0; axis < 3; ++axis) {
        device_.launch(sites.count, FillPhases{coordinates[axis], 2 * pi / ewald_.edges[axis],
                                               ewald_.lines[axis], pitch, rounding, next});
        next += 2 * pitch * ewald_.lines[axis];
    }
    return table;
}

Terms DirectSums::sum(Sites sources, const PhaseTable& source_phases,
                      const PhaseTable& target_phases, Rounding rounding, const double* charges) {
    const Sites targets = atoms_.view();
    const auto modes = static_cast<Index>(modes_.size());
    const auto short_range = [&] {
        if (const Share own = division_.short_range; own.count > 0) {
            device_.launch(own.count, ShortRange{{},
                                                 own.among(targets),
                                                 sources,
                                                 periods_,
                                                 ewald_.alpha,
                                                 ewald_.cutoff * ewald_.cutoff,
                                                 sources.x == targets.x ? own.first : -1,
                                                 rounding,
                                                 charges,
                                                 potentials_[0].data() + own.first,
                                                 narrow_});
        }
    };
    const auto waves = [&] {
        if (modes == 0) {
            return;
        }
        device_.launch(modes, StructureFactors{{},
                                               modes_.data(),
                                               source_phases.view,
                                               sources.count,
                                               rounding,
                                               charges,
                                               amplitudes_.data(),
                                               narrow_});
        device_.launch(targets.count, WavePotential{{},
                                                    modes_.data(),
                                                    modes,
                                                    target_phases.view,
                                                    amplitudes_.data(),
                                                    potentials_[1].data(),
                                                    rounding,
                                                    narrow_});
    };
    const auto zero_wave = [&] {
        if (const Share own = division_.zero_wave; own.count > 0) {
            device_.launch(own.count, ZeroWave{{},
                                               own.among(targets),
                                               sources,
                                               ewald_.alpha,
                                               -2 * pi / (periods_.x * periods_.y),
                                               rounding,
                                               charges,
                                               potentials_[2].data() + own.first,
                                               narrow_});
        }
    };
    // A device with one queue starts nothing more while the second half of the waves waits.
    device_.side_by_side({short_range, zero_wave, waves});
    return {potentials_[0].data(), potentials_[1].data(),
            periods_.slab() ? potentials_[2].data() : nullptr};
}

Terms DirectSums::multiply(const double* charges, bool narrow) {
    const PhaseTable& phases = narrow ? narrow_phases_ : phases_;
    Terms terms = sum(atoms_.view(), phases, phases, narrow ? narrow_ : Rounding{}, charges);
    terms.diagonal = diagonal_.data();
    return terms;
}

Terms DirectSums::potential_of(std::span<const Site> points, const double* charges) {
    const DeviceSites sources(device_, points);
    return sum(sources.view(), tabulate(sources.view(), {}), phases_, {}, charges);
}

ElectrodeSetup DirectSums::describe() const {
    return {ewald_.alpha,           ewald_.cutoff,           ewald_.wave_vectors, 0,
            division_.kernel_ranks, std::ssize(ewald_.modes)};
}

}  // namespace wavelane::electrode
