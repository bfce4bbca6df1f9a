#pragma once

#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/kernel.hpp"
#include "wavelane/device.hpp"

namespace wavelane::device {

/// Timings by kernel and size, so that the levels of a hierarchy are told apart.
class Profiler {
public:
    void add(std::string_view name, Index size, double seconds, kernels::Cost cost);
    [[nodiscard]] std::vector<KernelProfile> report() const;

private:
    struct Totals {
        std::int64_t calls = 0;
        double seconds = 0;
        double squared_seconds = 0;
        kernels::Cost cost;
    };
    std::map<std::pair<std::string_view, Index>, Totals> totals_;
};

}  // namespace wavelane::device
