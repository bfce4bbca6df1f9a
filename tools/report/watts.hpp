#pragma once

// Joules from `--watts`, where no sensor gave any.

#include <map>
#include <string>
#include <vector>

#include "results/results.hpp"

namespace wavelane::report {

struct Wattage {
    std::string device;  ///< Empty for the only device.
    double watts = 0;
};

/// By the id of a device.
using Watts = std::map<std::string, double>;

/// "cuda" stands for each of "cuda:0", "cuda:1" and so on. Throws InputError if a wattage names
/// none of `ids`, which leave the emulators out.
Watts watts_by_device(const std::vector<Wattage>& wattages, const std::vector<std::string>& ids);

/// Whether it has a time that watts may turn into joules, and no joules from a sensor.
bool takes_watts(const results::Result& result);

/// Gives each such result its device's watts times its seconds, marked as an estimate.
void estimate_joules(const Watts& watts, results::Run& run);

}  // namespace wavelane::report
