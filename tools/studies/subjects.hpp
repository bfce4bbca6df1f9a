#pragma once

#include <string>
#include <vector>

#include "studies/request.hpp"
#include "studies/studies.hpp"

namespace wavelane::tools::studies {

struct NamedSystem {
    std::string name;
    LinearSystem system;
};

/// What is to be measured on each device.
struct Subjects {
    std::vector<Study> studies;
    std::vector<NamedSystem> systems;
};

/// Tells studies from matrices, and reads those. Throws InputError.
Subjects load_subjects(const Request& request);

}  // namespace wavelane::tools::studies
