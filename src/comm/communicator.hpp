#pragma once

#include "wavelane/matrix.hpp"

namespace wavelane::comm {

/// How the processes that share a problem talk. The pointers are to device memory.
/// A vector that a matrix multiplies holds the owned entries, then the ghosts.
class Communicator {
public:
    virtual ~Communicator() = default;

    /// Replaces each value by its sum over the processes.
    virtual void sum(double* values, int count) = 0;
    /// Fetches a vector's ghost entries from their owners.
    virtual void update_ghosts(const double* vector, Index owned) = 0;
    virtual void update_ghosts(const float* vector, Index owned) = 0;
};

/// A lone process: its sums are already whole, and it has no ghosts.
class OneProcess final : public Communicator {
public:
    void sum(double* /*values*/, int /*count*/) override {}
    void update_ghosts(const double* /*vector*/, Index /*owned*/) override {}
    void update_ghosts(const float* /*vector*/, Index /*owned*/) override {}
};

}  // namespace wavelane::comm
