#include "precond/front_schedule.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace wavelane::precond {

FrontSchedule::FrontSchedule(device::Executor& device, std::span<const Index> front_of) {
    const Index count = front_of.empty() ? 0 : std::ranges::max(front_of) + 1;
    std::vector<Index> starts(count + 1);
    for (const Index front : front_of) {
        widest_ = std::max(widest_, ++starts[front]);
    }
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
    starts_ = {device, starts};

    std::vector<Index> items(front_of.size());
    for (Index i = 0; i < std::ssize(front_of); ++i) {
        items[starts[front_of[i]]++] = i;
    }
    items_ = {device, items};
}

FrontSchedule FrontSchedule::of_rows(device::Executor& device, const CsrView& matrix) {
    const Index rows = matrix.rows();
    std::vector<Index> front_of(rows);
    for (Index i = 0; i < rows; ++i) {
        const Offset first = matrix.row_offsets[i];
        const auto columns = matrix.columns.subspan(first, matrix.row_offsets[i + 1] - first);
        for (const Index j : columns) {
            if (j < i) {
                front_of[i] = std::max(front_of[i], front_of[j] + 1);
            }
        }
        for (const Index j : columns) {
            if (j > i && j < rows) {
                front_of[j] = std::max(front_of[j], front_of[i] + 1);
            }
        }
    }
    return {device, front_of};
}

}  // namespace wavelane::precond
