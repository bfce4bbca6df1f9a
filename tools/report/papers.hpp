#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "report/verdict.hpp"

namespace wavelane::report {

/// Which of our results stand for one side of a published ratio.
struct Side {
    std::string_view workload;
    /// An empty value asks that the setting is missing.
    std::map<std::string, std::string> settings;
    /// How its device's id starts, or one of these. Empty for the device of the other side.
    std::vector<std::string_view> devices;
};

/// A ratio of two figures in a paper.
struct Published {
    std::string_view what;
    double ratio;
    std::string_view source;   ///< Its table and its hardware.
    std::string_view problem;  ///< How the name of ours must start.
    Side above;
    Side below;
    Measure measure = Measure::seconds;
};

struct Paper {
    std::string_view title;
    std::string_view study;
    std::vector<Published> ratios;
};

const std::vector<Paper>& papers();

/// Two results that count, and differ only in what a published ratio changes.
struct Pair {
    const Entry* above;
    const Entry* below;
};

/// For each device, the first pair in the files' order.
std::vector<Pair> pairs_for(const Survey& survey, const Paper& paper, const Published& published);

}  // namespace wavelane::report
