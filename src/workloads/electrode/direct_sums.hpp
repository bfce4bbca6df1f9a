#pragma once

// MetalWalls' Ewald sums (Marin-Laflèche and others, 2020), with its parameters.

#include <array>

#include "workloads/electrode/division.hpp"
#include "workloads/electrode/sums.hpp"

namespace wavelane::electrode {

struct Ewald {
    double cutoff = 0;
    double alpha = 0;
    /// The periods of the wave vectors. In a slab, that of z is the inverse step of an integral.
    std::array<double, 3> edges{};
    std::array<Index, 3> lines{};  ///< Wave numbers of each axis, from 0.
    std::vector<kernels::electrode::Mode> modes;
    std::int64_t wave_vectors = 0;  ///< As MetalWalls counts them: one of each ±k.

    /// Takes settings without zeros, in atomic units. Throws if their tables cannot be held.
    Ewald(const Executor& device, const Cell& cell, const EwaldSettings& settings, double z_period,
          Offset sites);
};

class DirectSums final : public Sums {
public:
    DirectSums(Executor& device, const Cell& cell, const Ewald& ewald, const Division& division,
               Rounding narrow);

    /// The terms are the short range, the other wave vectors, and a slab's zero wave vector.
    Terms multiply(const double* charges, bool narrow) override;
    Terms potential_of(std::span<const Site> points, const double* charges) override;
    [[nodiscard]] ElectrodeSetup describe() const override;

private:
    struct PhaseTable {
        Buffer<double> values;
        kernels::electrode::Phases view{};
    };
    [[nodiscard]] PhaseTable tabulate(kernels::electrode::Sites sites, Rounding rounding) const;
    Terms sum(kernels::electrode::Sites sources, const PhaseTable& source_phases,
              const PhaseTable& target_phases, Rounding rounding, const double* charges);

    Executor& device_;
    Periods periods_;
    Ewald ewald_;
    Division division_;
    Rounding narrow_;
    DeviceSites atoms_;
    Buffer<kernels::electrode::Mode> modes_;
    PhaseTable phases_;
    PhaseTable narrow_phases_;
    Buffer<double> diagonal_;
    Buffer<double> amplitudes_;
    std::array<Buffer<double>, 3> potentials_;
};

}  // namespace wavelane::electrode
