#pragma once

#include <optional>
#include <vector>

#include "linalg/device_csr.hpp"

namespace wavelane::linalg {

/// A numbering in which neighbours lie close together, and the matrix in that numbering.
/// For a device that runs set-up kernels.
class Renumbering {
public:
    /// Reads only the pattern, which need not have been checked; `fill` then takes the values.
    /// Nothing if the matrix is small or well numbered, if no numbering would do much better, or if
    /// its columns do not ascend. Ghost columns keep their numbers.
    static std::optional<Renumbering> if_it_pays(device::Executor& device,
                                                 const kernels::Csr& matrix);
    /// The same, and `fill`, for a matrix on the host and a device that shares its memory.
    static std::optional<Renumbering> if_it_pays(device::Executor& device, const CsrView& matrix);

    /// Takes the values of a matrix with the first one's pattern.
    void fill(device::Executor& device, const kernels::Csr& matrix);
    [[nodiscard]] const DeviceCsr& matrix() const { return matrix_; }
    /// The old number of each new row, and the new number of each old one, on the host.
    [[nodiscard]] std::vector<Index> order(device::Executor& device) const;
    [[nodiscard]] std::vector<Index> places(device::Executor& device) const;

    void to_new(device::Executor& device, const double* from, double* to) const;
    void to_old(device::Executor& device, const double* from, double* to) const;

private:
    Buffer<Index> order_;
    Buffer<Index> places_;
    DeviceCsr matrix_;
};

}  // namespace wavelane::linalg
