#pragma once

#include <filesystem>
#include <vector>

#include "wavelane/electrode.hpp"

namespace wavelane::bench {

struct LammpsSettings {
    std::filesystem::path program;
    int ranks = 2;
    double cutoff = 0;  ///< In ångström.
};

struct Timed {
    double seconds = 0;
    std::vector<double> charges;
};

/// Solves a slab with one η and electrode charges that sum to zero, starting from zero.
/// Throws Error if the system is of another kind, or if LAMMPS fails.
Timed run_lammps(const ElectrodeSystem& system, const LammpsSettings& settings);

}  // namespace wavelane::bench
