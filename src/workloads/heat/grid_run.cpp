#include "workloads/heat/grid_run.hpp"

#include <algorithm>
#include <utility>

#include "device/large_vector.hpp"
#include "workloads/heat/cell_table.hpp"
#include "workloads/heat/grid.hpp"

namespace wavelane::heat {
namespace {

/// Leaves the result in `field`.
void run_steps(device::Executor& device, kernels::HeatRule rule, kernels::PaddedGrid grid,
               int steps, device::Buffer<double>& field, device::Buffer<double>& spare) {
    device.launch(grid.points(),
                  kernels::HeatSteps{rule, grid, {field.data(), spare.data()}, steps});
    if (steps % 2 == 1) {
        std::swap(field, spare);
    }
}

/// The cell of each point of `slab.edges(slab.depth).with_ghosts()`.
std::vector<Index> edge_cells_of(const Slab& slab, const CellTable& table) {
    const Index edge = 2 * slab.depth * slab.side;
    const Index upper_edge = slab.with_ghosts().points() - edge;
    std::vector<Index> cells(Offset{slab.neighbours()} * edge);
    for (Index cell = 0; !cells.empty() && cell < std::ssize(table.points); ++cell) {
        const Index point = table.points[cell];
        if (slab.has_below && point < edge) {
            cells[point] = cell;
        }
        if (slab.has_above && point >= upper_edge) {
            cells[cells.size() - edge + (point - upper_edge)] = cell;
        }
    }
    return cells;
}

}  // namespace

/// The rows beside each neighbour, as a small grid of their own: the ghosts, the rows that the rank
/// spoils by going ahead without them, and as many again on which those depend.
class GridRun::Edges {
public:
    Edges(const linalg::Context& context, const Slab& slab)
        : device_(context.device),
          whole_rows_(slab.rows),
          slab_(slab.edges(2 * slab.depth)),
          exchange_(slab_.exchange(context)),
          field_(device_, slab_.with_ghosts().size()),
          spare_(device_, field_.size()) {}

    /// Takes the rank's rows from before the steps.
    void start(const double* whole) {
        for_each_edge(2 * slab_.depth, [&](Offset there, Offset here, Offset count) {
            device_.copy(field_.data() + here, whole + there, count);
        });
        exchange_.start(field_.data(), field_.data(), slab_.own().pitch());
    }

    /// Mends them after the steps.
    void finish(kernels::HeatRule rule, int steps, double* whole) {
        exchange_.finish();
        run_steps(device_, rule, slab_.with_ghosts(), steps, field_, spare_);
        for_each_edge(steps, [&](Offset there, Offset here, Offset count) {
            device_.copy(whole + there, field_.data() + here, count);
        });
    }

private:
    /// Calls `copy(place in the rank's rows, place here, values)` for the outermost rows.
    template <class Copy>
    void for_each_edge(Index rows, const Copy& copy) const {
        const Offset pitch = slab_.own().pitch();
        if (slab_.has_below) {
            copy(0, slab_.depth * pitch, rows * pitch);
        }
        if (slab_.has_above) {
            copy((whole_rows_ - rows) * pitch, (slab_.ghosts_below() + slab_.rows - rows) * pitch,
                 rows * pitch);
        }
    }

    device::Executor& device_;
    Index whole_rows_;
    Slab slab_;
    comm::Exchange exchange_;
    Buffer<double> field_;
    Buffer<double> spare_;
};

GridRun::GridRun(const linalg::Context& context, const HeatGrid& problem, double r, bool reorder,
                 HaloPlan plan)
    : device_(context.device),
      slab_(context.comm, problem.side, plan.depth),
      rule_{r},
      edges_(plan.overlaps ? std::make_unique<Edges>(context, slab_) : nullptr),
      grid_(edges_ ? slab_.own() : slab_.with_ghosts()),
      exchange_((problem.unstructured ? slab_.edges(slab_.depth) : slab_).exchange(context)) {
    if (problem.unstructured) {
        make_tables(problem, reorder);
    }
    field_ = {device_, grid_.size()};
    // Touches its pages now, so that the first step does not pay for that.
    spare_ = Buffer<double>::zeros(device_, grid_.size());
    const kernels::PaddedGrid own = slab_.own();
    if (problem.initial.empty()) {
        profile_ = {device_, sine_profile(slab_.side)};
        device_.launch(own.size(),
                       kernels::FillMode{own, profile_.data(), own_profile(), own_rows()});
    } else {
        device_.copy(spare_.data(), problem.initial.data(), own.points());
        device_.launch(own.size(), kernels::PadRows{own, spare_.data(), own_rows()});
    }
    move_cells(true);
    device_.wait();
}

GridRun::~GridRun() = default;

void GridRun::advance(int steps) {
    const int most = slab_.neighbours() > 0 ? slab_.depth : steps;
    for (int done = 0; done < steps; done += most) {
        const int count = std::min(most, steps - done);
        if (points_.size() == 0) {
            advance_field(count);
        } else if (near_.size() > 0) {
            advance_cells(near_, count);
        } else {
            advance_cells(far_, count);
        }
    }
    device_.wait();
}

kernels::FieldSummary GridRun::finish(double amplitude) {
    move_cells(false);
    return device_.reduce(slab_.own().points(),
                          kernels::SummariseField{slab_.own(), own_rows(), profile_.data(),
                                                  own_profile(), amplitude});
}

std::vector<double> GridRun::field() const {
    const kernels::PaddedGrid own = slab_.own();
    std::vector<double> values;
    resize_large(values, own.size());
    double* host = values.data();
    device_.copy(host, own_rows(), own.size());
    for (Offset y = 1; y < own.rows && own.pitch() != own.columns; ++y) {
        std::copy_n(host + y * own.pitch(), own.columns, host + y * own.columns);
    }
    values.resize(own.points());
    return values;
}

void GridRun::make_tables(const HeatGrid& problem, bool reorder) {
    CellTable table = shuffled_table(problem, grid_.rows);
    // An engine's window of the field is shorter than 16 bits reach.
    const bool is_shuffled = problem.shuffle > 0 || problem.full_shuffle;
    if (reorder && (!is_local(table) || (is_shuffled && device_.traits().has_engines))) {
        table = renumbered(table);
    }
    points_ = {device_, table.points};
    edge_cells_ = {device_, edge_cells_of(slab_, table)};
    edge_values_ = {device_, edge_cells_.size()};
    if (reorder && is_local(table)) {
        near_ = {device_, short_distances(table)};
    } else {
        far_ = {device_, table.neighbours};
    }
}

void GridRun::move_cells(bool to_cells) {
    if (points_.size() > 0) {
        std::swap(field_, spare_);
        device_.launch(
            grid_.points(),
            kernels::MoveCells{grid_, points_.data(), (to_cells ? spare_ : field_).data(),
                               (to_cells ? field_ : spare_).data(), to_cells});
    }
}

void GridRun::fetch_ghost_cells() {
    const Index ghosts = slab_.depth * slab_.side;
    const Index own = slab_.has_below ? ghosts : 0;
    const auto list = [this](Index first, Index count, bool to_cells) {
        device_.launch(count, kernels::ListCells{edge_cells_.data() + first, field_.data(),
                                                 edge_values_.data() + first, to_cells});
    };
    list(own, slab_.neighbours() * ghosts, false);
    exchange_.start(edge_values_.data(), edge_values_.data(), slab_.side);
    exchange_.finish();
    if (slab_.has_below) {
        list(0, ghosts, true);
    }
    if (slab_.has_above) {
        list(own + slab_.neighbours() * ghosts, ghosts, true);
    }
}

void GridRun::advance_field(int steps) {
    if (edges_) {
        edges_->start(field_.data());
    } else if (slab_.neighbours() > 0) {
        exchange_.start(field_.data(), field_.data(), grid_.pitch());
        exchange_.finish();
    }
    run_steps(device_, rule_, grid_, steps, field_, spare_);
    if (edges_) {
        edges_->finish(rule_, steps, field_.data());
    }
}

template <class Distance>
void GridRun::advance_cells(const Buffer<kernels::Neighbours<Distance>>& table, int steps) {
    if (slab_.neighbours() > 0) {
        fetch_ghost_cells();
    }
    for (int step = 0; step < steps; ++step) {
        device_.launch(grid_.points(), kernels::HeatTableStep<Distance>{
                                           rule_, table.data(), field_.data(), spare_.data()});
        std::swap(field_, spare_);
    }
}

double* GridRun::own_rows() const {
    return field_.data() + Offset{edges_ ? 0 : slab_.ghosts_below()} * grid_.pitch();
}

const double* GridRun::own_profile() const {
    return profile_.size() > 0 ? profile_.data() + slab_.first : nullptr;
}

}  // namespace wavelane::heat
