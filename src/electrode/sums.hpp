#pragma once

#include "electrode/cell.hpp"
#include "wavelane/electrode.hpp"

namespace wavelane::electrode {

using kernels::electrode::Terms;

/// A way to find potentials on the electrode atoms. Its results are valid until its next call.
class Sums {
public:
    virtual ~Sums() = default;

    /// Of the atoms' own charges, with the diagonal. It only launches kernels.
    virtual Terms multiply(const double* charges, bool narrow) = 0;
    /// Of point charges inside the box.
    virtual Terms potential_of(std::span<const Site> points, const double* charges) = 0;
    [[nodiscard]] virtual ElectrodeSetup describe() const = 0;
};

/// The terms, added up on the host. `x` is what a diagonal applies to.
inline Vector add_up(Executor& device, Index size, const Terms& terms, const double* x) {
    const Buffer<double> y(device, size);
    const Buffer<kernels::electrode::Moments> unused(device, 1);
    device.launch(size,
                  kernels::electrode::AddTerms{{}, terms, x, nullptr, y.data(), unused.data()});
    return device::to_host(device, y.data(), size);
}

}  // namespace wavelane::electrode
