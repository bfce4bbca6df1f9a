#pragma once

#include "linalg/index_map.hpp"

namespace wavelane::linalg {

/// A rank's rows, copied into its local numbering on a device that runs set-up kernels.
class LocalizedRows {
public:
    /// Collective. The rows must have been checked, but for the range of their columns. Ghosts
    /// come in whole nodes of `block` columns.
    LocalizedRows(const Context& context, const LocalRowsView& rows, int block);

    /// Takes values in the order of the first ones.
    void update_values(std::span<const double> values);

    [[nodiscard]] const IndexMap& map() const { return map_; }
    DeviceCsr take_matrix() { return std::move(matrix_); }
    [[nodiscard]] CsrView view() const;
    /// The plain copy of the caller's arrays, by the constructor or the last update.
    [[nodiscard]] double upload_seconds() const { return upload_seconds_; }

private:
    void copy(const kernels::GlobalRows& given);

    device::Executor* device_;
    IndexMap map_{0};
    DeviceCsr matrix_;
    Buffer<Offset> ghost_starts_;
    Buffer<kernels::GhostPlace> places_;
    double upload_seconds_ = 0;
};

}  // namespace wavelane::linalg
