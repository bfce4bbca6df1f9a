#pragma once

#include "electrode/flags.hpp"
#include "wavelane/electrode_files.hpp"

namespace wavelane::cli {

/// The cell that INPUT describes, not yet tiled, with the flags in place of what the files say.
ElectrodeInput read_input(const ElectrodeFlags& flags);

/// INPUT or, where that is one of MetalWalls' two files, their folder.
std::string input_source(const ElectrodeFlags& flags);

}  // namespace wavelane::cli
