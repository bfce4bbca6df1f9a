#pragma once

#include <cstdint>

#include "fingerprints/all.hpp"
#include "kernels/module.hpp"

namespace wavelane::device {

inline constexpr auto module_fingerprints = kernels::by_module(
    []<kernels::Module Of>(kernels::ModuleTag<Of>) { return kernels::Fingerprint<Of>::value; });

/// Tells whether a plugin was built from the same interface and kernels. See Fingerprints.cmake.
constexpr std::uint64_t build_fingerprint() {
    constexpr std::uint64_t odd_multiplier = 131;
    std::uint64_t hash = kernels::interface_fingerprint;
    for (const std::uint64_t fingerprint : module_fingerprints) {
        hash = hash * odd_multiplier + fingerprint;
    }
    return hash;
}

}  // namespace wavelane::device
