#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "comm/communicator.hpp"
#include "wavelane/matrix.hpp"

namespace wavelane::comm {

/// Which rank has which of the items 0, 1, 2, ...: each has a run of them, in the ranks' order.
class Ownership {
public:
    /// A count for each rank.
    explicit Ownership(const std::vector<GlobalIndex>& counts) : starts_(counts.size() + 1) {
        std::partial_sum(counts.begin(), counts.end(), starts_.begin() + 1);
    }

    /// Collective: each rank gives its own count.
    static Ownership gathered(const Communicator& comm, GlobalIndex count) {
        return Ownership(comm.all_gather(count));
    }

    /// Runs of whole blocks, as even as can be.
    static Ownership even(GlobalIndex items, int ranks, int block = 1) {
        const GlobalIndex blocks = items / block;
        std::vector<GlobalIndex> counts(ranks);
        for (int rank = 0; rank < ranks; ++rank) {
            counts[rank] = (blocks / ranks + (rank < blocks % ranks ? 1 : 0)) * block;
        }
        counts.back() += items % block;
        return Ownership(counts);
    }

    [[nodiscard]] GlobalIndex total() const { return starts_.back(); }
    [[nodiscard]] GlobalIndex first(int rank) const { return starts_[rank]; }
    [[nodiscard]] GlobalIndex end(int rank) const { return starts_[rank + 1]; }
    [[nodiscard]] GlobalIndex count(int rank) const { return end(rank) - first(rank); }
    [[nodiscard]] int owner(GlobalIndex item) const {
        const auto after = std::upper_bound(starts_.begin(), starts_.end(), item);
        return static_cast<int>(after - starts_.begin()) - 1;
    }

private:
    std::vector<GlobalIndex> starts_;
};

}  // namespace wavelane::comm
