#pragma once

// The boundary between the library and a backend. Only plain data and codes cross it.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "kernels/module.hpp"
#include "wavelane/matrix.hpp"

namespace wavelane::device {

enum class Code : std::uint8_t {
    ok,
    out_of_memory,
    failed,
    no_engine,  ///< The kernel did not run. The host may run it after `Backend::lend_to_host`.
};

using Text = std::array<char, 256>;

/// Cuts off what does not fit.
inline void set_text(Text* text, std::string_view words) {
    (*text)[words.copy(text->data(), text->size() - 1)] = '\0';
}

struct BackendOptions {
    int threads = 0;
    bool portable_kernels = false;
    bool single_task = false;
    bool cached_coarse_loads = false;
};

/// Where the energy that a device uses can be read.
enum class EnergySource : std::uint8_t {
    none,       ///< It is emulated or simulated.
    processor,  ///< Linux powercap.
    backend,    ///< Backend::read_energy.
    gpu,        ///< The hwmon sensor at its PCI address.
    board,      ///< Likewise, or that of the machine's only board controller.
};

/// What algorithms may ask of a device.
struct Traits {
    Text name{};
    /// Kernels can read and write the host's arrays.
    bool shares_host_memory = false;
    /// Its memory is of the kind that a CUDA-aware MPI reaches.
    bool cuda_memory = false;
    /// Threads that are each fast at a long serial loop; 0 where there are none.
    int serial_workers = 0;
    /// Lanes that a launch needs to keep the device busy; 0 where threads run lanes in turn.
    Index busy_lanes = 0;
    /// It has the set-up kernels and `scan`. If not, data is built on the CPU and moved over.
    bool runs_setup = true;
    /// Kernels of Shape::rows may be given a matrix in place (kernels::Sliced::in_place).
    bool multiplies_in_place = false;
    /// Its hardware is a fixed set of engines. They solve sparse systems in double, by products
    /// alone, and read a vector through a small window. The host runs any other kernel.
    bool has_engines = false;
    /// Of a device that has memory of its own.
    double memory_bytes = 0;
    EnergySource energy_source = EnergySource::none;
    /// Such as 0000:3b:00.0; empty if it is not known.
    Text pci_address{};
};

/// What a simulated device has done since it was started.
struct Cycles {
    std::int64_t elapsed = 0;
    double useful = 0;  ///< Each cycle counts with the share of lanes that did useful work in it.
    Text memory_model{};
};

/// A started device with one queue. Work may finish after the call that asked for it.
class Backend {
public:
    Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend() = default;

    [[nodiscard]] virtual Traits traits() const noexcept = 0;
    /// The cause of the last code that was not `ok`.
    [[nodiscard]] virtual const char* last_error() const noexcept = 0;

    virtual Code allocate(std::size_t bytes, void** memory) noexcept = 0;
    /// Memory that the other processes of a node can map, as a GPU-aware MPI does with messages.
    virtual Code allocate_exportable(std::size_t bytes, void** memory) noexcept {
        return allocate(bytes, memory);
    }
    virtual void release(void* memory, std::size_t bytes) noexcept = 0;
    /// Gives back the released memory that it keeps for later allocations.
    virtual void drop_spare_memory() noexcept {}
    virtual Code zero(void* memory, std::size_t bytes) noexcept = 0;
    /// Either side may be on the host, and can be used as soon as this returns.
    virtual Code copy(void* to, const void* from, std::size_t bytes) noexcept = 0;
    /// The same, but the copy may go on beside later work until `finish_copy`.
    virtual Code start_copy(void* to, const void* from, std::size_t bytes) noexcept {
        return copy(to, from, bytes);
    }
    virtual Code finish_copy() noexcept { return Code::ok; }

    /// Whether a caller's array is in this device's own memory. If so, it waits for whatever else
    /// the process has asked of the device, which may still be writing it.
    virtual bool holds(const void* /*memory*/) noexcept { return false; }
    /// Whether an array that it holds is also the host's, as CUDA's managed memory is.
    virtual bool is_managed(const void* /*memory*/) noexcept { return false; }

    /// Does now whatever the first launch of a kernel would have to.
    virtual Code load(kernels::KernelId /*id*/) noexcept { return Code::ok; }
    /// Runs a kernel. Given `seconds`, it waits and times it.
    virtual Code launch(kernels::KernelId id, const void* kernel, Index n,
                        double* seconds) noexcept = 0;
    /// Lets the host read and write every array that a kernel points into.
    virtual Code lend_to_host(const void* /*kernel*/, std::size_t /*bytes*/) noexcept {
        return Code::failed;
    }
    /// Replaces n counts by their exclusive prefix sums, and puts the total after them.
    virtual Code scan(Offset* counts, Index n) noexcept = 0;
    virtual Code wait() noexcept = 0;

    /// Puts the next launches on a strand, from 1, that may run beside the others. Strand 0 is the
    /// usual queue: it comes before the strands, and going back to it joins them.
    virtual Code use_strand(int /*strand*/) noexcept { return Code::ok; }

    /// Starts to record launches in place of running them. False if replaying would gain nothing.
    virtual bool begin_recording() noexcept { return false; }
    virtual Code end_recording(void** /*recording*/) noexcept { return Code::failed; }
    virtual Code replay(void* /*recording*/) noexcept { return Code::failed; }
    virtual void discard(void* /*recording*/) noexcept {}

    /// False unless the device is simulated. Work that is still queued does not count.
    virtual bool read_cycles(Cycles* /*cycles*/) noexcept { return false; }

    /// Reads a counter of joules that never wraps, and gives its name or why that failed.
    virtual bool read_energy(double* /*joules*/, Text* /*words*/) noexcept { return false; }
};

/// What a plugin's `wavelane_plugin` symbol holds.
struct Plugin {
    std::uint64_t fingerprint;  ///< build_fingerprint(). It stays first, for every build to read.
    /// The number of devices. If there is none, `reason` says why.
    int (*count_devices)(Text* reason) noexcept;
    void (*device_name)(int ordinal, Text* name) noexcept;
    /// A backend that the caller deletes, or null and a reason.
    Backend* (*open)(int ordinal, const BackendOptions* options, Text* reason) noexcept;
};

}  // namespace wavelane::device
