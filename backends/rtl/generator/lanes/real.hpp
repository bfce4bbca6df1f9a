#pragma once

// A float in a circuit. A kernel's rule that runs on these leaves a pipeline of units.

#include <map>
#include <optional>

#include "rtl/generator/lanes/floats.hpp"

namespace wavelane::rtl::lanes {

/// The operators and functions of one format. Each is a circuit named like `exp_40`.
struct Units {
    explicit Units(Format own);

    Format format;
    std::map<std::string, std::shared_ptr<const Circuit>> circuits;  ///< By names like `exp`.
};

struct Real {
    const Units* units;
    Wire bits;
    /// There is no divider, so a rule can divide only by a number that has this.
    std::optional<Wire> reciprocal;
};

Real from_double(const Units& units, const Wire& bits);
Wire to_double(const Real& a);

Real operator+(const Real& a, const Real& b);
Real operator-(const Real& a, const Real& b);
Real operator-(double a, const Real& b);
Real operator*(const Real& a, const Real& b);
Real operator*(double a, const Real& b);
Real operator/(const Real& a, const Real& b);
Real operator/(double a, const Real& b);
Wire operator<(const Real& a, const Real& b);
Wire operator>(const Real& a, double b);

// These stand for the functions of kernels/electrode/math.hpp and of the standard library.
Real either(const Wire& flag, const Real& if_set, const Real& if_clear);
Real either(const Wire& flag, const Real& if_set, double if_clear);
Real larger(const Real& a, double b);
Real smaller(const Real& a, const Real& b);
Real fabs(const Real& a);
Real sqrt(const Real& a);
Real decay(const Real& a);
Real scaled_erfc(const Real& a);
Real gaussian_tail(const Real& a);

/// The cosine and the sine of 2π times the turns.
std::pair<Real, Real> phase(const Real& turns);

}  // namespace wavelane::rtl::lanes
