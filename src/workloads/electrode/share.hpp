#pragma once

// Every rank has the whole cell, and on the host whole vectors with the same bits, so all take the
// same decisions. The devices divide the sums and the preconditioner, and CG's vectors.

#include "comm/ownership.hpp"
#include "linalg/context.hpp"
#include "workloads/electrode/cell.hpp"

namespace wavelane::electrode {

using linalg::Context;

/// A run of consecutive items, which may be empty.
struct Share {
    Index first = 0;
    Index count = 0;

    /// Of items that are dealt out in whole blocks.
    static Share of(Index items, int rank, int ranks, int block = 1) {
        const comm::Ownership all = comm::Ownership::even(items, ranks, block);
        return {static_cast<Index>(all.first(rank)), static_cast<Index>(all.count(rank))};
    }
    static Share of_atoms(Index atoms, const comm::Communicator& comm) {
        return of(atoms, comm.rank(), comm.size(), cluster);
    }

    /// These atoms must start with a cluster.
    [[nodiscard]] kernels::electrode::Sites among(kernels::electrode::Sites all) const {
        return {all.x + first, all.y + first, all.z + first, all.spread + first, count};
    }
    /// The values, with zeros for all other items.
    [[nodiscard]] Vector kept_of(const Vector& values) const {
        Vector kept(values.size());
        std::copy_n(values.begin() + first, count, kept.begin() + first);
        return kept;
    }
};

/// The rows of CG that a rank owns. One without atoms gets a spare row beyond the last atom's,
/// which always holds zero.
class OwnRows {
public:
    OwnRows(const Context& context, Index atoms);

    [[nodiscard]] const Context& context() const { return context_; }
    [[nodiscard]] Index atoms() const { return atoms_; }
    [[nodiscard]] Share share() const { return share_; }
    [[nodiscard]] Index count() const { return std::max(share_.count, 1); }

    /// The rank's rows of a whole vector.
    [[nodiscard]] Vector part_of(const Vector& whole) const;
    /// The whole vector of which each rank gives its rows, valid until the next call.
    const double* gather(const double* own);

    /// Where a rank leaves its part of a whole vector, and that part's moments.
    [[nodiscard]] double* partial() const { return sum_.data(); }
    [[nodiscard]] kernels::electrode::Moments* moments() const {
        return reinterpret_cast<kernels::electrode::Moments*>(sum_.data() + atoms_ + 1);
    }
    /// Adds both up over the ranks, and returns this rank's rows of the vector.
    double* add_up();

private:
    Context context_;
    Index atoms_;
    Share share_;
    comm::Exchange exchange_;
    Buffer<double> gathered_;
    Buffer<double> sum_;  ///< The atoms' rows, the spare row and the moments.
};

}  // namespace wavelane::electrode
