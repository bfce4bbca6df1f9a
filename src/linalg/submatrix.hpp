#pragma once

// Parts of a distributed matrix, and sums of such parts. All of it is collective, and runs on a
// device that has the set-up kernels.

#include <memory>

#include "linalg/distributed_csr.hpp"

namespace wavelane::linalg {

/// The row at each place of a selection, where a solve can read it.
using RowList = std::shared_ptr<const Buffer<Index>>;

/// Whether a rank that has none of the selected rows gets a place all the same. A solver needs
/// that.
enum class Padding : std::uint8_t { none, at_least_one };

/// Some of each rank's rows, numbered anew, with the columns of the same numbers.
class Selection {
public:
    /// The rows that have a label, in their order.
    Selection(device::Executor& builder, const IndexMap& whole, const Index* labels, Index wanted,
              Padding padding = Padding::at_least_one);
    /// Takes a place below `size` for each row that is selected, with room for the ghosts. Those
    /// then come in whole nodes of `block` places.
    Selection(device::Executor& builder, const IndexMap& whole, Buffer<Index> places, Index size,
              int block);

    [[nodiscard]] Index size() const { return map_.own(); }
    [[nodiscard]] const IndexMap& map() const { return map_; }
    /// These two are on the builder, and the places go on over the ghosts.
    [[nodiscard]] const Index* rows() const { return rows_.data(); }
    [[nodiscard]] const Index* places() const { return places_.data(); }
    /// Whether a row's columns still ascend in the new numbers.
    [[nodiscard]] bool keeps_order() const { return keeps_order_; }

    [[nodiscard]] RowList rows_on(device::Executor& device) const;
    /// The selected rows of vectors on the host, with zeros for padding.
    [[nodiscard]] Vectors take(device::Executor& builder, const Vectors& whole) const;

private:
    void complete(device::Executor& builder, const IndexMap& whole, Index size, int block);

    Buffer<Index> places_;
    Buffer<Index> rows_;
    IndexMap map_{0};
    bool keeps_order_;
};

/// Unless `padding_diagonal` is zero, the two selections must be one.
DistributedCsr submatrix(device::Executor& builder, const kernels::Csr& matrix,
                         const Selection& rows, const Selection& columns,
                         double padding_diagonal = 0);

/// left + factor × right, for two matrices whose rows and columns the ranks share alike.
DistributedCsr add(device::Executor& builder, const DistributedRows& left, double factor,
                   DistributedRows right);

}  // namespace wavelane::linalg
