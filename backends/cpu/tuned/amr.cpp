// Highway includes this file once for each instruction set, and picks one at run time.

#include "cpu/tuned/amr.hpp"

#include <hwy/aligned_allocator.h>

#include <array>

#include "cpu/tuned/amr_slots.hpp"

#include "cpu/tuned/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tuned/amr.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wavelane::cpu::HWY_NAMESPACE {

[[gnu::flatten]] void amr_sweep_octets(const kernels::amr::Sweep& sweep, Part part, double* scratch,
                                       const kernels::amr::Placement* placement) {
    constexpr int width = std::clamp<int>(HWY_LANES(double), 2, kernels::amr::octants);
    kernels::amr::OctetSweep<width, true> update(sweep, scratch);
    for (Index item = part.first; item < part.end; ++item) {
        update(item, placement);
    }
}

}  // namespace wavelane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavelane::cpu {

HWY_EXPORT(amr_sweep_octets);

namespace {

/// Sweeps a part, with that part's scratch.
class OctetSweeper {
public:
    OctetSweeper(const Team& team, const kernels::amr::BlockShape& block)
        : share_(Offset{kernels::amr::OctetSweep<2, true>::scratch_blocks} * block.cells()),
          scratch_(hwy::AllocateAligned<double>(share_ * team.parts())) {
        if (!scratch_) {
            throw std::bad_alloc();
        }
    }

    /// A placement serves a part of one tile.
    void operator()(const kernels::amr::Sweep& sweep, Part part,
                    const kernels::amr::Placement* placement = nullptr) const {
        HWY_DYNAMIC_DISPATCH(amr_sweep_octets)
        (sweep, part, scratch_.get() + part.number * share_, placement);
    }

private:
    Offset share_;
    decltype(hwy::AllocateAligned<double>(0)) scratch_;
};

/// Leaves out the copy that follows an odd number of sweeps.
template <class Run>
void for_each_real_sweep(const kernels::amr::Stages& stages, const Run& run) {
    stages.for_each_sweep(0, 0, [&run](const kernels::amr::Sweep& sweep) {
        if (sweep.stencil.axes != 0) {
            run(sweep);
        }
    });
}

void run_recycling(const Team& team, const kernels::amr::Stages& stages, Index n,
                   const OctetSweeper& sweeper) {
    RecyclingPart::Places before(n);
    RecyclingPart::Places after(n);
    const auto sweep_part = [&sweeper](const kernels::amr::Sweep& sweep, Part part,
                                       RecyclingPart& own, const RecyclingPart::Places& from,
                                       RecyclingPart::Places& to) {
        const auto update = [&](Index item, const kernels::amr::Placement* placement) {
            sweeper(sweep, {part.number, item, item + 1}, placement);
        };
        own.sweep(from, to, update);
    };
    if (stages.variables % team.parts() == 0) {
        // Each thread has whole variables, and waits for nobody.
        team.run(n, [&](Part part) {
            RecyclingPart own(stages, part, before);
            std::array places{&before, &after};
            for_each_real_sweep(stages, [&](const kernels::amr::Sweep& sweep) {
                sweep_part(sweep, part, own, *places[0], *places[1]);
                std::swap(places[0], places[1]);
            });
            own.return_home(*places[0]);
        });
        return;
    }
    std::vector<RecyclingPart> parts(team.parts());
    team.run(n, [&](Part part) { parts[part.number] = RecyclingPart(stages, part, before); });
    for_each_real_sweep(stages, [&](const kernels::amr::Sweep& sweep) {
        team.run(n, [&](Part part) { sweep_part(sweep, part, parts[part.number], before, after); });
        before.swap(after);
    });
    team.run(n, [&](Part part) { parts[part.number].return_home(before); });
}

/// Asks for the lines that an item writes, and for those that it reads if it begins a face.
void prefetch(const kernels::amr::PackFaces& pack, Index item) {
    constexpr int line = 8;
    const Index number = item % pack.count;
    const kernels::amr::Quarter& quarter = pack.quarters[number];
    const kernels::amr::Axis u = pack.block.axis(kernels::amr::u_axis(quarter.face / 2));
    const kernels::amr::Axis v = pack.block.axis(kernels::amr::v_axis(quarter.face / 2));
    const double* result = pack.result_of(quarter, item / pack.count);
    for (int cell = 0; cell < u.half * v.half; cell += line) {
        __builtin_prefetch(result + cell, 1);
    }
    if (number > 0 && pack.quarters[number - 1].block == quarter.block &&
        pack.quarters[number - 1].face == quarter.face) {
        return;
    }
    const double* layer = pack.layer_of(quarter, item / pack.count);
    for (int a = 0; a < u.half; ++a) {
        for (int b = 0; b < v.half; ++b) {
            __builtin_prefetch(layer + a * u.stride + b * v.stride, 0, 2);
        }
    }
}

}  // namespace

void launch_tuned(const Team& team, const kernels::amr::PackFaces& pack, Index n) {
    constexpr Index lead = 12;
    team.run(n, [&pack](Part part) {
        for (Index item = part.first; item < part.end; ++item) {
            if (lead < part.end - item) {
                prefetch(pack, item + lead);
            }
            pack.fill(item, 0, 1);
        }
    });
}

void launch_tuned(const Team& team, const kernels::amr::Sweep& sweep, Index n) {
    const OctetSweeper sweeper(team, sweep.block);
    team.run(n, [&](Part part) { sweeper(sweep, part); });
}

void launch_tuned(const Team& team, const kernels::amr::Stages& stages, Index n) {
    // Recycling pays for two copies at its end only over many sweeps, of data beyond the near
    // caches.
    constexpr int least_sweeps = 16;
    constexpr double cached_bytes = 2e6;
    const OctetSweeper sweeper(team, stages.block);
    if (stages.sweeps >= least_sweeps &&
        stages.copy().cost(n).bytes > cached_bytes * team.parts()) {
        run_recycling(team, stages, n, sweeper);
    } else {
        run_stages(team, stages, n, sweeper);
    }
}

}  // namespace wavelane::cpu
#endif
