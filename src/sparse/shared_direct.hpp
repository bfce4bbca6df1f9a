#pragma once

#include <optional>

#include "sparse/direct.hpp"
#include "sparse/sharing.hpp"

namespace wavelane::sparse {

/// Beyond so many entries, ranks do not gather a matrix in order to factor it.
inline constexpr Offset most_gathered_entries = 20'000'000;

/// Collective. The whole matrix, with its scale multiplied in, on the first rank.
CsrMatrix gather_matrix(device::Executor& builder, const kernels::Csr& matrix,
                        const Sharing& sharing);

/// DirectAnalysis for a matrix that the first rank factors on behalf of all. Everything here is
/// collective, and only the first rank's arrays are read.
class SharedAnalysis {
public:
    /// Of a matrix that is too large to gather.
    SharedAnalysis() = default;
    SharedAnalysis(const comm::Communicator& comm, const CsrView& pattern);

    [[nodiscard]] double flops() const { return flops_; }
    [[nodiscard]] double factor_entries() const { return factor_entries_; }

    /// The operator takes each rank's own rows. Null if the matrix is singular.
    [[nodiscard]] std::unique_ptr<Operator> invert(
        const Context& context, const comm::Ownership& rows, const CsrView& matrix, double scale,
        VanishingPivots vanishing = VanishingPivots::kept) const;

private:
    std::unique_ptr<DirectAnalysis> analysis_;
    double flops_ = HUGE_VAL;
    double factor_entries_ = HUGE_VAL;
};

}  // namespace wavelane::sparse
