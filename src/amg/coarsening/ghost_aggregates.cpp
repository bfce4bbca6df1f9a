#include "amg/coarsening/ghost_aggregates.hpp"

#include <algorithm>

namespace wavelane::amg {

using device::Buffer;
using linalg::Entry;

GhostAggregates::GhostAggregates(device::Executor& device, const linalg::IndexMap& fine, int block,
                                 Index own_aggregates, Index* aggregate_of_node)
    : device_(device),
      fine_(fine),
      nodes_(fine.own() / block),
      own_(own_aggregates),
      ownership_(comm::Ownership::gathered(fine.comm, own_aggregates)),
      node_pattern_(fine.pattern_of_nodes(block)) {
    if (fine.comm.alone()) {
        return;
    }
    const std::vector<GlobalIndex> numbers = fetch_numbers(aggregate_of_node, 1);
    // A halo wants its ghosts in the order of their owners.
    std::vector<GlobalIndex> sorted = numbers;
    std::sort(sorted.begin(), sorted.end());
    for (const GlobalIndex aggregate : sorted) {
        local(aggregate);
    }
    aggregate_pattern_ = comm::HaloPattern::of(fine.comm, ownership_, others_);
    store_numbers(numbers, aggregate_of_node + nodes_);
}

void GhostAggregates::fetch_sources(kernels::Sources* sources) {
    if (!fine_.comm.alone()) {
        auto* aggregates = reinterpret_cast<Index*>(sources);
        store_numbers(fetch_numbers(aggregates, kernels::prolongator_width),
                      aggregates + Offset{nodes_} * kernels::prolongator_width);
    }
}

GlobalIndex GhostAggregates::global(Index aggregate) const {
    if (aggregate == kernels::left_out) {
        return aggregate;
    }
    return aggregate < own_ ? ownership_.first(fine_.comm.rank()) + aggregate
                            : others_[aggregate - own_];
}

Index GhostAggregates::local(GlobalIndex aggregate) {
    if (aggregate == kernels::left_out) {
        return kernels::left_out;
    }
    const GlobalIndex place = aggregate - ownership_.first(fine_.comm.rank());
    if (place >= 0 && place < own_) {
        return static_cast<Index>(place);
    }
    const auto [known, is_new] = numbers_.try_emplace(aggregate, aggregates());
    if (is_new) {
        others_.push_back(aggregate);
    }
    return known->second;
}

std::vector<GlobalIndex> GhostAggregates::fetch_numbers(const Index* of_node, int width) const {
    const Buffer<Index> sent(device_, node_pattern_.sent);
    const Buffer<Index> packed(device_, sent.size() * width);
    device_.launch(static_cast<Index>(packed.size()),
                   kernels::PackHalo<Index>{of_node, sent.data(), width, packed.data()});
    std::vector<GlobalIndex> numbers;
    numbers.reserve(packed.size());
    for (const Index aggregate : device::to_host(device_, packed.data(), packed.size())) {
        numbers.push_back(global(aggregate));
    }
    return node_pattern_.trade(fine_.comm, numbers, width);
}

void GhostAggregates::store_numbers(const std::vector<GlobalIndex>& numbers, Index* ghost_values) {
    std::vector<Index> values;
    values.reserve(numbers.size());
    for (const GlobalIndex aggregate : numbers) {
        values.push_back(local(aggregate));
    }
    device_.copy(ghost_values, values.data(), values.size());
}

comm::Ownership GhostAggregates::coarse_ownership(int modes) const {
    std::vector<GlobalIndex> counts(fine_.comm.size());
    for (int rank = 0; rank < fine_.comm.size(); ++rank) {
        counts[rank] = ownership_.count(rank) * modes;
    }
    return comm::Ownership(counts);
}

linalg::DistributedCsr GhostAggregates::assemble(linalg::DeviceCsr share, int modes) const {
    const Index own_rows = own_ * modes;
    if (fine_.comm.alone()) {
        return {std::move(share), linalg::IndexMap(own_rows)};
    }
    kernels::Csr kept = share.view();
    kernels::Csr lent = kept;
    kept.ghosts = lent.rows -= own_rows;
    kept.rows = own_rows;
    lent.offsets += own_rows;
    lent.ends += own_rows;

    const comm::Ownership rows = coarse_ownership(modes);
    const auto column_of = [&](const Entry& entry) {
        return global_coarse_row(entry.column, modes);
    };
    std::vector<Entry> border = linalg::send_to_owners(
        fine_.comm, rows,
        linalg::GhostEntries(device_, lent.rows, kernels::GhostSearch<kernels::Csr>{lent, 0, 0})
            .entries,
        [&](const Entry& entry) { return global_coarse_row(own_rows + entry.row, modes); },
        column_of);
    const linalg::SplitRows split(device_, kept, own_rows);
    for (const Entry& entry : split.ghost_entries) {
        border.push_back({entry.row, 0, column_of(entry), entry.value});
    }
    return linalg::assemble({device_, fine_.comm}, split.own, own_rows, std::move(border), rows,
                            modes);
}

}  // namespace wavelane::amg
