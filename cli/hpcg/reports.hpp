#pragma once

#include <string>

#include "energy_report.hpp"
#include "wavelane/hpcg.hpp"

namespace wavelane::cli {

struct FinishedHpcg {
    const CommonFlags& flags;
    const Device& device;
    const HpcgResult& result;
    const EnergyReport& energy;
};

std::string text_report(const FinishedHpcg& run);
std::string json_report(const FinishedHpcg& run);

/// `Section::Key=value` lines, which tools that read the reference code's report can search.
std::string keyed_report(const FinishedHpcg& run);

}  // namespace wavelane::cli
