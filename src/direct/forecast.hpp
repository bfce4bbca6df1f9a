#pragma once

#include "direct/analysis.hpp"

namespace wavelane::direct {

/// A guess at what factoring takes, from one pass over the pattern.
FactorCost forecast(const CsrView& pattern, bool symmetric);

/// The least that any factorisation takes.
double least_factor_seconds(double rows, double entries);

}  // namespace wavelane::direct
