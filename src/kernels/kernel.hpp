#pragma once

// What every kernel is made of. A kernel is a struct of pointers and numbers with a `name`, a
// `shape`, a `cost(n)` and one body. It may have `bool prepare()`, which runs on a private copy
// before the body, to load device scalars; false makes the launch do nothing.

#include <cstdint>

#include "wavelane/matrix.hpp"

#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__ __forceinline__
#else
#define HOST_DEVICE [[gnu::always_inline]] inline
#endif

namespace wavelane::kernels {

enum class Shape : std::uint8_t {
    /// `operator()(i)` for every i, in any order. If items add to shared places, the kernel has a
    /// member `scatters`.
    index,
    /// `operator()(i)` gives a `Value`. They are combined by `join`, starting from `Value{}`, in
    /// an order that is fixed for a device, and left in `*result`.
    reduction,
    /// Each row of the sliced `matrix` is multiplied by `x`, and the sum given to
    /// `finish(row, sum)`. If that returns a number, the numbers are added up in `*result`.
    rows,
    /// `operator()(group, i)` is run by up to `lanes` cooperating lanes that share
    /// `scratch_bytes()` of memory. A group has `lane()`, `size()`, `sync()` and `scratch()`.
    group,
    /// `operator()(i)` for every i of `fronts`, a front at a time. Items of one front do not depend
    /// on each other, and 0, 1, 2, ... is a valid order too; backward, both orders are reversed.
    wavefront,
    /// A five-point stencil on a grid; see heat/window.hpp.
    window,
    /// A batch of mesh blocks; see amr/.
    blocks,
    /// Sums over pairs; see electrode/.
    pairs,
};

/// The items of a wavefront launch, grouped by front.
struct Fronts {
    const Index* items;
    const Index* starts;  ///< Where each front begins among the items, and where the last ends.
    Index count;
    Index widest;
    bool backward;

    /// The front that runs at a step.
    [[nodiscard]] HOST_DEVICE Index at(Index step) const {
        return backward ? count - 1 - step : step;
    }
};

/// The bytes that a launch must move, each array counted once, and its arithmetic.
struct Cost {
    double bytes = 0;
    double flops = 0;
};

constexpr Cost per_item(Index items, double bytes, double flops = 0) {
    return {items * bytes, items * flops};
}

constexpr Cost operator+(Cost a, Cost b) {
    return {a.bytes + b.bytes, a.flops + b.flops};
}

template <class Kernel>
HOST_DEVICE bool prepare(Kernel& kernel) {
    if constexpr (requires { kernel.prepare(); }) {
        return kernel.prepare();
    } else {
        return true;
    }
}

/// Reads memory through the group's own `load`, if it has one: an FPGA chooses hardware by it.
template <class Group, class T>
HOST_DEVICE T load(const Group& group, const T* address) {
    if constexpr (requires { group.load(address); }) {
        return group.load(address);
    } else {
        return *address;
    }
}

template <class T>
HOST_DEVICE T larger(T a, T b) {
    return a < b ? b : a;
}

template <class T>
HOST_DEVICE T smaller(T a, T b) {
    return b < a ? b : a;
}

/// Mixes bits by multiplying and folding, for repeatable pseudo-random choices.
HOST_DEVICE std::uint32_t scramble(std::uint32_t bits) {
    bits *= 0x9E3779B1U;
    bits ^= bits >> 15U;
    bits *= 0x85EBCA77U;
    return bits ^ (bits >> 13U);
}

/// A repeatable number in [-1, 1).
HOST_DEVICE double noise(std::uint32_t seed) {
    return static_cast<std::int32_t>(scramble(seed)) * 0x1p-31;
}

}  // namespace wavelane::kernels
