#pragma once

#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "wavelane/solver.hpp"

namespace wavelane::amg {

struct HostModes {
    int block = 1;
    Vectors modes;  ///< Empty for the constant vector.
};

/// The unknowns to a node that so many near-null vectors suggest.
int block_for_modes(Index count, GlobalIndex rows);

/// Throws InputError unless the block size, of which 0 is none, fits so many rows.
void check_block_size(int block, GlobalIndex rows);

/// The near-null space that the options ask for, moved out of them. Throws InputError if they do
/// not fit each other or a matrix of so many rows. On several ranks the block size must be given.
HostModes take_modes(const comm::Communicator& comm, MultigridOptions& options, Index rows,
                     std::vector<std::string>& warnings);

}  // namespace wavelane::amg
