#pragma once

#include "direct/fronts/assembly_tree.hpp"

namespace wavelane::direct {

/// Which thread takes which fronts, and where their update matrices lie in one workspace. Whole
/// subtrees go to single threads (Geist and Ng, 1989). All threads then share each front above.
struct Schedule {
    Schedule() = default;
    Schedule(const AssemblyTree& tree, int most_threads);

    int threads = 1;
    /// A list for each thread and a last one for all together, each in postorder.
    std::vector<std::vector<Index>> lists;
    std::vector<Offset> update_starts;  ///< In lines, for each front.
    Offset workspace_lines = 0;
};

}  // namespace wavelane::direct
