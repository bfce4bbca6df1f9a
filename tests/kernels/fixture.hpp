#pragma once

#include <array>

#include "support/devices.hpp"
#include "support/matrices.hpp"

namespace wavelane::test {

using device::Buffer;

/// Empty, single, and sizes that no lane count or unroll factor divides.
inline constexpr std::array<Index, 5> awkward_sizes{0, 1, 37, 1031, 9001};

class KernelTest : public OnEveryDevice {
protected:
    template <class T = double>
    static Buffer<T> put(const Vector& values) {
        return {executor(), std::vector<T>(values.begin(), values.end())};
    }
    template <class T>
    static Buffer<T> put_one(const T& value) {
        return {executor(), std::span(&value, 1)};
    }
    template <class T>
    static Vector get(const Buffer<T>& buffer) {
        const auto values = device::to_host(executor(), buffer.data(), buffer.size());
        return {values.begin(), values.end()};
    }
    template <class T>
    static T get_one(const Buffer<T>& buffer) {
        return executor().read(buffer.data());
    }
};

}  // namespace wavelane::test
