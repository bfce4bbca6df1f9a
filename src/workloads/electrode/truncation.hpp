#pragma once

// What the direct sums leave out, in atomic units.

#include <cmath>

#include "wavelane/electrode.hpp"

namespace wavelane::electrode {

/// Whether the caller has fixed every parameter of the sums, so that the accuracy has no say.
inline bool has_metalwalls_sums(const ElectrodeOptions& options) {
    const EwaldSettings& ewald = options.ewald;
    return options.method != ElectrodeMethod::fast && ewald.cutoff > 0 &&
           ewald.real_tolerance > 0 && ewald.wave_tolerance > 0;
}

/// By how much the potential between two Gaussians of this spread, 1 / η², falls short of 1 / r.
inline double overlap_at(double distance, double spread) {
    return std::erfc(distance / std::sqrt(2 * spread)) / distance;
}

}  // namespace wavelane::electrode
