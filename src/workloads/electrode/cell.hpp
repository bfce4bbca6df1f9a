#pragma once

// The problem as the methods see it: in atomic units, with the atoms in the order of their tree.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "device/buffer.hpp"
#include "kernels/electrode/list.hpp"
#include "workloads/electrode/vectors.hpp"

namespace wavelane::electrode {

using device::Buffer;
using device::Executor;
using kernels::electrode::cluster;
using kernels::electrode::Periods;
using kernels::electrode::pi;
using kernels::electrode::Rounding;
using kernels::electrode::Site;
using kernels::electrode::whole_clusters;
using kernels::electrode::wrapped;

struct Cell {
    Periods periods{};
    double height = 0;  ///< The box's edge in z, which a slab has too.
    /// An atom that crosses a face stays beside its neighbours, and so may be a little outside.
    std::vector<Site> atoms;
    Vector screening;  ///< The Thomas-Fermi terms of the diagonal.

    [[nodiscard]] Index size() const { return static_cast<Index>(atoms.size()); }
    [[nodiscard]] double largest_spread() const {
        return std::ranges::max(atoms, {}, &Site::spread).spread;
    }
};

inline std::vector<Site> all_wrapped(std::span<const Site> sites, Periods periods) {
    std::vector<Site> inside(sites.size());
    std::ranges::transform(sites, inside.begin(),
                           [=](const Site& site) { return wrapped(site, periods); });
    return inside;
}

/// The range of z that some sites span.
struct Extent {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;

    [[nodiscard]] Extent with(std::span<const Site> sites) const {
        Extent wider = *this;
        for (const Site& site : sites) {
            wider = {std::min(wider.low, site.z), std::max(wider.high, site.z)};
        }
        return wider;
    }
    [[nodiscard]] double length() const { return high - low; }
};

template <class T>
Buffer<T> upload(Executor& device, const std::vector<T>& values) {
    return Buffer<T>(device, std::span<const T>(values));
}

class DeviceSites {
public:
    DeviceSites(Executor& device, std::span<const Site> sites)
        : count_(static_cast<Index>(sites.size())) {
        const Offset pitch = whole_clusters(count_);
        Vector values(4 * pitch);
        for (Index i = 0; i < pitch; ++i) {
            const Site& site = sites[std::min(i, count_ - 1)];
            values[i] = site.x;
            values[pitch + i] = site.y;
            values[2 * pitch + i] = site.z;
            values[3 * pitch + i] = site.spread;
        }
        values_ = upload(device, values);
    }

    [[nodiscard]] kernels::electrode::Sites view() const {
        const double* x = values_.data();
        const Offset pitch = whole_clusters(count_);
        return {x, x + pitch, x + 2 * pitch, x + 3 * pitch, count_};
    }

private:
    Index count_;
    Buffer<double> values_;
};

}  // namespace wavelane::electrode
