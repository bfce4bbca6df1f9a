#include "rtl/kernels/table.hpp"

#include "rtl/kernels/launches.hpp"

namespace wavelane::rtl {
namespace {

/// A kernel has an engine if there is a `launch` for exactly its type.
template <class Kernel>
constexpr Launcher launcher_for() {
    if constexpr (requires { static_cast<void (*)(Engines&, const Kernel&, Index)>(launch); }) {
        return [](Engines& engines, const void* kernel, Index n) {
            launch(engines, *static_cast<const Kernel*>(kernel), n);
        };
    }
    return nullptr;
}

template <class... Kernels>
std::vector<Launcher> launchers_for(kernels::List<Kernels...> /*list*/) {
    return {launcher_for<Kernels>()...};
}

template <kernels::Module... Modules>
std::map<kernels::Module, std::vector<Launcher>> tables_of() {
    return {{Modules, launchers_for(kernels::KernelsOf<Modules>{})}...};
}

}  // namespace

Launcher launcher_of(kernels::KernelId id) {
    using enum kernels::Module;
    static const auto tables =
        tables_of<linalg, refinement, cg, precond, direct, amg, fields, heat, amr, electrode>();
    const auto table = tables.find(id.module);
    return table != tables.end() ? table->second[id.place] : nullptr;
}

}  // namespace wavelane::rtl
