#include "linalg/breadth_first.hpp"

#include <algorithm>

namespace wavelane::linalg {
namespace {

/// Fetching a queued row from memory takes most of the time, so threads share that. Their finds
/// then join the queue in order.
class QueueSearch {
public:
    QueueSearch(device::Executor& device, const kernels::Csr& matrix, Index* order)
        : device_(device),
          matrix_(matrix),
          order_(order),
          parts_(std::clamp(device.traits().serial_workers, 1, most_parts)),
          words_(kernels::RowSet::words_for(matrix.width())),
          sets_(Buffer<std::uint64_t>::zeros(device, (parts_ + 1) * words_)),
          seen_{sets_.data()},
          lists_(device, parts_ * room) {
        for (Index ghost = matrix.rows; ghost < matrix.width(); ++ghost) {
            seen_.insert(ghost);
        }
    }

    void run() {
        for (Index next = 0, start = 0; next < matrix_.rows;) {
            while (next == found_) {
                visit(start++);
            }
            const Index waiting = found_ - next;
            if (parts_ > 1 && waiting >= 2 * least_share) {
                next += expand_by_threads(next, std::min(waiting, parts_ * largest_share));
                continue;
            }
            matrix_.fetch_columns_ahead(order_ + next, waiting);
            const kernels::Csr::Row row = matrix_.row(order_[next++]);
            std::for_each_n(row.columns, row.length, [this](Index column) { visit(column); });
        }
    }

private:
    static constexpr int most_parts = 32;
    /// So many rows take some tens of microseconds, which is worth a thread.
    static constexpr Index least_share = 256;
    static constexpr Index largest_share = 1024;
    static constexpr Offset room = Offset{largest_share} * kernels::PermuteRows::longest_row + 2;

    void visit(Index row) {
        if (seen_.bit(row) == 0) {
            seen_.insert(row);
            order_[found_++] = row;
        }
    }

    Index expand_by_threads(Index first, Index length) {
        const Index parts = std::min(parts_, length / least_share);
        device_.launch(
            parts, kernels::ListUnseen{matrix_, order_ + first, length, (length - 1) / parts + 1,
                                       seen_, sets_.data() + words_, lists_.data(), room});
        for (Index part = 0; part < parts; ++part) {
            const Index* list = lists_.data() + part * room;
            std::for_each_n(list + 1, list[0], [this](Index row) { visit(row); });
        }
        return length;
    }

    device::Executor& device_;
    kernels::Csr matrix_;
    Index* order_;
    int parts_;
    Offset words_;
    Buffer<std::uint64_t> sets_;
    kernels::RowSet seen_;
    Buffer<Index> lists_;
    Index found_ = 0;
};

}  // namespace

Buffer<Index> search_from_one_row(device::Executor& device, const kernels::Csr& matrix) {
    Buffer<Index> order(device, matrix.rows);
    QueueSearch(device, matrix, order.data()).run();
    return order;
}

Buffer<Index> search_from_many_rows(device::Executor& device, const kernels::Csr& matrix) {
    // A level costs some launches and a wait. With seeds this far apart, a mesh has about 15 levels
    // in 3D and 70 in 2D, and the rows of a warp still lie around one seed.
    constexpr Index rows_per_seed = 4096;
    constexpr int most_levels = 200;
    // The last rows would take as many levels as all the others.
    constexpr double enough = 0.98;
    const Index rows = matrix.rows;
    Buffer<Index> order(device, rows);
    const auto claims = Buffer<Index>::zeros(device, rows);
    const Buffer<Offset> offsets(device, Offset{rows} + 1);
    kernels::SearchLevel level{matrix, order.data(), claims.data(), 0};
    Index width = (rows - 1) / rows_per_seed + 1;
    device.launch(width, kernels::PlantSeeds{level, rows_per_seed});
    for (int step = 0; step < most_levels && width > 0 && level.first + width < enough * rows;
         ++step) {
        device.launch(width, kernels::ClaimNeighbours{level});
        device.launch(width, kernels::ListClaimed{level, offsets.data(), nullptr});
        const auto next_width = static_cast<Index>(device.scan(offsets.data(), width));
        device.launch(
            width, kernels::ListClaimed{level, offsets.data(), order.data() + level.first + width});
        level.first += width;
        width = next_width;
    }
    device.launch(rows, kernels::ListUnclaimed{claims.data(), offsets.data(), nullptr});
    device.scan(offsets.data(), rows);
    device.launch(rows, kernels::ListUnclaimed{claims.data(), offsets.data(),
                                               order.data() + level.first + width});
    return order;
}

}  // namespace wavelane::linalg
