// Tables 1 and 2 of Storkey, Wright and Gray, "Experiences of Porting Structured and Unstructured
// Stencil Applications to FPGA using SYCL".

#include "wavelane/heat.hpp"

#include <numbers>

#include "studies/checks.hpp"
#include "studies/studies.hpp"

namespace wavelane::tools::studies {
namespace {

/// A product of sines, which each step of the scheme multiplies by a known factor.
class Ripple {
public:
    static constexpr double r = 0.2;

    /// Its waves are so short that it loses a good part of its height within the steps.
    Ripple(Index side, int steps)
        : side_(side), steps_(steps), field_(std::size_t{1} * side * side) {
        const double waves = std::round((side + 1) / std::sqrt(steps) / 3);
        const double x_angle = std::numbers::pi * waves / (side + 1);
        const double y_angle = std::numbers::pi * (waves + 3) / (side + 1);
        decay_ = std::pow(1 - 2 * r * (2 - std::cos(x_angle) - std::cos(y_angle)), steps);
        std::vector<double> along_x(side);
        for (Index x = 0; x < side; ++x) {
            along_x[x] = std::sin(x_angle * (x + 1));
        }
        for (Index y = 0; y < side; ++y) {
            const double height = std::sin(y_angle * (y + 1));
            for (Index x = 0; x < side; ++x) {
                field_[Offset{y} * side + x] = height * along_x[x];
            }
        }
    }

    [[nodiscard]] HeatGrid grid() const { return {.side = side_, .r = r, .initial = field_}; }
    [[nodiscard]] int steps() const { return steps_; }
    [[nodiscard]] double updates() const { return static_cast<double>(field_.size()) * steps_; }

    void check(const HeatResult& found) const {
        require_all_near(
            "point", found.field, field_.size(),
            [this](std::size_t i) { return decay_ * field_[i]; }, 1e-10);
    }

private:
    Index side_;
    int steps_;
    std::vector<double> field_;
    double decay_;
};

/// Of the grid on which the layouts are compared.
constexpr Index tables_side = 1600;

struct Layout {
    bool unstructured = false;
    std::optional<double> shuffle = 0;  ///< Nothing for the full one.
    bool reorder = false;
};

/// The joules of one step. A run's set-up can take far longer than its steps, so the sensor is read
/// around the steps alone, of a run that has enough of them. They start again from the slowest
/// mode, since a ripple would die away to numbers that cost less energy.
std::optional<double> joules_of_step(Session& session, HeatGrid grid, HeatOptions options,
                                     double step_seconds) {
    EnergyMeter& meter = *session.meter();
    grid.initial = {};
    options.keep_field = false;
    std::optional<double> before;
    options.on_progress = [&](int done, int /*steps*/) {
        if (done == 0) {
            before = meter.joules();
        }
    };
    while (true) {
        session.allow();
        const double shortest = meter.shortest_run_seconds();
        options.steps = std::max(options.steps, static_cast<int>(1.25 * shortest / step_seconds));
        const HeatResult run = solve_heat(session.device(), grid, options);
        const std::optional<double> after = meter.joules();
        if (!before || !after) {
            return std::nullopt;
        }
        if (run.solve_seconds >= shortest) {
            return (*after - *before) / options.steps;
        }
        step_seconds = run.solve_seconds / options.steps;
    }
}

void measure_steps(const Ripple& ripple, const Layout& layout, Session& session, Result& result) {
    HeatGrid grid = ripple.grid();
    grid.unstructured = layout.unstructured;
    grid.shuffle = layout.shuffle.value_or(0);
    grid.full_shuffle = !layout.shuffle;
    const HeatOptions options{.steps = ripple.steps(), .reorder = layout.reorder};

    HeatResult last;
    std::vector<double> seconds;
    const auto run = [&] {
        last = solve_heat(session.device(), grid, options);
        seconds.push_back(last.solve_seconds);
    };
    const Batches batches = session.repeat(session.device(), {run, [&] { ripple.check(last); }});
    result.timing = batches.timing_of(seconds);
    if (session.meter() != nullptr) {
        if (const std::optional<double> joules =
                joules_of_step(session, grid, options, result.timing->least / options.steps)) {
            result.joules = *joules * options.steps;
        }
    }
    // A table holds four distances for each cell, of 16 bits once it is renumbered.
    const double table_bytes = !layout.unstructured ? 0 : layout.reorder ? 8 : 16;
    result.figures = {{"bytes", (16 + table_bytes) * ripple.updates()},
                      {"flops", 7 * ripple.updates()}};
}

void add_grid(Plan& plan, Index side, int steps, const std::vector<Layout>& layouts,
              const std::vector<Launch>& launches) {
    const Lazy<Ripple> ripple;
    for (const Launch launch : launches) {
        for (const Layout& layout : layouts) {
            const Settings settings{
                {"grid", layout.unstructured ? "unstructured" : "structured"},
                {"shuffle", layout.shuffle ? fmt::format("{:g}", *layout.shuffle) : "full"},
                {"reorder", layout.reorder ? "on" : "off"}};
            const auto measure = [=](Session& session, Result& result) {
                measure_steps(ripple.get([=] { return Ripple(side, steps); }), layout, session,
                              result);
            };
            Case& added = plan.add(launch, "heat", fmt::format("{0} x {0}, {1} steps", side, steps),
                                   settings, measure);
            if (!layout.unstructured) {
                added.leads = true;
                added.job = HeatJob{side, steps};
                added.suits_simulation = side <= tables_side;
            }
        }
    }
}

}  // namespace

void plan_heat_case(Plan& plan, const HeatGrid& grid, const HeatOptions& options) {
    plan.study = "heat";
    const Layout layout{grid.unstructured,
                        grid.full_shuffle ? std::nullopt : std::optional(grid.shuffle),
                        grid.unstructured && options.reorder};
    add_grid(plan, grid.side, options.steps, {layout}, {plan.options.launch});
}

void plan_heat(Plan& plan) {
    const std::vector<Layout> layouts{{},
                                      {true, 0},
                                      {true, 0.5},
                                      {true, 1},
                                      {true, 2},
                                      {true, std::nullopt},
                                      {true, std::nullopt, true}};
    for (const Size size : plan.sizes()) {
        add_grid(plan, size == Size::small ? 256 : tables_side, 10, layouts, plan.launches);
    }
    // Tables of a size that fills a GPU would take long to shuffle.
    if (plan.size() == Size::full) {
        add_grid(plan, 4096, 30, {Layout{}}, {plan.options.launch});
    }
}

}  // namespace wavelane::tools::studies
