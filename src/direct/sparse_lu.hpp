#pragma once

#include <memory>

#include "direct/klu.hpp"
#include "linalg/distributed_csr.hpp"

namespace wavelane::direct {

/// Collective. A whole matrix on the first rank's host. A lone process whose rows are there already
/// makes no copy, and then they must outlive this.
class GatheredMatrix {
public:
    /// Beyond so many entries, ranks do not gather a matrix in order to factor it.
    static constexpr Offset most_entries = 20'000'000;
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

/// The LU factorisation of matrices of one pattern, which the first rank makes on behalf of all.
/// Everything here is collective.
class SparseLu {
public:
    /// Of a matrix that is too large to gather.
    SparseLu() = default;
    SparseLu(const comm::Communicator& comm, const GatheredMatrix& pattern);

    [[nodiscard]] double flops() const { return flops_; }
    [[nodiscard]] double factor_entries() const { return factor_entries_; }

    /// The operator takes each rank's own rows. Null if the matrix is singular.
    [[nodiscard]] std::unique_ptr<Operator> invert(
        const Context& context, const GatheredMatrix& matrix,
        VanishingPivots vanishing = VanishingPivots::kept) const;

private:
    std::unique_ptr<DirectAnalysis> analysis_;
    double flops_ = HUGE_VAL;
    double factor_entries_ = HUGE_VAL;
};

}  // namespace wavelane::direct
