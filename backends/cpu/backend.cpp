#include <omp.h>

#include <cstdio>

#include "cpu/bulk.hpp"
#include "cpu/launchers.hpp"
#include "cpu/memory.hpp"
#include "cpu/tuned/simd.hpp"
#include "device/fingerprint.hpp"
#include "device/plugin.hpp"

namespace wavelane::cpu {
namespace {

using device::Code;

void describe(int threads, device::Text* name) {
    std::snprintf(name->data(), name->size(), "CPU, %d thread%s, %s", threads,
                  threads == 1 ? "" : "s", simd_name());
}

class CpuBackend final : public device::Backend {
public:
    explicit CpuBackend(device::BackendOptions options)
        : options_(options),
          threads_(options.threads > 0 ? options.threads : omp_get_max_threads()) {}

    [[nodiscard]] device::Traits traits() const noexcept override {
        device::Traits traits{.shares_host_memory = true,
                              .serial_workers = threads_.count(),
                              .multiplies_in_place = true,
                              .energy_source = device::EnergySource::processor};
        describe(threads_.count(), &traits.name);
        return traits;
    }
    [[nodiscard]] const char* last_error() const noexcept override { return "out of memory"; }

    Code allocate(std::size_t bytes, void** memory) noexcept override {
        *memory = pool_.allocate(bytes);
        return *memory != nullptr ? Code::ok : Code::out_of_memory;
    }
    void release(void* memory, std::size_t bytes) noexcept override {
        pool_.release(memory, bytes);
    }
    void drop_spare_memory() noexcept override { pool_.drop_spare_pages(); }
    Code zero(void* memory, std::size_t bytes) noexcept override {
        zero_bytes(threads_, memory, bytes);
        return Code::ok;
    }
    Code copy(void* to, const void* from, std::size_t bytes) noexcept override {
        copy_bytes(threads_, to, from, bytes);
        return Code::ok;
    }

    Code launch(kernels::KernelId id, const void* kernel, Index n,
                double* seconds) noexcept override {
        static const auto tables = kernels::by_module(
            []<kernels::Module Of>(kernels::ModuleTag<Of>) { return launchers<Of>(); });
        const double start = seconds != nullptr ? omp_get_wtime() : 0;
        try {
            tables[static_cast<int>(id.module)][id.place](kernel, n, threads_,
                                                          options_.portable_kernels);
        } catch (const std::bad_alloc&) {
            return Code::out_of_memory;
        }
        if (seconds != nullptr) {
            *seconds = omp_get_wtime() - start;
        }
        return Code::ok;
    }
    Code scan(Offset* counts, Index n) noexcept override {
        try {
            scan_counts(threads_, counts, n);
        } catch (const std::bad_alloc&) {
            return Code::out_of_memory;
        }
        return Code::ok;
    }
    Code wait() noexcept override { return Code::ok; }

private:
    device::BackendOptions options_;
    Threads threads_;
    MemoryPool pool_;
};

}  // namespace
}  // namespace wavelane::cpu

namespace wavelane::device {

const Plugin& cpu_plugin() {
    static constexpr Plugin plugin{
        build_fingerprint(), [](Text* /*reason*/) noexcept { return 1; },
        [](int /*ordinal*/, Text* name) noexcept { cpu::describe(omp_get_max_threads(), name); },
        [](int /*ordinal*/, const BackendOptions* options, Text* /*reason*/) noexcept -> Backend* {
            return new (std::nothrow) cpu::CpuBackend(*options);
        }};
    return plugin;
}

}  // namespace wavelane::device
