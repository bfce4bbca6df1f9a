#include "heat/grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "device/buffer.hpp"
#include "device/capacity.hpp"
#include "generators/generators.hpp"
#include "heat/cell_table.hpp"
#include "heat/matrix_steps.hpp"
#include "heat/stepping.hpp"
#include "io/allocation.hpp"
#include "kernels/heat/list.hpp"
#include "wavelane/error.hpp"

namespace wavelane {
namespace {

using device::Buffer;
using std::numbers::pi;

constexpr double diffusivity = 0.1;
constexpr double stable_r = 0.25;

void check(const HeatGrid& grid, const HeatOptions& options) {
    constexpr double most_shuffle = 100;
    if (grid.side < 1 || grid.side > max_heat_side) {
        throw InputError(fmt::format("a grid cannot have {} points along a side; give from 1 to {}",
                                     grid.side, max_heat_side));
    }
    heat::require_positive(grid.r.value_or(grid.end_time), grid.r ? "r" : "the end time");
    heat::require_initial(grid.initial, std::size_t{1} * grid.side * grid.side, "point");
    if (!(grid.shuffle >= 0 && grid.shuffle <= most_shuffle)) {
        throw InputError(fmt::format("the shuffle is {}; give from 0 to {} swaps for each cell",
                                     grid.shuffle, most_shuffle));
    }
    if ((grid.shuffle > 0 || grid.full_shuffle) && !grid.unstructured) {
        throw InputError("a structured grid cannot be shuffled; make it unstructured");
    }
    if (grid.unstructured && options.implicit) {
        throw InputError("implicit steps use no neighbour tables; make the grid structured");
    }
}

void check_memory(const device::Executor& device, const HeatGrid& grid,
                  const HeatOptions& options) {
    constexpr double implicit_bytes = 350;
    const double cells = 1.0 * grid.side * grid.side;
    const std::string what = fmt::format("a grid of {0} x {0}", grid.side);
    constexpr std::string_view remedy = "Use a smaller one.";
    const double on_device = options.implicit ? implicit_bytes : (grid.unstructured ? 36 : 16);
    const double copies = (options.keep_field ? 8 : 0) + (grid.initial.empty() ? 0 : 8);
    const double on_host =
        options.implicit ? implicit_bytes
                         : copies + (grid.unstructured ? heat::CellTable::bytes_per_cell + 12 : 0);
    device::require_memory(device, cells * on_device, what, remedy);
    device::require_host_memory(
        cells * std::max(on_host, device.traits().shares_host_memory ? copies + on_device : 0),
        what, remedy);
}

/// sin(πx / S) at each point along an axis.
std::vector<double> sine_profile(Index side) {
    std::vector<double> profile(side);
    for (Index i = 0; i < side; ++i) {
        profile[i] = std::sin(pi * (i + 1) / (side + 1));
    }
    return profile;
}

/// What is left of the sine mode at the end of a run.
double exact_amplitude(const HeatResult& run) {
    return std::exp(-2 * diffusivity * std::pow(pi / heat::square_side, 2) * run.step_length *
                    run.steps);
}

/// Explicit steps on a grid. Its fields stay on the device.
class GridRun {
public:
    GridRun(device::Executor& device, const HeatGrid& problem, double r, bool reorder)
        : device_(device), grid_{problem.side}, cells_(problem.side * problem.side), rule_{r} {
        if (problem.unstructured) {
            make_tables(problem, reorder);
        }
        field_ = {device, grid_.size()};
        // Touches its pages now, so that the first step does not pay for that.
        spare_ = Buffer<double>::zeros(device, grid_.size());
        if (problem.initial.empty()) {
            profile_ = {device, sine_profile(grid_.side)};
            device.launch(grid_.size(), kernels::FillMode{grid_, profile_.data(), field_.data()});
        } else {
            device.copy(spare_.data(), problem.initial.data(), cells_);
            device.launch(grid_.size(), kernels::PadRows{grid_, spare_.data(), field_.data()});
        }
        move_cells(true);
        device.wait();
    }

    void advance(int steps) {
        if (points_.size() == 0) {
            device_.launch(cells_,
                           kernels::HeatSteps{rule_, grid_, {field_.data(), spare_.data()}, steps});
            if (steps % 2 == 1) {
                std::swap(field_, spare_);
            }
        } else if (near_.size() > 0) {
            advance_cells(near_, steps);
        } else {
            advance_cells(far_, steps);
        }
        device_.wait();
    }

    void finish(bool keep_field, HeatResult& result) {
        move_cells(false);
        const kernels::FieldSummary summary =
            device_.reduce(cells_, kernels::SummariseField{grid_, field_.data(), profile_.data(),
                                                           exact_amplitude(result)});
        result.lowest = summary.lowest;
        result.highest = summary.highest;
        if (profile_.size() > 0) {
            result.error_l2 = std::sqrt(summary.squared_error);
        }
        if (std::isnan(summary.not_finite)) {
            heat::note_overflow(result);
        }
        if (keep_field) {
            io::resize_large(result.field, grid_.size());
            double* host = result.field.data();
            device_.copy(host, field_.data(), grid_.size());
            for (Index y = 1; y < grid_.side && grid_.pitch() != grid_.side; ++y) {
                std::copy_n(host + y * grid_.pitch(), grid_.side, host + y * grid_.side);
            }
            result.field.resize(cells_);
        }
    }

private:
    void make_tables(const HeatGrid& problem, bool reorder) {
        heat::CellTable table = heat::shuffled_table(problem);
        if (reorder && !heat::is_local(table)) {
            table = heat::renumbered(table);
        }
        points_ = {device_, table.points};
        if (reorder && heat::is_local(table)) {
            near_ = {device_, heat::short_distances(table)};
        } else {
            far_ = {device_, table.neighbours};
        }
    }

    void move_cells(bool to_cells) {
        if (points_.size() > 0) {
            std::swap(field_, spare_);
            device_.launch(cells_, kernels::MoveCells{
                                       grid_, points_.data(), (to_cells ? spare_ : field_).data(),
                                       (to_cells ? field_ : spare_).data(), to_cells});
        }
    }

    template <class Distance>
    void advance_cells(const Buffer<kernels::Neighbours<Distance>>& table, int steps) {
        for (int step = 0; step < steps; ++step) {
            device_.launch(cells_, kernels::HeatTableStep<Distance>{rule_, table.data(),
                                                                    field_.data(), spare_.data()});
            std::swap(field_, spare_);
        }
    }

    device::Executor& device_;
    kernels::PaddedGrid grid_;
    Index cells_;
    kernels::HeatRule rule_;
    Buffer<double> field_;
    Buffer<double> spare_;
    Buffer<double> profile_;
    Buffer<Index> points_;
    Buffer<kernels::Neighbours<std::int16_t>> near_;
    Buffer<kernels::Neighbours<Index>> far_;
};

void run_explicit(device::Executor& device, const HeatGrid& grid, double r,
                  const HeatOptions& options, HeatResult& result) {
    device.load<kernels::HeatSteps>();
    const device::Stopwatch setup;
    GridRun run(device, grid, r, options.reorder);
    result.setup_seconds = setup.seconds();

    // Progress is shown after a billion updates or more, and not so often that it cuts passes
    // short.
    const int batch = grid.unstructured ? 1 : 480;
    const int batches = static_cast<int>(1e9 / batch / grid.side / grid.side) + 1;
    const device::Stopwatch solve;
    heat::advance_in_batches(options, result.steps, batch * batches, [&run](int count) {
        run.advance(count);
        return true;
    });
    result.solve_seconds = solve.seconds();
    run.finish(options.keep_field, result);
}

void run_implicit(const Device& device, const HeatGrid& grid, const HeatOptions& options,
                  HeatResult& result) {
    const device::Stopwatch setup;
    const std::vector<double> profile = sine_profile(grid.side);
    const Index cells = grid.side * grid.side;
    const auto mode = [&](Index i) { return profile[i % grid.side] * profile[i / grid.side]; };
    result.field.resize(cells);
    for (Index i = 0; i < cells; ++i) {
        result.field[i] = grid.initial.empty() ? mode(i) : grid.initial[i];
    }
    heat::LumpedSystem system{generators::laplace2d(grid.side).matrix,
                              std::vector(cells, std::pow(heat::spacing(grid), 2) / diffusivity)};
    result.setup_seconds = setup.seconds();
    heat::run_matrix_steps(device, std::move(system), options, result);
    heat::measure_field(result.field, result);
    if (grid.initial.empty()) {
        const double amplitude = exact_amplitude(result);
        double squares = 0;
        for (Index i = 0; i < cells; ++i) {
            squares += std::pow(result.field[i] - amplitude * mode(i), 2);
        }
        result.error_l2 = std::sqrt(squares);
    }
}

}  // namespace

HeatResult solve_heat(const Device& device, const HeatGrid& grid, const HeatOptions& options) {
    constexpr int default_steps = 10;
    check(grid, options);
    device::Executor& executor = device::executor_of(device);
    check_memory(executor, grid, options);

    HeatResult result{.steps = heat::steps_or(options, default_steps)};
    const double time_per_r = std::pow(heat::spacing(grid), 2) / diffusivity;
    const double r = grid.r.value_or(grid.end_time / result.steps / time_per_r);
    result.step_length = grid.r ? r * time_per_r : grid.end_time / result.steps;
    result.stable_steps = heat::steps_within(r * result.steps, stable_r);
    if (options.implicit) {
        run_implicit(device, grid, options, result);
        return result;
    }
    if (result.steps < result.stable_steps) {
        heat::warn(
            options,
            fmt::format(
                "r = {:.6g} is above the stability limit of {}, so errors grow with every step; "
                "{}.{}",
                r, stable_r, heat::stable_choice(result),
                grid.r ? " Lower r as well: more steps of this r only run for longer." : ""));
    }
    run_explicit(executor, grid, r, options, result);
    return result;
}

}  // namespace wavelane
