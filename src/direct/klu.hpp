#pragma once

#include <cstdint>
#include <memory>

#include "linalg/operator.hpp"

namespace wavelane::direct {

using linalg::Buffer;
using linalg::Context;
using linalg::Operator;

/// `pinned` replaces the pivots that are no more than rounding, which fixes the unknowns that a
/// singular matrix leaves free.
enum class VanishingPivots : std::uint8_t { kept, pinned };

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
    /// Null if a pivot is zero, or if those to be pinned do not stand apart from the others.
    [[nodiscard]] std::unique_ptr<Operator> invert(const Context& context, const CsrView& matrix,
                                                   double scale, VanishingPivots vanishing) const;

private:
    struct Ordering;
    std::unique_ptr<Ordering> ordering_;
};

}  // namespace wavelane::direct
