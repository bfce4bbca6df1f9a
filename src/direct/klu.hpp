#pragma once

#include "direct/analysis.hpp"

namespace wavelane::direct {

/// KLU (Davis and Palamadai Natarajan, 2010), for factors that stay very sparse. They move to the
/// device.
std::unique_ptr<Analysis> analyse_with_klu(const CsrView& pattern);

/// The model behind its FactorCost::seconds.
double klu_seconds(double rows, double factor_entries, double flops);

}  // namespace wavelane::direct
