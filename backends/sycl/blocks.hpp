#pragma once

// How Shape::blocks maps onto work-items.

#include <algorithm>

#include "fpga/spellings.hpp"
#include "image.hpp"
#include "kernels/amr/octet_sweep.hpp"
#include "names.hpp"

namespace wavelane::dpcpp {

struct Columns;
struct PieceSums;
struct Octets;

inline std::size_t whole_groups(std::size_t items) {
    return (items + group_lanes - 1) / group_lanes * group_lanes;
}

/// A work-item for each column. Sums take a second launch, and so neither barriers nor atomics.
inline void run_columns(Queue& queue, const kernels::amr::Sweep sweep, Index n) {
    const Offset columns = Offset{n} * sweep.columns();
    queue.commands.parallel_for<Name<Columns>>(
        sycl::nd_range<1>(whole_groups(columns), group_lanes), [=](sycl::nd_item<1> item) {
            if (const auto number = static_cast<Offset>(item.get_global_id(0)); number < columns) {
                sweep.update(sweep.tile(static_cast<Index>(number / sweep.columns())),
                             static_cast<int>(number % sweep.columns()));
            }
        });
    if (sweep.sums == nullptr) {
        return;
    }
    const Offset pieces = Offset{n} * sweep.pieces();
    queue.commands.parallel_for<Name<PieceSums>>(
        sycl::nd_range<1>(whole_groups(pieces), group_lanes), [=](sycl::nd_item<1> item) {
            const auto number = static_cast<Offset>(item.get_global_id(0));
            if (number >= pieces) {
                return;
            }
            const auto tile = static_cast<Index>(number / sweep.pieces());
            const auto piece = static_cast<int>(number % sweep.pieces());
            const double* cells = sweep.result_of(sweep.tile(tile));
            const Offset size = sweep.block.cells();
            double sum = 0;
            for (Offset cell = size * piece / sweep.pieces();
                 cell < size * (piece + 1) / sweep.pieces(); ++cell) {
                sum += cells[cell];
            }
            sweep.sums_of(tile)[piece] = sum;
        });
}

/// On a CPU a work-item takes a run of tiles, with explicit vectors. False if its scratch would not
/// fit in local memory.
template <class Update>
bool run_octets(Queue& queue, const kernels::amr::Sweep sweep, Index n) {
    // Waking a thread costs about as much as moving this many bytes.
    constexpr double bytes_per_part = 128 * 1024;
    const std::size_t scratch_size = std::size_t{Update::scratch_blocks} * sweep.block.cells();
    if (scratch_size * sizeof(double) >
        queue.commands.get_device().get_info<sycl::info::device::local_mem_size>()) {
        return false;
    }
    const auto parts = static_cast<Offset>(
        std::clamp<double>(sweep.cost(n).bytes / bytes_per_part, 1, queue.most_groups));
    queue.commands.submit([&](sycl::handler& handler) {
        const sycl::local_accessor<double> scratch(scratch_size, handler);
        handler.parallel_for<Name<Octets>>(
            sycl::nd_range<1>(parts, 1),
            [=](sycl::nd_item<1> item) [[sycl::reqd_work_group_size(1)]] {
                const auto part = static_cast<Offset>(item.get_group(0));
                Update update(sweep, &scratch[0]);
                for (Offset tile = n * part / parts; tile < n * (part + 1) / parts; ++tile) {
                    update(static_cast<Index>(tile));
                }
            });
    });
    return true;
}

inline void launch(Queue& queue, const kernels::amr::Sweep& sweep, Index n) {
    if constexpr (!fpga::present) {
        if (queue.tuned_for_cpu &&
            run_octets<kernels::amr::OctetSweep<4, false>>(queue, sweep, n)) {
            return;
        }
    }
    run_columns(queue, sweep, n);
}

}  // namespace wavelane::dpcpp
