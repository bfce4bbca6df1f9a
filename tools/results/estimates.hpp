#pragma once

#include "results/object.hpp"
#include "results/results.hpp"

namespace wavelane::results {

/// The JSON of `wavelane estimate` as a run whose devices are boards. Throws InputError.
Run read_estimates(const Object& file, const std::string& file_name);

}  // namespace wavelane::results
