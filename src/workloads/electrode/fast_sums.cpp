#include "workloads/electrode/fast_sums.hpp"

#include "device/capacity.hpp"

namespace wavelane::electrode {
namespace {

using namespace kernels::electrode;

/// Sources in cells of about half the cut-off. In a slab it leaves out those that are too far from
/// the targets' `extent`.
class CellList {
public:
    CellList(Executor& device, Periods periods, Sites sites, Extent extent, double cutoff) {
        const double bottom = periods.slab() ? extent.low - cutoff : 0;
        const double height = periods.slab() ? extent.length() + 2 * cutoff : periods.z;
        // Sparse sites get larger cells, which bounds the list's memory.
        double side = cutoff / 2;
        const auto cells_in = [&](double length) {
            return std::max(1.0, std::floor(length / side));
        };
        while (cells_in(periods.x) * cells_in(periods.y) * cells_in(height) > 8.0 * sites.count) {
            side *= 1.2;
        }
        const auto axis = [&](double origin, double length) {
            return CellAxis{origin, length / cells_in(length),
                            static_cast<Index>(cells_in(length))};
        };
        view_ = {axis(0, periods.x), axis(0, periods.y), axis(bottom, height), periods};
        const Buffer<Source> sources(device, sites.count);
        const Buffer<Index> keys(device, sites.count);
        device.launch(sites.count, LocateSources{view_, sites, sources.data(), keys.data()});
        bins_ = Bins<Source>::sort(device, sources, keys,
                                   view_.x.count * view_.y.count * view_.z.count);
        view_.starts = bins_.starts.data();
        view_.sources = bins_.items.data();
    }

    [[nodiscard]] NearPairs pairs_with(Sites targets, const Split& split) const {
        return {view_, targets, split.alpha, split.cutoff, split.neighbours};
    }

private:
    Bins<Source> bins_;
    Cells view_{};
};

}  // namespace

FastSums::FastSums(const Context& context, const Cell& cell, double tolerance,
                   std::span<const Site> points, double point_tolerance, Rounding narrow)
    : device_(context.device),
      comm_(context.comm),
      own_(Share::of_atoms(cell.size(), comm_)),
      periods_(cell.periods),
      extent_(Extent{}.with(cell.atoms)),
      narrow_(narrow),
      atoms_(device_, cell.atoms),
      split_(choose_split(context, cell, tolerance)),
      mesh_(context, split_, cell.periods, cell.atoms, atoms_.view()),
      screening_(upload(device_, own_.kept_of(cell.screening))),
      near_(Buffer<double>::zeros(device_, whole_clusters(cell.size()))),
      far_(device_, cell.size()) {
    mesh_.couple_to(mesh_.targets().levels());
    store_near_pairs();
    if (!points.empty()) {
        point_split_ = choose_split(context, cell, points, point_tolerance);
        point_mesh_.emplace(context, point_split_, periods_, cell.atoms, atoms_.view());
    }
}

void FastSums::store_near_pairs() {
    const CellList cells(device_, periods_, atoms_.view(), extent_, split_.cutoff);
    const NearPairs pairs = cells.pairs_with(own_.among(atoms_.view()), split_);
    const Index clusters = whole_clusters(own_.count) / cluster;
    starts_ = Buffer<Offset>(device_, clusters + 1);
    device_.launch(clusters, CountNear{pairs, starts_.data()});
    const Offset entries = device_.scan(starts_.data(), clusters);
    device::require_memory(device_, 68.0 * static_cast<double>(entries), "the matrix of near pairs",
                           "Use fewer atoms.");
    columns_ = Buffer<Index>(device_, entries);
    values_ = Buffer<double>(device_, entries * cluster);
    device_.launch(clusters, FillNear{pairs, starts_.data(), columns_.data(), values_.data()});
}

Terms FastSums::multiply(const double* charges, bool narrow) {
    device_.launch(whole_clusters(own_.count),
                   NearProduct{starts_.data(), columns_.data(), values_.data(), columns_.size(),
                               narrow ? narrow_ : Rounding{}, charges, near_.data() + own_.first});
    mesh_.apply(mesh_.targets(), charges, far_.data());
    return {near_.data(), far_.data(), nullptr, screening_.data()};
}

Terms FastSums::potential_of(std::span<const Site> points, const double* charges) {
    const DeviceSites sources(device_, points);
    const CellList cells(device_, periods_, sources.view(), extent_, point_split_.cutoff);
    const Placement placed({device_, comm_}, point_split_, periods_, points, sources.view(),
                           point_mesh_->source_levels());
    point_mesh_->couple_to(placed.levels());
    device_.launch(whole_clusters(own_.count),
                   NearPotential{cells.pairs_with(own_.among(atoms_.view()), point_split_), charges,
                                 near_.data() + own_.first});
    point_mesh_->apply(placed, charges, far_.data());
    return {near_.data(), far_.data()};
}

ElectrodeSetup FastSums::describe() const {
    return {split_.alpha, split_.cutoff,
            Offset{split_.mesh.nx} * split_.mesh.ny * mesh_.targets().view().levels};
}

}  // namespace wavelane::electrode
