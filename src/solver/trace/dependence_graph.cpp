#include "solver/trace/dependence_graph.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/refinement/trace.hpp"

namespace wavelane::solver {
namespace {

/// In a short time step all couplings are weak. One still counts if it is this part of the
/// strongest of both its rows, and has a mirror entry.
constexpr double share_of_strongest = 0.05;
/// Species that turn into each other are a few weak links apart. Each further one that is allowed
/// makes a solve resolve one more layer of an anisotropic medium.
constexpr int most_weak_links = 6;

std::vector<Index> marked_in(const DependenceGraph::Marks& marks) {
    std::vector<Index> marked;
    for (Index i = 0; i < std::ssize(marks); ++i) {
        if (marks[i] != 0) {
            marked.push_back(i);
        }
    }
    return marked;
}

/// Of each row and ghost.
struct RowStrengths {
    RowStrengths(const kernels::Csr& matrix, const linalg::IndexMap& map)
        : diagonal(matrix.rows), strongest(matrix.rows) {
        for (Index i = 0; i < matrix.rows; ++i) {
            const kernels::Csr::Row row = matrix.row(i);
            diagonal[i] = std::fabs(matrix.at(i, i));
            for (Index k = 0; k < row.length && diagonal[i] > 0; ++k) {
                const double share = std::fabs(row.values[k]) / diagonal[i];
                strongest[i] = std::max(strongest[i], row.column(k) != i ? share : 0);
            }
        }
        if (!map.comm.alone()) {
            map.extend(diagonal);
            map.extend(strongest);
        }
    }

    std::vector<double> diagonal;
    std::vector<double> strongest;  ///< Coupling, over the diagonal.
};

}  // namespace

DependenceGraph::DependenceGraph(CsrMatrix matrix, const linalg::IndexMap& map, bool symmetric,
                                 std::span<const double> weights)
    : map_(&map) {
    const Index rows = matrix.rows();
    for (Index i = 0; i < rows && !weights.empty(); ++i) {
        for (Offset k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k) {
            matrix.values[k] *= weights[i] / weights[matrix.columns[k]];
        }
    }
    const Lists sources = find_sources(linalg::csr_of(matrix.view()), map, symmetric, weights);
    matrix = {};
    dependents_ = sources.transposed(rows + map.pattern.ghosts);

    const auto reaches_all = [&](const Lists& lists) {
        Marks marks(rows);
        return lists.spread({rows / 2}, Link::strong, marks) == rows;
    };
    is_connected_ = map.comm.alone() && reaches_all(sources) && reaches_all(dependents_);
}

DependenceGraph::Lists DependenceGraph::find_sources(const kernels::Csr& matrix,
                                                     const linalg::IndexMap& map, bool symmetric,
                                                     std::span<const double> weights) {
    const RowStrengths of(matrix, map);
    // A ghost's row is not here, but it can only read an unknown that is sent.
    Marks is_sent(matrix.rows);
    for (const Index item : map.pattern.sent) {
        is_sent[item] = 1;
    }
    const auto link_of = [&](Index i, Index j, double coupling) {
        if (!symmetric && (j < matrix.rows ? matrix.at(j, i) == 0 : is_sent[i] == 0)) {
            return Link::one_way;
        }
        const bool may_be_softer =
            symmetric && of.diagonal[j] > 0 && (weights.empty() || weights[i] == weights[j]);
        const double diagonal = std::min(of.diagonal[i], of.diagonal[may_be_softer ? j : i]);
        const double strongest = std::max(of.strongest[i], of.strongest[j]) * of.diagonal[i];
        return coupling >= std::min(kernels::strong_coupling * diagonal,
                                    share_of_strongest * strongest)
                   ? Link::strong
                   : Link::weak;
    };

    Lists sources{{0}};
    std::vector<std::size_t> upwind;
    for (Index i = 0; i < matrix.rows; ++i) {
        const kernels::Csr::Row row = matrix.row(i);
        bool diffuses = false;
        upwind.clear();
        for (Index k = 0; k < row.length; ++k) {
            const double coupling = std::fabs(row.values[k]);
            if (row.column(k) == i || coupling == 0) {
                continue;
            }
            const Link link = link_of(i, row.column(k), coupling);
            const bool is_strong = coupling >= kernels::strong_coupling * of.diagonal[i];
            diffuses |= link == Link::strong && is_strong;
            if (link == Link::one_way && is_strong) {
                upwind.push_back(sources.links.size());
            }
            sources.items.push_back(row.column(k));
            sources.links.push_back(link);
        }
        // A one-way link carries the field itself in pure transport. Into a field that diffuses,
        // it is a source, which may lie where the other field is small.
        for (const std::size_t entry : upwind) {
            sources.links[entry] = diffuses ? Link::one_way : Link::strong;
        }
        sources.starts.push_back(std::ssize(sources.items));
    }
    return sources;
}

DependenceGraph::Lists DependenceGraph::Lists::transposed(Index columns) const {
    Lists result{std::vector<Offset>(Offset{columns} + 1), std::vector<Index>(items.size()),
                 std::vector<Link>(items.size())};
    for (const Index item : items) {
        ++result.starts[item + 1];
    }
    std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
    std::vector<Offset> next = result.starts;
    for (Index list = 0; list + 1 < std::ssize(starts); ++list) {
        for (Offset k = starts[list]; k < starts[list + 1]; ++k) {
            const Offset place = next[items[k]]++;
            result.items[place] = list;
            result.links[place] = links[k];
        }
    }
    return result;
}

std::vector<Index> DependenceGraph::Lists::step(std::span<const Index> open, Link weakest,
                                                Marks& marks) const {
    std::vector<Index> reached;
    for (const Index from : open) {
        for (Offset k = starts[from]; k < starts[from + 1]; ++k) {
            if (links[k] <= weakest && std::exchange(marks[items[k]], 1) == 0) {
                reached.push_back(items[k]);
            }
        }
    }
    return reached;
}

Index DependenceGraph::Lists::spread(std::vector<Index> open, Link weakest, Marks& marks) const {
    Index marked = 0;
    while (!open.empty()) {
        open = step(open, weakest, marks);
        marked += static_cast<Index>(open.size());
    }
    return marked;
}

void DependenceGraph::fetch_marks(Marks& marks, std::vector<Index>& open) const {
    if (map_->comm.alone()) {
        return;
    }
    Marks fetched(marks.begin(), marks.begin() + map_->own());
    map_->extend(fetched);
    for (Index ghost = map_->own(); ghost < std::ssize(marks); ++ghost) {
        if (std::exchange(marks[ghost], fetched[ghost]) != fetched[ghost]) {
            open.push_back(ghost);
        }
    }
}

GlobalIndex DependenceGraph::spread(std::vector<Index> open, Link weakest, Marks& marks) const {
    GlobalIndex marked = 0;
    do {
        marked += dependents_.spread(std::exchange(open, {}), weakest, marks);
        fetch_marks(marks, open);
    } while (map_->comm.largest(!open.empty()));
    return map_->comm.sum(marked);
}

GlobalIndex DependenceGraph::mark_from(std::span<const double> sizes, double least,
                                       Marks& marks) const {
    std::vector<Index> open;
    for (Index i = 0; i < map_->own(); ++i) {
        if (marks[i] == 0 && sizes[i] >= least) {
            marks[i] = 1;
            open.push_back(i);
        }
    }
    const GlobalIndex seeds = map_->comm.sum(GlobalIndex{std::ssize(open)});
    return seeds + spread(std::move(open), Link::strong, marks);
}

void DependenceGraph::mark_decay(GlobalIndex least_field, Marks& marks) const {
    Marks reached = marks;
    for (int weak_links = 0; weak_links <= most_weak_links + 1; ++weak_links) {
        const bool is_remote = weak_links > most_weak_links;
        const Marks before = reached;
        std::vector<Index> open = marked_in(reached);
        GlobalIndex layer = 0;
        if (weak_links > 0) {
            open = dependents_.step(open, Link::weak, reached);
            layer = map_->comm.sum(GlobalIndex{std::ssize(open)});
        }
        layer += spread(std::move(open), is_remote ? Link::weak : Link::one_way, reached);
        if (is_remote || layer <= least_field) {
            for (std::size_t i = 0; i < marks.size(); ++i) {
                marks[i] = reached[i] != before[i] ? char{1} : marks[i];
            }
        }
    }
}

}  // namespace wavelane::solver
