#pragma once

#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "wavelane/solver.hpp"

namespace wavelane::amg {

inline constexpr std::string_view unused_coordinates =
    "the coordinates are not used, since a node has only one unknown";

struct HostModes {
    int block = 1;
    Vectors modes;  ///< Empty for the constant vector.
};

/// The unknowns to a node that so many near-null vectors suggest.
int block_for_modes(Index count, GlobalIndex rows);

/// Throws InputError unless the block size, of which 0 is none, fits so many rows.
void check_block_size(int block, GlobalIndex rows);

/// The block size that the options give or imply for so many rows; 0 if they do not, or do not fit.
int block_size_of(const MultigridOptions& options, Index rows);

/// Collective. Moves the coordinates out of the options if they are of each unknown, or of nodes of
/// which some lack components. Throws InputError if those are malformed.
Vectors take_points(const comm::Communicator& comm, MultigridOptions& options, Index rows);

/// The near-null space that the options ask for, moved out of them. Throws InputError if they do
/// not fit each other or a matrix of so many rows. On several ranks the block size must be given.
HostModes take_modes(const comm::Communicator& comm, MultigridOptions& options, Index rows,
                     std::vector<std::string>& warnings);

}  // namespace wavelane::amg
