#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <string>

#include "linalg/operator.hpp"

namespace wavelane::direct {

using linalg::Buffer;
using linalg::Context;
using linalg::Operator;

/// `pinned` replaces the pivots that are no more than rounding, which fixes the unknowns that a
/// singular matrix leaves free.
enum class VanishingPivots : std::uint8_t { kept, pinned };

/// What a factorisation will take, if its pivots can stay where the analysis put them.
struct FactorCost {
    double flops = HUGE_VAL;
    double entries = HUGE_VAL;
    double bytes = HUGE_VAL;    ///< At the peak.
    double seconds = HUGE_VAL;  ///< By a model of one core, so that no choice depends on a clock.
};

std::string describe_lack_of_memory(double bytes, double free_bytes);
/// Throws DeviceError, with those words, unless the factorisation fits in the free memory.
void require_room_for(const FactorCost& cost);

/// An ordering of one whole matrix on the host, which also serves for new values.
class Analysis {
public:
    Analysis() = default;
    Analysis(const Analysis&) = delete;
    Analysis& operator=(const Analysis&) = delete;
    virtual ~Analysis() = default;

    [[nodiscard]] virtual FactorCost cost() const = 0;
    /// Tries a costlier ordering, if that is likely to pay and to end within so many seconds.
    virtual void improve(double /*seconds*/) {}

    /// Factors scale × matrix, which ends the life of the operator that it gave before. Null if a
    /// pivot is zero, or if there is none to pin. Throws DeviceError if memory runs out.
    [[nodiscard]] virtual std::unique_ptr<Operator> invert(const Context& context,
                                                           const CsrView& matrix, double scale,
                                                           VanishingPivots vanishing) = 0;
};

}  // namespace wavelane::direct
