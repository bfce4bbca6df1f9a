#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>

#include "cpu/team.hpp"
#include "kernels/amg/galerkin.hpp"

namespace wavelane::cpu {

template <class T>
using Zeroed = std::unique_ptr<T, void (*)(void*)>;

/// An array of zeros whose untouched pages take no memory.
template <class T>
Zeroed<T> make_zeroed(Offset size) {
    Zeroed<T> array(static_cast<T*>(std::calloc(size, sizeof(T))), std::free);
    if (!array) {
        throw std::bad_alloc();
    }
    return array;
}

/// Sorts distinct keys. For a short row, counting the smaller ones vectorises, and beats a sort's
/// mispredicted branches.
inline void sort_keys(std::span<const Index> keys, Index* sorted) {
    constexpr std::size_t short_row = 128;
    if (keys.size() > short_row) {
        std::sort(sorted, std::copy(keys.begin(), keys.end(), sorted));
        return;
    }
    for (const Index key : keys) {
        Index rank = 0;
        for (const Index other : keys) {
            rank += other < key ? 1 : 0;
        }
        sorted[rank] = key;
    }
}

void multiply_scalars(const kernels::GalerkinProduct& kernel, Part aggregates);
void multiply_blocks(const kernels::GalerkinProduct& kernel, Part aggregates);

}  // namespace wavelane::cpu
