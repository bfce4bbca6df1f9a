#pragma once

#include "estimate/model.hpp"
#include "support/json_output.hpp"

namespace wavelane::tools {

/// A table of the estimates. With `by_kernel`, each one's kernels follow it.
std::string estimate_text(const Workload& workload, const std::vector<Estimate>& estimates,
                          bool by_kernel);
Json estimate_json(const Workload& workload, const Estimate& estimate);

std::string boards_text(const std::vector<Board>& boards);

}  // namespace wavelane::tools
