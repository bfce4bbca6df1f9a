#pragma once

#include <functional>
#include <span>

#include "direct/analysis.hpp"

namespace wavelane::direct {

/// Replaces b by x. The transpose of a complex matrix is not conjugated.
using HostSolve = std::function<void(std::span<double> vector, bool transposed)>;

/// The inverse of a matrix whose factors are on the host. They may be `complex`, for a real form.
std::unique_ptr<Operator> make_host_inverse(const Context& context, Index size, bool complex,
                                            HostSolve solve);

}  // namespace wavelane::direct
