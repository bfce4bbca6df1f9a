#pragma once

// The long-range part of the fast method: spectral Ewald in x and y, and exact couplings in z.

#include <optional>

#include "workloads/electrode/bins.hpp"
#include "workloads/electrode/couplings.hpp"
#include "workloads/electrode/slabs.hpp"

namespace wavelane::electrode {

/// The windows that start in a rank's slab of a mesh.
class Placement {
public:
    /// The levels include `kept`, so that those of a trajectory soon stop changing.
    Placement(const Context& context, const Split& split, Periods periods,
              std::span<const Site> sites, kernels::electrode::Sites on_device,
              const Vector& kept = {});

    [[nodiscard]] const kernels::electrode::Windows& view() const { return view_; }
    /// Ascending: in steps of the split's dz, or the planes' own z.
    [[nodiscard]] const Vector& levels() const { return levels_; }

private:
    Vector levels_;
    Bins<kernels::electrode::Footprint> bins_;
    Buffer<double> weights_;
    kernels::electrode::Windows view_{};
};

class MeshSum {
public:
    MeshSum(const Context& context, const Split& split, Periods periods,
            std::span<const Site> targets, kernels::electrode::Sites on_device);

    [[nodiscard]] const Placement& targets() const { return targets_; }
    [[nodiscard]] const Vector& source_levels() const { return source_levels_; }

    /// Gets ready for sources on these levels. It costs nothing if they are the same as before.
    void couple_to(const Vector& source_levels);
    /// Gives the potential of the targets in this rank's slab, and 0 for the others. On one process
    /// it only launches kernels.
    void apply(const Placement& sources, const double* charges, double* potentials);

private:
    struct Axis {
        Index length = 0;
        Buffer<kernels::electrode::Complex> roots;
        Buffer<Index> positions;
        Waves waves;
    };
    [[nodiscard]] Axis make_axis(Index length, double period, Share own) const;
    [[nodiscard]] bool spills(const Axis& along) const;
    /// In place, or into the transposed mesh.
    void transform(const Axis& along, Index columns, Index levels, const double* from,
                   double* to) const;

    Executor& device_;
    Split split_;
    Periods periods_;
    Index target_count_;
    MeshPart part_;
    Placement targets_;
    Axis x_;
    Axis y_;
    Vector source_levels_;
    std::optional<Couplings> couplings_;
    Buffer<double> first_;
    Buffer<double> second_;
    Buffer<double> spill_;
    /// These three only on several ranks.
    std::optional<Redistribution> into_bands_;
    std::optional<Redistribution> into_slabs_;
    Buffer<double> messages_;
};

}  // namespace wavelane::electrode
