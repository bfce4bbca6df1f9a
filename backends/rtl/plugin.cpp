#include <cstdio>
#include <cstdlib>
#include <exception>

#include "device/fingerprint.hpp"
#include "rtl/driver/backend.hpp"
#include "rtl/simulation/simulator.hpp"
#include "rtl/xrt/xrt_board.hpp"

namespace wavelane::rtl {
namespace {

using device::Backend;
using device::BackendOptions;
using device::set_text;
using device::Text;

/// Gives the cause of a failure in `reason`, and zero or null for the result.
template <class Work>
auto or_reason(Text* reason, const Work& work) noexcept -> decltype(work()) {
    try {
        return work();
    } catch (const std::exception& error) {
        set_text(reason, error.what());
        return {};
    }
}

constexpr device::Plugin simulation{
    device::build_fingerprint(), [](Text* /*reason*/) noexcept { return 1; },
    [](int /*ordinal*/, Text* name) noexcept {
        std::snprintf(name->data(), name->size(), "RTL simulation of a %s",
                      simulated_board.description);
    },
    [](int /*ordinal*/, const BackendOptions* /*options*/, Text* reason) noexcept -> Backend* {
        return or_reason(reason, [] {
            return make_backend(make_simulator(make_solver_model(), make_model, simulated_board))
                .release();
        });
    }};

constexpr device::Plugin boards{
    device::build_fingerprint(),
    [](Text* reason) noexcept {
        set_text(reason, "XRT finds no board");
        return or_reason(reason, count_xrt_boards);
    },
    [](int ordinal, Text* name) noexcept {
        set_text(name, or_reason(name, [&] { return xrt_board_name(ordinal); }));
    },
    [](int ordinal, const BackendOptions* /*options*/, Text* reason) noexcept -> Backend* {
        return or_reason(reason, [&] {
            const char* image = std::getenv("WAVELANE_XCLBIN");
            return make_backend(
                       open_xrt_board(ordinal, image != nullptr ? image : "wavelane.xclbin"))
                .release();
        });
    }};

}  // namespace
}  // namespace wavelane::rtl

extern "C" {
[[gnu::visibility("default")]] extern const wavelane::device::Plugin wavelane_fpga_sim =
    wavelane::rtl::simulation;
[[gnu::visibility("default")]] extern const wavelane::device::Plugin wavelane_xrt =
    wavelane::rtl::boards;
}
