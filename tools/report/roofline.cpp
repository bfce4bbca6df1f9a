#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "report/charts.hpp"
#include "report/words.hpp"

namespace wavelane::report {
namespace {

constexpr double plot_left = 44;
constexpr double plot_right = chart_width - 16;
constexpr double plot_height = 270;
constexpr double label_height = 11;
constexpr std::size_t max_labels = 24;

/// Whole decades, laid between two places of the chart.
struct LogAxis {
    int first = 99;
    int last = -99;
    double start = 0;
    double end = 0;

    void cover(double value) {
        first = std::min(first, static_cast<int>(std::floor(std::log10(value / 1.1))));
        last = std::max(last, static_cast<int>(std::ceil(std::log10(value * 1.1))));
    }
    [[nodiscard]] double place(double value) const {
        return start + (end - start) * (std::log10(value) - first) / (last - first);
    }
    [[nodiscard]] int step() const { return (last - first) / 8 + 1; }
};

struct Point {
    const Job* job;
    double flops_per_byte;
    double gigaflops;
};

/// Each workload on the problem that has the most operations.
std::vector<Point> points_of(const Survey& survey, const Roof& roof) {
    std::map<std::string, std::pair<double, Point>> largest;
    for (const Job& job : survey.jobs) {
        const Entry* entry = fastest_with_work(job, *roof.platform);
        if (entry == nullptr || std::min(entry->figure("flops"), entry->figure("bytes")) < 1) {
            continue;
        }
        const double flops = entry->figure("flops");
        if (flops > largest[job.title()].first) {
            largest[job.title()] = {
                flops, {&job, flops / entry->figure("bytes"), 1e-9 * flops / entry->seconds()}};
        }
    }
    std::vector<Point> points;
    points.reserve(largest.size());
    for (const auto& item : largest) {
        points.push_back(item.second.second);
    }
    std::ranges::sort(points, std::greater<>(), &Point::gigaflops);
    return points;
}

void draw_axes(Chart& chart, const LogAxis& x, const LogAxis& y) {
    const std::string small = R"( font-size="10")" + std::string(faint);
    std::string grid;
    for (int decade = x.first; decade <= x.last; decade += x.step()) {
        const double value = std::pow(10, decade);
        grid += fmt::format("M{:.1f} {:g}V{:g}", x.place(value), y.start, y.end);
        chart.write(x.place(value), y.start + 13, fmt::format("{:g}", value),
                    small + R"( text-anchor="middle")");
    }
    for (int decade = y.first; decade <= y.last; decade += y.step()) {
        const double value = std::pow(10, decade);
        grid += fmt::format("M{:g} {:.1f}H{:g}", x.start, y.place(value), x.end);
        chart.write(x.start - 4, y.place(value) + 3, fmt::format("{:g}", value),
                    small + R"( text-anchor="end")");
    }
    chart.body +=
        fmt::format(R"(<path d="{}" stroke="currentColor" stroke-opacity="0.13"/>)", grid);
    chart.write(0, y.end - 9, "GFLOP/s", small);
    chart.write(std::midpoint(x.start, x.end), y.start + 27, "operations a byte",
                small + R"( text-anchor="middle")");
}

/// Names the points, highest first, each beside itself or all in one column.
void draw_labels(Chart& chart, const std::vector<Point>& points, bool in_column, const LogAxis& x,
                 const LogAxis& y) {
    double rightmost = 0;
    for (const Point& point : points) {
        rightmost = std::max(rightmost, x.place(point.flops_per_byte));
    }
    double level = 0;
    for (std::size_t place = 0; place < points.size(); ++place) {
        const double across = x.place(points[place].flops_per_byte);
        const double down = y.place(points[place].gigaflops);
        const double room_below = label_height * static_cast<double>(points.size() - place);
        level = std::min(std::max(down + 9, level + label_height), y.start + 4 - room_below);
        const std::string name = clipped(points[place].job->first().workload, 12);
        const double to_the_right = in_column ? rightmost + 24 : across + 8;
        const bool fits =
            to_the_right + 5.6 * static_cast<double>(letter_count(name)) <= chart_width;
        const double start = fits ? to_the_right : across - 8;
        chart.body += fmt::format(
            R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="currentColor" stroke-opacity="0.25"/>)",
            across, down, start + (fits ? -2 : 2), level);
        chart.write(start, level + 3, name,
                    fits ? R"( font-size="10")" : R"( font-size="10" text-anchor="end")");
    }
}

Chart roofline(const Roof& roof, const std::vector<Point>& points, const LogAxis& x, LogAxis y) {
    Chart chart{"Roofline of " + roof.platform->label};
    chart.append(roof.platform->label, 14, R"( font-weight="600")", 0.92 * chart_width);
    chart.append(fmt::format("{} {}, peak {}", roof.stream, quantity(roof.bytes_per_second, "B/s"),
                             quantity(roof.flops_per_second, "FLOP/s")),
                 12, faint);
    y.end = chart.height + 24;
    y.start = y.end + plot_height;
    chart.height = y.start + 32;
    draw_axes(chart, x, y);

    const std::string_view colour = colour_code(roof.platform->colour);
    const double slope = 1e-9 * roof.bytes_per_second;
    const double peak = 1e-9 * roof.flops_per_second;
    const double entry = std::max(std::pow(10, x.first), std::pow(10, y.first) / slope);
    chart.body += fmt::format(
        R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}H{:g}" fill="none" stroke="{}" stroke-width="2"/>)",
        x.place(entry), y.place(entry * slope), x.place(peak / slope), y.place(peak), x.end,
        colour);

    // Sparse and stencil work crowds below one operation a byte, far from the rest.
    std::array<std::vector<Point>, 2> crowds;
    for (const Point& point : points) {
        crowds.at(point.flops_per_byte < 1 ? 0 : 1).push_back(point);
    }
    for (const std::vector<Point>& crowd : crowds) {
        if (crowd.size() <= max_labels) {
            draw_labels(chart, crowd, &crowd == &crowds.front(), x, y);
        }
    }
    for (const Point& point : points) {
        chart.body += fmt::format(
            R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.5" fill="{}"><title>{}: {}</title></circle>)",
            x.place(point.flops_per_byte), y.place(point.gigaflops), colour,
            markup_text(point.job->name()), quantity(1e9 * point.gigaflops, "FLOP/s"));
    }
    return chart;
}

}  // namespace

std::vector<Chart> roofline_charts(const Survey& survey, const std::vector<Roof>& roofs) {
    LogAxis x{.start = plot_left, .end = plot_right};
    LogAxis y;
    std::vector<std::vector<Point>> points;
    for (const Roof& roof : roofs) {
        const double ridge = roof.flops_per_second / roof.bytes_per_second;
        x.cover(ridge);
        x.cover(ridge / 10);
        y.cover(1e-9 * roof.flops_per_second);
        y.cover(1e-10 * roof.flops_per_second);
        for (const Point& point : points.emplace_back(points_of(survey, roof))) {
            x.cover(point.flops_per_byte);
            y.cover(point.gigaflops);
        }
    }
    std::vector<Chart> charts;
    for (std::size_t place = 0; place < roofs.size(); ++place) {
        charts.push_back(roofline(roofs[place], points[place], x, y));
    }
    return charts;
}

}  // namespace wavelane::report
