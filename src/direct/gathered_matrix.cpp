#include "direct/gathered_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "comm/migration.hpp"
#include "device/capacity.hpp"

namespace wavelane::direct {

bool GatheredMatrix::is_possible(const linalg::DistributedRows& rows) {
    // The messages, the gathered rows, and then an ordering's work.
    constexpr double bytes_per_entry = 64;
    const comm::Communicator& comm = rows.map.comm;
    const auto entries = static_cast<double>(comm.sum(rows.matrix.nonzeros));
    return rows.map.ownership.total() <= max_rows &&
           comm.smallest(comm.rank() > 0 ||
                         bytes_per_entry * entries <= device::free_host_memory_bytes());
}

GatheredMatrix::GatheredMatrix(device::Executor& builder, const linalg::DistributedRows& rows)
    : ownership_(rows.map.ownership) {
    const kernels::Csr& csr = rows.matrix;
    if (!rows.map.comm.alone()) {
        const comm::Migration to_first(rows.map.comm, std::vector<int>(csr.rows, 0));
        LocalRows whole = to_first.forward(linalg::download_rows(builder, csr, rows.map).view());
        copy_ = {whole.rows(), std::move(whole.row_offsets),
                 std::vector<Index>(whole.columns.begin(), whole.columns.end()),
                 std::move(whole.values)};
    } else if (builder.traits().shares_host_memory && csr.ends == csr.offsets + 1) {
        const auto entries = static_cast<std::size_t>(csr.nonzeros);
        borrowed_ = {{csr.offsets, static_cast<std::size_t>(csr.rows) + 1},
                     {csr.columns, entries},
                     {csr.values, entries}};
        scale_ = csr.scale;
    } else {
        copy_ = linalg::download(builder, csr);
    }
}

void GatheredMatrix::ground(const comm::Communicator& comm, std::span<const Index> rows) {
    std::vector<GlobalIndex> own(rows.begin(), rows.end());
    for (GlobalIndex& row : own) {
        row += ownership_.first(comm.rank());
    }
    std::vector<GlobalIndex> listed = comm.concatenate<GlobalIndex>(own);
    if (listed.empty() || comm.rank() > 0) {
        return;
    }
    std::ranges::sort(listed);
    const CsrView old = view();
    CsrMatrix grounded{old.rows(), {0}};
    for (Index row = 0; row < old.rows(); ++row) {
        const Offset first = old.row_offsets[row];
        const auto columns = old.columns.subspan(first, old.row_offsets[row + 1] - first);
        const auto values = old.values.subspan(first, columns.size());
        grounded.columns.insert(grounded.columns.end(), columns.begin(), columns.end());
        grounded.values.insert(grounded.values.end(), values.begin(), values.end());
        if (std::ranges::binary_search(listed, row)) {
            const auto magnitude = [](double value) { return std::fabs(value); };
            const double largest = values.empty() ? 0 : std::ranges::max(values, {}, magnitude);
            const double spring = largest != 0 ? std::fabs(largest) : 1 / scale_;
            if (const auto place = std::ranges::find(columns, row); place != columns.end()) {
                double& diagonal = *(grounded.values.end() - (columns.end() - place));
                diagonal += std::copysign(spring, diagonal);
            } else {
                grounded.columns.push_back(row);
                grounded.values.push_back(spring);
            }
        }
        grounded.row_offsets.push_back(std::ssize(grounded.columns));
    }
    borrowed_ = {};
    copy_ = std::move(grounded);
}

void GatheredMatrix::regularize(double share) {
    if (const CsrView rows = std::exchange(borrowed_, {}); rows.rows() > 0) {
        copy_ = {rows.rows(),
                 {rows.row_offsets.begin(), rows.row_offsets.end()},
                 {rows.columns.begin(), rows.columns.end()},
                 {rows.values.begin(), rows.values.end()}};
    }
    for (Index row = 0; row < copy_.rows(); ++row) {
        for (Offset entry = copy_.row_offsets[row]; entry < copy_.row_offsets[row + 1]; ++entry) {
            double& value = copy_.values[entry];
            if (copy_.columns[entry] == row) {
                value = value != 0 ? value * (1 + share) : 1 / scale_;
            }
        }
    }
}

}  // namespace wavelane::direct
