#pragma once

#include <string>
#include <vector>

#include "wavelane/electrode.hpp"

namespace wavelane {

/// Why `direct` or `matrix` may converge to charges that are not the physical ones, with a remedy
/// for each reason. Throws InputError if the system or the options are not valid.
std::vector<std::string> electrode_warnings(const ElectrodeSystem& system,
                                            const ElectrodeOptions& options);

}  // namespace wavelane
