#include "workloads/electrode/mesh.hpp"

#include <set>

#include "device/capacity.hpp"

namespace wavelane::electrode {
namespace {

using namespace kernels::electrode;

/// The scratch memory of a group, on a device whose lanes run at once.
constexpr std::size_t group_memory = 48 * 1024;

Vector find_planes(std::span<const Site> sites) {
    std::set<double> heights;
    for (const Site& site : sites) {
        heights.insert(site.z);
    }
    return {heights.begin(), heights.end()};
}

/// The levels that a window touches, and those that are `kept`.
Vector find_levels(std::span<const Site> sites, double steps, int depth, const Vector& kept) {
    const Extent extent = Extent{}.with(sites);
    const Index first = first_point(extent.low * steps, depth);
    std::vector<char> starts(first_point(extent.high * steps, depth) - first + depth);
    for (const Site& site : sites) {
        starts[first_point(site.z * steps, depth) - first] = 1;
    }
    Vector touched;
    for (Index place = 0, left = 0; place < std::ssize(starts); ++place) {
        left = starts[place] != 0 ? depth : left - 1;
        if (left > 0) {
            touched.push_back(first + place);
        }
    }
    Vector levels;
    std::ranges::set_union(touched, kept, std::back_inserter(levels));
    return levels;
}

/// The Fourier transform of the window in x or y, at a phase for each step. With x = sin θ the
/// integrand is smooth, and the midpoint rule exact to its value at the ends.
double window_transform(const Split& split, double phase) {
    constexpr int nodes = 32;
    constexpr double step = pi / 2 / nodes;
    double sum = 0;
    for (int node = 0; node < nodes; ++node) {
        const double angle = (node + 0.5) * step;
        sum += std::exp(split.sharpness() * (std::cos(angle) - 1)) * std::cos(angle) *
               std::cos(phase * split.side / 2 * std::sin(angle));
    }
    return sum * step * split.side;
}

}  // namespace

Placement::Placement(const Context& context, const Split& split, Periods periods,
                     std::span<const Site> sites, Sites on_device, const Vector& kept) {
    Executor& device = context.device;
    const MeshPart part = MeshPart::of(split.mesh, context.comm.rank(), context.comm.size());
    const double z_steps = split.dz > 0 ? 1 / split.dz : 0;
    levels_ = z_steps > 0 ? find_levels(sites, z_steps, split.depth, kept) : find_planes(sites);
    const Index count = on_device.count;
    view_ = {nullptr,    nullptr,    nullptr, count, static_cast<Index>(levels_.size()),
             split.side, split.depth};
    // The first rank's parts are the largest, so every rank refuses the same meshes.
    const MeshPart largest = MeshPart::of(split.mesh, 0, context.comm.size());
    const Index points =
        launch_size(view_.levels * std::max(1.0 * split.mesh.nx * largest.slab_rows,
                                            1.0 * split.mesh.ny * largest.band.count));
    device::require_memory(device, (context.comm.alone() ? 24.0 : 40.0) * points, "the mesh",
                           "Use fewer atoms, or bring stray ones back to the cell.");
    const Buffer<double> levels = upload(device, levels_);
    const Buffer<Footprint> footprints(device, count);
    const Buffer<Index> keys(device, count);
    device.launch(count, LocateWindows{split.mesh, part.slab.first, part.slab.count, part.slab_rows,
                                       view_, periods, z_steps, levels.data(), on_device,
                                       footprints.data(), keys.data()});
    const Index bins = part.slab_rows / cluster * split.mesh.nx * view_.levels;
    bins_ = Bins<Footprint>::sort(device, footprints, keys, bins);
    view_.count = bins_.count;
    view_.footprints = bins_.items.data();
    view_.bins = bins_.starts.data();

    const Index weights = launch_size(static_cast<double>(view_.count) * view_.pitch());
    weights_ = Buffer<double>(device, weights);
    view_.weights = weights_.data();
    const double rate = split.dz > 0 ? split.dz * split.dz / (2 * split.variance) : 0;
    device.launch(weights, FillWindows{view_, split.sharpness(),
                                       rate > 0 ? std::sqrt(rate / pi) : 1, rate, weights_.data()});
}

MeshSum::MeshSum(const Context& context, const Split& split, Periods periods,
                 std::span<const Site> targets, Sites on_device)
    : device_(context.device),
      split_(split),
      periods_(periods),
      target_count_(on_device.count),
      part_(MeshPart::of(split.mesh, context.comm.rank(), context.comm.size())),
      targets_(context, split, periods, targets, on_device),
      x_(make_axis(split.mesh.nx, periods.x, part_.band)),
      y_(make_axis(split.mesh.ny, periods.y, {0, split.mesh.ny})) {
    if (!context.comm.alone()) {
        into_bands_.emplace(context, split.mesh, Redistribution::Into::bands);
        into_slabs_.emplace(context, split.mesh, Redistribution::Into::slabs);
    }
}

MeshSum::Axis MeshSum::make_axis(Index length, double period, Share own) const {
    std::vector<Complex> roots(length);
    std::vector<Index> positions(length);
    std::vector<Wave> waves(length);

    for (Index k = 0; k < length; ++k) {
        roots[k] = {std::cos(2 * pi * k / length), -std::sin(2 * pi * k / length)};
        for (Index block = length, rest = k; block > 1; block /= radix_of(block)) {
            positions[k] += rest % radix_of(block) * (block / radix_of(block));
            rest /= radix_of(block);
        }
        const double number = 2 * pi * k / period;
        waves[k] =
            2 * k > length
                ? waves[length - k]
                : Wave{number, std::exp(-number * number * split_.variance) /
                                   std::pow(window_transform(split_, 2 * pi * k / length), 2)};
    }
    waves = {waves.begin() + own.first, waves.begin() + own.first + own.count};
    return {length,
            upload(device_, roots),
            upload(device_, positions),
            {waves, upload(device_, waves)}};
}

void MeshSum::couple_to(const Vector& source_levels) {
    if (source_levels == source_levels_) {
        return;
    }
    source_levels_ = source_levels;
    couplings_.emplace(device_, split_, periods_, y_.waves, x_.waves, targets_.levels(),
                       source_levels_);
    const auto most = static_cast<Offset>(std::max(source_levels.size(), targets_.levels().size()));
    first_ =
        Buffer<double>(device_, most * std::max(MeshShape{x_.length, part_.slab_rows}.pitch(),
                                                MeshShape{y_.length, part_.band.count}.pitch()));
    messages_ = Buffer<double>(device_, into_bands_ ? most * into_bands_->room() : 0);
    second_ = Buffer<double>(device_, first_.size());
    spill_ = Buffer<double>(device_, spills(x_) || spills(y_) ? first_.size() : 0);
}

bool MeshSum::spills(const Axis& along) const {
    return device_.traits().serial_workers == 0 && sizeof(Complex) * along.length > group_memory;
}

void MeshSum::transform(const Axis& along, Index columns, Index levels, const double* from,
                        double* to) const {
    int pairs = spills(along) ? 2 : cluster;
    while (device_.traits().serial_workers == 0 && !spills(along) &&
           sizeof(Complex) * along.length * pairs > group_memory) {
        pairs /= 2;
    }
    device_.launch(levels * (columns / (2 * pairs)),
                   HartleyColumns{along.length, columns, MeshShape{along.length, columns}.pitch(),
                                  pairs, along.roots.data(), along.positions.data(), from, to,
                                  spills(along) ? spill_.data() : nullptr});
}

void MeshSum::apply(const Placement& sources, const double* charges, double* potentials) {
    const Windows& from = sources.view();
    const Windows& to = targets_.view();
    const MeshShape slab{x_.length, part_.slab_rows};
    double* first = first_.data();
    double* second = second_.data();
    if (const SpreadCharges spread{slab, from, charges, first}; slab.ny > 0) {
        device_.launch(spread.items(), spread);
    }
    transform(x_, slab.ny, from.levels, first, second);
    if (into_bands_) {
        into_bands_->apply(from.levels, second, messages_.data());
    }
    transform(y_, part_.band.count, from.levels, second, second);
    couplings_->apply(second, first);
    transform(y_, part_.band.count, to.levels, first, second);
    if (into_slabs_) {
        into_slabs_->apply(to.levels, second, messages_.data());
        device_.zero(potentials, target_count_);
    }
    transform(x_, slab.ny, to.levels, second, second);
    device_.launch(to.count, InterpolatePotential{{}, slab, to, second, potentials});
}

}  // namespace wavelane::electrode
