#pragma once

#include <span>
#include <vector>

#include "device/executor.hpp"

namespace wavelane::device {

/// An array in device memory. It starts uninitialised, and must not outlive its executor.
template <class T>
class Buffer {
public:
    Buffer() = default;
    Buffer(Executor& device, Offset size)
        : memory_(device.allocate(size * sizeof(T))), size_(size) {}
    Buffer(Executor& device, std::span<const T> host) : Buffer(device, std::ssize(host)) {
        device.copy(data(), host.data(), host.size());
    }

    static Buffer zeros(Executor& device, Offset size) {
        Buffer buffer(device, size);
        device.zero(buffer.data(), size);
        return buffer;
    }

    /// Brings the array from a device's builder to that device.
    void move_to(Executor& device) {
        if (memory_ && !device.owns(memory_)) {
            *this = Buffer(device, std::span<const T>(data(), size_));
        }
    }

    [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
    [[nodiscard]] Offset size() const { return memory_ ? size_ : 0; }
    [[nodiscard]] Offset bytes() const { return size() * Offset{sizeof(T)}; }

private:
    Executor::Memory memory_;
    Offset size_ = 0;
};

template <class T>
std::vector<T> to_host(Executor& device, const T* on_device, Offset size) {
    std::vector<T> host(size);
    device.copy(host.data(), on_device, host.size());
    return host;
}

/// A caller's array as the device sees it: the array itself if the device can reach it, else a
/// copy.
template <class T>
class Mirror {
public:
    Mirror() = default;
    Mirror(Executor& device, std::span<T> host) {
        take(device, host, [] {});
    }

    /// Stands for this array from now on. `meanwhile` runs during the copy, and must not read it.
    void take(Executor& device, std::span<T> host, const std::function<void()>& meanwhile) {
        copy_ = {};
        data_ = host.data();
        if (device.traits().shares_host_memory || device.holds(data_)) {
            meanwhile();
            return;
        }
        copy_ = {device, std::ssize(host)};
        data_ = copy_.data();
        device.copy_during(copy_.data(), host.data(), host.size_bytes(), meanwhile);
    }

    [[nodiscard]] T* data() const { return data_; }

    /// Stands for another array of the same size, at the same device address if it is a copy.
    void replace(Executor& device, std::span<T> host) {
        if (copy_.data() == nullptr) {
            *this = Mirror(device, host);
        } else {
            device.copy(copy_.data(), host.data(), copy_.size());
        }
    }

    void copy_back(Executor& device, std::span<T> host) const {
        device.copy(host.data(), copy_.data(), copy_.size());
    }

private:
    Buffer<std::remove_const_t<T>> copy_;
    T* data_ = nullptr;
};

}  // namespace wavelane::device
