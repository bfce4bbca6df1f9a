#pragma once

#include <functional>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "comm/transport.hpp"
#include "wavelane/processes.hpp"

namespace wavelane::comm {

/// A list for each rank, or from each rank.
template <class T>
using Mail = std::vector<std::vector<T>>;

/// Where a rank stands among those of its node.
struct Seat {
    int number = 0;
    int ranks = 1;
    int cores = 0;  ///< Its share of those that it may run on; 0 for a lone process.
};

/// How the processes that share a problem talk. Copies share it. Its data is on the host, and all
/// but `start` is collective. A failure of MPI throws DeviceError.
class Communicator {
public:
    /// A lone process.
    Communicator() = default;
    explicit Communicator(std::unique_ptr<Transport> transport);

    [[nodiscard]] int rank() const { return rank_; }
    [[nodiscard]] int size() const { return size_; }
    [[nodiscard]] bool alone() const { return size_ == 1; }
    [[nodiscard]] bool reaches_cuda() const { return transport_ && transport_->reaches_cuda(); }
    [[nodiscard]] const Seat& seat() const { return seat_; }
    /// This rank's, with that of the groups that were split from this one.
    [[nodiscard]] Traffic traffic() const { return traffic_ ? *traffic_ : Traffic{}; }

    /// Every rank gets the same bits.
    void reduce(std::span<double> values, Join join = Join::sum) const;
    void reduce(std::span<std::int64_t> values, Join join = Join::sum) const;
    template <class T>
    [[nodiscard]] T sum(T value) const {
        return reduced(value, Join::sum);
    }
    template <class T>
    [[nodiscard]] T largest(T value) const {
        return reduced(value, Join::largest);
    }
    template <class T>
    [[nodiscard]] T smallest(T value) const {
        return reduced(value, Join::smallest);
    }
    void barrier() const { static_cast<void>(sum(0)); }

    /// The ranks' lists, one after the other.
    template <class T>
    [[nodiscard]] std::vector<T> concatenate(std::span<const T> mine) const {
        return gather_to_ends(mine, ends_of(mine.size_bytes()));
    }
    /// Each rank's value.
    template <class T>
    [[nodiscard]] std::vector<T> all_gather(const T& mine) const {
        std::vector<std::int64_t> ends(size_);
        for (int rank = 0; rank < size_; ++rank) {
            ends[rank] = (rank + 1) * std::int64_t{sizeof(T)};
        }
        return gather_to_ends(std::span(&mine, 1), ends);
    }

    /// Gives every rank the root's vector or string.
    template <class List>
    void broadcast(List& list, int root = 0) const {
        static_assert(std::is_trivially_copyable_v<typename List::value_type>);
        std::size_t size = list.size();
        broadcast_bytes(&size, sizeof(size), root);
        list.resize(size);
        broadcast_bytes(list.data(), size * sizeof(typename List::value_type), root);
    }

    /// A number for each rank goes out, and one from each comes back.
    [[nodiscard]] std::vector<std::int64_t> swap_counts(
        const std::vector<std::int64_t>& counts) const;

    /// Sends `outgoing[r]` to rank r, and returns what each rank sent here.
    template <class T>
    [[nodiscard]] Mail<T> exchange(Mail<T> outgoing) const {
        static_assert(std::is_trivially_copyable_v<T>);
        std::vector<std::int64_t> counts;
        counts.reserve(size_);
        for (const std::vector<T>& list : outgoing) {
            counts.push_back(std::ssize(list));
        }
        counts = swap_counts(counts);
        Mail<T> incoming(size_);
        std::vector<Message> sends;
        std::vector<Message> receives;
        for (int rank = 0; rank < size_; ++rank) {
            if (rank == rank_) {
                incoming[rank] = std::move(outgoing[rank]);
                continue;
            }
            incoming[rank].resize(counts[rank]);
            sends.push_back(message(rank, std::span(outgoing[rank])));
            receives.push_back(message(rank, std::span(incoming[rank])));
        }
        finish(start(sends, receives));
        return incoming;
    }

    /// Rank 0 calls `take(list)` with each rank's list in turn, and never holds two of them.
    template <class T, class Take>
    void collect(std::span<const T> mine, const Take& take) const {
        const std::vector<std::size_t> sizes = all_gather(mine.size());
        if (rank_ != 0) {
            const Message send = message(0, mine);
            finish(start({&send, 1}, {}));
            return;
        }
        take(mine);
        std::vector<T> theirs;
        for (int rank = 1; rank < size_; ++rank) {
            theirs.resize(sizes[rank]);
            const Message receive = message(rank, std::span(theirs));
            finish(start({}, {&receive, 1}));
            take(std::span<const T>(theirs));
        }
    }

    template <class T>
    static Message message(int rank, std::span<T> data) {
        return {rank, const_cast<std::remove_const_t<T>*>(data.data()), data.size_bytes()};
    }
    /// Starts messages, to this rank too. Between two ranks they are matched in the order of their
    /// starting, and empty ones are left out.
    [[nodiscard]] std::unique_ptr<Flight> start(std::span<const Message> sends,
                                                std::span<const Message> receives) const;
    void finish(std::unique_ptr<Flight> flight) const;

    /// The ranks that give the same colour, which is not negative, in their present order.
    [[nodiscard]] Communicator split(int colour) const;

    /// A part for each of this rank's vertices, by PT-Scotch (Chevalier and Pellegrini, 2008).
    /// There must be several ranks.
    [[nodiscard]] std::vector<int> partition(const GraphPart& graph, int parts) const;

    /// As in Processes.
    void together(const std::function<void()>& work) const;
    void fail(int exit_code, const std::function<void()>& explain) const;

private:
    template <class T>
    [[nodiscard]] T reduced(T value, Join join) const {
        std::conditional_t<std::is_floating_point_v<T>, double, std::int64_t> wide = value;
        reduce(std::span(&wide, 1), join);
        return static_cast<T>(wide);
    }
    template <class T>
    [[nodiscard]] std::vector<T> gather_to_ends(std::span<const T> mine,
                                                const std::vector<std::int64_t>& ends) const {
        static_assert(std::is_trivially_copyable_v<T>);
        std::vector<T> all(ends.back() / sizeof(T));
        std::copy(mine.begin(), mine.end(), all.begin() + (ends[rank_] / sizeof(T) - mine.size()));
        gather_bytes(all.data(), ends);
        return all;
    }

    [[nodiscard]] std::vector<std::int64_t> ends_of(std::size_t bytes) const;
    void gather_bytes(void* all, const std::vector<std::int64_t>& ends) const;
    void broadcast_bytes(void* data, std::size_t bytes, int root) const;

    [[nodiscard]] Communicator group_of(Transport* transport) const;
    [[nodiscard]] Seat find_seat() const;
    /// Counts and times a collective call, which a lone process leaves out.
    void collectively(const std::function<bool()>& call) const;
    void check(bool succeeded) const;

    std::shared_ptr<Transport> transport_;
    std::shared_ptr<Traffic> traffic_;
    int rank_ = 0;
    int size_ = 1;
    Seat seat_;
};

}  // namespace wavelane::comm
