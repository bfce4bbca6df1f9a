#pragma once

#include "kernels/sparse/csr.hpp"
#include "sparse/context.hpp"

namespace wavelane::sparse {

/// Compressed sparse rows that own their device memory.
struct DeviceCsr {
    Buffer<Offset> offsets;
    Buffer<Index> columns;
    Buffer<double> values;

    /// Takes a count for each row and one spare place, and makes room for the entries.
    static DeviceCsr from_counts(device::Executor& device, Buffer<Offset> counts) {
        const Offset nonzeros = device.scan(counts.data(), static_cast<Index>(counts.size() - 1));
        return {std::move(counts), {device, nonzeros}, {device, nonzeros}};
    }

    [[nodiscard]] kernels::Csr view() const {
        return {offsets.data(), columns.data(), values.data(), values.size(),
                static_cast<Index>(offsets.size() - 1)};
    }
};

/// A square matrix on the host, with the scale multiplied in.
inline CsrMatrix download(device::Executor& device, const kernels::Csr& matrix) {
    CsrMatrix host{matrix.rows, device::to_host(device, matrix.offsets, Offset{matrix.rows} + 1),
                   device::to_host(device, matrix.columns, matrix.nonzeros),
                   device::to_host(device, matrix.values, matrix.nonzeros)};
    for (double& value : host.values) {
        value *= matrix.scale;
    }
    return host;
}

}  // namespace wavelane::sparse
