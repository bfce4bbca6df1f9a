#pragma once

#include "wavelane/electrode.hpp"
#include "workloads/electrode/share.hpp"

namespace wavelane::electrode {

using kernels::electrode::Terms;

/// A way to find potentials on the electrode atoms. Its results are valid until its next call.
/// They have a value for every atom, and are to be added up over the ranks.
class Sums {
public:
    virtual ~Sums() = default;

    /// Of the atoms' own charges, with the diagonal. On one process it only launches kernels.
    virtual Terms multiply(const double* charges, bool narrow) = 0;
    /// Of point charges inside the box.
    virtual Terms potential_of(std::span<const Site> points, const double* charges) = 0;
    [[nodiscard]] virtual ElectrodeSetup describe() const = 0;
};

/// All ranks' terms, added up on the host. `x` is what a diagonal applies to.
inline Vector add_up(const Context& context, Index size, const Terms& terms, const double* x) {
    Executor& device = context.device;
    const Buffer<double> y(device, size);
    const Buffer<kernels::electrode::Moments> unused(device, 1);
    device.launch(size,
                  kernels::electrode::AddTerms{{}, terms, x, nullptr, y.data(), unused.data()});
    Vector sums = device::to_host(device, y.data(), size);
    context.comm.reduce(sums);
    return sums;
}

}  // namespace wavelane::electrode
