#pragma once

#include "sparse/sharing.hpp"

namespace wavelane::sparse {

/// Collective. Fills in the ghosts of a vector that has room for them.
inline void fetch_ghosts(device::Executor& device, const Sharing& sharing, double* x) {
    if (!sharing.comm.alone()) {
        comm::Halo(device, sharing.comm, sharing.pattern).fetch(x, x + sharing.own());
    }
}

/// Collective. A copy of a vector that goes on over its ghosts.
inline Buffer<double> copy_with_ghosts(device::Executor& device, const Sharing& sharing,
                                       const double* x) {
    Buffer<double> copy(device, Offset{sharing.own()} + sharing.pattern.ghosts);
    device.launch(sharing.own(), kernels::Convert<double>{x, copy.data()});
    fetch_ghosts(device, sharing, copy.data());
    return copy;
}

/// Collective. A vector as a matrix's rows read it. A lone process needs no copy for that.
class WithGhosts {
public:
    WithGhosts(device::Executor& device, const Sharing& sharing, const double* x)
        : copy_(sharing.comm.alone() ? Buffer<double>() : copy_with_ghosts(device, sharing, x)),
          data_(sharing.comm.alone() ? x : copy_.data()) {}

    [[nodiscard]] const double* data() const { return data_; }

private:
    Buffer<double> copy_;
    const double* data_;
};

/// The entries of a matrix in other ranks' columns, with their stored values.
inline GhostEntries ghost_entries_of(device::Executor& device, kernels::Csr matrix) {
    matrix.scale = 1;
    return {device, matrix.rows, kernels::GhostSearch<kernels::Csr>{matrix, 0, matrix.rows}};
}

}  // namespace wavelane::sparse
