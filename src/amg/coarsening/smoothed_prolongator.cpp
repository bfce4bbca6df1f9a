#include "amg/coarsening/smoothed_prolongator.hpp"

#include <algorithm>

namespace wavelane::amg {

SmoothedProlongator::SmoothedProlongator(device::Executor& device, const kernels::Csr& matrix,
                                         const linalg::IndexMap& map, const NodeGraph& graph,
                                         const Aggregates& aggregates, const NearNullspace& fine,
                                         double omega)
    : device_(device),
      map_(map),
      nodes_(matrix.rows / fine.block),
      own_aggregates_(aggregates.count),
      ghost_aggregates_(device, map, fine.block, aggregates.count, aggregates.of_node.data()),
      is_smoothed_(omega != 0),
      sources_(device, matrix.width() / fine.block),
      weights_(device, sources_.size() * kernels::prolongator_width) {
    device.launch(nodes_, kernels::SmoothProlongator{graph.view(), aggregates.of_node.data(),
                                                     ghost_aggregates_.aggregates(), omega,
                                                     sources_.data(), weights_.data()});
    ghost_aggregates_.fetch_sources(sources_.data());
    transpose();
    if (fine.values != nullptr) {
        apply_modes(matrix, aggregates, fine, omega);
    }
    ghost_aggregates_.fetch_rows(weights_.data(), kernels::prolongator_width * modes_);
}

kernels::Prolongator SmoothedProlongator::prolongator() const {
    return {sources_.data(), weights_.data(), nodes_, block_, modes_};
}

kernels::Restriction SmoothedProlongator::restriction() const {
    return {prolongator(), support_offsets_.data(), support_.data()};
}

void SmoothedProlongator::transpose() {
    const Index aggregates = ghost_aggregates_.aggregates();
    support_offsets_ = Buffer<Offset>::zeros(device_, Offset{aggregates} + 1);
    device_.launch(nodes_, kernels::CountSupport{sources_.data(), support_offsets_.data()});
    support_ = {device_, device_.scan(support_offsets_.data(), aggregates)};
    const Buffer<Offset> cursors(device_, aggregates);
    device_.copy(cursors.data(), support_offsets_.data(), aggregates);
    device_.launch(nodes_, kernels::PlaceSupport{sources_.data(), cursors.data(), support_.data()});
    device_.launch(aggregates,
                   kernels::SortSupport{support_offsets_.data(), support_.size(), support_.data()});
}

Buffer<double> SmoothedProlongator::resized(const double* modes, Offset old_length,
                                            Offset length) const {
    Buffer<double> copy(device_, length * modes_);
    for (int mode = 0; mode < modes_; ++mode) {
        device_.copy(copy.data() + mode * length, modes + mode * old_length,
                     std::min(old_length, length));
    }
    return copy;
}

void SmoothedProlongator::apply_modes(const kernels::Csr& matrix, const Aggregates& aggregates,
                                      const NearNullspace& fine, double omega) {
    const kernels::Prolongator between_nodes = prolongator();
    block_ = fine.block;
    modes_ = fine.modes;
    const Offset coarse_rows = Offset{ghost_aggregates_.aggregates()} * modes_;
    Buffer<double> with_ghosts;
    if (!map_.comm.alone()) {
        with_ghosts = resized(fine.values, matrix.rows, matrix.width());
        for (int mode = 0; mode < modes_; ++mode) {
            ghost_aggregates_.fetch_rows(with_ghosts.data() + Offset{mode} * matrix.width());
        }
    }
    const kernels::Modes modes{map_.comm.alone() ? fine.values : with_ghosts.data(),
                               matrix.width()};
    const Buffer<double> factors(device_, coarse_rows * modes_);
    const kernels::AggregateBlocks blocks{factors.data(), coarse_rows, modes_};
    device_.launch(own_aggregates_ * modes_,
                   kernels::MultiplyModes{restriction(), aggregates.of_node.data(), modes, blocks});
    device_.launch(own_aggregates_, kernels::OrthonormalizeModes{blocks});
    for (int mode = 0; mode < modes_; ++mode) {
        ghost_aggregates_.fetch_aggregates(factors.data() + mode * coarse_rows, modes_);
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

TransferGhosts SmoothedProlongator::split_off_ghosts(device::Executor& target) {
    const comm::Communicator& comm = map_.comm;
    if (comm.alone()) {
        return {};
    }
    std::vector<linalg::Entry> entries =
        linalg::GhostEntries(device_, map_.own(),
                             kernels::GhostSearch<kernels::Prolongator>{
                                 prolongator(), 0, GlobalIndex{own_aggregates_} * modes_})
            .entries;
    device_.launch(nodes_, kernels::DropGhostSources{own_aggregates_, sources_.data()});
    for (linalg::Entry& entry : entries) {
        entry.column = ghost_aggregates_.global_coarse_row(entry.column, modes_);
    }
    const comm::Ownership coarse = ghost_aggregates_.coarse_ownership(modes_);
    std::vector<linalg::Entry> transposed = linalg::send_to_owners(
        comm, coarse, entries, [](const linalg::Entry& entry) { return entry.column; },
        [this](const linalg::Entry& entry) { return map_.first() + entry.row; });
    return {linalg::GhostBlock::of({target, comm}, coarse, std::move(entries)),
            linalg::GhostBlock::of({target, comm}, map_.ownership, std::move(transposed))};
}

linalg::DistributedCsr SmoothedProlongator::coarsen(const kernels::Csr& matrix) const {
    const Index rows = ghost_aggregates_.aggregates() * modes_;
    const Buffer<double> largest_weight(device_, 1);
    device_.launch(matrix.width(),
                   kernels::LargestWeight{{}, prolongator(), largest_weight.data()});

    const bool short_lists = support_.size() * block_ < Offset{64} * ghost_aggregates_.aggregates();
    const int lanes = short_lists ? 32 : 128;
    const int table_size = modes_ == 1 ? 4 * lanes : 1024;
    // A guess at the length of a coarse row. If it is too low, the product is made twice.
    const Offset row_length =
        std::max<Offset>(Offset{44} * modes_, 9 * matrix.nonzeros / 2 / matrix.rows);
    Offset capacity = std::min(rows * std::min<Offset>(row_length, rows), 2 * matrix.nonzeros);
    // Plain aggregates keep most links of a graph with hubs, and add none.
    capacity = is_smoothed_ ? capacity : std::max(capacity, matrix.nonzeros);

    for (;;) {
        const auto used = Buffer<Offset>::zeros(device_, 1);
        linalg::DeviceCsr coarse{
            {device_, rows}, {device_, rows}, {device_, capacity}, {device_, capacity}};
        const kernels::StagedRows out{used.data(),           capacity,
                                      coarse.offsets.data(), coarse.ends.data(),
                                      coarse.columns.data(), coarse.values.data()};
        device_.launch(rows, kernels::GalerkinProduct{matrix, restriction(), largest_weight.data(),
                                                      rows, lanes, table_size, out});
        coarse.nonzeros = device_.read(used.data());
        if (coarse.nonzeros <= capacity) {
            return ghost_aggregates_.assemble(std::move(coarse), modes_);
        }
        capacity = coarse.nonzeros;
    }
}

}  // namespace wavelane::amg
