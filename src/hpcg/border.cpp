#include "hpcg/border.hpp"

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
    Numbering(GridBox box, Border::Order order) : colouring_(box), order_(order) {}

    Index operator()(GridPoint p) const {
        return order_ == Border::Order::natural ? colouring_.box.number(p) : colouring_.place(p);
    }

private:
    kernels::Colouring colouring_;
    Border::Order order_;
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

Border::Border(const sparse::Context& context, const Level& level, Order order)
    : device_(&context.device) {
    const Numbering place(level.box, order);
    const Ghosts ghosts(level, place);
    if (ghosts.pattern().ghosts == 0) {
        return;
    }
    const Numbering coarse_place(level.box.halved(), order);
    CsrMatrix matrix;
    std::vector<Index> rows;
    std::vector<Index> coarse_rows;
    for_each_surface_point(level.box, [&](GridPoint p) {
        ghosts.list_beside(p, matrix.columns);
        if (std::ssize(matrix.columns) > matrix.row_offsets.back()) {
            matrix.row_offsets.push_back(std::ssize(matrix.columns));
            rows.push_back(place(p));
            const bool injected = p.x % 2 + p.y % 2 + p.z % 2 == 0;
            coarse_rows.push_back(injected ? coarse_place({p.x / 2, p.y / 2, p.z / 2}) : -1);
        }
    });
    matrix.values.assign(matrix.columns.size(), -1);

    halo_.emplace(*device_, context.comm, ghosts.pattern());
    matrix_ = sparse::DeviceCsr::upload(*device_, matrix.view());
    rows_ = {*device_, rows};
    coarse_rows_ = {*device_, coarse_rows};
    ghosts_ = {*device_, ghosts.pattern().ghosts};
    own_dot_ = {*device_, 1};
}

void Border::start(const double* x) {
    if (halo_) {
        halo_->start(x, ghosts_.data());
    }
}

void Border::finish() {
    if (halo_) {
        halo_->finish();
    }
}

void Border::add(double factor, double* y) const {
    add_to(rows_, factor, y);
}

void Border::restrict_to(double* coarse_b) const {
    add_to(coarse_rows_, -1, coarse_b);
}

void Border::add_to(const Buffer<Index>& targets, double factor, double* y) const {
    if (!empty()) {
        const kernels::Csr border = matrix_.view();
        device_->launch(border.rows,
                        kernels::AddBorder{border, ghosts_.data(), targets.data(), factor, y});
    }
}

void Border::multiply(const double* x, double* y, double* dot,
                      const std::function<void(double*)>& own) {
    if (empty()) {
        own(dot);
        return;
    }
    start(x);
    own(own_dot_.data());
    finish();
    const kernels::Csr border = matrix_.view();
    device_->launch(border.rows,
                    kernels::MultiplyBorder{
                        {}, border, ghosts_.data(), rows_.data(), x, y, own_dot_.data(), dot});
}

}  // namespace wavelane::hpcg
