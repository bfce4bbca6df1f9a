#include "sparse/ghost_block.hpp"

namespace wavelane::sparse {

std::shared_ptr<GhostBlock> GhostBlock::of(const Context& context, const comm::Ownership& columns,
                                           std::vector<Entry> entries) {
    if (context.comm.alone()) {
        return nullptr;
    }
    sort_entries(entries);
    const Sharing sharing(context.comm, columns, std::span(entries));
    return std::make_shared<GhostBlock>(context.device, sharing, entries);
}

std::shared_ptr<GhostBlock> GhostBlock::of(device::Executor& device, const Sharing& sharing,
                                           const std::vector<Entry>& entries) {
    return sharing.comm.alone() ? nullptr : std::make_shared<GhostBlock>(device, sharing, entries);
}

GhostBlock::GhostBlock(device::Executor& device, const Sharing& sharing,
                       const std::vector<Entry>& entries)
    : device_(&device),
      comm_(sharing.comm),
      pattern_(sharing.pattern),
      halo_(device, comm_, pattern_),
      dots_(Buffer<double>::zeros(device, 2)) {
    std::vector<Index> rows;
    std::vector<Offset> offsets;
    std::vector<Index> columns;
    std::vector<double> values;
    columns.reserve(entries.size());
    values.reserve(entries.size());
    const Index own = sharing.own();
    for (const Entry& entry : entries) {
        if (rows.empty() || rows.back() != entry.row) {
            rows.push_back(entry.row);
            offsets.push_back(std::ssize(values));
        }
        columns.push_back(static_cast<Index>(entry.column - own));
        values.push_back(entry.value);
    }
    offsets.push_back(std::ssize(values));
    rows_ = {device, rows};
    offsets_ = {device, offsets};
    columns_ = {device, columns};
    values_ = {device, values};
}

void GhostBlock::move_to(device::Executor& device) {
    if (device_ == &device) {
        return;
    }
    device_ = &device;
    halo_ = {device, comm_, pattern_};
    ghosts_ = {};
    rows_.move_to(device);
    offsets_.move_to(device);
    columns_.move_to(device);
    values_.move_to(device);
    dots_.move_to(device);
}

}  // namespace wavelane::sparse
