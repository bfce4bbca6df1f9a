#include "estimate/lanes.hpp"

#include <algorithm>
#include <cmath>

namespace wavelane::tools {

Area area_of(const ByKernel<int>& counts, const ByKernel<Area>& costs) {
    Area area;
    for (std::size_t kernel = 0; kernel < counts.size(); ++kernel) {
        area.luts += counts[kernel] * costs[kernel].luts;
        area.dsps += counts[kernel] * costs[kernel].dsps;
    }
    return area;
}

/// Any faster choice has another unit for the slowest kernel, so adding those misses no optimum.
std::optional<ByKernel<int>> balance_units(const ByKernel<double>& work,
                                           const ByKernel<Area>& costs, Area budget,
                                           const ByKernel<int>& most) {
    ByKernel<int> counts{};
    std::ranges::transform(work, counts.begin(), [](double own) { return own > 0 ? 1 : 0; });
    std::optional<ByKernel<int>> best;
    double least_time = HUGE_VAL;
    for (Area area = area_of(counts, costs);
         area.luts <= budget.luts && area.dsps <= budget.dsps && least_time > 0;
         area = area_of(counts, costs)) {
        ByKernel<double> times{};
        std::ranges::transform(work, counts, times.begin(),
                               [](double own, int count) { return own / std::max(count, 1); });
        const auto slowest = std::ranges::max_element(times) - times.begin();
        if (times[slowest] < least_time) {
            least_time = times[slowest];
            best = counts;
        }
        if (counts[slowest]++ == most[slowest]) {
            break;
        }
    }
    return best;
}

}  // namespace wavelane::tools
