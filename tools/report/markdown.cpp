#include <fmt/format.h>

#include "report/document.hpp"
#include "report/page.hpp"
#include "report/words.hpp"

namespace wavelane::report {
namespace {

/// Inline text. No name starts a line, so none can start a block.
std::string markdown_text(std::string_view text) {
    const std::string markup = markup_text(text);
    std::string escaped;
    for (std::size_t place = 0; place < markup.size(); ++place) {
        const char next = markup[place];
        // GitHub would make links of addresses.
        const bool links =
            markup.compare(place, 3, "://") == 0 || (next == '.' && escaped.ends_with("www"));
        if (links || std::string_view("\\`*_[]|~$@#").find(next) != std::string_view::npos) {
            escaped += '\\';
        }
        escaped += next;
    }
    return escaped;
}

std::string markdown_of(const Line& line) {
    const std::string text = markdown_text(line.text);
    const std::string note = markdown_text(line.note);
    return joined({line.strong ? "**" + text + "**" : text,
                   text.empty() || note.empty() ? note : "(" + note + ")"},
                  " ");
}

std::string markdown_of(const std::vector<Cell>& row) {
    std::string text = "|";
    for (const Cell& cell : row) {
        std::vector<std::string> lines;
        for (const Line& line : cell) {
            lines.push_back(markdown_of(line));
        }
        text += " " + joined(lines, "; ") + " |";
    }
    return text + '\n';
}

std::string markdown_of(const Table& table) {
    std::string text = table.caption.empty() ? "" : "### " + markdown_text(table.caption) + "\n\n";
    text += markdown_of(table.heads);
    for (std::size_t column = 0; column < table.heads.size(); ++column) {
        text += "|---";
    }
    text += "|\n";
    for (const std::vector<Cell>& row : table.rows) {
        text += markdown_of(row);
    }
    return text + '\n';
}

}  // namespace
}  // namespace wavelane::report

std::string wavelane::tools::markdown_page(std::span<const results::Run> runs) {
    using namespace report;
    const Document document = document_of(Survey(runs));
    std::string text = fmt::format("# {}\n\n**In short:** {}\n\n", document.title,
                                   markdown_text(joined(document.headline, " ")));
    text += document.opening.rows.empty() ? "" : markdown_of(document.opening);
    for (const std::string& caveat : document.caveats) {
        text += markdown_text(caveat) + "\n\n";
    }
    for (const Section& section : document.sections) {
        if (!section.charts.empty()) {
            continue;
        }
        text += "## " + section.heading + "\n\n";
        text += section.text.empty() ? "" : markdown_text(section.text) + "\n\n";
        for (const Table& table : section.tables) {
            text += markdown_of(table);
        }
    }
    text.pop_back();
    return text;
}
