#pragma once

#include "direct/ordering/graph.hpp"

namespace wavelane::direct {

/// The vertices in the order of nested dissection (George, 1973). The separators come from
/// breadth-first searches, which is quick and suits meshes.
std::vector<Index> order_by_dissection(const Graph& graph);

}  // namespace wavelane::direct
