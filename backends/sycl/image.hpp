#pragma once

// An image is a library of compiled kernels, for one kind of device, one module and one launch
// form. This is what the plugin and an image know of each other.

#include <cstddef>
#include <cstdint>
#include <span>
#include <sycl/sycl.hpp>

#include "kernels/module.hpp"
#include "wavelane/matrix.hpp"

namespace wavelane::dpcpp {

/// Room for one part of a reduction.
inline constexpr std::size_t largest_value_bytes = 128;
inline constexpr int group_lanes = 32;

struct Queue {
    sycl::queue commands;
    /// Holds a part of a reduction for each lane of `most_groups` work-groups.
    void* partials = nullptr;
    /// Zero between launches.
    Index* finished_parts = nullptr;
    Index most_groups = 1;
    bool tuned_for_cpu = false;
    bool cached_coarse_loads = false;
};

using Launcher = void (*)(Queue& queue, const void* kernel, Index n);

struct Entry {
    kernels::KernelId id;
    std::uint64_t fingerprint;  ///< Of the kernel's module.
    Launcher launcher;
};

/// What an image's `wavelane_image` symbol holds.
struct Image {
    std::span<const Entry> entries;
    /// The kind of allocation that its kernels can reach.
    sycl::usm::alloc memory;
    /// Puts the image on the device now, which SYCL would put off until the first launch.
    void (*load)(Queue& queue);

    /// Null for a kernel that the image lacks.
    [[nodiscard]] Launcher find(kernels::KernelId id) const {
        for (const Entry& entry : entries) {
            if (entry.id == id) {
                return entry.launcher;
            }
        }
        return nullptr;
    }
};

}  // namespace wavelane::dpcpp
