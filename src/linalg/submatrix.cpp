#include "linalg/submatrix.hpp"

#include <algorithm>
#include <utility>

#include "kernels/fields/list.hpp"

namespace wavelane::linalg {

Selection::Selection(device::Executor& builder, const IndexMap& whole, const Index* labels,
                     Index wanted, Padding padding)
    : places_(builder, Offset{whole.own()} + whole.pattern.ghosts),
      keeps_order_(whole.comm.alone()) {
    const Buffer<Offset> sums(builder, Offset{whole.own()} + 1);
    builder.launch(whole.own(), kernels::FlagLabel{labels, wanted, sums.data()});
    const auto size = static_cast<Index>(builder.scan(sums.data(), whole.own()));
    builder.launch(whole.own(), kernels::PlaceFlagged{sums.data(), places_.data()});
    complete(builder, whole, std::max(size, padding == Padding::none ? 0 : 1), 1);
}

Selection::Selection(device::Executor& builder, const IndexMap& whole, Buffer<Index> places,
                     Index size, int block)
    : places_(std::move(places)), keeps_order_(false) {
    complete(builder, whole, size, block);
}

void Selection::complete(device::Executor& builder, const IndexMap& whole, Index size, int block) {
    rows_ = {builder, size};
    if (size > 0) {
        builder.launch(size, kernels::ListSelected{nullptr, rows_.data()});
        builder.launch(whole.own(), kernels::ListSelected{places_.data(), rows_.data()});
    }
    if (whole.comm.alone()) {
        map_ = IndexMap(size);
        return;
    }
    const auto ownership = comm::Ownership::gathered(whole.comm, size);
    const std::vector<Index> own = device::to_host(builder, places_.data(), whole.own());
    std::vector<GlobalIndex> numbers;
    numbers.reserve(whole.pattern.sent.size());
    for (const Index row : whole.pattern.sent) {
        numbers.push_back(own[row] + (own[row] >= 0 ? ownership.first(whole.comm.rank()) : 0));
    }
    numbers = whole.pattern.trade(whole.comm, numbers);

    std::vector<GlobalIndex> selected = numbers;
    std::erase(selected, kernels::not_selected);
    map_ = IndexMap(whole.comm, ownership, std::span(selected), block);
    std::vector<Index> ghosts;
    ghosts.reserve(numbers.size());
    auto next = selected.begin();
    for (const GlobalIndex number : numbers) {
        ghosts.push_back(static_cast<Index>(number != kernels::not_selected ? *next++ : number));
    }
    builder.copy(places_.data() + whole.own(), ghosts.data(), ghosts.size());
}

RowList Selection::rows_on(device::Executor& device) const {
    auto list = std::make_shared<Buffer<Index>>(device, size());
    device.copy(list->data(), rows(), size());
    return list;
}

Vectors Selection::take(device::Executor& builder, const Vectors& whole) const {
    if (whole.empty()) {
        return {};
    }
    const std::vector<Index> listed = device::to_host(builder, rows(), size());
    Vectors part{size(), whole.count, {}};
    part.values.reserve(listed.size() * whole.count);
    for (Index k = 0; k < whole.count; ++k) {
        for (const Index row : listed) {
            part.values.push_back(row != kernels::not_selected ? whole.column(k)[row] : 0);
        }
    }
    return part;
}

DistributedCsr submatrix(device::Executor& builder, const kernels::Csr& matrix,
                         const Selection& rows, const Selection& columns, double padding_diagonal) {
    DeviceCsr part = count_and_fill(
        builder, rows.size(),
        kernels::SelectEntries{matrix, rows.rows(), columns.places(), padding_diagonal});
    if (!columns.keeps_order() && part.nonzeros > 0) {
        builder.launch(rows.size(), kernels::SortRows{part.offsets.data(), part.nonzeros,
                                                      part.columns.data(), part.values.data()});
    }
    part.ghosts = columns.map().pattern.ghosts;
    return {std::move(part), columns.map()};
}

DistributedCsr add(device::Executor& builder, const DistributedRows& left, double factor,
                   DistributedRows right) {
    right.matrix.scale *= factor;
    const SplitRows first(builder, left.matrix, left.map.own());
    const SplitRows second(builder, right.matrix, right.map.own());
    const Index rows = left.matrix.rows;
    DeviceCsr own = count_and_fill(builder, rows, kernels::AddRows{first.own, second.own});
    if (left.map.comm.alone()) {
        return {std::move(own), left.map};
    }
    std::vector<Entry> ghosts;
    for (const auto& [split, map] :
         {std::pair(&first, &left.map), std::pair(&second, &right.map)}) {
        for (Entry entry : split->ghost_entries) {
            entry.column = map->global(entry.column);
            ghosts.push_back(entry);
        }
    }
    return assemble({builder, left.map.comm}, own.view(), rows, std::move(ghosts),
                    left.map.ownership);
}

}  // namespace wavelane::linalg
