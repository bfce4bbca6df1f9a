#include "linalg/spanning_forest.hpp"

#include <numeric>
#include <utility>
#include <vector>

#include "linalg/ghost_values.hpp"

namespace wavelane::linalg {
namespace {

/// A link between trees of two ranks, with the ratio of the first one's root to the second's.
struct Bridge {
    GlobalIndex from;
    GlobalIndex to;
    double ratio;
};

struct PlaceInPart {
    GlobalIndex part;
    double ratio;
};

/// A depth-first walk from the lowest tree of each part.
std::map<GlobalIndex, PlaceInPart> walk_bridges(const std::vector<Bridge>& bridges) {
    std::map<GlobalIndex, std::vector<Bridge>> arriving;
    for (const Bridge& bridge : bridges) {
        arriving[bridge.to].push_back(bridge);
        arriving[bridge.from].push_back({bridge.to, bridge.from, 1 / bridge.ratio});
    }
    std::map<GlobalIndex, PlaceInPart> places;
    for (const auto& [start, unused] : arriving) {
        std::vector<GlobalIndex> open;
        if (places.emplace(start, PlaceInPart{start, 1}).second) {
            open.push_back(start);
        }
        while (!open.empty()) {
            const GlobalIndex tree = open.back();
            open.pop_back();
            for (const Bridge& bridge : arriving.at(tree)) {
                const PlaceInPart place{start, bridge.ratio * places.at(tree).ratio};
                if (places.emplace(bridge.from, place).second) {
                    open.push_back(bridge.from);
                }
            }
        }
    }
    return places;
}

/// The ratio of each of a matrix's ghost entries, as kernels::Links gives it on the device.
std::vector<double> ghost_ratios(device::Executor& device, const kernels::Links& links,
                                 const std::vector<Entry>& entries) {
    std::vector<double> ratios;
    ratios.reserve(entries.size());
    if (links.mirrors == nullptr) {
        for (const Entry& entry : entries) {
            ratios.push_back(entry.value != 0 ? 1 : 0);
        }
        return ratios;
    }
    kernels::Csr transposed = links.matrix;
    transposed.values = links.mirrors;
    const std::vector<Entry> mirrors = ghost_entries_of(device, transposed).entries;
    const auto diagonal = device::to_host(device, links.diagonal, links.matrix.width());
    const auto units = device::to_host(device, links.units, links.matrix.width());
    for (const Entry& entry : entries) {
        const double mirror = mirrors[ratios.size()].value;
        ratios.push_back(units[entry.row] != 0 && units[entry.column] != 0
                             ? kernels::symmetrizing_ratio(entry.value, mirror, diagonal[entry.row],
                                                           diagonal[entry.column])
                             : 0);
    }
    return ratios;
}

}  // namespace

SpanningForest::SpanningForest(device::Executor& device, const IndexMap& map,
                               const kernels::Links& links) {
    grow(device, links);
    const Index nodes = links.matrix.rows;
    const Buffer<Offset> numbers(device, Offset{nodes} + 1);
    device.launch(nodes, kernels::FlagRoots{tree_of_node.data(), numbers.data()});
    trees = static_cast<Index>(device.scan(numbers.data(), nodes));
    device.launch(nodes, kernels::NumberByRoots{numbers.data(), tree_of_node.data()});
    if (!map.comm.alone()) {
        join_ranks(device, map, links);
    }
}

/// Leaves each node's root in `tree_of_node`.
void SpanningForest::grow(device::Executor& device, const kernels::Links& links) {
    const Index nodes = links.matrix.rows;
    tree_of_node = {device, nodes};
    ratios = {device, nodes};
    Buffer<Index> next_parents(device, nodes);
    Buffer<double> next_ratios(device, nodes);
    const auto now = [&] { return kernels::Trees{tree_of_node.data(), ratios.data()}; };
    const auto next = [&] { return kernels::Trees{next_parents.data(), next_ratios.data()}; };
    const auto advance = [&] {
        std::swap(tree_of_node, next_parents);
        std::swap(ratios, next_ratios);
    };
    const Buffer<Index> positions(device, nodes);
    const Buffer<Index> drops(device, nodes);
    const Buffer<Index> hooks(device, nodes);

    device.launch(nodes, kernels::PlantTrees{links, now()});
    for (;;) {
        for (bool deep = true; deep; advance()) {
            deep = device.reduce(nodes, kernels::ShortenTrees{{}, now(), next()}) > 0;
        }
        device.zero(drops.data(), nodes);
        device.zero(hooks.data(), nodes);
        const kernels::Hooking round{links, now(), positions.data(), drops.data(), hooks.data()};
        if (device.reduce(nodes, kernels::FindHooks{round, {}}) == 0) {
            return;
        }
        device.launch(nodes, kernels::ChooseHooks{round});
        device.launch(nodes, kernels::HookTrees{round, next()});
        advance();
    }
}

/// Trees that touch a border are few, so every rank walks the bridges between all of them.
void SpanningForest::join_ranks(device::Executor& device, const IndexMap& map,
                                const kernels::Links& links) {
    const comm::Communicator& comm = map.comm;
    const std::vector<GlobalIndex> counts = comm.all_gather(GlobalIndex{trees});
    first_tree = std::accumulate(counts.begin(), counts.begin() + comm.rank(), GlobalIndex{0});

    const Index nodes = links.matrix.rows;
    const std::vector<Index> own_trees = device::to_host(device, tree_of_node.data(), nodes);
    std::vector<GlobalIndex> numbers(own_trees.begin(), own_trees.end());
    for (GlobalIndex& number : numbers) {
        number += first_tree;
    }
    std::vector<double> to_root = device::to_host(device, ratios.data(), nodes);
    map.extend(numbers);
    map.extend(to_root);

    const std::vector<Entry> entries = ghost_entries_of(device, links.matrix).entries;
    const std::vector<double> link_ratios = ghost_ratios(device, links, entries);
    std::map<std::pair<GlobalIndex, GlobalIndex>, double> distinct;
    for (std::size_t k = 0; k < entries.size(); ++k) {
        const auto [i, j] = std::pair(entries[k].row, entries[k].column);
        if (link_ratios[k] != 0 && numbers[i] > numbers[j]) {
            distinct.try_emplace({numbers[i], numbers[j]},
                                 link_ratios[k] * to_root[j] / to_root[i]);
        }
    }
    std::vector<Bridge> bridges;
    bridges.reserve(distinct.size());
    for (const auto& [ends, ratio] : distinct) {
        bridges.push_back({ends.first, ends.second, ratio});
    }

    std::vector<double> to_part(trees, 1.0);
    for (const auto& [tree, place] : walk_bridges(comm.concatenate<Bridge>(bridges))) {
        if (tree >= first_tree && tree < first_tree + trees) {
            joined[static_cast<Index>(tree - first_tree)] = place.part;
            to_part[tree - first_tree] = place.ratio;
        }
    }
    for (Index node = 0; node < nodes; ++node) {
        to_root[node] *= to_part[own_trees[node]];
    }
    device.copy(ratios.data(), to_root.data(), nodes);
}

}  // namespace wavelane::linalg
