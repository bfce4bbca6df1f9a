#pragma once

#include <span>

#include "io/png.hpp"
#include "wavelane/electrode.hpp"

namespace wavelane::io {

/// A panel for each electrode, with its charge per area as seen along z, and one colour scale.
Picture draw_charge_map(const ElectrodeSystem& system, std::span<const double> charges);

}  // namespace wavelane::io
