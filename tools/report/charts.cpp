#include "report/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "report/page.hpp"
#include "report/summary.hpp"
#include "report/words.hpp"

namespace wavelane::report {
namespace {

/// Of the font's size, and wide enough for the common sans-serif fonts.
constexpr double letter_width = 0.56;
constexpr double text_size = 12;
constexpr double bar_height = 7;
constexpr std::string_view alarm = R"( fill="#d92d20")";

/// Breaks at spaces where it can.
std::vector<std::string> wrapped(std::string_view text, std::size_t letters) {
    constexpr std::size_t max_lines = 4;
    constexpr std::string_view ellipsis = "…";
    std::vector<std::string> lines;
    while (letter_count(text) > letters && lines.size() + 1 < max_lines) {
        const std::size_t fits = clipped(text, letters).size() - ellipsis.size();
        const std::size_t space = text.rfind(' ', fits);
        const std::size_t cut = space == std::string_view::npos ? fits : space + 1;
        lines.emplace_back(text.substr(0, cut));
        text.remove_prefix(cut);
    }
    lines.push_back(clipped(text, letters));
    return lines;
}

bool has_bar(const Entry& entry) {
    const Outcome outcome = entry.result->outcome;
    return entry.counts() || entry.projects() ||
           (outcome == Outcome::unchecked && !entry.emulated());
}

std::string value_text(const Entry& entry, Measure measure) {
    const Result& result = *entry.result;
    if (!result.timing || result.outcome == Outcome::wrong || result.outcome == Outcome::failed) {
        return entry.flaw();
    }
    std::string text = amount_text(entry, measure);
    if (entry.counts() && measure == Measure::seconds && result.timing->repeats > 1) {
        text += " ±" + percent(std::max(result.timing->deviation / entry.seconds(), 0.001));
    }
    const bool is_both = entry.emulated() && result.outcome != Outcome::checked;
    return joined(
        {is_both ? "emulator" : "", entry.flaw(), result.busy.empty() ? "" : "busy", text}, ", ");
}

/// The part of the time that a phase takes; 0 if the time is that of the solve alone.
double phase_share(const Entry& entry, const std::string& phase) {
    const double solve = entry.figure("solve_seconds");
    const double phases = entry.figure("upload_seconds") + entry.figure("setup_seconds") + solve;
    const bool is_solve_alone = entry.seconds() - solve < phases - entry.seconds();
    return solve > 0 && phases < 1.25 * entry.seconds() && !is_solve_alone
               ? entry.figure(phase) / std::max(phases, entry.seconds())
               : 0;
}

std::string remark(const Entry& entry, Measure measure) {
    const Result& result = *entry.result;
    if (entry.counts() && result.study == "ceilings" && result.workload == "triad") {
        return quantity(entry.figure("bytes") / entry.seconds(), "B/s");
    }
    if (entry.counts() && result.study == "ceilings" && result.workload == "peak") {
        return quantity(entry.figure("flops") / entry.seconds(), "FLOP/s");
    }
    const double iterations = entry.figure("iterations");
    const bool upload_shows = measure == Measure::seconds && entry.counts() &&
                              phase_share(entry, "upload_seconds") >= 0.1;
    return joined({result.chosen.empty() ? "" : "chose " + result.chosen,
                   iterations > 0 ? fmt::format("{:g}\u00A0it.", iterations) : "",
                   upload_shows ? "upload " + quantity(entry.figure("upload_seconds"), "s") : ""},
                  ", ");
}

void draw_bar(Chart& chart, const Entry& entry, Measure measure, double scale) {
    const double top = chart.height + 1;
    const auto box = [&](double from, double to, std::string_view style) {
        chart.body += fmt::format(R"(<rect x="{:.1f}" y="{:g}" width="{:.1f}" height="{:g}" {}/>)",
                                  from, top, to - from, bar_height, style);
    };
    const bool is_time = measure == Measure::seconds;
    const std::string_view colour = colour_code(entry.colour);
    const double length = std::max(amount_of(entry, measure) * scale, 1.5);
    box(0, chart_width, R"(fill-opacity="0.07")");
    if (!entry.counts() || (!is_time && entry.result->joules_estimated)) {
        box(0.5, length, fmt::format(R"(fill="none" stroke="{}")", colour));
    } else {
        double drawn = 0;
        for (const auto& [phase, opacity] :
             {std::pair{"upload_seconds", 0.25}, {"setup_seconds", 0.55}}) {
            const double part = is_time ? length * phase_share(entry, phase) : 0;
            if (part > 0) {
                box(drawn, drawn + part,
                    fmt::format(R"(fill="{}" fill-opacity="{}")", colour, opacity));
            }
            drawn += part;
        }
        box(drawn, length, fmt::format(R"(fill="{}")", colour));
    }
    const results::Timing& timing = *entry.result->timing;
    if (is_time && (timing.most - timing.least) * scale >= 1) {
        const auto tick = [top](double x) {
            return fmt::format("M{:.1f} {:g}v{:g}", x, top, bar_height);
        };
        // One that leaves the chart has no end.
        const double end = timing.most * scale;
        chart.body +=
            fmt::format(R"(<path d="{}m0-{:g}H{:.1f}{}" stroke="currentColor" fill="none"/>)",
                        tick(timing.least * scale), bar_height / 2, std::min(end, chart_width),
                        end > chart_width + 0.5 ? "" : tick(end));
    }
    chart.height += bar_height + 1;
}

/// An empty label sets the value beside the last line.
void draw_row(Chart& chart, const Entry& entry, const std::string& label, Measure measure,
              double scale) {
    const std::string value = value_text(entry, measure);
    const Outcome outcome = entry.result->outcome;
    const bool broke = outcome == Outcome::wrong || outcome == Outcome::failed;
    const std::string_view ink = has_bar(entry) ? "" : faint;
    const double value_width = letter_width * text_size * static_cast<double>(letter_count(value));
    if (!label.empty()) {
        chart.append(label, text_size, ink, std::max(chart_width - value_width - 6, 100.0));
    }
    chart.write(chart_width, chart.height - 3, value,
                fmt::format(R"( text-anchor="end"{})", broke ? alarm : ink));
    if (has_bar(entry) && entry.result->timing) {
        draw_bar(chart, entry, measure, scale);
    }
    chart.height += 3;
}

/// What the chart's width stands for. One slow repeat must not shrink every bar.
double longest_of(const std::vector<const Entry*>& entries, Measure measure) {
    double bar = 1e-30;
    double whisker = 0;
    for (const Entry* entry : entries) {
        if (has_bar(*entry) && entry->result->timing) {
            bar = std::max(bar, amount_of(*entry, measure));
            whisker = std::max(whisker, entry->result->timing->most);
        }
    }
    return measure == Measure::seconds ? std::clamp(whisker, bar, 1.4 * bar) : bar;
}

}  // namespace

void Chart::write(double x, double y, std::string_view text, std::string_view style) {
    body +=
        fmt::format(R"(<text x="{:.1f}" y="{:.1f}"{}>{}</text>)", x, y, style, markup_text(text));
}

void Chart::append(std::string_view text, double size, std::string_view style, double width) {
    const std::string sized = size == text_size ? "" : fmt::format(R"( font-size="{:g}")", size);
    for (const std::string& line : wrapped(text, static_cast<int>(width / letter_width / size))) {
        height += size + 3;
        write(0, height - 3, line, sized + std::string(style));
    }
    body += '\n';
}

std::string Chart::svg(std::string_view attributes) const {
    return fmt::format(
        R"(<svg role="img" viewBox="-1 0 {0:g} {1:g}" width="{0:g}" height="{1:g}" font-size="{2:g}" )"
        "fill=\"currentColor\"{3}><title>{4}</title>\n{5}</svg>\n",
        chart_width + 2, height + 2, text_size, attributes, markup_text(title), body);
}

std::string_view colour_code(int colour) {
    // Okabe and Ito's colours, which the colour-blind can tell apart, and two more.
    constexpr std::array codes{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                               "#56b4e9", "#d55e00", "#7b61c9", "#8c8c1e"};
    return colour < 0 ? "#98a2b3" : codes.at(colour % codes.size());
}

Chart bar_chart(const Job& job, Measure measure) {
    std::vector<const Entry*> shown;
    std::map<std::string, std::vector<double>> emulated;
    for (const Entry& entry : job.entries) {
        if (measure == Measure::joules && !(has_bar(entry) && entry.joules() > 0)) {
            continue;
        }
        if (entry.flaw() == "emulator" && entry.result->timing) {
            emulated[entry.contender].push_back(entry.seconds());
        } else {
            shown.push_back(&entry);
        }
    }
    const double scale = chart_width / longest_of(shown, measure);
    Chart chart{job.name()};
    chart.append(job.title(), 14, R"( font-weight="600")", 0.92 * chart_width);
    if (!job.first().problem.empty()) {
        chart.append(job.first().problem, text_size, faint);
    }
    chart.height += 3;
    const auto contender = [](const Entry* entry) { return entry->contender; };
    // Where any contender has several bars, each gets a heading.
    const bool has_headings = std::ranges::adjacent_find(shown, {}, contender) != shown.end();
    const Entry* last = nullptr;
    for (const Entry* entry : shown) {
        const bool is_new = last == nullptr || last->contender != entry->contender;
        const std::string label = joined(
            {has_headings ? "" : entry->contender, entry->variant, remark(*entry, measure)}, ", ");
        if ((has_headings && is_new) || label.empty()) {
            chart.height += 3;
            chart.append(entry->contender, text_size, R"( font-weight="600")",
                         label.empty() ? 0.5 * chart_width : 0.92 * chart_width);
        }
        draw_row(chart, *entry, label, measure, scale);
        last = entry;
    }
    for (const auto& [name, seconds] : emulated) {
        const auto [least, most] = std::ranges::minmax(seconds);
        chart.append(
            fmt::format(
                "{}: emulator, {}", name,
                joined({least < most ? quantity(least, "s") : "", quantity(most, "s")}, " to ")),
            text_size, faint);
    }
    return chart;
}

}  // namespace wavelane::report

std::string wavelane::tools::svg_charts(std::span<const results::Run> runs) {
    using namespace report;
    constexpr double gap = 24;
    const Survey survey(runs);
    const std::size_t columns = std::clamp<std::size_t>(survey.groups.size(), 1, 3);
    const double width = static_cast<double>(columns) * (chart_width + gap) + gap;
    Chart notes;
    notes.append(joined(headline(survey), " "), 14, R"( font-weight="600")", 0.92 * width - gap);
    notes.append(bar_legend, text_size, faint, width - 2 * gap);
    for (const std::string& caveat : caveats(survey)) {
        notes.append(caveat, text_size, faint, width - 2 * gap);
    }
    std::string body = fmt::format(
        "<g transform=\"translate({0:g} {0:g})\" fill=\"currentColor\">{1}</g>\n", gap, notes.body);
    double top = 0;
    double bottom = gap + notes.height;
    for (std::size_t place = 0; place < survey.groups.size(); ++place) {
        const Chart chart = bar_chart(survey.groups[place], Measure::seconds);
        const auto column = static_cast<double>(place % columns);
        top = column == 0 ? bottom + gap : top;
        bottom = std::max(bottom, top + chart.height);
        body += chart.svg(
            fmt::format(R"( x="{:g}" y="{:g}")", gap + column * (chart_width + gap), top));
    }
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0:g} {1:g}" width="{0:g}" height="{1:g}" )"
        R"(font-family="Helvetica, Arial, sans-serif" font-size="{2:g}" color="#1d2433">)"
        "\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{3}</svg>\n",
        width, bottom + gap, text_size, body);
}
