// Compiled once for each image. The build says which, through the WAVELANE_ macros.

#include "image.hpp"

#include <array>

#include "fpga/spellings.hpp"

#include "names.hpp"

// Defines `Inventory`: the kernels of this image. It includes the fingerprints of their modules.
#include WAVELANE_INVENTORY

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

template <class... Kernels>
constexpr auto make_entries(kernels::List<Kernels...> /*list*/) {
    return std::array{Entry{kernels::id_of<Kernels>,
                            kernels::Fingerprint<kernels::id_of<Kernels>.module>::value,
                            launch_erased<Kernels>}...};
}

constexpr auto entries = make_entries(Inventory{});

void load(Queue& queue) {
    if (fpga::present && queue.cached_coarse_loads && !fpga::has_cached_loads) {
        throw std::runtime_error("its image was built with WAVELANE_FPGA_CACHED_LOADS off");
    }
    queue.commands.single_task<Name<Load>>([] {}).wait_and_throw();
}

}  // namespace
}  // namespace wavelane::dpcpp

extern "C" [[gnu::visibility("default")]] const wavelane::dpcpp::Image wavelane_image{
    wavelane::dpcpp::entries, sycl::usm::alloc::WAVELANE_MEMORY, wavelane::dpcpp::load};
