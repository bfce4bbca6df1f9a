#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "io/allocation.hpp"
#include "io/row_split.hpp"

namespace wavelane::io {

/// A list of which each rank holds some runs, for as long as it is unknown who will need which.
template <typename T>
class DealtList {
public:
    explicit DealtList(comm::Communicator comm) : comm_(std::move(comm)) {}

    /// A list of `size` items, of which this rank has those in `runs`, which ascend.
    DealtList(comm::Communicator comm, Offset size, const std::vector<Window>& runs,
              std::vector<T> items)
        : comm_(std::move(comm)), size_(size), held_(std::move(items)) {
        Offset place = 0;
        for (const Window run : runs) {
            runs_.push_back({run, place});
            place += run.count();
        }
    }

    [[nodiscard]] Offset size() const { return size_; }
    [[nodiscard]] bool is_whole() const { return comm_.alone(); }

    /// Every rank appends the same items, of `claimed` in all, and they keep runs of them in turn.
    void append(Offset claimed, T item) {
        if (comm_.alone()) {
            append_toward(claimed, held_, item);
        } else if (size_ / run_length % comm_.size() == comm_.rank()) {
            if (size_ % run_length == 0) {
                runs_.push_back({{size_, size_}, std::ssize(held_)});
            }
            ++runs_.back().items.end;
            append_toward(claimed / comm_.size() + run_length, held_, item);
        }
        ++size_;
    }

    /// Collective: each rank names the items that it wants.
    [[nodiscard]] std::vector<T> fetch(Window wanted) const {
        if (comm_.alone()) {
            return {held_.begin() + wanted.first, held_.begin() + wanted.end};
        }
        const std::vector<Window> wishes = comm_.all_gather(wanted);
        comm::Mail<Window> pieces(comm_.size());
        comm::Mail<T> items(comm_.size());
        for (int rank = 0; rank < comm_.size(); ++rank) {
            pack(wishes[rank], pieces[rank], items[rank]);
        }
        pieces = comm_.exchange(std::move(pieces));
        items = comm_.exchange(std::move(items));
        std::vector<T> fetched;
        resize_large(fetched, wanted.count());
        for (int rank = 0; rank < comm_.size(); ++rank) {
            auto next = items[rank].begin();
            for (const Window piece : pieces[rank]) {
                std::copy_n(next, piece.count(), fetched.begin() + (piece.first - wanted.first));
                next += piece.count();
            }
        }
        return fetched;
    }

    /// The same for the last time, which spares one process the copy.
    std::vector<T> take(Window wanted) && {
        if (!comm_.alone()) {
            return DealtList(std::move(*this)).fetch(wanted);
        }
        held_.resize(wanted.end);
        held_.erase(held_.begin(), held_.begin() + wanted.first);
        return std::move(held_);
    }

private:
    static constexpr Offset run_length = 1024;

    struct Run {
        Window items;
        Offset place;  ///< Of its first item in `held_`.
    };

    void pack(Window wanted, std::vector<Window>& pieces, std::vector<T>& items) const {
        auto run = std::ranges::partition_point(
            runs_, [&](const Run& earlier) { return earlier.items.end <= wanted.first; });
        for (; run != runs_.end() && run->items.first < wanted.end; ++run) {
            const Window piece{std::max(run->items.first, wanted.first),
                               std::min(run->items.end, wanted.end)};
            const auto start = held_.begin() + run->place + (piece.first - run->items.first);
            pieces.push_back(piece);
            items.insert(items.end(), start, start + piece.count());
        }
    }

    comm::Communicator comm_;
    Offset size_ = 0;
    std::vector<Run> runs_;
    std::vector<T> held_;
};

}  // namespace wavelane::io
