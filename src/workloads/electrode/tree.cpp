#include "workloads/electrode/tree.hpp"

#include <bit>

#include "workloads/electrode/share.hpp"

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
    [[nodiscard]] double square_diagonal() const {
        return std::pow(high[0] - low[0], 2) + std::pow(high[1] - low[1], 2) +
               std::pow(high[2] - low[2], 2);
    }
};

struct Numbered {
    Point point;
    Index number;
};

void sort_node(std::span<Numbered> node) {
    const std::size_t half = std::bit_floor(node.size() - 1);
    if (node.size() > 2) {
        Box box;
        for (const Numbered& item : node) {
            box.add({item.point, item.point});
        }
        std::array axes{0, 1, 2};
        std::ranges::sort(axes, {}, [&](int axis) { return box.low[axis] - box.high[axis]; });
        // On a lattice many atoms tie, and the second axis keeps those of each half together.
        const auto before = [first = axes[0], second = axes[1]](const Numbered& a,
                                                                const Numbered& b) {
            return a.point[first] != b.point[first] ? a.point[first] < b.point[first]
                                                    : a.point[second] < b.point[second];
        };
        std::nth_element(node.begin(), node.begin() + static_cast<Offset>(half), node.end(),
                         before);
        sort_node(node.first(half));
        sort_node(node.subspan(half));
    }
    // Either half may come first, or every sample would lie in the corners of its nodes.
    if (2 * half == node.size() && kernels::noise(node[0].number * 32U + half) < 0) {
        std::ranges::swap_ranges(node.first(half), node.subspan(half));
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
    explicit StencilSearch(const Cell& cell)
        : cell_(cell),
          tree_(cell),
          periods_{static_cast<float>(cell.periods.x), static_cast<float>(cell.periods.y),
                   cell.periods.slab() ? HUGE_VALF : static_cast<float>(cell.periods.z)} {}

    /// A sample holds the odd multiples of 2^`level`. They form groups of a cluster's size, which
    /// come in a scrambled order. This appends the stencils of the members `first` to `end`.
    void append(int level, Index first, Index end, std::vector<Index>& columns) {
        const Box box = take_members(level, first, end);
        taken_.clear();
        search(level, first, box, near_count);
        // Members that lie far apart, as on two electrodes, would each get too few neighbours.
        if (end - first > 1 && box.square_diagonal() > 6 * bound_) {
            append(level, first, (first + end) / 2, columns);
            append(level, (first + end) / 2, end, columns);
            return;
        }
        // A few atoms of much coarser samples slow the growth of the iterations with the cell.
        search(level + 3, all_come_before, box, far_count);
        search(level + 6, all_come_before, box, far_count);
        taken_.resize(stencil - cluster, -1);
        columns.insert(columns.end(), taken_.begin(), taken_.end());
        for (Index member = first; member < first + cluster; ++member) {
            columns.push_back(member < end ? (2 * member + 1) << level : -1);
        }
    }

private:
    static constexpr std::size_t far_count = 7;
    static constexpr std::size_t near_count = stencil - cluster - 2 * far_count;
    static constexpr Index all_come_before = -1;

    struct Candidate {
        double distance;
        Index atom;
    };

    Box take_members(int level, Index first, Index end) {
        Box box;
        for (int k = 0; k < cluster; ++k) {
            const Site& site = cell_.atoms[(2 * std::min(first + k, end - 1) + 1) << level];
            box.add(Box::around(site));
            members_[0][k] = static_cast<float>(site.x);
            members_[1][k] = static_cast<float>(site.y);
            members_[2][k] = static_cast<float>(site.z);
        }
        return box;
    }

    /// Takes the nearest new atoms of coarser samples, and of this one that come before `first`.
    void search(int level, Index first, const Box& box, std::size_t wanted) {
        found_.clear();
        bound_ = HUGE_VAL;
        tree_.visit(box, level, bound_, [&](Index node) {
            const bool earlier = first == all_come_before ||
                                 kernels::scramble(node / 2) < kernels::scramble(first / cluster);
            for (Index k = node * cluster;
                 k < (node + 1) * cluster && Offset{k} << level < cell_.size(); ++k) {
                if (k % 2 == 1 && !earlier && !(node / 2 == first / cluster && k / 2 < first)) {
                    continue;
                }
                const auto atom = static_cast<Index>(Offset{k} << level);
                if (const double distance = square_distance(cell_.atoms[atom]);
                    distance < bound_ && std::ranges::find(taken_, atom) == taken_.end()) {
                    found_.push_back({distance, atom});
                }
            }
            if (found_.size() >= wanted * 3 / 2) {
                keep_nearest(wanted);
            }
        });
        keep_nearest(wanted);
        std::ranges::transform(found_, std::back_inserter(taken_), &Candidate::atom);
    }

    /// To the nearest member, so that one which is far from the others still gets its neighbours.
    [[nodiscard]] float square_distance(const Site& site) const {
        const Point point{site.x, site.y, site.z};
        std::array<float, cluster> squares{};
        for (int axis = 0; axis < 3; ++axis) {
            EACH_LANE for (int k = 0; k < cluster; ++k) {
                const float apart = std::fabs(members_[axis][k] - static_cast<float>(point[axis]));
                const float nearest = kernels::smaller(apart, periods_[axis] - apart);
                squares[k] += nearest * nearest;
            }
        }
        float least = squares[0];
        for (const float square : squares) {
            least = kernels::smaller(least, square);
        }
        return least;
    }

    void keep_nearest(std::size_t wanted) {
        if (found_.size() > wanted) {
            std::ranges::nth_element(found_, found_.begin() + static_cast<Offset>(wanted), {},
                                     &Candidate::distance);
            bound_ = found_[wanted].distance;
            found_.resize(wanted);
        }
    }

    const Cell& cell_;
    Tree tree_;
    std::array<float, 3> periods_;
    std::array<std::array<float, cluster>, 3> members_{};
    std::vector<Candidate> found_;
    std::vector<Index> taken_;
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
    const std::vector<Site> inside = all_wrapped(cell.atoms, cell.periods);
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

std::vector<Index> find_stencils(const Cell& cell, int rank, int ranks) {
    std::vector<Index> columns;
    if (rank == 0) {
        // Atom 0 is no odd multiple. It comes first of all.
        columns.resize(stencil, -1);
        columns[stencil - cluster] = 0;
    }
    StencilSearch search(cell);
    for (int level = 0; Offset{1} << level < cell.size(); ++level) {
        const Share own = Share::of((((cell.size() - 1) >> level) + 1) / 2, rank, ranks, cluster);
        const Index end = own.first + own.count;
        for (Index first = own.first; first < end; first += cluster) {
            search.append(level, first, std::min(first + cluster, end), columns);
        }
    }
    return columns;
}

}  // namespace wavelane::electrode
