// Compiled once for each image. The build says which, through the WAVELANE_ macros.

#include "image.hpp"

#include <array>

#include "fpga/spellings.hpp"
#include "modules.hpp"
#include "names.hpp"

#ifdef WAVELANE_SINGLE_TASK
#include "single_task.hpp"
#else
#include "parallel_for.hpp"
#endif

namespace wavelane::dpcpp {

struct Load;

namespace {

template <class Kernel>
void launch_erased(Queue& queue, const void* kernel, Index n) {
    launch(queue, *static_cast<const Kernel*>(kernel), n);
}

template <class Kernel>
constexpr Launcher launcher() {
    if constexpr (modules::WAVELANE_MODULE::find<Kernel>() >= 0) {
        return launch_erased<Kernel>;
    } else {
        return nullptr;
    }
}

template <class... Kernels>
constexpr auto make_launch_table(kernels::List<Kernels...> /*list*/) {
    return std::array{launcher<Kernels>()...};
}

constexpr auto launch_table = make_launch_table(kernels::AllKernels{});

void load(Queue& queue) {
    if (fpga::present && queue.cached_coarse_loads && !fpga::has_cached_loads) {
        throw std::runtime_error("its image was built with WAVELANE_FPGA_CACHED_LOADS off");
    }
    queue.commands.single_task<Name<Load>>([] {}).wait_and_throw();
}

}  // namespace
}  // namespace wavelane::dpcpp

extern "C" [[gnu::visibility("default")]] const wavelane::dpcpp::Image wavelane_image{
    wavelane::kernels::AllKernels::signature(), sycl::usm::alloc::WAVELANE_MEMORY,
    wavelane::dpcpp::launch_table.data(), wavelane::dpcpp::load};
