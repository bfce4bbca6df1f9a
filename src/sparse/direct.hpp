#pragma once

#include <memory>

#include "sparse/operator.hpp"

namespace wavelane::sparse {

/// KLU's ordering of a pattern, which serves every matrix that has that pattern.
class DirectAnalysis {
public:
    explicit DirectAnalysis(const CsrView& pattern);
    DirectAnalysis(const DirectAnalysis&) = delete;
    DirectAnalysis& operator=(const DirectAnalysis&) = delete;
    ~DirectAnalysis();

    /// Estimates, which hold if the pivots can stay on the diagonal.
    [[nodiscard]] double flops() const;
    [[nodiscard]] double factor_entries() const;

    /// Factors scale × matrix on the host, and moves the factors to the device.
    /// Null if the matrix is singular.
    [[nodiscard]] std::unique_ptr<Operator> invert(const Context& context, const CsrView& matrix,
                                                   double scale) const;

private:
    struct Ordering;
    std::unique_ptr<Ordering> ordering_;
};

}  // namespace wavelane::sparse
