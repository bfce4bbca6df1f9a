#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "trial.hpp"

namespace wavelane::bench {

/// The peer with the quickest correct answer, or null if none gave one.
const Run* better_peer(const Trial& trial);

/// The peer's time over wavelane's. Nothing unless both gave a correct answer.
std::optional<double> speedup(const Trial& trial, const Run* peer);

/// The geometric mean of the speed-ups on those cases of a group that have one.
struct MeanSpeedup {
    std::string_view group;
    std::string_view against;
    int counted = 0;
    int group_size = 0;
    double factor = 1;
};

/// For the standard cases against the better peer, and for the unstructured ones against hypre.
std::vector<MeanSpeedup> mean_speedups(const std::vector<Trial>& trials);

}  // namespace wavelane::bench
