#include "comm/halo.hpp"

namespace wavelane::comm {

HaloPattern HaloPattern::of(const Communicator& comm, const Ownership& ownership,
                            std::span<const GlobalIndex> ghosts) {
    HaloPattern pattern;
    Mail<Index> requests(comm.size());
    int owner = 0;
    for (const GlobalIndex ghost : ghosts) {
        owner = ghost < ownership.end(owner) ? owner : ownership.owner(ghost);
        if (requests[owner].empty()) {
            pattern.receives.push_back({owner, pattern.ghosts, 0});
        }
        requests[owner].push_back(static_cast<Index>(ghost - ownership.first(owner)));
        ++pattern.receives.back().count;
        ++pattern.ghosts;
    }
    requests = comm.exchange(std::move(requests));
    for (int rank = 0; rank < comm.size(); ++rank) {
        if (!requests[rank].empty()) {
            pattern.sends.push_back({rank, std::ssize(pattern.sent), std::ssize(requests[rank])});
            pattern.sent.insert(pattern.sent.end(), requests[rank].begin(), requests[rank].end());
        }
    }
    return pattern;
}

}  // namespace wavelane::comm
