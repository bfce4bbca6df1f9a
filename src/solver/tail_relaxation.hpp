#pragma once

#include "krylov/equations.hpp"
#include "linalg/distributed_csr.hpp"

namespace wavelane::solver {

/// Collective, on the host. Follows a decay of x outwards from its large values, by relaxing only
/// the rows whose corrections are near the largest (Southwell, 1940). A Krylov pass would sweep all
/// rows for each of the decay's digits. It stops where such passes on that many `workers` would be
/// quicker. Returns whether it has changed x.
bool relax_tail(const linalg::DistributedRows& rows, bool symmetric, const krylov::Tail& tail,
                int workers, const krylov::Deadline& deadline);

}  // namespace wavelane::solver
