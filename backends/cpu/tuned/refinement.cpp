#include "cpu/tuned/refinement.hpp"

namespace wavelane::cpu {
namespace {

using kernels::CompensatedResidual;

#ifdef __x86_64__
[[gnu::target_clones("default", "fma")]]
#endif
kernels::ResidualSums
compensated_sums(const CompensatedResidual kernel, Part part) {
    kernels::ResidualSums sums{};
    for (Index i = part.first; i < part.end; ++i) {
        sums = CompensatedResidual::join(sums, kernel(i));
    }
    return sums;
}

}  // namespace

void launch_tuned(const Team& team, const CompensatedResidual& kernel, Index n) {
    *kernel.result = team.reduce<kernels::ResidualSums>(
        n, [&](Part part) { return compensated_sums(kernel, part); },
        [](const auto& a, const auto& b) { return CompensatedResidual::join(a, b); });
}

}  // namespace wavelane::cpu
