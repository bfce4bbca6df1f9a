#include "workloads/electrode/couplings.hpp"

#include <set>

namespace wavelane::electrode {

using namespace kernels::electrode;

namespace {

/// Terms of the couplings are dropped this much later than the split's others.
constexpr double spare_exponent = 3;

/// The length of the longest wave's vector in a strip.
double least_wave(const Waves& rows, const Waves& columns, Index row, Index column) {
    return std::hypot(
        rows.on_host[row].number,
        std::min(columns.on_host[column].number, columns.on_host[column + strip - 1].number));
}

/// The shortest way from a source to a later target.
double shortest_hop(const std::vector<Station>& stations, double period) {
    double source =
        std::ranges::find(stations.rbegin(), stations.rend(), true, &Station::is_source)->place -
        period;
    double shortest = HUGE_VAL;
    for (const Station& station : stations) {
        source = station.is_source ? station.place : source;
        shortest = station.is_source ? shortest : std::min(shortest, station.place - source);
    }
    return shortest;
}

Sweep sweep_of(const Buffer<Station>& stations) {
    return {stations.data(), static_cast<Index>(stations.size())};
}

}  // namespace

/// Where the targets and the sources lie in z.
class Couplings::Levels {
public:
    Levels(const Vector& targets, const Vector& sources, double step, double period, double range)
        : targets_(targets), sources_(sources), step_(step), period_(period), range_(range) {}

    [[nodiscard]] double folded(double distance) const {
        return kernels::electrode::image_distance(wrapped(distance, period_), period_);
    }

    /// Calls `visit(source, distance)` for each source whose nearest image is within the range.
    template <class Visit>
    void visit_near(Index target, const Visit& visit) const {
        const double level = targets_[target];
        const auto between = [&](double low, double high) {
            for (auto source = std::ranges::lower_bound(sources_, low);
                 source != sources_.end() && *source < high; ++source) {
                visit(static_cast<Index>(source - sources_.begin()),
                      folded(std::fabs(level - *source) * step_));
            }
        };
        const double range = range_ / step_;
        const double period = period_ / step_;
        if (2.01 * range > period) {
            between(-HUGE_VAL, HUGE_VAL);
            return;
        }
        const auto last = static_cast<int>(std::floor((sources_.back() - level + range) / period));
        for (auto image = static_cast<int>(std::ceil((sources_.front() - level - range) / period));
             image <= last; ++image) {
            between(level + image * period - range, level + image * period + range);
        }
    }

    /// Those of `visit_near`, ascending and each once.
    [[nodiscard]] Vector distances() const {
        std::set<double> different;
        for (Index target = 0; target < std::ssize(targets_); ++target) {
            visit_near(target,
                       [&](Index /*source*/, double distance) { different.insert(distance); });
        }
        return {different.begin(), different.end()};
    }

    /// All levels along the `direction` +1 or −1, with each target `lead` before its place.
    [[nodiscard]] std::vector<Station> stations(int direction, double lead) const {
        std::vector<Station> all;
        const auto add = [&](const Vector& levels, double shift, bool is_source) {
            for (Index level = 0; level < std::ssize(levels); ++level) {
                all.push_back({wrapped(direction * levels[level] * step_ - shift, period_), level,
                               is_source});
            }
        };
        add(sources_, 0, true);
        add(targets_, lead, false);
        std::ranges::stable_sort(all, {}, &Station::place);
        const double origin = all.front().place;
        for (Station& station : all) {
            station.place -= origin;
        }
        return all;
    }

private:
    const Vector& targets_;
    const Vector& sources_;
    double step_;
    double period_;
    double range_;
};

Couplings::Couplings(Executor& device, const Split& split, Periods periods, const Waves& rows,
                     const Waves& columns, const Vector& targets, const Vector& sources)
    : device_(device),
      split_(split),
      periods_(periods),
      spectrum_{
          {static_cast<Index>(rows.on_host.size()), static_cast<Index>(columns.on_host.size())},
          rows.on_device.data(),
          columns.on_device.data(),
          pi / (periods.x * periods.y)},
      targets_(static_cast<Index>(targets.size())),
      sources_(static_cast<Index>(sources.size())),
      smoothing_(1 / std::sqrt(1 / (split.alpha * split.alpha) - 4 * split.variance)),
      band_(std::sqrt(split.exponent + spare_exponent) / smoothing_) {
    const Levels levels(targets, sources, split.dz > 0 ? split.dz : 1, periods.z, 1.05 * band_);
    const Vector distances = levels.distances();
    // A pair at the very edge of the band could be rounded into the table and the sweeps, or
    // neither.
    const double margin = 1e-7 * std::min(band_, periods.z);
    const auto is_at_edge = [&] {
        const auto next = std::ranges::lower_bound(distances, levels.folded(band_) - margin);
        return next != distances.end() && *next < levels.folded(band_) + margin;
    };
    while (is_at_edge()) {
        band_ += 3 * margin;
    }
    link(levels, distances);
    fill_table(rows, columns, distances);
    plan_sweeps(levels, rows, columns);
}

bool Couplings::matters(double h, double distance) const {
    const double u = h / (2 * smoothing_);
    const double v = smoothing_ * distance;
    return h * h * split_.variance + (v < u ? u * u + v * v : 2 * u * v) <
           split_.exponent + spare_exponent;
}

void Couplings::link(const Levels& levels, const Vector& distances) {
    std::vector<Index> starts{0};
    std::vector<LevelLink> links;
    for (Index target = 0; target < targets_; ++target) {
        levels.visit_near(target, [&](Index source, double distance) {
            const auto place = std::ranges::lower_bound(distances, distance);
            links.push_back({source, static_cast<Index>(place - distances.begin())});
        });
        std::ranges::stable_sort(links.begin() + starts.back(), links.end(), {},
                                 &LevelLink::distance);
        starts.push_back(launch_size(static_cast<double>(links.size())));
    }
    link_starts_ = upload(device_, starts);
    links_ = upload(device_, links);
}

void Couplings::fill_table(const Waves& rows, const Waves& columns, const Vector& distances) {
    std::vector<Index> starts{0};
    std::vector<Index> strip_of_entry;
    for (Index row = 0; row <= spectrum_.shape.nx / 2; ++row) {
        for (Index column = 0; column < spectrum_.shape.ny; column += strip) {
            const double h = least_wave(rows, columns, row, column);
            const auto beyond = std::ranges::partition_point(
                distances, [&](double z) { return z < band_ && matters(h, z); });
            strip_of_entry.insert(strip_of_entry.end(), beyond - distances.begin(),
                                  static_cast<Index>(starts.size() - 1));
            starts.push_back(launch_size(static_cast<double>(strip_of_entry.size())));
        }
    }
    strip_starts_ = upload(device_, starts);
    const Index values = launch_size(static_cast<double>(starts.back()) * strip);
    table_ = Buffer<double>(device_, values);
    const Buffer<Index> strips = upload(device_, strip_of_entry);
    const Buffer<double> device_distances = upload(device_, distances);
    const auto images = static_cast<int>(std::lround(band_ / periods_.z));
    device_.launch(values, FillCouplings{spectrum_, strip_starts_.data(), strips.data(),
                                         device_distances.data(), periods_.z, band_, images,
                                         smoothing_, table_.data()});
}

void Couplings::plan_sweeps(const Levels& levels, const Waves& rows, const Waves& columns) {
    const std::vector<Station> upward = levels.stations(1, band_);
    const std::vector<Station> downward = levels.stations(-1, band_);
    const double nearest =
        band_ + std::min(shortest_hop(upward, periods_.z), shortest_hop(downward, periods_.z));
    std::vector<Index> strips;
    for (Index row = 0; row < spectrum_.shape.nx; ++row) {
        for (Index column = 0; column < spectrum_.shape.ny; column += strip) {
            if (matters(least_wave(rows, columns, row, column), nearest)) {
                strips.push_back((row * spectrum_.shape.ny + column) / strip);
            }
        }
    }
    swept_strips_ = upload(device_, strips);
    upward_ = upload(device_, upward);
    downward_ = upload(device_, downward);
    if (!columns.on_host.empty() && columns.on_host[0].number == 0) {
        mean_ = upload(device_, levels.stations(1, 0));
        mean_gain_ = rows.on_host[0].gain * columns.on_host[0].gain;
    }
}

void Couplings::apply(const double* charges, double* potentials) const {
    const MeshShape shape = spectrum_.shape;
    device_.launch(
        targets_ * shape.nx * shape.ny,
        CoupleLevels{shape, targets_, sources_, link_starts_.data(), links_.data(),
                     static_cast<Index>(links_.size()), strip_starts_.data(), table_.data(),
                     static_cast<Index>(table_.size() / strip), charges, potentials});
    device_.launch(static_cast<Index>(swept_strips_.size() * strip),
                   SweepLevels{spectrum_,
                               swept_strips_.data(),
                               {sweep_of(upward_), sweep_of(downward_)},
                               band_,
                               periods_.z,
                               charges,
                               potentials});
    if (mean_.size() > 0) {
        // The constant makes a periodic cell's mean potential independent of the split.
        const double constant =
            periods_.slab() ? 0 : periods_.z / 6 - 2 * split_.variance / periods_.z;
        device_.launch(1, SweepMean{sweep_of(mean_),
                                    periods_.slab() ? 0 : 1 / periods_.z,
                                    constant,
                                    spectrum_.factor * mean_gain_,
                                    {charges, potentials, shape.pitch()}});
    }
}

}  // namespace wavelane::electrode
