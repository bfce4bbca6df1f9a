#pragma once

#include <optional>
#include <vector>

#include "linalg/device_csr.hpp"

namespace wavelane::linalg {

/// A numbering in which neighbours lie close together, and the matrix in that numbering.
/// For a device that shares the host's memory and runs set-up kernels.
class Renumbering {
public:
    /// Nothing if the matrix is small or well numbered, or no numbering would do much better.
    /// Its rows must be sorted. Its ghost columns keep their numbers.
    static std::optional<Renumbering> if_it_pays(device::Executor& device, const CsrView& matrix,
                                                 Index ghosts = 0);

    /// Takes the values of a matrix with the first one's pattern.
    void fill(device::Executor& device, const CsrView& matrix);
    [[nodiscard]] CsrView view() const { return matrix_.as_given(false); }
    [[nodiscard]] const Index* places() const { return places_.data(); }
    [[nodiscard]] Index old_row(Index row) const { return order_.data()[row]; }

    void to_new(device::Executor& device, const double* from, double* to) const;
    void to_old(device::Executor& device, const double* from, double* to) const;

private:
    Buffer<Index> order_;   ///< The old number of each new row.
    Buffer<Index> places_;  ///< The new number of each old row.
    DeviceCsr matrix_;
};

}  // namespace wavelane::linalg
