#pragma once

#include <string>

#include "comm/communicator.hpp"

namespace wavelane::io {

/// Collective. Throws InputError if a rank finds other bytes under `source` than rank 0 does.
/// A rank that finds no regular file there has nothing to compare, and takes rank 0's.
void require_same_file(const comm::Communicator& comm, const std::string& source);

}  // namespace wavelane::io
