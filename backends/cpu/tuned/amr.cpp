// Highway includes this file once for each instruction set, and picks one at run time.

#include "cpu/tuned/amr.hpp"

#include <hwy/aligned_allocator.h>

#include "kernels/amr/octet_sweep.hpp"

#define HWY_DISABLED_TARGETS \
    (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tuned/amr.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wavelane::cpu::HWY_NAMESPACE {

[[gnu::flatten]] void amr_sweep_octets(const kernels::amr::Sweep& sweep, Part part,
                                       double* scratch) {
    constexpr int width = std::clamp<int>(HWY_LANES(double), 2, kernels::amr::octants);
    kernels::amr::OctetSweep<width, true> update(sweep, scratch);
    for (Index item = part.first; item < part.end; ++item) {
        update(item);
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

    void operator()(const kernels::amr::Sweep& sweep, Part part) const {
        HWY_DYNAMIC_DISPATCH(amr_sweep_octets)(sweep, part, scratch_.get() + part.number * share_);
    }

private:
    Offset share_;
    decltype(hwy::AllocateAligned<double>(0)) scratch_;
};

}  // namespace

void launch_tuned(const Team& team, const kernels::amr::Sweep& sweep, Index n) {
    const OctetSweeper sweeper(team, sweep.block);
    team.run(n, [&](Part part) { sweeper(sweep, part); });
}

void launch_tuned(const Team& team, const kernels::amr::Stages& stages, Index n) {
    run_stages(team, stages, n, OctetSweeper(team, stages.block));
}

}  // namespace wavelane::cpu
#endif
