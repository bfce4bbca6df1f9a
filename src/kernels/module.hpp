#pragma once

// Kernels come in modules, each with a list. Code that uses one module is compiled without the
// others, and an FPGA image stays valid while only those change.

#include <array>
#include <cstdint>
#include <utility>

#include "kernels/type_list.hpp"

namespace wavelane::kernels {

/// Each is a folder here.
enum class Module : std::uint8_t {
    comm,
    linalg,
    refinement,
    cg,
    krylov,
    precond,
    direct,
    amg,
    fields,
    hpcg,
    heat,
    amr,
    electrode,
    ceilings
};
inline constexpr int module_count = static_cast<int>(Module::ceilings) + 1;

template <Module Of>
struct ModuleTag {};

/// What `entry(ModuleTag<module>())` gives for each module, in their order.
template <class Entry>
constexpr auto by_module(Entry entry) {
    return [entry]<int... Number>(std::integer_sequence<int, Number...> /*numbers*/) {
        return std::array{entry(ModuleTag<static_cast<Module>(Number)>())...};
    }
    (std::make_integer_sequence<int, module_count>());
}

/// A module's `list.hpp` derives this from the List of all its kernels.
template <Module>
struct KernelsOf;

struct KernelId {
    Module module;
    int place;  ///< In the module's list.

    bool operator==(const KernelId&) const = default;
};

template <class Kernel, Module Of>
concept InModule = KernelsOf<Of>::template find<Kernel>() >= 0;

/// Specialised by each module's `list.hpp`. If it is incomplete, add the kernel to a list.
template <class Kernel>
struct Identity;

template <Module Of, class Kernel>
struct IdentityIn {
    static constexpr KernelId id{Of, KernelsOf<Of>::template find<Kernel>()};
};

template <class Kernel>
inline constexpr KernelId id_of = Identity<Kernel>::id;

/// A digest of the code that a module's list includes. It exposes a plugin from another build,
/// whose kernels may have other fields. The build defines it, in `fingerprints/MODULE.hpp`.
template <Module>
struct Fingerprint;

}  // namespace wavelane::kernels
