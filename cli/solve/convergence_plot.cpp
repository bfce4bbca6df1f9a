#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <filesystem>

#include "solve/reports.hpp"
#include "support/text_output.hpp"
#include "support/xml_text.hpp"

namespace wavelane::cli {
namespace {

constexpr double width = 720;
constexpr double height = 440;
constexpr double left = 76;
constexpr double right = width - 28;
constexpr double top = 72;
constexpr double bottom = height - 56;

constexpr std::array line_colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};

/// The smallest of 1, 2, 5, 10, 20, 50… that covers `range` in at most ten steps.
std::int64_t tick_step(std::int64_t range) {
    for (std::int64_t power = 1;; power *= 10) {
        for (const int digit : {1, 2, 5}) {
            if (range <= 10 * digit * power) {
                return digit * power;
            }
        }
    }
}

/// Maps iterations, and residuals on a logarithmic scale, to the page.
struct Axes {
    std::int64_t last_iteration = 1;
    int lowest_decade = -1;
    int highest_decade = 0;

    void include(double residual) {
        if (std::isfinite(residual) && residual > 0) {
            const double decade = std::log10(residual);
            lowest_decade = std::min(lowest_decade, static_cast<int>(std::floor(decade)));
            highest_decade = std::max(highest_decade, static_cast<int>(std::ceil(decade)));
        }
    }
    [[nodiscard]] double x(std::int64_t iteration) const {
        return std::lerp(left, right,
                         static_cast<double>(iteration) / static_cast<double>(last_iteration));
    }
    [[nodiscard]] double y_of_decade(double decade) const {
        return std::lerp(bottom, top, (decade - lowest_decade) / (highest_decade - lowest_decade));
    }
    /// Zero lies on the lower edge, and what is not finite on the upper.
    [[nodiscard]] double y(double residual) const {
        if (!std::isfinite(residual)) {
            return top;
        }
        return residual > 0 ? y_of_decade(std::log10(residual)) : bottom;
    }
};

Axes fit_axes(const Outcome& outcome, double tolerance) {
    Axes axes;
    axes.include(tolerance / 2);
    axes.include(tolerance);
    for (const SolveReport& column : outcome.columns) {
        axes.last_iteration = std::max<std::int64_t>(axes.last_iteration, column.iterations);
        axes.include(column.residual);
        for (const double residual : column.history) {
            axes.include(residual);
        }
    }
    return axes;
}

std::string label(double x, double y, std::string_view attributes, std::string_view text) {
    return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes,
                       xml_text(text));
}

std::string rule(double y, std::string_view attributes) {
    return fmt::format("<path d='M{} {:.1f}H{}' {}/>\n", left, y, right, attributes);
}

std::string draw_axes(const Axes& axes) {
    std::string svg;
    const std::int64_t decade_step = tick_step(axes.highest_decade - axes.lowest_decade);
    for (int decade = axes.lowest_decade; decade <= axes.highest_decade; ++decade) {
        if (decade % decade_step == 0) {
            const double y = axes.y_of_decade(decade);
            svg += rule(y, "stroke='#e2e2e2'");
            svg += label(left - 8, y + 4, "text-anchor='end'",
                         decade == 0 ? "1" : fmt::format("1e{}", decade));
        }
    }
    const std::int64_t iteration_step = tick_step(axes.last_iteration);
    for (std::int64_t tick = 0; tick <= axes.last_iteration; tick += iteration_step) {
        svg += fmt::format("<path d='M{:.1f} {}v5' stroke='#555'/>\n", axes.x(tick), bottom);
        svg += label(axes.x(tick), bottom + 20, "text-anchor='middle'", format_count(tick));
    }
    svg += rule(bottom, "stroke='#555'");
    svg += label((left + right) / 2, height - 14, "text-anchor='middle'", "Iteration");
    svg += label(-(top + bottom) / 2, 22, "text-anchor='middle' transform='rotate(-90)'",
                 "Relative residual");
    return svg;
}

/// The iteration's own residuals as a line, and the recomputed one as a dot at its end.
std::string draw_column(const Axes& axes, const SolveReport& column, std::string_view colour) {
    std::string points;
    std::int64_t iteration = 0;
    for (const double residual : column.history) {
        points += fmt::format("{:.1f},{:.1f} ", axes.x(iteration++), axes.y(residual));
    }
    return fmt::format(
        "<polyline points='{0}' fill='none' stroke='{1}' stroke-width='2' "
        "stroke-linejoin='round'/>\n"
        "<circle cx='{2:.1f}' cy='{3:.1f}' r='4' fill='{1}'><title>{4}</title></circle>\n",
        points, colour, axes.x(column.iterations), axes.y(column.residual),
        xml_text(describe_result(column)));
}

}  // namespace

std::string convergence_plot(const FinishedSolve& solve) {
    const Outcome& outcome = solve.outcome;
    const double tolerance = solve.system.options.tolerance;
    const Axes axes = fit_axes(outcome, tolerance);

    std::string svg = fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
        "font-family='sans-serif' font-size='12' fill='#222'>\n"
        "<rect width='{0}' height='{1}' fill='white'/>\n",
        width, height);
    svg += label(
        left, 28, "font-size='16' font-weight='bold'",
        fmt::format("{}, {}", std::filesystem::path(solve.flags.source_name()).filename().string(),
                    format_count(solve.system.size.rows, "row")));
    svg += label(left, 48, "",
                 fmt::format("{}{}: {}", describe_method(outcome.setup),
                             outcome.columns.size() > 1 ? ", worst column" : "",
                             describe_result(outcome.worst())));
    svg += draw_axes(axes);
    svg += rule(axes.y(tolerance), "stroke='#555' stroke-dasharray='5 4'");
    svg += label(left + 6, axes.y(tolerance) - 6, "", fmt::format("tolerance {}", tolerance));
    for (std::size_t k = 0; k < outcome.columns.size(); ++k) {
        svg += draw_column(axes, outcome.columns[k], line_colours[k % line_colours.size()]);
    }
    return svg + "</svg>\n";
}

}  // namespace wavelane::cli
