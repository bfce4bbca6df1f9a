#include <algorithm>

#include "report/document.hpp"
#include "report/opening.hpp"
#include "report/words.hpp"
#include "support/text_output.hpp"

namespace wavelane::report {
namespace {

/// So many fit a screen.
constexpr std::size_t max_opening_rows = 12;

Line ranked_line(const Entry& entry, const Ranking& ranking, const std::string& marks) {
    const bool wins = ranking.has_winner() && ranking.first == &entry;
    const bool is_time = ranking.measure == Measure::seconds;
    const char* praise = is_time ? "fastest" : "least";
    return {.text = (entry.result->is_partial() ? "over " : "") +
                    quantity(amount_of(entry, ranking.measure), is_time ? "s" : "J"),
            .note = joined({wins ? praise : "", marks}, ", "),
            .strong = wins};
}

std::string energy_mark(const Entry& entry) {
    if (!entry.result->joules_estimated) {
        return entry.is_near_idle() ? "near idle" : "";
    }
    return entry.seconds() >= least_amount
               ? "estimate at " + quantity(entry.joules() / entry.seconds(), "W")
               : "estimate";
}

Cell opening_cell(const Row& row, const Entry* entry) {
    if (entry == nullptr || entry->is_broken() || !entry->result->timing) {
        return {Line{"", entry == nullptr ? "–" : entry->flaw()}};
    }
    const Result& result = *entry->result;
    const bool lacks_setup = entry->projects() && row.lacks_setup();
    const char* lack = result.is_partial() ? "partly on host" : lacks_setup ? "device only" : "";
    const std::string ranks = entry->setting("ranks");
    Cell cell{ranked_line(*entry, row.time,
                          joined({entry->flaw(), lack, ranks.empty() ? "" : "ranks=" + ranks,
                                  result.busy.empty() ? "" : "busy"},
                                 ", "))};
    if (entry->joules() > 0) {
        cell.push_back(ranked_line(*entry, row.energy, energy_mark(*entry)));
    }
    return cell;
}

/// The product, and the id that the rest of the report calls it by.
Cell column_head(const Entry& entry) {
    const results::DeviceRecord& device = entry.platform->device;
    const bool has_threads = device.id == "cpu" && device.name.starts_with("CPU, ");
    const std::string note = entry.platform->is_projected ? "on paper"
                             : has_threads                ? "cpu" + device.name.substr(3)
                                                          : device.id;
    return {Line{entry.product, "", entry.colour, true},
            Line{"", note == entry.product ? "" : note}};
}

}  // namespace

Table opening_table(const Survey& survey) {
    const std::deque<Row> rows = opening_rows(survey);
    const std::size_t shown = std::min(rows.size(), max_opening_rows);
    std::vector<const Entry*> columns;
    for (std::size_t place = 0; place < shown; ++place) {
        for (const Entry& entry : rows[place].job.entries) {
            if (std::ranges::count(columns, entry.product, &Entry::product) == 0) {
                columns.push_back(&entry);
            }
        }
    }
    std::ranges::stable_sort(columns, {},
                             [](const Entry* entry) { return entry->platform->is_projected; });
    Table table{.heads = {{Line{"Whole job", "", {}, true}, Line{"", "time and energy"}}}};
    for (const Entry* column : columns) {
        table.heads.push_back(column_head(*column));
    }
    for (std::size_t place = 0; place < shown; ++place) {
        const Row& row = rows[place];
        auto& cells =
            table.rows.emplace_back(1, Cell{Line{row.title}, Line{"", row.job.problem()}});
        for (const Entry* column : columns) {
            cells.push_back(opening_cell(row, row.entry_of(column->product)));
        }
    }
    if (shown < rows.size()) {
        const auto more = static_cast<std::int64_t>(rows.size() - shown);
        table.rows.emplace_back(table.heads.size()).front() = {
            Line{"", tools::format_count(more, "more job") + " below"}};
    }
    return table;
}

}  // namespace wavelane::report
