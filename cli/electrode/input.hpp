#pragma once

#include <optional>
#include <string_view>

#include "electrode/flags.hpp"
#include "wavelane/electrode_files.hpp"

namespace wavelane::cli {

std::optional<double> finite_number(std::string_view word);

/// The cell that INPUT describes, not yet tiled, with the flags in place of what the files say.
ElectrodeInput read_input(const ElectrodeFlags& flags);

}  // namespace wavelane::cli
