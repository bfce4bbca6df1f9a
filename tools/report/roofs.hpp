#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/survey.hpp"

namespace wavelane::report {

/// What a device can do at best, by its own streams and peak (Williams, Waterman and Patterson's
/// roofline model).
struct Roof {
    const Platform* platform;
    double bytes_per_second = 0;
    double flops_per_second = 0;
    std::string stream = "triad";  ///< The workload that moved the bytes fastest.

    /// The least time that the roof allows for the entry's bytes and flops, over its time.
    [[nodiscard]] double efficiency(const Entry& entry) const;
};

/// For each hardware device that has both ceilings.
std::vector<Roof> roofs_of(const Survey& survey);

/// The platform's fastest result that counts and states its work. Null for a ceiling itself.
const Entry* fastest_with_work(const Job& job, const Platform& platform);

struct Portability {
    const Job* job;
    /// For each roof. Nothing if that device did not run the job, and 0 if it never got it right.
    std::vector<std::optional<double>> efficiencies;
    int devices = 0;
    double figure = 0;
};

/// Pennycook, Sewall and Lee's metric: the harmonic mean of the architectural efficiencies.
std::vector<Portability> portability_of(const Survey& survey, const std::vector<Roof>& roofs);

}  // namespace wavelane::report
