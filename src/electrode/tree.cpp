#include "electrode/tree.hpp"

#include <bit>

namespace wavelane::electrode {
namespace {

using kernels::electrode::stencil;
using Point = std::array<double, 3>;

struct Box {
    Point low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
    Point high{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

    static Box around(const Site& site) {
        return {{site.x, site.y, site.z}, {site.x, site.y, site.z}};
    }

    void add(const Box& other) {
        for (int axis = 0; axis < 3; ++axis) {
            low[axis] = std::min(low[axis], other.low[axis]);
            high[axis] = std::max(high[axis], other.high[axis]);
        }
    }
    [[nodiscard]] Site centre() const {
        return {(low[0] + high[0]) / 2, (low[1] + high[1]) / 2, (low[2] + high[2]) / 2, 0};
    }
};

struct Numbered {
    Point point;
    Index number;
};

void sort_node(std::span<Numbered> node) {
    while (node.size() > 2) {
        Box box;
        for (const Numbered& item : node) {
            box.add({item.point, item.point});
        }
        std::array axes{0, 1, 2};
        std::ranges::sort(axes, {}, [&](int axis) { return box.low[axis] - box.high[axis]; });
        const std::size_t half = std::bit_floor(node.size() - 1);
        // On a lattice many atoms tie, and the second axis keeps those of each half together.
        std::ranges::nth_element(
            node, node.begin() + static_cast<Offset>(half),
            [first = axes[0], second = axes[1]](const Numbered& a, const Numbered& b) {
                return a.point[first] != b.point[first] ? a.point[first] < b.point[first]
                                                        : a.point[second] < b.point[second];
            });
        sort_node(node.first(half));
        node = node.subspan(half);
    }
}

/// The box around each node. Those of height 0 are the clusters.
class Tree {
public:
    explicit Tree(const Cell& cell) : periods_{cell.periods.x, cell.periods.y, cell.periods.z} {
        boxes_.emplace_back(whole_clusters(cell.size()) / cluster);
        for (Index i = 0; i < cell.size(); ++i) {
            boxes_[0][i / cluster].add(Box::around(cell.atoms[i]));
        }
        while (boxes_.back().size() > 1) {
            std::vector<Box> parents((boxes_.back().size() + 1) / 2);
            for (std::size_t node = 0; node < boxes_.back().size(); ++node) {
                parents[node / 2].add(boxes_.back()[node]);
            }
            boxes_.push_back(std::move(parents));
        }
    }

    [[nodiscard]] const std::vector<Box>& clusters() const { return boxes_[0]; }

    [[nodiscard]] double square_gap(const Box& a, const Box& b) const {
        double square = 0;
        for (int axis = 0; axis < 3; ++axis) {
            const double direct = std::max(a.low[axis] - b.high[axis], b.low[axis] - a.high[axis]);
            const double around =
                periods_[axis] - std::max(a.high[axis] - b.low[axis], b.high[axis] - a.low[axis]);
            const double gap = std::max(std::min(direct, around), 0.0);
            square += gap * gap;
        }
        return square;
    }

    /// Calls `leaf(node)` for the nodes of a height whose square gap to `box` is within `bound`,
    /// nearer ones first. `leaf` may lower the bound.
    template <class Leaf>
    void visit(const Box& box, int leaf_height, const double& bound, const Leaf& leaf) const {
        const auto descend = [&](const auto& self, int height, Index node) -> void {
            if (height <= leaf_height) {
                leaf(node);
                return;
            }
            const std::vector<Box>& children = boxes_[height - 1];
            const bool two = 2 * node + 1 < std::ssize(children);
            const std::array gaps{square_gap(box, children[2 * node]),
                                  two ? square_gap(box, children[2 * node + 1]) : HUGE_VAL};
            const int nearer = gaps[1] < gaps[0] ? 1 : 0;
            for (const int child : {nearer, 1 - nearer}) {
                if (gaps[child] < bound) {
                    self(self, height - 1, 2 * node + child);
                }
            }
        };
        descend(descend, static_cast<int>(boxes_.size()) - 1, 0);
    }

private:
    Point periods_;
    std::vector<std::vector<Box>> boxes_;
};

class StencilSearch {
public:
    explicit StencilSearch(const Cell& cell) : cell_(cell), tree_(cell) {}

    /// A sample holds the odd multiples of 2^`level`, and its clusters come in a scrambled order.
    void append(int level, Index group, std::vector<Index>& columns) {
        const Offset step = Offset{1} << level;
        std::array<Index, cluster> members{};
        Box box;
        for (int k = 0; k < cluster; ++k) {
            const Offset atom = (2 * (Offset{group} * cluster + k) + 1) * step;
            members[k] = atom < cell_.size() ? static_cast<Index>(atom) : -1;
            box.add(members[k] >= 0 ? Box::around(cell_.atoms[atom]) : Box{});
        }
        const Site centre = box.centre();
        found_.clear();
        bound_ = HUGE_VAL;
        tree_.visit(box, level, bound_, [&](Index node) {
            const bool earlier = kernels::scramble(node / 2) < kernels::scramble(group);
            const Offset end = std::min<Offset>((node + 1) * step * cluster, cell_.size());
            for (Offset atom = node * step * cluster; atom < end;
                 atom += earlier ? step : 2 * step) {
                const Site& site = cell_.atoms[atom];
                const double distance = tree_.square_gap(box, Box::around(site)) +
                                        0.1 * cell_.periods.square_distance(centre, site);
                if (distance < bound_) {
                    found_.push_back({distance, static_cast<Index>(atom)});
                }
            }
            if (found_.size() >= wanted * 3 / 2) {
                keep_nearest();
            }
        });
        keep_nearest();
        columns.insert(columns.end(), wanted - found_.size(), -1);
        for (const Candidate& candidate : found_) {
            columns.push_back(candidate.atom);
        }
        columns.insert(columns.end(), members.begin(), members.end());
    }

private:
    static constexpr std::size_t wanted = stencil - cluster;

    struct Candidate {
        double distance;
        Index atom;
    };

    void keep_nearest() {
        if (found_.size() > wanted) {
            std::ranges::nth_element(found_, found_.begin() + wanted, {}, &Candidate::distance);
            bound_ = found_[wanted].distance;
            found_.resize(wanted);
        }
    }

    const Cell& cell_;
    Tree tree_;
    std::vector<Candidate> found_;
    double bound_ = 0;
};

}  // namespace

std::vector<Index> tree_order(std::span<const Site> sites) {
    std::vector<Numbered> items;
    items.reserve(sites.size());
    for (const Site& site : sites) {
        items.push_back({{site.x, site.y, site.z}, static_cast<Index>(items.size())});
    }
    sort_node(items);
    std::vector<Index> order(items.size());
    std::ranges::transform(items, order.begin(), &Numbered::number);
    return order;
}

std::optional<std::array<Index, 2>> find_close_pair(const Cell& cell, double limit) {
    const Tree tree(cell);
    const std::vector<Site> inside = wrapped(cell.atoms, cell.periods);
    const double bound = limit * limit;
    std::optional<std::array<Index, 2>> pair;
    for (Index own = 0; own < std::ssize(tree.clusters()) && !pair; ++own) {
        tree.visit(tree.clusters()[own], 0, bound, [&](Index other) {
            for (Index i = own * cluster; i < std::min((own + 1) * cluster, cell.size()); ++i) {
                for (Index j = other * cluster; j < std::min((other + 1) * cluster, i); ++j) {
                    if (cell.periods.square_distance(inside[i], inside[j]) < bound) {
                        pair = {j, i};
                    }
                }
            }
        });
    }
    return pair;
}

std::vector<Index> find_stencils(const Cell& cell) {
    // Atom 0 is in every sample's ancestors, and comes first of all.
    std::vector<Index> columns(stencil, -1);
    columns[stencil - cluster] = 0;
    StencilSearch search(cell);
    for (int level = 0; Offset{1} << level < cell.size(); ++level) {
        for (Index group = 0; (2 * Offset{group} * cluster + 1) << level < cell.size(); ++group) {
            search.append(level, group, columns);
        }
    }
    return columns;
}

}  // namespace wavelane::electrode
