#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "wavelane/electrode_files.hpp"

namespace wavelane::io::metalwalls {

struct Species {
    std::int64_t line = 0;
    std::string name;
    std::int64_t count = 0;
    bool gaussian = false;
    ElectrodeAtom atom{.electrode = -1};  ///< What its atoms share; of a point, only the charge.
};

/// What runtime.inpt says.
struct Runtime {
    ElectrodeInput input;  ///< Without atoms, and with a box of zeros if the file gives none.
    std::vector<Species> species;
};

Runtime read_runtime(const std::filesystem::path& path);

}  // namespace wavelane::io::metalwalls
