// The schedules other than all_blocks are the steps by which miniAMR was ported to an FPGA with
// oneAPI, at Sandia in 2020.

#include "amr/stepper.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "device/capacity.hpp"
#include "kernels/amr/list.hpp"

namespace wavelane::amr {
namespace {

using device::Buffer;
using kernels::amr::faces;
using kernels::amr::Stages;
using kernels::amr::Sweep;

/// A second copy of a batch. A GPU may keep a small batch on its chip instead, and then needs
/// room for two generations of its faces.
Offset spare_size(const State& state, const device::Traits& traits) {
    const BlockShape& shape = state.mesh.shape();
    const Offset size = state.fields.batches().front().values.size();
    const Offset two_surfaces = size / shape.cells() * 2 * shape.surface();
    return traits.busy_lanes > 0
               ? std::max(size, std::min(two_surfaces, state.fields.batch_cells()))
               : size;
}

/// Copies a tile, and appends its ghosts.
void pack(const kernels::amr::Tile& tile, double* packet) {
    packet = std::copy_n(tile.cells, tile.block.cells(), packet);
    for (int face = 0; face < faces; ++face) {
        for (int u = 0; u < tile.block.axis(kernels::amr::u_axis(face / 2)).cells(); ++u) {
            for (int v = 0; v < tile.block.axis(kernels::amr::v_axis(face / 2)).cells(); ++v) {
                *packet++ = tile.ghost(face, u, v);
            }
        }
    }
}

/// Takes tiles that are on the host through the device, a few variables of one block at a time.
class RoundTrip {
public:
    RoundTrip(device::Executor& device, const BlockShape& shape, int variables)
        : device_(device),
          variables_(variables),
          stride_(Offset{shape.cells()} + shape.surface()),
          packet_(stride_ * variables),
          sent_(device, std::ssize(packet_)),
          returned_(Buffer<double>::zeros(device, std::ssize(packet_))) {
        const std::vector<Link> links(faces, Link{kernels::amr::Across::given});
        links_ = Buffer<Link>(device, std::span(links));
    }

    /// All pointers of `on_host` but its sums are to the host's memory.
    void run(const Sweep& on_host, Index block, int first) {
        const auto item = [&](int variable) { return (first + variable) * on_host.blocks + block; };
        for (int variable = 0; variable < variables_; ++variable) {
            pack(on_host.tile(item(variable)), &packet_[variable * stride_]);
        }
        device_.copy(sent_.data(), packet_.data(), packet_.size());
        double* sums = on_host.sums != nullptr ? on_host.sums_of(item(0)) : nullptr;
        device_.launch(variables_,
                       Sweep{on_host.block, links_.data(), 0, 1, sent_.data(), returned_.data(),
                             stride_, on_host.stencil, sums, on_host.sums_stride});
        device_.copy(packet_.data(), returned_.data(), packet_.size());
        for (int variable = 0; variable < variables_; ++variable) {
            std::copy_n(&packet_[variable * stride_], on_host.block.cells(),
                        on_host.result_of(on_host.tile(item(variable))));
        }
    }

private:
    device::Executor& device_;
    int variables_;
    Offset stride_;
    std::vector<double> packet_;
    Buffer<double> sent_;
    Buffer<double> returned_;
    Buffer<Link> links_;
};

}  // namespace

Stepper::Stepper(const State& state)
    : state_(state),
      device_(device::executor_of(state.device)),
      links_(device_, state.mesh.links()),
      spare_(device_, spare_size(state, device_.traits())),
      sums_per_variable_(stages_of(state.fields.batches().front()).copy().sums_stride) {}

Stages Stepper::stages_of(const Fields::Batch& batch) const {
    const AmrOptions& options = state_.options;
    return {.block = state_.mesh.shape(),
            .links = links_.data(),
            .blocks = state_.mesh.size(),
            .variables = batch.variables,
            .field = batch.values.data(),
            .spare = spare_.data(),
            .spare_size = spare_.size(),
            .start = {options.stages_per_ts, options.checksum_freq, options.stencil == 7 ? 1 : 3}};
}

int Stepper::most_stages() const {
    // The sums should stay small beside the field, and a failed check should be noticed soon.
    constexpr Offset most = 1024;
    constexpr Offset affordable_sums = Offset{1} << 20U;
    const AmrOptions& options = state_.options;
    if (options.checksum_freq == 0) {
        return most;
    }
    const Offset sums_per_check = std::max<Offset>(
        state_.fields.batches().front().variables * sums_per_variable_, options.num_vars);
    const Offset checks = std::max<Offset>(affordable_sums / sums_per_check, 2);
    const Offset stages = checks * std::min(options.checksum_freq, options.stages_per_ts);
    return static_cast<int>(std::min(stages + stages % 2, most));
}

std::vector<double> Stepper::run(int first_stage, int count) {
    const std::span<const Fields::Batch> batches = state_.fields.batches();
    kernels::amr::Cursor start = stages_of(batches.front()).start;
    start.stage = first_stage;
    const int sweeps = count * start.sweeps_per_stage;
    Index checks = 0;
    kernels::amr::Cursor cursor = start;
    for (int sweep = 0; sweep < sweeps; ++sweep, cursor.advance()) {
        checks += cursor.is_checked() ? 1 : 0;
    }

    const Offset variables = state_.options.num_vars;
    const Buffer<double> sums(device_, checks * sums_per_variable_ * batches.front().variables);
    const Buffer<double> totals(device_, checks * variables);
    for (const Fields::Batch& batch : batches) {
        Stages stages = stages_of(batch);
        stages.start = start;
        stages.sweeps = sweeps;
        stages.sums = sums.data();
        launch(stages);
        add_up(sums.data(), checks * batch.variables, totals.data() + Offset{checks} * batch.first);
    }
    device_.wait();

    const std::vector<double> by_batch = device::to_host(device_, totals.data(), totals.size());
    std::vector<double> by_check(by_batch.size());
    const double* next = by_batch.data();
    for (const Fields::Batch& batch : batches) {
        for (Index check = 0; check < checks; ++check, next += batch.variables) {
            std::copy_n(next, batch.variables, &by_check[check * variables + batch.first]);
        }
    }
    return by_check;
}

void Stepper::add_up(const double* sums, Index rows, double* totals) {
    if (rows == 0) {
        return;
    }
    const auto ways = static_cast<Index>(std::sqrt(static_cast<double>(sums_per_variable_)));
    const Buffer<double> folded(device_, Offset{rows} * ways);
    device_.launch(rows * ways,
                   kernels::amr::FoldRows{sums, folded.data(), sums_per_variable_, ways});
    device_.launch(rows, kernels::amr::FoldRows{folded.data(), totals, ways, 1});
}

void Stepper::launch(const Stages& stages) {
    if (state_.options.schedule == AmrSchedule::all_blocks) {
        device_.launch(stages.variables * stages.blocks, stages);
    } else if (state_.options.host_copies) {
        launch_from_host(stages);
    } else {
        stages.for_each_sweep(
            0, 0, [&](const Sweep& sweep) { launch_by_block(sweep, stages.variables); });
    }
}

void Stepper::launch_by_block(Sweep sweep, int variables) {
    if (sweep.stencil.axes == 0) {
        device_.launch(variables * sweep.blocks, sweep);
        return;
    }
    const AmrSchedule schedule = state_.options.schedule;
    const int at_once = schedule == AmrSchedule::per_variable ? 1 : variables;
    const Index blocks = std::exchange(sweep.blocks, 1);
    for (sweep.first_block = 0; sweep.first_block < blocks; ++sweep.first_block) {
        for (int first = 0; first < variables; first += at_once) {
            Sweep part = sweep;
            part.from += first * sweep.variable_stride;
            part.to += first * sweep.variable_stride;
            part.sums += sweep.sums != nullptr ? first * sweep.sums_stride : 0;
            device_.launch(at_once, part);
            if (schedule != AmrSchedule::overlapped) {
                device_.wait();
            }
        }
    }
}

void Stepper::launch_from_host(const Stages& stages) {
    const Offset size = stages.variables * stages.copy().variable_stride;
    const int copies = device_.traits().shares_host_memory ? 4 : 2;
    device::require_host_memory(static_cast<double>(size) * copies * sizeof(double),
                                "Keeping the fields on the host", "Do without host copies.");
    std::vector<double> field = device::to_host(device_, stages.field, size);
    std::vector<double> spare(size);
    Stages on_host = stages;
    on_host.links = state_.mesh.links().data();
    on_host.field = field.data();
    on_host.spare = spare.data();

    const int at_once = state_.options.schedule == AmrSchedule::per_variable ? 1 : stages.variables;
    RoundTrip trip(device_, stages.block, at_once);
    on_host.for_each_sweep(0, 0, [&](const Sweep& sweep) {
        if (sweep.stencil.axes == 0) {
            std::copy_n(sweep.from, size, sweep.to);
            return;
        }
        for (Index block = 0; block < stages.blocks; ++block) {
            for (int first = 0; first < stages.variables; first += at_once) {
                trip.run(sweep, block, first);
            }
        }
    });
    device_.copy(stages.field, field.data(), field.size());
}

}  // namespace wavelane::amr
