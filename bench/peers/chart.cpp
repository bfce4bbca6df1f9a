#include "chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "speedup.hpp"
#include "xml_text.hpp"

namespace wavelane::bench {
namespace {

constexpr double margin = 10;
constexpr double top = 52;
constexpr double bar_pitch = 13;
constexpr double group_gap = 9;
constexpr double letter_width = 7.5;
/// The length of the better peer's bar. Bars of more than `longest` times that are cut.
constexpr double unit = 150;
constexpr int longest = 3;
constexpr double solve_opacity = 0.5;

// Middle tones, since the page may be light or dark.
constexpr std::string_view ink = "#78808a";

std::string_view colour_of(std::string_view solver) {
    if (solver == wavelane_name) {
        return "#1a85c8";
    }
    return solver == hypre_name ? "#d55e00" : "#009e73";
}

std::string text(double x, double y, std::string_view words, std::string_view attributes = "") {
    return fmt::format("<text x='{:.1f}' y='{:.1f}'{}>{}</text>\n", x, y, attributes,
                       cli::xml_text(words));
}

std::string box(double x, double y, double width, std::string_view colour, double opacity = 1) {
    return fmt::format(
        "<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{}' fill='{}' opacity='{}'/>\n", x, y,
        width, bar_pitch - 2, colour, opacity);
}

std::string bar(double x, double y, const Run& run, const Run& peer) {
    const double seconds = run.measured.total_seconds();
    const double ratio = seconds / peer.measured.total_seconds();
    const double length = unit * std::min<double>(ratio, longest);
    const double setup = length * run.measured.setup_seconds / seconds;
    const std::string_view colour = colour_of(run.solver);
    const std::string label =
        fmt::format("{}{:.2f} {}", ratio > longest ? "… " : "", ratio, run.solver);
    return box(x, y, setup, colour) + box(x + setup, y, length - setup, colour, solve_opacity) +
           text(x + length + 4, y + bar_pitch - 4, label, " font-size='11'");
}

std::string heading(double left) {
    return text(left, 18, "Time to the answer, relative to the better peer (shorter is faster)",
                " font-weight='bold'") +
           box(left, 28, 22, ink) + text(left + 27, 38, "set-up") +
           box(left + 85, 28, 22, ink, solve_opacity) + text(left + 112, 38, "solve");
}

std::string name_of(const Trial& trial) {
    return std::filesystem::path(trial.source).filename();
}

}  // namespace

std::string chart_svg(const std::vector<Trial>& trials) {
    double left = 2 * margin;
    for (const Trial& trial : trials) {
        left = std::max(left, 2 * margin + letter_width * name_of(trial).size());
    }
    std::string bars;
    double y = top;
    for (const Trial& trial : trials) {
        const Run* peer = better_peer(trial);
        if (peer == nullptr) {
            continue;
        }
        const double first = y;
        for (const Run* run : trial.runs()) {
            if (run->correct()) {
                bars += bar(left, y, *run, *peer);
                y += bar_pitch;
            }
        }
        bars += text(left - margin, (first + y) / 2 + 3, name_of(trial), " text-anchor='end'");
        y += group_gap;
    }
    return fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{0:.0f}' height='{1:.0f}' "
        "viewBox='0 0 {0:.0f} {1:.0f}' font-family='sans-serif' font-size='12' fill='{2}'>\n"
        "<title>Set-up and solve times of wavelane and its peers</title>\n"
        "<path d='M{3:.1f} {4}V{1:.0f}' stroke='{2}' opacity='0.4'/>\n{5}{6}</svg>\n",
        left + unit * longest + 110, y, ink, left + unit, top - 4, heading(left), bars);
}

}  // namespace wavelane::bench
