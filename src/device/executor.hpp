#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "device/plugin.hpp"
#include "device/profiler.hpp"
#include "device/stopwatch.hpp"
#include "kernels/module.hpp"
#include "wavelane/device.hpp"

namespace wavelane::device {

/// The host's side of a started device. It turns a backend's codes into exceptions.
class Executor {
public:
    Executor(std::unique_ptr<Backend> backend, std::string id, bool profile, double startup_seconds,
             int sharers = 1);

    [[nodiscard]] const DeviceInfo& info() const { return info_; }
    [[nodiscard]] const Traits& traits() const { return traits_; }
    [[nodiscard]] double startup_seconds() const { return startup_seconds_; }
    /// The ranks that use this device, and share its memory.
    [[nodiscard]] int sharers() const { return sharers_; }
    [[nodiscard]] const Profiler& profiler() const { return profiler_; }
    /// What `copy` has moved so far, in either direction.
    [[nodiscard]] std::size_t copied_bytes() const { return copied_bytes_; }

    /// See Device::warnings.
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
    void warn(std::string warning) { warnings_.push_back(std::move(warning)); }

    /// Where this device's data is built: the device itself if it runs set-up kernels, else the
    /// CPU.
    Executor& builder();

    /// Gets a kernel and its companions ready to run. The time counts as start-up.
    template <class Kernel>
    void load() {
        const Stopwatch stopwatch;
        check(backend_->load(kernels::id_of<Kernel>));
        startup_seconds_ += stopwatch.seconds();
    }

    template <class Kernel>
    void launch(Index n, const Kernel& kernel) {
        static_assert(std::is_trivially_copyable_v<Kernel>);
        double seconds = 0;
        double* timing = profiling_ ? &seconds : nullptr;
        const Code code = backend_->launch(kernels::id_of<Kernel>, &kernel, n, timing);
        check(code != Code::no_engine ? code
                                      : launch_on_host(kernels::id_of<Kernel>, Kernel::name,
                                                       &kernel, sizeof(kernel), n, timing));
        if (profiling_) {
            profiler_.add(Kernel::name, n, seconds, kernel.cost(n));
        }
    }

    /// Launches a kernel of Shape::rows over its matrix.
    template <class Kernel>
    void launch(const Kernel& kernel) {
        launch(kernel.matrix.rows, kernel);
    }

    /// Launches a reduction and waits for its result.
    template <class Kernel>
    typename Kernel::Value reduce(Index n, Kernel kernel) {
        static_assert(sizeof(typename Kernel::Value) <= result_bytes);
        if (n == 0) {
            return {};
        }
        kernel.result = static_cast<typename Kernel::Value*>(result_.get());
        launch(n, kernel);
        return read(kernel.result);
    }

    /// A place for the result of a reduction that is launched only for what it writes.
    [[nodiscard]] double* ignored_result() const { return static_cast<double*>(result_.get()); }

    template <class T>
    T read(const T* on_device) {
        T value{};
        copy(&value, on_device, 1);
        return value;
    }
    template <class T>
    void write(T* on_device, const T& value) {
        copy(on_device, &value, 1);
    }
    template <class T>
    void copy(T* to, const T* from, std::size_t count) {
        if (count > 0) {
            copied_bytes_ += count * sizeof(T);
            check(backend_->copy(to, from, count * sizeof(T)));
        }
    }
    /// Copies bytes while `work` runs, which may use the device but touches neither array.
    void copy_during(void* to, const void* from, std::size_t bytes,
                     const std::function<void()>& work);
    template <class T>
    void zero(T* memory, std::size_t count) {
        check(backend_->zero(memory, count * sizeof(T)));
    }

    /// Turns n counts into n + 1 offsets, and returns the last.
    Offset scan(Offset* counts, Index n);
    void wait() { check(backend_->wait()); }
    bool read_energy(double& joules, Text& words) { return backend_->read_energy(&joules, &words); }

    struct Release {
        Backend* backend;
        std::size_t bytes;
        void operator()(void* memory) const { backend->release(memory, bytes); }
    };
    using Memory = std::unique_ptr<void, Release>;
    Memory allocate(std::size_t bytes);
    /// For the messages of a GPU-aware MPI. It is slow, so keep what it returns.
    Memory allocate_exportable(std::size_t bytes);
    void drop_spare_memory() { backend_->drop_spare_memory(); }
    [[nodiscard]] bool holds(const void* memory) const { return backend_->holds(memory); }
    [[nodiscard]] bool is_managed(const void* memory) const { return backend_->is_managed(memory); }
    [[nodiscard]] bool owns(const Memory& memory) const {
        return memory.get_deleter().backend == backend_.get();
    }

    /// A function that does what `launches` does, by replaying it where that is quicker.
    /// `launches` must launch the same kernels each time, and neither allocate nor wait.
    std::function<void()> record(std::function<void()> launches);

    /// Calls functions that only launch kernels, and do not depend on each other. A device on which
    /// each kernel has hardware of its own runs them at once.
    void side_by_side(std::initializer_list<std::function<void()>> strands);

    /// Names work that the host does in a device's place.
    void note_host_kernel(const char* name);
    /// Of the last TimedSpan, or of everything if there was none.
    [[nodiscard]] std::optional<Simulation> simulation();

private:
    friend class TimedSpan;
    static constexpr std::size_t result_bytes = 256;

    struct Span {
        int depth = 0;
        Cycles start;
        std::optional<Cycles> end;
        std::set<std::string> host_kernels;
    };
    void begin_span();
    void end_span() noexcept;
    Code launch_on_host(kernels::KernelId id, const char* name, const void* kernel,
                        std::size_t bytes, Index n, double* seconds);

    void check(Code code) const {
        if (code != Code::ok) {
            fail(code);
        }
    }
    [[noreturn]] void fail(Code code) const;

    std::unique_ptr<Backend> backend_;
    Traits traits_;
    DeviceInfo info_;
    bool profiling_;
    double startup_seconds_;
    int sharers_;
    Profiler profiler_;
    std::size_t copied_bytes_ = 0;
    Memory result_;
    std::unique_ptr<Executor> builder_;
    Span span_;
    std::vector<std::string> warnings_;
};

}  // namespace wavelane::device
