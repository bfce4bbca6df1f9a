#include <fmt/format.h>

#include <algorithm>

#include "report/document.hpp"
#include "report/page.hpp"
#include "report/summary.hpp"
#include "report/words.hpp"

namespace wavelane::report {
namespace {

/// Each line of a cell gets a line of text, and the columns are as wide as they need.
std::string terminal_text(const Table& table) {
    std::vector<std::vector<std::string>> lines;
    const auto add = [&lines](const std::vector<Cell>& row) {
        const std::size_t first = lines.size();
        for (std::size_t column = 0; column < row.size(); ++column) {
            lines.resize(std::max(lines.size(), first + row[column].size()),
                         std::vector<std::string>(row.size()));
            for (std::size_t place = 0; place < row[column].size(); ++place) {
                constexpr std::size_t widest = 48;
                const Line& line = row[column][place];
                lines[first + place][column] =
                    clipped(one_line((column == 0 && place > 0 ? "  " : "") +
                                     joined({line.text, line.note}, " ")),
                            widest);
            }
        }
    };
    add(table.heads);
    std::ranges::for_each(table.rows, add);
    std::vector<std::size_t> widths(table.heads.size());
    for (const std::vector<std::string>& line : lines) {
        std::ranges::transform(line, widths, widths.begin(), [](const auto& cell, auto width) {
            return std::max(width, letter_count(cell));
        });
    }
    std::string text;
    for (const std::vector<std::string>& line : lines) {
        for (std::size_t column = 0; column < line.size(); ++column) {
            text +=
                line[column] + std::string(widths[column] + 2 - letter_count(line[column]), ' ');
        }
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    }
    return text;
}

}  // namespace
}  // namespace wavelane::report

std::string wavelane::tools::opening_text(std::span<const results::Run> runs) {
    using namespace report;
    const Survey survey(runs);
    const Table table = opening_table(survey);
    std::string text = table.rows.empty() ? "" : terminal_text(table) + '\n';
    for (const std::vector<std::string>& sentences : {headline(survey), caveats(survey)}) {
        for (const std::string& sentence : sentences) {
            text += one_line(sentence) + '\n';
        }
    }
    return text;
}

std::string wavelane::tools::verdict_text(std::span<const results::Run> runs) {
    using namespace report;
    const Survey survey(runs);
    std::string text;
    const auto add = [&text](std::string_view label, const std::vector<std::string>& parts) {
        text += fmt::format("  {:<13}{}\n", label, one_line(joined(parts, "; ")));
    };
    for (const Verdict& verdict : verdicts_of(survey)) {
        if (verdict.job->is_only_on_paper()) {
            continue;
        }
        text += one_line(verdict.job->name()) + '\n';
        add("fastest", {verdict.time.outcome(), verdict.time.reason()});
        for (const MethodVerdict& method : verdict.methods) {
            add("method on", {method.text()});
        }
        if (verdict.energy.first != nullptr) {
            add("most frugal", {verdict.energy.outcome(), verdict.energy.reason()});
        }
        if (!verdict.not_counted.empty()) {
            add("not counted", verdict.not_counted);
        }
    }
    return text;
}
