#include "direct/fronts/schedule.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace wavelane::direct {
namespace {

/// Starting threads takes milliseconds, and far longer if other programs hold the cores.
constexpr double least_seconds_for_threads = 0.03;
/// The last thread then ends at most this share of its work after the others.
constexpr double largest_subtree_of_share = 0.25;

/// The list of each front.
std::vector<Index> assign_subtrees(const AssemblyTree& tree, int threads) {
    std::vector<double> seconds(tree.size() + 1);
    for (Index front = 0; front < tree.size(); ++front) {
        seconds[front] += FrontWork(tree.shape(front), tree.arithmetic).seconds();
        seconds[tree.parents[front]] += seconds[front];
    }
    const double most = largest_subtree_of_share * seconds.back() / threads;
    std::vector<Index> roots;
    for (Index front = 0; front < tree.size(); ++front) {
        if (seconds[front] <= most && seconds[tree.parents[front]] > most) {
            roots.push_back(front);
        }
    }
    // The longest first, each to the thread that has the least so far (Graham, 1969).
    std::ranges::stable_sort(roots, std::greater(), [&](Index root) { return seconds[root]; });
    std::vector<Index> lists(tree.size() + 1, threads);
    std::vector<double> loads(threads);
    for (const Index root : roots) {
        lists[root] = static_cast<Index>(std::ranges::min_element(loads) - loads.begin());
        loads[lists[root]] += seconds[root];
    }
    for (Index front = tree.size() - 1; front >= 0; --front) {
        lists[front] = std::min(lists[front], lists[tree.parents[front]]);
    }
    return lists;
}

}  // namespace

Schedule::Schedule(const AssemblyTree& tree, int most_threads)
    : threads(tree.work.seconds() < least_seconds_for_threads ? 1 : most_threads),
      lists(threads + 1),
      update_starts(tree.size()) {
    const std::vector<Index> list_of =
        threads > 1 ? assign_subtrees(tree, threads) : std::vector<Index>(tree.size() + 1);
    // A list has two stacks, for the even and the odd depths of the tree. So an update matrix is
    // never in the way of its parent's, and none has to be moved.
    std::vector<std::uint8_t> parities(tree.size() + 1);
    for (Index front = tree.size() - 1; front >= 0; --front) {
        parities[front] = 1 - parities[tree.parents[front]];
    }
    const auto stack_of = [&](Index front) { return 2 * list_of[front] + parities[front]; };
    std::vector<Offset> heights(2 * lists.size());
    std::vector<Offset> peaks(heights.size());
    std::vector<Offset> lines_of_children(tree.size() + 1);
    for (Index front = 0; front < tree.size(); ++front) {
        lists[list_of[front]].push_back(front);
        const Index stack = stack_of(front);
        const Offset lines = tree.arithmetic.sides() * tree.shape(front).update_lines();
        update_starts[front] = heights[stack];
        heights[stack] += lines;
        peaks[stack] = std::max(peaks[stack], heights[stack]);
        heights[stack ^ 1] -= lines_of_children[front];
        if (const Index parent = tree.parents[front]; list_of[parent] == list_of[front]) {
            lines_of_children[parent] += lines;
        }
    }
    for (Offset& peak : peaks) {
        workspace_lines += std::exchange(peak, workspace_lines);
    }
    for (Index front = 0; front < tree.size(); ++front) {
        update_starts[front] += peaks[stack_of(front)];
    }
}

}  // namespace wavelane::direct
