#pragma once

#include <vector>

#include "command.hpp"
#include "report/watts.hpp"

namespace wavelane::cli {

/// `--watts [DEVICE=]W` of `bench` and `report`, which may be repeated.
void add_watts_by_device(CLI::App& command, std::vector<report::Wattage>& wattages);

}  // namespace wavelane::cli
