#pragma once

#include <span>

#include "kernels/kernel.hpp"
#include "linalg/context.hpp"

namespace wavelane::precond {

using linalg::Buffer;

/// The fronts of a wavefront launch, on a device.
class FrontSchedule {
public:
    /// Takes the front of each item.
    FrontSchedule(device::Executor& device, std::span<const Index> front_of);

    /// Level scheduling (Anderson and Saad, 1989) on the pattern of A + Aᵀ, so that one schedule
    /// serves both directions and no row is overwritten before an earlier row has read it.
    static FrontSchedule of_rows(device::Executor& device, const CsrView& matrix);

    [[nodiscard]] kernels::Fronts forward() const { return view(false); }
    [[nodiscard]] kernels::Fronts backward() const { return view(true); }
    [[nodiscard]] Offset bytes() const { return items_.bytes() + starts_.bytes(); }

private:
    [[nodiscard]] kernels::Fronts view(bool backward) const {
        return {items_.data(), starts_.data(), static_cast<Index>(starts_.size() - 1), widest_,
                backward};
    }

    Buffer<Index> items_;
    Buffer<Index> starts_;
    Index widest_ = 0;
};

}  // namespace wavelane::precond
