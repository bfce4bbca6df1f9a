#pragma once

#include <cmath>
#include <string_view>
#include <vector>

#include "wavelane/electrode_files.hpp"

namespace wavelane::io {

inline constexpr std::string_view triclinic_remedy =
    "only right angles are supported, so rebuild the system in an orthorhombic cell";

constexpr double angstroms_per_length(ElectrodeUnits units) {
    return units == ElectrodeUnits::atomic ? angstroms_per_bohr : 1;
}

/// Whether two files give the same edge of a box, as far as files round.
inline bool same_edge(double one, double other) {
    return std::abs(one - other) <= 1e-5 * std::abs(other);
}

/// The number after the first "step" in a title, as in "timestep = 100"; else `otherwise`.
std::int64_t step_in(std::string_view title, std::int64_t otherwise);

/// The charge of each electrode.
std::vector<double> totals_of(const ElectrodeSystem& system, std::span<const double> charges);

/// An atom's place in one of a system's two lists.
struct AtomPlace {
    std::int64_t id;
    Index place;
    bool on_electrode;
};

/// All atoms, by ascending id.
std::vector<AtomPlace> atoms_by_id(const ElectrodeInput& cell);

}  // namespace wavelane::io
