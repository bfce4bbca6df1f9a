#pragma once

#include <vector>

#include "studies/session.hpp"

namespace wavelane::tools::studies {

/// Refuses to go on in a process that measure_on_ranks started, and that finds itself alone. Each
/// such process would run the whole study, and so start further ones without end.
void require_asked_ranks();

/// 2, 4, 8 and so on, as far as there is a core for each.
std::vector<int> rank_counts(bool quick);

/// Starts `wavelane bench electrode` under mpiexec, with one thread for each rank, and takes its
/// result. Throws LeftOut if the program cannot be started on so many ranks at all.
void measure_on_ranks(int ranks, bool portable_kernels, Session& session, Result& result);

}  // namespace wavelane::tools::studies
