#include "linalg/distributed_csr.hpp"

#include <numeric>

namespace wavelane::linalg {
namespace {

DeviceCsr upload_entries(device::Executor& device, const std::vector<Entry>& entries, Index rows) {
    CsrMatrix host{.row_offsets = std::vector<Offset>(Offset{rows} + 1)};
    host.columns.reserve(entries.size());
    host.values.reserve(entries.size());
    for (const Entry& entry : entries) {
        ++host.row_offsets[entry.row + 1];
        host.columns.push_back(static_cast<Index>(entry.column));
        host.values.push_back(entry.value);
    }
    std::partial_sum(host.row_offsets.begin(), host.row_offsets.end(), host.row_offsets.begin());
    return DeviceCsr::upload(device, host.view());
}

/// The matrix, followed by other ranks' rows for the ghosts of `wanted`.
DistributedCsr with_ghost_rows(device::Executor& device, const DistributedRows& matrix,
                               const IndexMap& wanted) {
    const comm::Communicator& comm = wanted.comm;
    const comm::HaloPattern& pattern = wanted.pattern;
    const LocalRows host = download_rows(device, matrix.matrix, matrix.map);
    comm::Mail<Entry> mail(comm.size());
    for (const comm::Run& run : pattern.sends) {
        for (Index place = 0; place < run.count; ++place) {
            const Index row = pattern.sent[run.first + place];
            for (Offset entry = host.row_offsets[row]; entry < host.row_offsets[row + 1]; ++entry) {
                mail[run.rank].push_back({place, 0, host.columns[entry], host.values[entry]});
            }
        }
    }
    mail = comm.exchange(std::move(mail));

    SplitRows split(device, matrix.matrix, matrix.map.own());
    std::vector<Entry> entries = std::move(split.ghost_entries);
    for (Entry& entry : entries) {
        entry.column = matrix.map.global(entry.column);
    }
    for (const comm::Run& run : pattern.receives) {
        for (Entry entry : mail[run.rank]) {
            entry.row += static_cast<Index>(wanted.own() + run.first);
            entries.push_back(entry);
        }
    }
    return assemble({device, comm}, split.own, wanted.own() + pattern.ghosts, std::move(entries),
                    matrix.map.ownership);
}

}  // namespace

DistributedCsr assemble(const Context& context, const kernels::Csr& own, Index rows,
                        std::vector<Entry> entries, const comm::Ownership& columns, int block) {
    IndexMap map(context.comm, columns, std::span(entries), block);
    sort_entries(entries);
    const DeviceCsr further = upload_entries(context.device, entries, rows);
    DeviceCsr sum = count_and_fill(context.device, rows, kernels::AddRows{own, further.view()});
    sum.ghosts = map.pattern.ghosts;
    return {std::move(sum), std::move(map)};
}

DistributedCsr transpose(device::Executor& device, const DistributedRows& matrix) {
    const IndexMap& map = matrix.map;
    const SplitRows split(device, matrix.matrix, map.own());
    DeviceCsr own = transpose_block(device, split.own, split.own.rows, map.own());
    if (map.comm.alone()) {
        return {std::move(own), IndexMap(split.own.rows)};
    }
    const auto rows = comm::Ownership::gathered(map.comm, split.own.rows);
    std::vector<Entry> arrived = send_to_owners(
        map.comm, map.ownership, split.ghost_entries,
        [&](const Entry& entry) { return map.global(entry.column); },
        [&](const Entry& entry) { return rows.first(map.comm.rank()) + entry.row; });
    return assemble({device, map.comm}, own.view(), map.own(), std::move(arrived), rows);
}

DistributedCsr multiply(device::Executor& device, const DistributedRows& left,
                        const DistributedRows& right) {
    const auto times = [&](const DistributedRows& rows) -> DistributedCsr {
        const Buffer<kernels::MergeCursor> cursors(device, left.matrix.nonzeros);
        const Index width = rows.map.own() + rows.map.pattern.ghosts;
        DeviceCsr product =
            count_and_fill(device, left.matrix.rows,
                           kernels::MultiplyRows{left.matrix, rows.matrix, width, cursors.data()});
        product.ghosts = rows.map.pattern.ghosts;
        return {std::move(product), rows.map};
    };
    return left.map.comm.alone() ? times(right)
                                 : times(with_ghost_rows(device, right, left.map).view());
}

}  // namespace wavelane::linalg
