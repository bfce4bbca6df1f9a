#pragma once

#include "direct/ordering/graph.hpp"

namespace wavelane::direct {

/// The vertices in the order of approximate minimum degree (Amestoy, Davis and Duff, 1996).
std::vector<Index> order_by_minimum_degree(const Graph& graph);

}  // namespace wavelane::direct
