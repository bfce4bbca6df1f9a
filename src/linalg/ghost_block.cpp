#include "linalg/ghost_block.hpp"

namespace wavelane::linalg {

std::unique_ptr<GhostBlock> GhostBlock::of(const Context& context, const comm::Ownership& columns,
                                           std::vector<Entry> entries) {
    if (context.comm.alone()) {
        return nullptr;
    }
    sort_entries(entries);
    const IndexMap map(context.comm, columns, std::span(entries));
    return of(context.device, map, entries);
}

std::unique_ptr<GhostBlock> GhostBlock::of(device::Executor& device, const IndexMap& map,
                                           const std::vector<Entry>& entries) {
    if (map.comm.alone()) {
        return nullptr;
    }
    return std::make_unique<GhostBlock>(Context{device, map.comm}, map.pattern, entries, map.own());
}

GhostBlock::GhostBlock(const Context& context, comm::HaloPattern pattern,
                       const std::vector<Entry>& entries, Index first_ghost)
    : context_(context),
      pattern_(std::move(pattern)),
      halo_(context.device, context.comm, pattern_),
      own_dot_(Buffer<double>::zeros(context.device, 1)) {
    device::Executor& device = context.device;
    std::vector<Index> rows;
    std::vector<Offset> offsets;
    std::vector<Index> columns;
    std::vector<double> values;
    columns.reserve(entries.size());
    values.reserve(entries.size());
    for (const Entry& entry : entries) {
        if (rows.empty() || rows.back() != entry.row) {
            rows.push_back(entry.row);
            offsets.push_back(std::ssize(values));
        }
        columns.push_back(static_cast<Index>(entry.column - first_ghost));
        values.push_back(entry.value);
    }
    offsets.push_back(std::ssize(values));
    rows_ = {device, rows};
    offsets_ = {device, offsets};
    columns_ = {device, columns};
    values_ = {device, values};
}

std::unique_ptr<GhostBlock> GhostBlock::transposed(Index rows) const {
    const comm::Communicator& comm = context_.comm;
    const auto on_host = [this](const auto& buffer) {
        return device::to_host(context_.device, buffer.data(), buffer.size());
    };
    const std::vector<Index> listed = on_host(rows_);
    const std::vector<Offset> offsets = on_host(offsets_);
    const std::vector<Index> columns = on_host(columns_);
    const std::vector<double> values = on_host(values_);
    const auto ownership = comm::Ownership::gathered(comm, rows);

    // An entry goes to its ghost's owner, who knows the ghost by its place in their message.
    comm::Mail<Entry> mail(comm.size());
    for (std::size_t k = 0; k < listed.size(); ++k) {
        for (Offset entry = offsets[k]; entry < offsets[k + 1]; ++entry) {
            const comm::Run& run = *std::prev(
                std::ranges::upper_bound(pattern_.receives, columns[entry], {}, &comm::Run::first));
            mail[run.rank].push_back({static_cast<Index>(columns[entry] - run.first), 0,
                                      ownership.first(comm.rank()) + listed[k], values[entry]});
        }
    }
    mail = comm.exchange(std::move(mail));
    std::vector<Entry> entries;
    for (const comm::Run& run : pattern_.sends) {
        for (const Entry& entry : mail[run.rank]) {
            entries.push_back({pattern_.sent[run.first + entry.row], 0, entry.column, entry.value});
        }
    }
    return of(context_, ownership, std::move(entries));
}

}  // namespace wavelane::linalg
