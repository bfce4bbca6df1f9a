#include "support/device_choice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/spelling.hpp"
#include "wavelane/error.hpp"

namespace wavelane::tools {

DeviceChoice::DeviceChoice(const CommonFlags& flags) : options_(flags.device_options) {
    const std::string id = lower_case(flags.device);
    if (id == "auto") {
        return;
    }
    try {
        named_ = Device::open(id, options_);
    } catch (const InputError& error) {
        const std::string kind = id.substr(0, id.find_last_not_of(":0123456789") + 1);
        const std::vector<std::string> kinds{"auto",     "cuda", "cpu",     "sycl:cpu",
                                             "sycl:gpu", "fpga", "fpga-emu"};
        throw InputError(fmt::format("{}.{}", error.what(), did_you_mean(kind, kinds)));
    }
}

Device DeviceChoice::for_work(double nonzeros) const {
    constexpr double most_nonzeros = 1e18;
    return named_
               ? *named_
               : Device::best_for(static_cast<Offset>(std::min(nonzeros, most_nonzeros)), options_);
}

Device DeviceChoice::or_cpu() const {
    return named_ ? *named_ : Device::open("cpu", options_);
}

}  // namespace wavelane::tools
