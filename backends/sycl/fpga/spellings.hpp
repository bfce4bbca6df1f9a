#pragma once

// Intel's words for FPGA hardware. In an image for another device they mean nothing.

#include <sycl/sycl.hpp>

#ifdef WAVELANE_FPGA
#include <sycl/ext/intel/fpga_extensions.hpp>

/// On a loop: no iteration reads or writes memory that another one writes.
#define INDEPENDENT_ITERATIONS [[intel::ivdep]]
/// On a kernel: memory that a pointer argument reaches is changed through no other pointer.
#define DISTINCT_POINTERS [[intel::kernel_args_restrict]]
#define IN_REGISTERS [[intel::fpga_register]]
#else
#define INDEPENDENT_ITERATIONS
#define DISTINCT_POINTERS
#define IN_REGISTERS
#endif

namespace wavelane::dpcpp::fpga {

#ifdef WAVELANE_FPGA
inline constexpr bool present = true;

/// Reads through a load unit that has no cache, and so takes far less on-chip memory.
template <class T>
T load_uncached(const T* address) {
    using Unit = sycl::ext::intel::lsu<sycl::ext::intel::cache<0>>;
    return Unit::load(sycl::address_space_cast<sycl::access::address_space::global_space,
                                               sycl::access::decorated::no>(address));
}
#else
inline constexpr bool present = false;

template <class T>
T load_uncached(const T* address) {
    return *address;
}
#endif

/// Whether the image has a second copy of the coarse solve, with the compiler's own load units.
inline constexpr bool has_cached_loads = WAVELANE_CACHED_LOADS;

}  // namespace wavelane::dpcpp::fpga
