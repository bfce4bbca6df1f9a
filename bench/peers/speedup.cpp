#include "speedup.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "cases.hpp"

namespace wavelane::bench {
namespace {

const Run* hypre_of(const Trial& trial) {
    return trial.hypre ? &*trial.hypre : nullptr;
}

MeanSpeedup mean_over(std::string_view group, std::span<const std::string_view> cases,
                      const std::vector<Trial>& trials, const Run* (*peer_of)(const Trial&)) {
    MeanSpeedup mean{.group = group, .group_size = static_cast<int>(cases.size())};
    double product = 1;
    for (const std::string_view source : cases) {
        const auto trial = std::ranges::find(trials, source, &Trial::source);
        const Run* peer = trial == trials.end() ? nullptr : peer_of(*trial);
        if (peer == nullptr) {
            continue;
        }
        if (const std::optional<double> factor = speedup(*trial, peer)) {
            const bool one_peer = mean.counted == 0 || mean.against == peer->solver;
            mean.against = one_peer ? peer->solver : "the better peer";
            product *= *factor;
            mean.factor = std::pow(product, 1.0 / ++mean.counted);
        }
    }
    return mean;
}

}  // namespace

const Run* better_peer(const Trial& trial) {
    const Run* best = nullptr;
    for (const std::optional<Run>* peer : {&trial.hypre, &trial.amgcl}) {
        if (*peer && (*peer)->correct() && (best == nullptr || (*peer)->beats(*best))) {
            best = &**peer;
        }
    }
    return best;
}

std::optional<double> speedup(const Trial& trial, const Run* peer) {
    if (peer == nullptr || !peer->correct() || !trial.wavelane || !trial.wavelane->correct()) {
        return std::nullopt;
    }
    return peer->measured.total_seconds() / trial.wavelane->measured.total_seconds();
}

std::vector<MeanSpeedup> mean_speedups(const std::vector<Trial>& trials) {
    std::vector means{mean_over("standard", standard_cases, trials, better_peer),
                      mean_over("unstructured", unstructured_cases, trials, hypre_of)};
    std::erase_if(means, [](const MeanSpeedup& mean) { return mean.counted == 0; });
    return means;
}

}  // namespace wavelane::bench
