#pragma once

#include "linalg/index_map.hpp"

namespace wavelane::linalg {

/// Collective. Fills in the ghosts of a vector that has room for them.
inline void fetch_ghosts(device::Executor& device, const IndexMap& map, double* x) {
    if (!map.comm.alone()) {
        comm::Halo(device, map.comm, map.pattern).fetch(x, x + map.own());
    }
}

/// Collective. A copy of a vector that goes on over its ghosts.
inline Buffer<double> copy_with_ghosts(device::Executor& device, const IndexMap& map,
                                       const double* x) {
    Buffer<double> copy(device, Offset{map.own()} + map.pattern.ghosts);
    device.launch(map.own(), kernels::Convert<double>{x, copy.data()});
    fetch_ghosts(device, map, copy.data());
    return copy;
}

/// Collective. A vector as a matrix's rows read it. A lone process needs no copy for that.
class WithGhosts {
public:
    WithGhosts(device::Executor& device, const IndexMap& map, const double* x)
        : copy_(map.comm.alone() ? Buffer<double>() : copy_with_ghosts(device, map, x)),
          data_(map.comm.alone() ? x : copy_.data()) {}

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

}  // namespace wavelane::linalg
