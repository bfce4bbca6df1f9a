#pragma once

// Times single kernels within a larger piece of work, from the device's profile.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "studies/session.hpp"

namespace wavelane::tools::studies {

/// The totals of one kernel at one size.
struct KernelUse {
    std::string name;
    std::int64_t size = 0;
    double calls = 0;
    double seconds = 0;
    double bytes = 0;
    double flops = 0;
};

/// What `run` launches on a device that keeps a profile.
std::vector<KernelUse> kernels_of(const Device& profiled, const std::function<void()>& run);

/// Gives a result the bytes and flops of those kernels.
void set_cost(const std::vector<KernelUse>& kernels, Result& result);

/// One kernel's part in a phase.
struct PhasePart {
    std::string name;
    std::int64_t size = 0;  ///< 0 for whichever.
    int launches = 1;
};

class KernelLog {
public:
    /// Repeats work that runs on the session's profiled device.
    KernelLog(Session& session, const Work& work);

    /// Fills in the timing and the cost of one pass through a phase, from the parts that ran.
    void time_phase(const std::vector<PhasePart>& parts, Result& result) const;

private:
    std::vector<std::vector<KernelUse>> runs_;
    Batches batches_;
};

}  // namespace wavelane::tools::studies
