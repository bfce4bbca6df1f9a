#pragma once

#include "workloads/electrode/split.hpp"

namespace wavelane::electrode {

/// Wave numbers of one axis of the mesh.
struct Waves {
    std::vector<kernels::electrode::Wave> on_host;
    Buffer<kernels::electrode::Wave> on_device;
};

/// How a transformed mesh of charges on some levels makes one of potentials on others.
class Couplings {
public:
    /// Levels ascend: in steps of the split's dz, or the planes' own z. The waves must outlive
    /// this.
    Couplings(Executor& device, const Split& split, Periods periods, const Waves& rows,
              const Waves& columns, const Vector& targets, const Vector& sources);

    /// Only launches kernels.
    void apply(const double* charges, double* potentials) const;

private:
    class Levels;

    [[nodiscard]] bool matters(double h, double distance) const;
    void link(const Levels& levels, const Vector& distances);
    void fill_table(const Waves& rows, const Waves& columns, const Vector& distances);
    void plan_sweeps(const Levels& levels, const Waves& rows, const Waves& columns);

    Executor& device_;
    Split split_;
    Periods periods_;
    kernels::electrode::Spectrum spectrum_;
    Index targets_;
    Index sources_;
    double smoothing_;  ///< The α that the windows leave to the couplings.
    double band_ = 0;   ///< Beyond this distance in z, the smoothing no longer shows.
    double mean_gain_ = 0;
    Buffer<Index> link_starts_;
    Buffer<kernels::electrode::LevelLink> links_;
    Buffer<Index> strip_starts_;
    Buffer<double> table_;
    Buffer<Index> swept_strips_;
    Buffer<kernels::electrode::Station> upward_;
    Buffer<kernels::electrode::Station> downward_;
    Buffer<kernels::electrode::Station> mean_;  ///< Empty if the columns lack h = 0.
};

}  // namespace wavelane::electrode
