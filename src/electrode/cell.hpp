#pragma once

// The problem as the methods see it: in atomic units, with the atoms in the order of their tree.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "device/buffer.hpp"
#include "electrode/vectors.hpp"
#include "kernels/electrode/list.hpp"

namespace wavelane::electrode {

using device::Buffer;
using device::Executor;
using kernels::electrode::cluster;
using kernels::electrode::Periods;
using kernels::electrode::pi;
using kernels::electrode::Rounding;
using kernels::electrode::Site;
using kernels::electrode::whole_clusters;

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

inline double wrapped(double coordinate, double period) {
    if (period == Periods::none || (coordinate >= 0 && coordinate < period)) {
        return coordinate;
    }
    const double rest = coordinate - period * std::floor(coordinate / period);
    return rest > 0 && rest < period ? rest : 0;
}

inline Site wrapped(const Site& site, Periods periods) {
    return {wrapped(site.x, periods.x), wrapped(site.y, periods.y), wrapped(site.z, periods.z),
            site.spread};
}

inline std::vector<Site> wrapped(std::span<const Site> sites, Periods periods) {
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

/// Sorts items by their keys, which are below `bins`, keeping the order of equal ones. Returns
/// where each bin starts, and where the last ends.
template <class Item>
std::vector<Index> sort_into_bins(std::vector<Item>& items, std::span<const Index> keys,
                                  Index bins) {
    std::vector<Index> starts(bins + 2);
    for (const Index key : keys) {
        ++starts[key + 2];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<Item> sorted(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) {
        sorted[starts[keys[i] + 1]++] = items[i];
    }
    items = std::move(sorted);
    starts.pop_back();
    return starts;
}

}  // namespace wavelane::electrode
