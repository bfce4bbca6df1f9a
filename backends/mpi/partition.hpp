#pragma once

#include <mpi.h>

#include "comm/transport.hpp"

namespace wavelane::mpi {

/// As comm::Transport::partition. Only std::bad_alloc may leave it.
bool partition_with_scotch(MPI_Comm communicator, const comm::GraphPart& graph, int parts,
                           int* part_of_vertex);

}  // namespace wavelane::mpi
