#pragma once

#include <span>

#include "linalg/distributed_csr.hpp"

namespace wavelane::direct {

/// Collective. A whole matrix on the first rank's host. A lone process whose rows are there already
/// makes no copy, and then they must outlive this.
class GatheredMatrix {
public:
    /// Whether the first rank has the memory for it.
    static bool is_possible(const linalg::DistributedRows& rows);

    GatheredMatrix(device::Executor& builder, const linalg::DistributedRows& rows);

    /// Raises the diagonal by a share of itself, and sets a zero one to one.
    void regularize(double share);

    /// Collective. Adds a row's largest magnitude to its diagonal, which need not be stored, for
    /// each of this rank's rows that are listed.
    void ground(const comm::Communicator& comm, std::span<const Index> rows);

    /// Entries read as scale × stored.
    [[nodiscard]] CsrView view() const { return borrowed_.rows() > 0 ? borrowed_ : copy_.view(); }
    [[nodiscard]] double scale() const { return scale_; }
    [[nodiscard]] const comm::Ownership& ownership() const { return ownership_; }

private:
    comm::Ownership ownership_;
    CsrView borrowed_;
    CsrMatrix copy_;
    double scale_ = 1;
};

}  // namespace wavelane::direct
