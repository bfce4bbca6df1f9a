#include "electrode/mesh.hpp"

#include <limits>
#include <set>

#include "device/capacity.hpp"
#include "wavelane/error.hpp"

namespace wavelane::electrode {
namespace {

using namespace kernels::electrode;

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

Index launch_size(double items) {
    if (items > std::numeric_limits<Index>::max()) {
        throw InputError(
            "the mesh would have more than 2³¹ values. Use fewer atoms, or bring stray ones back "
            "to the cell");
    }
    return static_cast<Index>(items);
}

}  // namespace

Placement::Placement(Executor& device, const Split& split, Periods periods,
                     std::span<const Site> sites, Sites on_device, const Vector& kept) {
    const double z_steps = split.dz > 0 ? 1 / split.dz : 0;
    levels_ = z_steps > 0 ? find_levels(sites, z_steps, split.depth, kept) : find_planes(sites);
    const Index count = on_device.count;
    view_ = {nullptr,    nullptr,    nullptr, count, static_cast<Index>(levels_.size()),
             split.side, split.depth};
    const Index points =
        launch_size(static_cast<double>(split.mesh.nx) * split.mesh.ny * view_.levels);
    device::require_memory(device, 24.0 * points, "the mesh",
                           "Use fewer atoms, or bring stray ones back to the cell.");
    const Buffer<double> levels = upload(device, levels_);
    const Buffer<Footprint> footprints(device, count);
    const Buffer<Index> keys(device, count);
    device.launch(count, LocateWindows{split.mesh, view_, periods, z_steps, levels.data(),
                                       on_device, footprints.data(), keys.data()});
    bins_ = Bins<Footprint>::sort(device, footprints, keys, points / cluster);
    view_.footprints = bins_.items.data();
    view_.bins = bins_.starts.data();

    const Index weights = launch_size(static_cast<double>(count) * view_.pitch());
    weights_ = Buffer<double>(device, weights);
    view_.weights = weights_.data();
    const double rate = split.dz > 0 ? split.dz * split.dz / (2 * split.variance) : 0;
    device.launch(weights, FillWindows{view_, split.sharpness(),
                                       rate > 0 ? std::sqrt(rate / pi) : 1, rate, weights_.data()});
}

MeshSum::MeshSum(Executor& device, const Split& split, Periods periods,
                 std::span<const Site> targets, Sites on_device)
    : device_(device),
      split_(split),
      periods_(periods),
      smoothing_(1 / std::sqrt(1 / (split.alpha * split.alpha) - 4 * split.variance)),
      targets_(device, split, periods, targets, on_device),
      x_(make_axis(split.mesh.nx, periods.x)),
      y_(make_axis(split.mesh.ny, periods.y)) {}

MeshSum::Axis MeshSum::make_axis(Index length, double period) const {
    std::vector<Complex> roots(length);
    std::vector<Index> positions(length);
    std::vector<Wave> waves(length);
    Vector numbers(length);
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
        numbers[k] = waves[k].number;
    }
    return {length, upload(device_, roots), upload(device_, positions), std::move(numbers),
            upload(device_, waves)};
}

/// Returns the different distances between levels, ascending.
Vector MeshSum::link_levels() {
    const std::size_t count = targets_.levels().size() * source_levels_.size();
    // The table is held twice while it is uploaded.
    device::require_memory(device_, 2.0 * sizeof(LevelLink) * static_cast<double>(count),
                           "the table of the mesh's levels", "Use a cell that is shorter in z.");
    const auto distance = [&](double target, double source) {
        const double apart = std::fabs(target - source) * (split_.dz > 0 ? split_.dz : 1);
        return Periods::nearest(wrapped(apart, periods_.z), periods_.z);
    };
    std::set<double> different;
    for (const double target : targets_.levels()) {
        for (const double source : source_levels_) {
            different.insert(distance(target, source));
        }
    }
    Vector distances(different.begin(), different.end());
    std::vector<LevelLink> links;
    links.reserve(count);
    for (const double target : targets_.levels()) {
        for (Index source = 0; source < std::ssize(source_levels_); ++source) {
            const auto place =
                std::ranges::lower_bound(distances, distance(target, source_levels_[source]));
            links.push_back({source, static_cast<Index>(place - distances.begin())});
        }
        std::ranges::stable_sort(links.end() - std::ssize(source_levels_), links.end(), {},
                                 &LevelLink::distance);
    }
    links_ = upload(device_, links);
    return distances;
}

std::vector<Index> MeshSum::size_strips(const Vector& distances) const {
    std::vector<Index> starts{0};
    for (Index x = 0; x <= x_.length / 2; ++x) {
        for (Index y = 0; y < y_.length; y += strip) {
            const double h =
                std::hypot(x_.numbers[x], std::min(y_.numbers[y], y_.numbers[y + strip - 1]));
            const auto matters = [&](double z) {
                const double u = h / (2 * smoothing_);
                const double v = smoothing_ * z;
                return h * h * split_.variance + (v < u ? u * u + v * v : 2 * u * v) <
                       split_.exponent + 3;
            };
            starts.push_back(starts.back() +
                             static_cast<Index>(std::ranges::partition_point(distances, matters) -
                                                distances.begin()));
        }
    }
    return starts;
}

void MeshSum::couple_to(const Vector& source_levels) {
    if (source_levels == source_levels_) {
        return;
    }
    const auto most = static_cast<Offset>(std::max(source_levels.size(), targets_.levels().size()));
    source_levels_ = source_levels;
    const Vector distances = link_levels();
    const std::vector<Index> starts = size_strips(distances);
    std::vector<Index> strip_of_entry;
    for (Index number = 0; number + 1 < std::ssize(starts); ++number) {
        strip_of_entry.resize(starts[number + 1], number);
    }
    strip_starts_ = upload(device_, starts);
    const Index values = launch_size(static_cast<double>(starts.back()) * strip);
    table_ = Buffer<double>(device_, values);
    const Buffer<Index> strips = upload(device_, strip_of_entry);
    const Buffer<double> device_distances = upload(device_, distances);
    // Beyond α z = 6 the smoothing is below a double's rounding.
    const int images = static_cast<int>(std::floor(6 / (smoothing_ * periods_.z) + 0.5));
    device_.launch(values, FillCouplings{x_.waves.data(), y_.waves.data(), y_.length / strip,
                                         strip_starts_.data(), strips.data(),
                                         device_distances.data(), periods_, images, smoothing_,
                                         -2 * split_.variance / periods_.z, table_.data()});
    first_ = Buffer<double>(device_, most * split_.mesh.pitch());
    second_ = Buffer<double>(device_, first_.size());
}

void MeshSum::transform(Index levels, double* values, double* spare) const {
    const auto pass = [&](const Axis& along, Index columns, const double* from, double* to) {
        constexpr std::size_t group_memory = 48 * 1024;
        int pairs = cluster;
        while (device_.traits().serial_workers == 0 &&
               sizeof(Complex) * along.length * pairs > group_memory) {
            pairs /= 2;
        }
        device_.launch(levels * (columns / (2 * pairs)),
                       HartleyColumns{along.length, columns, split_.mesh.pitch(), pairs,
                                      along.roots.data(), along.positions.data(), from, to});
    };
    pass(x_, y_.length, values, spare);
    pass(y_, x_.length, spare, values);
}

void MeshSum::apply(const Placement& sources, const double* charges, double* potentials) const {
    const Windows& from = sources.view();
    const Windows& to = targets_.view();
    const SpreadCharges spread{split_.mesh, from, charges, first_.data()};
    device_.launch(spread.items(), spread);
    transform(from.levels, first_.data(), second_.data());
    device_.launch(
        to.levels * x_.length * y_.length,
        CoupleLevels{split_.mesh, to.levels, from.levels, links_.data(), strip_starts_.data(),
                     table_.data(), static_cast<Index>(table_.size() / strip), first_.data(),
                     second_.data()});
    transform(to.levels, second_.data(), first_.data());
    device_.launch(to.count, InterpolatePotential{{}, split_.mesh, to, second_.data(), potentials});
}

}  // namespace wavelane::electrode
