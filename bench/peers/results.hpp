#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trial.hpp"

namespace wavelane::bench {

/// wavelane on a problem, and on one of about ten times the rows.
struct Scaling {
    Trial small;
    Trial large;
};

std::string table_heading();
std::string table_rows(const Trial& trial);
std::string speedup_summary(const std::vector<Trial>& trials);
std::string scaling_summary(const Scaling& scaling);

std::string results_json(const std::vector<Trial>& trials, const std::optional<Scaling>& scaling);

}  // namespace wavelane::bench
