#include "report/roofs.hpp"

#include <algorithm>

namespace wavelane::report {
namespace {

/// The platform's results in a study that count, and state at least `least` of a figure.
std::vector<const Entry*> stating(const Survey& survey, const Platform& platform,
                                  std::string_view study, const std::string& figure, double least) {
    std::vector<const Entry*> found;
    for (const Job& job : survey.jobs) {
        for (const Entry& entry : job.entries) {
            if (entry.platform == &platform && entry.result->study == study && entry.counts() &&
                entry.figure(figure) >= least) {
                found.push_back(&entry);
            }
        }
    }
    return found;
}

Roof roof_of(const Survey& survey, const Platform& platform) {
    Roof roof{&platform};
    for (const Entry* entry : stating(survey, platform, "ceilings", "flops", 1)) {
        if (entry->result->workload == "peak") {
            roof.flops_per_second =
                std::max(roof.flops_per_second, entry->figure("flops") / entry->seconds());
        }
    }
    const auto raise = [&roof](const Entry& entry) {
        if (const double rate = entry.figure("bytes") / entry.seconds();
            rate > roof.bytes_per_second) {
            roof.bytes_per_second = rate;
            roof.stream = entry.result->workload;
        }
    };
    double triad_bytes = 0;
    for (const Entry* entry : stating(survey, platform, "ceilings", "bytes", 1)) {
        if (entry->result->workload == "triad") {
            triad_bytes = std::max(triad_bytes, entry->figure("bytes"));
            raise(*entry);
        }
    }
    // A triad may have to read what it overwrites, which a kernel that works in place does not.
    // Much smaller vectors may lie in a cache.
    constexpr double least_size = 0.3;
    for (const Entry* entry :
         stating(survey, platform, "vectors", "bytes", least_size * triad_bytes)) {
        if (triad_bytes > 0 && entry->result->workload != "spmv") {
            raise(*entry);
        }
    }
    return roof;
}

std::optional<double> efficiency_on(const Job& job, const Roof& roof) {
    if (const Entry* entry = fastest_with_work(job, *roof.platform)) {
        return roof.efficiency(*entry);
    }
    bool broke = false;
    for (const Entry& entry : job.entries) {
        if (entry.platform == roof.platform && !entry.is_peer()) {
            if (!entry.is_broken()) {
                return std::nullopt;
            }
            broke = true;
        }
    }
    return broke ? std::optional(0.0) : std::nullopt;
}

}  // namespace

double Roof::efficiency(const Entry& entry) const {
    return std::max(entry.figure("bytes") / bytes_per_second,
                    entry.figure("flops") / flops_per_second) /
           entry.seconds();
}

std::vector<Roof> roofs_of(const Survey& survey) {
    std::vector<Roof> roofs;
    for (const Platform& platform : survey.platforms) {
        const Roof roof = roof_of(survey, platform);
        if (roof.bytes_per_second > 0 && roof.flops_per_second > 0) {
            roofs.push_back(roof);
        }
    }
    return roofs;
}

const Entry* fastest_with_work(const Job& job, const Platform& platform) {
    const Entry* fastest = nullptr;
    for (const Entry& entry : job.entries) {
        if (entry.platform == &platform && entry.counts() && !entry.is_peer() &&
            std::max(entry.figure("bytes"), entry.figure("flops")) >= 1 &&
            (fastest == nullptr || entry.seconds() < fastest->seconds())) {
            fastest = &entry;
        }
    }
    return job.first().study == "ceilings" ? nullptr : fastest;
}

std::vector<Portability> portability_of(const Survey& survey, const std::vector<Roof>& roofs) {
    std::vector<Portability> rows;
    for (const Job& job : survey.jobs) {
        Portability row{&job};
        double inverses = 0;
        bool broke = false;
        for (const Roof& roof : roofs) {
            const std::optional<double> efficiency = efficiency_on(job, roof);
            row.efficiencies.push_back(efficiency);
            row.devices += efficiency ? 1 : 0;
            broke = broke || efficiency == 0.0;
            // Work that reuses its data beats the roof, but an efficiency ends at 1.
            inverses += efficiency > 0.0 ? 1 / std::min(*efficiency, 1.0) : 0;
        }
        if (inverses > 0) {
            row.figure = broke ? 0 : row.devices / inverses;
            rows.push_back(row);
        }
    }
    return rows;
}

}  // namespace wavelane::report
