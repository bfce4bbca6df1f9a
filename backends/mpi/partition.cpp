#include "mpi/partition.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <type_traits>
#include <vector>

// It needs <cstdio> and <mpi.h> before it.
#include <ptscotch.h>

namespace wavelane::mpi {

bool partition_with_scotch(MPI_Comm communicator, const comm::GraphPart& graph, int parts,
                           int* part_of_vertex) {
    static_assert(std::is_same_v<SCOTCH_Num, std::int64_t>, "PT-Scotch must have 64-bit numbers");
    constexpr double imbalance = 0.02;
    const SCOTCH_Num vertices = std::ssize(graph.offsets) - 1;
    const SCOTCH_Num edges = std::ssize(graph.neighbours);
    int weighted = graph.vertex_weights.empty() ? 0 : 1;
    MPI_Allreduce(MPI_IN_PLACE, &weighted, 1, MPI_INT, MPI_MAX, communicator);
    // It only reads the arrays, and takes one that is null, or the same as another, for absent.
    auto* offsets = const_cast<SCOTCH_Num*>(graph.offsets.data());
    std::array<SCOTCH_Num, 3> stand_ins{};
    auto array = [next = stand_ins.data()](std::span<const SCOTCH_Num> values) mutable {
        return values.empty() ? next++ : const_cast<SCOTCH_Num*>(values.data());
    };
    SCOTCH_Num* vertex_weights = weighted != 0 ? array(graph.vertex_weights) : nullptr;
    SCOTCH_Num* edge_weights = weighted != 0 ? array(graph.edge_weights) : nullptr;
    std::vector<SCOTCH_Num> found(vertices + 1);
    int ranks = 0;
    MPI_Comm_size(communicator, &ranks);

    SCOTCH_Context context;
    SCOTCH_Dgraph plain;
    SCOTCH_Dgraph bound;
    SCOTCH_Strat strategy;
    SCOTCH_contextInit(&context);
    SCOTCH_dgraphInit(&plain, communicator);
    SCOTCH_dgraphInit(&bound, communicator);
    SCOTCH_stratInit(&strategy);
    SCOTCH_randomReset();
    // One thread and a fixed seed give the same parts every time.
    const bool done =
        SCOTCH_contextOptionSetNum(&context, SCOTCH_OPTIONNUMDETERMINISTIC, 1) == 0 &&
        SCOTCH_contextThreadSpawn(&context, 1, nullptr) == 0 &&
        SCOTCH_dgraphBuild(&plain, 0, vertices, vertices, offsets, nullptr, vertex_weights, nullptr,
                           edges, edges, array(graph.neighbours), nullptr, edge_weights) == 0 &&
        SCOTCH_contextBindDgraph(&context, &plain, &bound) == 0 &&
        SCOTCH_stratDgraphMapBuild(&strategy, SCOTCH_STRATSPEED, ranks, parts, imbalance) == 0 &&
        SCOTCH_dgraphPart(&bound, parts, &strategy, found.data()) == 0;
    SCOTCH_stratExit(&strategy);
    SCOTCH_dgraphExit(&bound);
    SCOTCH_dgraphExit(&plain);
    SCOTCH_contextExit(&context);
    std::transform(found.begin(), found.end() - 1, part_of_vertex,
                   [](SCOTCH_Num part) { return static_cast<int>(part); });
    return done;
}

}  // namespace wavelane::mpi
