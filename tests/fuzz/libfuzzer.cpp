// libFuzzer's entry point. The program runs the target that it is named after, as fuzz_npy.

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "targets.hpp"
#include "wavelane/error.hpp"

namespace {

const wavelane::fuzz::Target& named_target() {
    for (const wavelane::fuzz::Target& target : wavelane::fuzz::targets()) {
        if ("fuzz_" + std::string(target.name) == program_invocation_short_name) {
            return target;
        }
    }
    throw std::invalid_argument("this program has the name of no target; start it by fuzz/run.sh");
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const wavelane::fuzz::Target& target = named_target();
    try {
        target.read({reinterpret_cast<const char*>(data), size});
    } catch (const wavelane::InputError&) {
        // A refusal is a right answer.
    }
    return 0;
}
