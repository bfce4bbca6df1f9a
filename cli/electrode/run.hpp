#pragma once

#include "command.hpp"
#include "electrode/flags.hpp"

namespace wavelane::cli {

ExitCode run_electrode(const ElectrodeFlags& flags);

}  // namespace wavelane::cli
