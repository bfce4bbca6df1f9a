#include "multigrid/transfer.hpp"

#include <algorithm>

#include "kernels/sparse/galerkin.hpp"
#include "kernels/sparse/transpose.hpp"

namespace wavelane::multigrid {

Transfer::Transfer(device::Executor& device, const kernels::Csr& matrix,
                   const sparse::Sharing& sharing, const NodeGraph& graph,
                   const Aggregates& aggregates, const NearNullspace& fine, double omega)
    : device_(device),
      sharing_(sharing),
      nodes_(matrix.rows / fine.block),
      own_aggregates_(aggregates.count),
      border_(device, sharing, fine.block, aggregates.count, aggregates.of_node.data()),
      sources_(device, matrix.width() / fine.block),
      weights_(device, sources_.size() * kernels::prolongator_width) {
    device.launch(nodes_, kernels::SmoothProlongator{graph.view(), aggregates.of_node.data(), omega,
                                                     sources_.data(), weights_.data()});
    border_.fetch_sources(sources_.data());
    transpose();
    if (fine.values != nullptr) {
        apply_modes(matrix, aggregates, fine, omega);
    }
    border_.fetch_rows(weights_.data(), kernels::prolongator_width * modes_);
}

kernels::Prolongator Transfer::prolongator() const {
    return {sources_.data(), weights_.data(), nodes_, block_, modes_};
}

kernels::Restriction Transfer::restriction() const {
    return {prolongator(), support_offsets_.data(), support_.data()};
}

void Transfer::transpose() {
    const Index aggregates = border_.aggregates();
    support_offsets_ = Buffer<Offset>::zeros(device_, Offset{aggregates} + 1);
    device_.launch(nodes_, kernels::CountSupport{sources_.data(), support_offsets_.data()});
    support_ = {device_, device_.scan(support_offsets_.data(), aggregates)};
    const Buffer<Offset> cursors(device_, aggregates);
    device_.copy(cursors.data(), support_offsets_.data(), aggregates);
    device_.launch(nodes_, kernels::PlaceSupport{sources_.data(), cursors.data(), support_.data()});
    device_.launch(aggregates,
                   kernels::SortSupport{support_offsets_.data(), support_.size(), support_.data()});
}

Buffer<double> Transfer::resized(const double* modes, Offset old_length, Offset length) const {
    Buffer<double> copy(device_, length * modes_);
    for (int mode = 0; mode < modes_; ++mode) {
        device_.copy(copy.data() + mode * length, modes + mode * old_length,
                     std::min(old_length, length));
    }
    return copy;
}

void Transfer::apply_modes(const kernels::Csr& matrix, const Aggregates& aggregates,
                           const NearNullspace& fine, double omega) {
    const kernels::Prolongator between_nodes = prolongator();
    block_ = fine.block;
    modes_ = fine.modes;
    const Offset coarse_rows = Offset{border_.aggregates()} * modes_;
    Buffer<double> with_ghosts;
    if (!sharing_.comm.alone()) {
        with_ghosts = resized(fine.values, matrix.rows, matrix.width());
        for (int mode = 0; mode < modes_; ++mode) {
            border_.fetch_rows(with_ghosts.data() + Offset{mode} * matrix.width());
        }
    }
    const kernels::Modes modes{sharing_.comm.alone() ? fine.values : with_ghosts.data(),
                               matrix.width()};
    const Buffer<double> factors(device_, coarse_rows * modes_);
    device_.launch(own_aggregates_,
                   kernels::OrthonormalizeModes{restriction(), aggregates.of_node.data(), modes,
                                                coarse_rows, factors.data()});
    for (int mode = 0; mode < modes_; ++mode) {
        border_.fetch_aggregates(factors.data() + mode * coarse_rows, modes_);
    }
    Buffer<float> weights(device_, Offset{matrix.width()} * kernels::prolongator_width * modes_);
    device_.launch(matrix.rows, kernels::SmoothBlockProlongator{matrix,
                                                                aggregates.of_node.data(),
                                                                between_nodes,
                                                                block_,
                                                                modes_,
                                                                omega,
                                                                modes,
                                                                {factors.data(), coarse_rows},
                                                                weights.data()});
    weights_ = std::move(weights);
    coarse_modes_ = resized(factors.data(), coarse_rows, Offset{own_aggregates_} * modes_);
}

TransferGhosts Transfer::split_off_ghosts(device::Executor& target) {
    const comm::Communicator& comm = sharing_.comm;
    if (comm.alone()) {
        return {};
    }
    std::vector<sparse::Entry> entries =
        sparse::GhostEntries(device_, sharing_.own(),
                             kernels::GhostSearch<kernels::Prolongator>{
                                 prolongator(), 0, GlobalIndex{own_aggregates_} * modes_})
            .entries;
    device_.launch(nodes_, kernels::DropGhostSources{own_aggregates_, sources_.data()});
    for (sparse::Entry& entry : entries) {
        entry.column = border_.global_coarse_row(entry.column, modes_);
    }
    const comm::Ownership coarse = border_.coarse_ownership(modes_);
    std::vector<sparse::Entry> transposed = sparse::send_to_owners(
        comm, coarse, entries, [](const sparse::Entry& entry) { return entry.column; },
        [this](const sparse::Entry& entry) { return sharing_.first() + entry.row; });
    return {sparse::GhostBlock::of({target, comm}, coarse, std::move(entries)),
            sparse::GhostBlock::of({target, comm}, sharing_.ownership, std::move(transposed))};
}

SharedMatrix Transfer::coarsen(const kernels::Csr& matrix) const {
    const Index rows = border_.aggregates() * modes_;
    const Buffer<double> largest_weight(device_, 1);
    device_.launch(matrix.width(),
                   kernels::LargestWeight{{}, prolongator(), largest_weight.data()});

    const bool short_lists = support_.size() * block_ < Offset{64} * border_.aggregates();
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
            return border_.assemble(std::move(coarse), modes_);
        }
        capacity = coarse.nonzeros;
    }
}

}  // namespace wavelane::multigrid
