#include "multigrid/transfer.hpp"

#include <algorithm>

#include "kernels/sparse/galerkin.hpp"
#include "kernels/sparse/transpose.hpp"

namespace wavelane::multigrid {

Transfer::Transfer(device::Executor& device, const kernels::Csr& matrix, const NodeGraph& graph,
                   const Aggregates& aggregates, const NearNullspace& fine, double omega)
    : device_(device),
      nodes_(matrix.rows / fine.block),
      aggregates_(aggregates.count),
      sources_(device, nodes_),
      weights_(device, Offset{nodes_} * kernels::prolongator_width) {
    device.launch(nodes_, kernels::SmoothProlongator{graph.view(), aggregates.of_node.data(), omega,

                                                     sources_.data(), weights_.data()});
    transpose();
    if (fine.values != nullptr) {
        apply_modes(matrix, aggregates, fine, omega);
    }
}

kernels::Prolongator Transfer::prolongator() const {
    return {sources_.data(), weights_.data(), nodes_, block_, modes_};
}

kernels::Restriction Transfer::restriction() const {
    return {prolongator(), support_offsets_.data(), support_.data()};
}

void Transfer::transpose() {
    support_offsets_ = Buffer<Offset>::zeros(device_, Offset{aggregates_} + 1);
    device_.launch(nodes_, kernels::CountSupport{sources_.data(), support_offsets_.data()});
    support_ = {device_, device_.scan(support_offsets_.data(), aggregates_)};
    const Buffer<Offset> cursors(device_, aggregates_);
    device_.copy(cursors.data(), support_offsets_.data(), aggregates_);
    device_.launch(nodes_, kernels::PlaceSupport{sources_.data(), cursors.data(), support_.data()});
    device_.launch(aggregates_,
                   kernels::SortSupport{support_offsets_.data(), support_.size(), support_.data()});
}

void Transfer::apply_modes(const kernels::Csr& matrix, const Aggregates& aggregates,
                           const NearNullspace& fine, double omega) {
    const kernels::Prolongator between_nodes = prolongator();
    const kernels::Modes modes{fine.values, matrix.rows};
    block_ = fine.block;
    modes_ = fine.modes;
    coarse_modes_ = {device_, Offset{coarse_rows()} * modes_};
    device_.launch(aggregates_,
                   kernels::OrthonormalizeModes{restriction(), aggregates.of_node.data(), modes,
                                                coarse_rows(), coarse_modes_.data()});
    Buffer<float> weights(device_, Offset{matrix.rows} * kernels::prolongator_width * modes_);
    device_.launch(matrix.rows,
                   kernels::SmoothBlockProlongator{matrix,
                                                   aggregates.of_node.data(),
                                                   between_nodes,
                                                   block_,
                                                   modes_,
                                                   omega,
                                                   modes,
                                                   {coarse_modes_.data(), coarse_rows()},
                                                   weights.data()});
    weights_ = std::move(weights);
}

sparse::DeviceCsr Transfer::coarsen(const kernels::Csr& matrix) const {
    const Index rows = coarse_rows();
    const Buffer<double> largest_weight(device_, 1);
    device_.launch(matrix.rows, kernels::LargestWeight{{}, prolongator(), largest_weight.data()});

    const bool short_lists = support_.size() * block_ < Offset{64} * aggregates_;
    const int lanes = short_lists ? 32 : 128;
    const int table_size = modes_ == 1 ? 4 * lanes : 1024;
    // A guess at the length of a coarse row. If it is too low, the product is made twice.
    const Offset row_length =
        std::max<Offset>(Offset{36} * modes_, 5 * matrix.nonzeros / 2 / matrix.rows);
    Offset capacity = std::min(rows * std::min<Offset>(row_length, rows), 2 * matrix.nonzeros);

    for (;;) {
        const auto used = Buffer<Offset>::zeros(device_, 1);
        sparse::DeviceCsr coarse{
            {device_, rows}, {device_, rows}, {device_, capacity}, {device_, capacity}};
        const kernels::StagedRows out{used.data(),           capacity,
                                      coarse.offsets.data(), coarse.ends.data(),
                                      coarse.columns.data(), coarse.values.data()};
        device_.launch(rows, kernels::GalerkinProduct{matrix, restriction(), largest_weight.data(),
                                                      rows, lanes, table_size, out});
        coarse.nonzeros = device_.read(used.data());
        if (coarse.nonzeros <= capacity) {
            return coarse;
        }
        capacity = coarse.nonzeros;
    }
}

}  // namespace wavelane::multigrid
