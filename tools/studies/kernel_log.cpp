#include "studies/kernel_log.hpp"

#include <cmath>
#include <stdexcept>

namespace wavelane::tools::studies {
namespace {

void add_calls(KernelUse& use, const KernelProfile& kernel, double calls) {
    const double seconds = calls * kernel.mean_seconds;
    use.calls += calls;
    use.seconds += seconds;
    use.bytes += 1e9 * kernel.gigabytes_per_second * seconds;
    use.flops += 1e9 * kernel.gigaflops * seconds;
}

KernelUse one_pass(const std::vector<KernelUse>& kernels, const std::vector<PhasePart>& parts) {
    KernelUse pass;
    for (const KernelUse& kernel : kernels) {
        for (const PhasePart& part : parts) {
            if (kernel.name == part.name && (part.size == 0 || kernel.size == part.size)) {
                const double share = part.launches / kernel.calls;
                pass.calls += part.launches;
                pass.seconds += share * kernel.seconds;
                pass.bytes += share * kernel.bytes;
                pass.flops += share * kernel.flops;
            }
        }
    }
    if (pass.calls == 0) {
        throw std::logic_error("none of its kernels ran");
    }
    return pass;
}

}  // namespace

std::vector<KernelUse> kernels_of(const Device& profiled, const std::function<void()>& run) {
    const std::vector<KernelProfile> before = profiled.profile();
    run();
    std::vector<KernelUse> kernels;
    for (const KernelProfile& kernel : profiled.profile()) {
        KernelUse use{kernel.name, kernel.size};
        add_calls(use, kernel, static_cast<double>(kernel.calls));
        for (const KernelProfile& earlier : before) {
            if (earlier.size == kernel.size && earlier.name == kernel.name) {
                add_calls(use, earlier, -static_cast<double>(earlier.calls));
            }
        }
        if (use.calls > 0) {
            kernels.push_back(use);
        }
    }
    return kernels;
}

void set_cost(const std::vector<KernelUse>& kernels, Result& result) {
    KernelUse all;
    for (const KernelUse& kernel : kernels) {
        all.bytes += kernel.bytes;
        all.flops += kernel.flops;
    }
    result.figures["bytes"] = std::round(all.bytes);
    result.figures["flops"] = std::round(all.flops);
}

KernelLog::KernelLog(Session& session, const Work& work) {
    const Device& device = session.profiled_device();
    batches_ = session.repeat(device,
                              {[&] { runs_.push_back(kernels_of(device, work.run)); }, work.check});
}

void KernelLog::time_phase(const std::vector<PhasePart>& parts, Result& result) const {
    std::vector<double> seconds;
    seconds.reserve(runs_.size());
    for (const std::vector<KernelUse>& kernels : runs_) {
        seconds.push_back(one_pass(kernels, parts).seconds);
    }
    result.timing = batches_.timing_of(seconds);
    set_cost({one_pass(runs_.back(), parts)}, result);
}

}  // namespace wavelane::tools::studies
