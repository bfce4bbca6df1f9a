#pragma once

#include <span>
#include <vector>

#include "wavelane/amr.hpp"

namespace wavelane::amr {

/// The rank of each block.
using Owners = std::vector<int>;

/// Cuts a mesh into compact parts that differ by at most a block, by the options' balancer.
Owners partition(std::span<const AmrBlock> blocks, const AmrOptions& options, int ranks);

/// Goes from `present` towards `wanted`, and gives at most `budget` blocks another rank.
Owners approach(Owners present, const Owners& wanted, std::int64_t budget);

/// Whether npx, npy and npz describe that many ranks.
inline bool grid_matches(const AmrOptions& options, int ranks) {
    return 1.0 * options.ranks[0] * options.ranks[1] * options.ranks[2] == ranks;
}

}  // namespace wavelane::amr
