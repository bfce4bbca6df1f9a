#include "device/profiler.hpp"

#include <algorithm>
#include <cmath>

namespace wavelane::device {

void Profiler::add(std::string_view name, Index size, double seconds, kernels::Cost cost) {
    Totals& totals = totals_[{name, size}];
    ++totals.calls;
    totals.seconds += seconds;
    totals.squared_seconds += seconds * seconds;
    totals.cost = totals.cost + cost;
}

std::vector<KernelProfile> Profiler::report() const {
    std::vector<KernelProfile> rows;
    for (const auto& [key, totals] : totals_) {
        const auto calls = static_cast<double>(totals.calls);
        const double mean = totals.seconds / calls;
        const double variance = std::max(0.0, totals.squared_seconds / calls - mean * mean);
        const double per_nanosecond = totals.seconds > 0 ? 1e-9 / totals.seconds : 0;
        rows.push_back({std::string(key.first), key.second, totals.calls, mean, std::sqrt(variance),
                        totals.cost.bytes * per_nanosecond, totals.cost.flops * per_nanosecond});
    }
    std::sort(rows.begin(), rows.end(), [](const KernelProfile& a, const KernelProfile& b) {
        return a.mean_seconds * a.calls > b.mean_seconds * b.calls;
    });
    return rows;
}

}  // namespace wavelane::device
