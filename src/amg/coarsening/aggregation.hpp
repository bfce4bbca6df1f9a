#pragma once

#include "amg/coarsening/coarsening.hpp"
#include "amg/modes.hpp"

namespace wavelane::amg {

/// A `plain` prolongator is constant on each aggregate. It converges more slowly, but is safe for
/// convection.
enum class ProlongatorKind : std::uint8_t { smoothed, plain };

/// Smoothed aggregation (Vaněk, Mandel and Brezina, 1996). Its prolongator has at most three
/// aggregates to a row, and a Galerkin product of its own. The modes must outlive it.
std::unique_ptr<Coarsening> make_aggregation(device::Executor& builder, const HostModes& modes,
                                             ProlongatorKind kind);

}  // namespace wavelane::amg
