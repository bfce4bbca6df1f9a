#include "workloads/hpcg/neighbours.hpp"

#include <array>

namespace wavelane::hpcg {
namespace {

using kernels::GridBox;
using kernels::GridPoint;

/// The 27 ways to step by -1, 0 or 1 along each axis. Their order is that of the ranks they reach.
constexpr GridBox directions{3, 3, 3};
constexpr Index direction_count = 27;

GridPoint step_of(Index direction) {
    const GridPoint p = directions.point(direction);
    return {p.x - 1, p.y - 1, p.z - 1};
}

/// The face, edge or corner of a box that lies in a direction.
struct Rim {
    GridBox box{};
    GridPoint origin{};

    Rim() = default;
    Rim(GridBox whole, GridPoint step)
        : box{step.x == 0 ? whole.nx : 1, step.y == 0 ? whole.ny : 1, step.z == 0 ? whole.nz : 1},
          origin{step.x > 0 ? whole.nx - 1 : 0, step.y > 0 ? whole.ny - 1 : 0,
                 step.z > 0 ? whole.nz - 1 : 0} {}
};

class Numbering {
public:
    Numbering(GridBox box, Order order) : colouring_(box), order_(order) {}

    Index operator()(GridPoint p) const {
        return order_ == Order::natural ? colouring_.box.number(p) : colouring_.place(p);
    }

private:
    kernels::Colouring colouring_;
    Order order_;
};

/// A rank's ghosts: the facing rim of each neighbour in turn, in natural order.
class Ghosts {
public:
    Ghosts(const Level& level, const Numbering& place) : box_(level.box) {
        for (Index direction = 0; direction < direction_count; ++direction) {
            const GridPoint step = step_of(direction);
            const std::optional<int> rank = level.seat.neighbour(step);
            if (!rank) {
                continue;
            }
            const Rim& rim = rims_[direction] = Rim(box_, step);
            firsts_[direction] = pattern_.ghosts;
            pattern_.sends.push_back({*rank, pattern_.ghosts, rim.box.points()});
            pattern_.ghosts += rim.box.points();
            for (Index i = 0; i < rim.box.points(); ++i) {
                const GridPoint p = rim.box.point(i);
                pattern_.sent.push_back(
                    place({rim.origin.x + p.x, rim.origin.y + p.y, rim.origin.z + p.z}));
            }
        }
        pattern_.receives = pattern_.sends;
    }

    [[nodiscard]] const comm::HaloPattern& pattern() const { return pattern_; }

    /// Appends the ghosts that are next to a point.
    void list_beside(GridPoint p, std::vector<Index>& columns) const {
        const auto side = [](Index at, Index size) { return at < 0 ? 0 : (at < size ? 1 : 2); };
        const auto within = [](Index at, Index size) { return at < 0 || at >= size ? 0 : at; };
        for (Index z = p.z - 1; z <= p.z + 1; ++z) {
            for (Index y = p.y - 1; y <= p.y + 1; ++y) {
                for (Index x = p.x - 1; x <= p.x + 1; ++x) {
                    const Index direction =
                        directions.number({side(x, box_.nx), side(y, box_.ny), side(z, box_.nz)});
                    if (const GridBox& rim = rims_[direction].box; rim.nx > 0) {
                        columns.push_back(firsts_[direction] +
                                          rim.number({within(x, box_.nx), within(y, box_.ny),
                                                      within(z, box_.nz)}));
                    }
                }
            }
        }
    }

private:
    GridBox box_;
    std::array<Rim, direction_count> rims_;  ///< Empty where there is no neighbour.
    std::array<Index, direction_count> firsts_{};
    comm::HaloPattern pattern_;
};

template <class Visit>
void for_each_surface_point(GridBox box, const Visit& visit) {
    for (Index z = 0; z < box.nz; ++z) {
        for (Index y = 0; y < box.ny; ++y) {
            const bool on_face = z == 0 || z == box.nz - 1 || y == 0 || y == box.ny - 1;
            for (Index x = 0; x < box.nx; x += on_face ? 1 : box.nx - 1) {
                visit(GridPoint{x, y, z});
            }
        }
    }
}

}  // namespace

GhostBlocks::GhostBlocks(const linalg::Context& context, const Level& level, Order order) {
    const Numbering place(level.box, order);
    const Ghosts ghosts(level, place);
    if (ghosts.pattern().ghosts == 0) {
        return;
    }
    const Numbering coarse_place(level.box.halved(), order);
    std::vector<linalg::Entry> entries;
    std::vector<linalg::Entry> injected_entries;
    std::vector<Index> columns;
    for_each_surface_point(level.box, [&](GridPoint p) {
        columns.clear();
        ghosts.list_beside(p, columns);
        for (const Index column : columns) {
            entries.push_back({place(p), 0, column, -1});
            if (p.x % 2 + p.y % 2 + p.z % 2 == 0) {
                injected_entries.push_back(
                    {coarse_place({p.x / 2, p.y / 2, p.z / 2}), 0, column, -1});
            }
        }
    });
    all = std::make_unique<linalg::GhostBlock>(context, ghosts.pattern(), entries);
    injected = std::make_unique<linalg::GhostBlock>(context, ghosts.pattern(), injected_entries);
}

}  // namespace wavelane::hpcg
