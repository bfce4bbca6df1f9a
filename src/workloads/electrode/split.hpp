#pragma once

#include "workloads/electrode/share.hpp"

namespace wavelane::electrode {

/// How the fast method divides a sum between near pairs and the mesh.
struct Split {
    double exponent = 0;  ///< Terms below exp(−exponent) are dropped.
    double alpha = 0;
    double cutoff = 0;
    kernels::electrode::MeshShape mesh{};
    int side = 0;  ///< Of a window, in points.
    int depth = 1;
    /// The step between levels, and the variance of the window in z. Both are 0 where the levels
    /// are the planes in which the atoms lie.
    double dz = 0;
    double variance = 0;
    double neighbours = 0;  ///< An estimate, for each target.
    double levels = 0;      ///< An estimate.

    [[nodiscard]] double sharpness() const { return 2.5 * side; }
};

/// A count of mesh values as an Index. Throws InputError if it is too large for one.
Index launch_size(double items);

/// The cheapest splits whose error is about `tolerance` hartree for each e of the largest charge:
/// for the atoms' own sum, which is stored and repeated, and for that of point charges. They
/// do not depend on the count of ranks.
Split choose_split(const Context& context, const Cell& cell, double tolerance);
Split choose_split(const Context& context, const Cell& cell, std::span<const Site> points,
                   double tolerance);

}  // namespace wavelane::electrode
