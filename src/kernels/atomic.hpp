#pragma once

// Integer atomics only: their result does not depend on the order of arrival.

#include <atomic>
#include <cstdint>

#include "kernels/kernel.hpp"

namespace wavelane::kernels {

HOST_DEVICE std::int64_t atomic_add(std::int64_t* target, std::int64_t amount) {
#ifdef __CUDA_ARCH__
    using Bits = unsigned long long;
    return static_cast<std::int64_t>(
        atomicAdd(reinterpret_cast<Bits*>(target), static_cast<Bits>(amount)));
#elif defined(WAVELANE_SERIAL_SCATTER)
    // For a device without 64-bit atomics, whose backend gives a kernel that scatters one lane.
    return (*target += amount) - amount;
#else
    return std::atomic_ref(*target).fetch_add(amount, std::memory_order_relaxed);
#endif
}

HOST_DEVICE std::int32_t atomic_add(std::int32_t* target, std::int32_t amount) {
#ifdef __CUDA_ARCH__
    return atomicAdd(target, amount);
#else
    return std::atomic_ref(*target).fetch_add(amount, std::memory_order_relaxed);
#endif
}

/// Adds to a sum in scratch memory that is read only after a barrier. A GPU has no 64-bit addition
/// there, so the halves are added apart, with the carry.
HOST_DEVICE void atomic_accumulate(std::int64_t* target, std::int64_t amount) {
#ifdef __CUDA_ARCH__
    auto* halves = reinterpret_cast<unsigned*>(target);
    const auto low = static_cast<unsigned>(amount);
    const unsigned carry = atomicAdd(halves, low) + low < low ? 1 : 0;
    atomicAdd(halves + 1, static_cast<unsigned>(amount >> 32) + carry);
#else
    atomic_add(target, amount);
#endif
}

HOST_DEVICE void atomic_or(std::int32_t* target, std::int32_t bits) {
#ifdef __CUDA_ARCH__
    atomicOr(target, bits);
#else
    std::atomic_ref(*target).fetch_or(bits, std::memory_order_relaxed);
#endif
}

/// Stores `desired` if the target holds `expected`. Returns what the target held.
HOST_DEVICE std::int32_t atomic_replace(std::int32_t* target, std::int32_t expected,
                                        std::int32_t desired) {
#ifdef __CUDA_ARCH__
    return atomicCAS(target, expected, desired);
#else
    std::atomic_ref(*target).compare_exchange_strong(expected, desired, std::memory_order_relaxed);
    return expected;
#endif
}

HOST_DEVICE void atomic_max(std::int32_t* target, std::int32_t value) {
#ifdef __CUDA_ARCH__
    atomicMax(target, value);
#else
    const std::atomic_ref shared(*target);
    std::int32_t held = shared.load(std::memory_order_relaxed);
    while (held < value && !shared.compare_exchange_weak(held, value, std::memory_order_relaxed)) {
    }
#endif
}

/// Reads a value that other lanes may be changing.
HOST_DEVICE std::int32_t atomic_load(std::int32_t* source) {
#ifdef __CUDA_ARCH__
    return *static_cast<volatile std::int32_t*>(source);
#else
    return std::atomic_ref(*source).load(std::memory_order_relaxed);
#endif
}

/// Writes a value that other lanes may be reading, or writing alike.
HOST_DEVICE void atomic_store(std::int32_t* target, std::int32_t value) {
#ifdef __CUDA_ARCH__
    *static_cast<volatile std::int32_t*>(target) = value;
#else
    std::atomic_ref(*target).store(value, std::memory_order_relaxed);
#endif
}

}  // namespace wavelane::kernels
