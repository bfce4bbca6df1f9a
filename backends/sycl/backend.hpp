#pragma once

#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <new>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "device/fingerprint.hpp"
#include "device/plugin.hpp"
#include "fpga/platforms.hpp"
#include "image.hpp"
#include "runtime.hpp"

namespace wavelane::dpcpp {

using device::set_text;

inline device::EnergySource energy_source_of(const sycl::device& device) {
    using device::EnergySource;
    if (fpga::is_emulator(device) || fpga::is_simulator(device)) {
        return EnergySource::none;
    }
    if (device.is_cpu()) {
        return EnergySource::processor;
    }
    return device.is_gpu() ? EnergySource::gpu : EnergySource::board;
}

/// Where the images of a kind of device are, and how to get them.
struct ImageFamily {
    std::string name;
    std::string remedy;

    [[nodiscard]] std::filesystem::path path(const std::string& module, bool single_task) const {
        return plugin_folder() / ("libwavelane_" + name + "_" + module +
                                  (single_task ? "_single-task.so" : "_parallel-for.so"));
    }

    /// An image is never unloaded: SYCL keeps pointers into it.
    [[nodiscard]] const Image& open(const std::string& module, bool single_task) const {
        const std::filesystem::path file = path(module, single_task);
        if (!std::filesystem::exists(file)) {
            throw std::runtime_error(file.filename().string() + " is missing; " + remedy);
        }
        void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
        const auto* image = static_cast<const Image*>(
            library != nullptr ? dlsym(library, "wavelane_image") : nullptr);
        if (image == nullptr) {
            throw std::runtime_error(dlerror());
        }
        const auto is_current = [](const Entry& entry) {
            return static_cast<int>(entry.id.module) < kernels::module_count &&
                   entry.fingerprint ==
                       device::module_fingerprints.at(static_cast<int>(entry.id.module));
        };
        if (!std::ranges::all_of(image->entries, is_current)) {
            throw std::runtime_error(file.filename().string() + " is from another build; " +
                                     remedy);
        }
        return *image;
    }
};

class SyclBackend final : public device::Backend {
    using Code = device::Code;

public:
    SyclBackend(const sycl::device& device, ImageFamily family,
                const device::BackendOptions& options)
        : family_(std::move(family)),
          single_task_(options.single_task),
          image_(&family_.open(modules.front(), single_task_)),
          queue_{.commands = sycl::queue(device, rethrow_first, sycl::property::queue::in_order()),
                 .most_groups = most_groups(device),
                 .tuned_for_cpu = device.is_cpu() && !options.portable_kernels,
                 .cached_coarse_loads = options.cached_coarse_loads} {
        set_text(&traits_.name, device.get_info<sycl::info::device::name>());
        traits_.runs_setup = false;
        traits_.memory_bytes =
            static_cast<double>(device.get_info<sycl::info::device::global_mem_size>());
        traits_.energy_source = energy_source_of(device);
        if (device.has(sycl::aspect::ext_intel_pci_address)) {
            set_text(&traits_.pci_address,
                     device.get_info<sycl::ext::intel::info::device::pci_address>());
        }
        image_->load(queue_);
        const std::size_t partial_bytes = largest_value_bytes * group_lanes * queue_.most_groups;
        if (allocate(partial_bytes + sizeof(Index), &queue_.partials) != Code::ok) {
            throw std::bad_alloc();
        }
        queue_.finished_parts =
            static_cast<Index*>(queue_.partials) + partial_bytes / sizeof(Index);
        queue_.commands.memset(queue_.finished_parts, 0, sizeof(Index));
    }
    ~SyclBackend() override { release(queue_.partials, 0); }

    [[nodiscard]] device::Traits traits() const noexcept override { return traits_; }
    [[nodiscard]] const char* last_error() const noexcept override { return error_.data(); }

    Code allocate(std::size_t bytes, void** memory) noexcept override {
        return guarded([&] {
            *memory = sycl::malloc(bytes, queue_.commands, image_->memory);
            if (*memory == nullptr) {
                throw std::bad_alloc();
            }
        });
    }
    void release(void* memory, std::size_t /*bytes*/) noexcept override {
        guarded([&] {
            queue_.commands.wait();
            sycl::free(memory, queue_.commands);
        });
    }
    Code zero(void* memory, std::size_t bytes) noexcept override {
        return bytes > 0 ? guarded([&] { queue_.commands.memset(memory, 0, bytes); }) : Code::ok;
    }
    Code copy(void* to, const void* from, std::size_t bytes) noexcept override {
        return guarded([&] { queue_.commands.memcpy(to, from, bytes).wait_and_throw(); });
    }

    Code load(kernels::KernelId id) noexcept override {
        return guarded([&] { find_launcher(id); });
    }
    Code launch(kernels::KernelId id, const void* kernel, Index n,
                double* seconds) noexcept override {
        return guarded([&] {
            const Launcher launcher = find_launcher(id);
            if (seconds == nullptr) {
                launcher(queue_, kernel, n);
                return;
            }
            using Clock = std::chrono::steady_clock;
            queue_.commands.wait_and_throw();
            const auto start = Clock::now();
            launcher(queue_, kernel, n);
            queue_.commands.wait_and_throw();
            *seconds = std::chrono::duration<double>(Clock::now() - start).count();
        });
    }
    Code scan(Offset* /*counts*/, Index /*n*/) noexcept override {
        set_text(&error_, "it runs no set-up kernels");
        return Code::failed;
    }
    Code wait() noexcept override {
        return guarded([&] { queue_.commands.wait_and_throw(); });
    }

    /// Each strand is a queue of its own. The kernels of an FPGA's image run at once if they come
    /// from different queues.
    Code use_strand(int strand) noexcept override {
        return guarded([&] {
            while (std::ssize(strands_) <= strand) {
                strands_.emplace_back(queue_.commands.get_context(), queue_.commands.get_device(),
                                      rethrow_first, sycl::property::queue::in_order());
            }
            const bool forks = queue_.commands == strands_.front();
            queue_.commands = strands_[strand];
            if (forks || strand == 0) {
                wait_for_strands();
            }
        });
    }

private:
    static constexpr std::array modules{WAVELANE_MODULES};

    static void rethrow_first(const sycl::exception_list& errors) {
        if (errors.size() > 0) {
            std::rethrow_exception(*errors.begin());
        }
    }

    static Index most_groups(const sycl::device& device) {
        const auto units = device.get_info<sycl::info::device::max_compute_units>();
        return static_cast<Index>(units) * 8;
    }

    /// An FPGA holds one image at a time, so the current one stays until it lacks a kernel. An
    /// image that was never built is no obstacle to the others.
    Launcher find_launcher(kernels::KernelId id) {
        if (const Launcher launcher = image_->find(id)) {
            return launcher;
        }
        for (const char* module : modules) {
            if (!std::filesystem::exists(family_.path(module, single_task_))) {
                continue;
            }
            if (const Image& other = family_.open(module, single_task_);
                other.find(id) != nullptr) {
                wait_for_strands();
                other.load(queue_);
                image_ = &other;
                return other.find(id);
            }
        }
        throw std::runtime_error("the image for this work is missing; " + family_.remedy);
    }

    void wait_for_strands() {
        for (sycl::queue& strand : strands_) {
            strand.wait_and_throw();
        }
    }

    template <class Work>
    Code guarded(const Work& work) noexcept {
        try {
            work();
            return Code::ok;
        } catch (const std::bad_alloc&) {
            return Code::out_of_memory;
        } catch (const std::exception& error) {
            set_text(&error_, error.what());
            return Code::failed;
        }
    }

    ImageFamily family_;
    bool single_task_;
    const Image* image_;
    Queue queue_;
    std::vector<sycl::queue> strands_{queue_.commands};
    device::Traits traits_;
    device::Text error_{};
};

}  // namespace wavelane::dpcpp
