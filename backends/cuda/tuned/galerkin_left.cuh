#pragma once

// The second half of the Galerkin product: Pᵀ times AP. Some lanes of a warp make a row together.
// The whole warp goes through every loop, since rows that fall out of step would take turns.

#include "cuda/tuned/galerkin_right.cuh"
#include "kernels/amg/galerkin.hpp"

namespace wavelane::cuda {

/// The votes of the lanes that share a row.
template <int Lanes>
__device__ unsigned row_ballot(bool vote) {
    const unsigned first_lane = threadIdx.x % warp_lanes / Lanes * Lanes;
    return __ballot_sync(whole_warp, vote) >> first_lane & whole_warp >> (warp_lanes - Lanes);
}

/// A hash table with linear probing, which a row's lanes fill with distinct keys at a time.
template <int Lanes>
struct RowTable {
    static constexpr Index no_key = INT32_MAX;
    /// Keeps the tables of a warp in different banks, and ends a full one with no key.
    static constexpr int padding = 8;
    double* sums;
    Index* keys;
    int size;  ///< A power of two.
    int lane;

    __device__ void clear() const {
        for (int slot = lane; slot < size + padding; slot += Lanes) {
            keys[slot] = no_key;
        }
        __syncwarp();
    }

    /// False if the table is full.
    [[nodiscard]] __device__ bool add(Index key, double term) const {
        unsigned slot = key * 0x9E3779B1U >> __clz(size - 1);
        Index held = atomicCAS(keys + slot, no_key, key);
        for (int probes = 1; held != no_key && held != key; ++probes) {
            if (probes == size) {
                return false;
            }
            slot = (slot + 1) & (size - 1);
            held = atomicCAS(keys + slot, no_key, key);
        }
        sums[slot] = (held == key ? sums[slot] : 0) + term;
        return true;
    }

    /// Moves the entries to the front, with no key after them, and returns their count.
    [[nodiscard]] __device__ Index compact() const {
        Index count = 0;
        for (int slot = lane; slot < size; slot += Lanes) {
            const Index key = keys[slot];
            const double sum = key != no_key ? sums[slot] : 0;
            const unsigned used = row_ballot<Lanes>(key != no_key);
            keys[slot] = no_key;
            __syncwarp();
            if (key != no_key) {
                const int place = count + __popc(used & ((1U << lane) - 1));
                keys[place] = key;
                sums[place] = sum;
            }
            count += __popc(used);
        }
        __syncwarp();
        return count;
    }

    __device__ void store_in_order(Index count, Index* columns, double* values) const {
        for (Index k = lane; k < count; k += Lanes) {
            const Index key = keys[k];
            Index rank = 0;
            for (Index other = 0; other < count; other += 4) {
                const int4 four = *reinterpret_cast<const int4*>(keys + other);
                rank += (four.x < key) + (four.y < key) + (four.z < key) + (four.w < key);
            }
            columns[rank] = key;
            values[rank] = sums[k];
        }
    }
};

__device__ inline void prefetch(const void* address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// Adds up the rows of AP that a row of Pᵀ names. False if one is too long, or the table is full.
template <int Lanes>
__device__ bool sum_in_table(const kernels::Restriction::Row& row, const RightProduct& right,
                             const RowTable<Lanes>& table) {
    // A product with this is exact for the entries of one row, and far quicker than a division.
    constexpr unsigned shift = 20;
    const int modes = row.p.modes;
    const unsigned inverse = (1U << shift) / modes + 1;
    bool fits = true;
    for (Index k = table.lane; __any_sync(whole_warp, fits && k < row.length); k += Lanes) {
        const bool has_own = fits && k < row.length;
        const Index own_row = has_own ? row.column(k) : 0;
        prefetch(right.aggregates + Offset{own_row} * right.width);
        prefetch(right.values + Offset{own_row} * right.width * modes);
        const Index own_length = has_own ? right.lengths[own_row] : 0;
        const double own_weight = has_own ? row.value(k) : 0;
        fits &= own_length != RightProduct::too_long;
        for (int source = 0; source < Lanes; ++source) {
            const Offset start =
                Offset{__shfl_sync(whole_warp, own_row, source, Lanes)} * right.width;
            const Index entries = __shfl_sync(whole_warp, own_length, source, Lanes) * modes;
            const double weight = __shfl_sync(whole_warp, own_weight, source, Lanes);
            for (Index entry = table.lane; entry < entries; entry += Lanes) {
                const Index place = entry * inverse >> shift;
                fits &= table.add((right.aggregates[start + place] - place) * modes + entry,
                                  weight * right.values[start * modes + entry]);
            }
            __syncwarp();
        }
        fits = row_ballot<Lanes>(!fits) == 0;
    }
    return fits;
}

/// Gives each row of a warp its start. Additions to one address take turns across the whole card,
/// so the warp makes only one.
template <int Lanes>
__device__ Offset reserve_for_warp(Offset* used, Index count) {
    const int lane = threadIdx.x % warp_lanes;
    Index before = 0;
    Index total = 0;
    for (int first = 0; first < warp_lanes; first += Lanes) {
        before = lane >= first ? total : before;
        total += __shfl_sync(whole_warp, count, first);
    }
    return before + __shfl_sync(whole_warp, lane == 0 ? kernels::atomic_add(used, total) : 0, 0);
}

/// Lists the rows that it cannot make in `left_over`, after their count.
template <int Lanes>
__global__ void multiply_left(kernels::GalerkinProduct kernel, RightProduct right, int table_size,
                              Index* left_over) {
    extern __shared__ double2 shared[];
    const int tables = blockDim.x / Lanes;
    const int own = threadIdx.x / Lanes;
    const int stride = table_size + RowTable<Lanes>::padding;
    auto* sums = reinterpret_cast<double*>(shared);
    const RowTable<Lanes> table{sums + own * stride,
                                reinterpret_cast<Index*>(sums + tables * stride) + own * stride,
                                table_size, static_cast<int>(threadIdx.x % Lanes)};
    const Index number = blockIdx.x * tables + own;
    const bool exists = number < kernel.coarse_rows;
    kernels::Restriction::Row row = kernel.restriction.row(exists ? number : 0);
    row.length = exists ? row.length : 0;
    table.clear();
    const bool fits = sum_in_table(row, right, table);
    const Index count = table.compact();

    const kernels::StagedRows& out = kernel.out;
    const Offset start = reserve_for_warp<Lanes>(out.used, fits ? count : 0);
    if (exists && table.lane == 0 && fits) {
        out.starts[number] = start;
        out.ends[number] = start + count;
    } else if (exists && table.lane == 0) {
        left_over[1 + atomicAdd(left_over, 1)] = number;
    }
    if (fits && start + count <= out.capacity) {
        table.store_in_order(count, out.columns + start, out.values + start);
    }
}

}  // namespace wavelane::cuda
