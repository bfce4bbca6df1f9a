#include <fmt/format.h>

#include "report/document.hpp"
#include "report/page.hpp"
#include "report/words.hpp"

namespace wavelane::report {
namespace {

constexpr std::string_view page_head = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --ink: #1d2433; --soft: #5b6475; --rule: #e1e5ec; --paper: #fff;
  --tint: #f5f7fa; --link: #00639c }
@media screen and (prefers-color-scheme: dark) {
  :root { --ink: #e6e9ef; --soft: #a3abba; --rule: #323846; --paper: #15181f; --tint: #1e222b;
    --link: #6cbcf0 }
}
body { max-width: 1100px; margin: 0 auto; padding: 28px 16px 48px; color: var(--ink);
  background: var(--paper); font: 15px/1.4 system-ui, Helvetica, Arial, sans-serif;
  overflow-wrap: anywhere; print-color-adjust: exact }
h1 { margin: 0; font-size: 28px; letter-spacing: -0.01em }
h2 { margin: 36px 0 8px; font-size: 20px; break-after: avoid }
p { max-width: 78ch; margin: 0 0 16px; color: var(--soft); break-after: avoid }
.headline li { margin: 2px 0 }
.headline li:first-child { font-size: 19px }
b { font-weight: 600 }
small { color: var(--soft); font-size: 0.88em }
i { display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 2px }
ul { margin: 10px 0; padding: 0; list-style: none }
nav { display: flex; flex-wrap: wrap; gap: 2px 20px }
.caveats { padding: 8px 12px; border-left: 3px solid #e69f00; background: var(--tint);
  font-size: 14px }
nav a { color: var(--link); font-size: 14px; text-decoration: none }
.table { margin-bottom: 20px; overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: 0.94em;
  font-variant-numeric: tabular-nums }
table.narrow { table-layout: fixed }
.narrow th:first-child { width: 28% }
.narrow th:nth-child(2):not(:last-child) { width: 42% }
.share { display: inline-block; width: 64px; height: 7px; margin: 0 8px 2px 0; background: var(--rule) }
.share i { display: block; height: 7px; margin: 0; border-radius: 0; background: var(--soft) }
caption { padding: 4px 0; font-weight: 600; text-align: left; break-after: avoid }
th { color: var(--soft); font-size: 13px; font-weight: 600 }
th, td { min-width: 5em; padding: 4px 14px 4px 0; border-bottom: 1px solid var(--rule);
  text-align: left; vertical-align: top }
td small { margin-left: 2px }
.opening th { color: var(--ink); font-size: 14px }
.opening th small { font-weight: 400 }
.opening :is(th, td) { padding: 3px 8px; line-height: 1.3; overflow-wrap: break-word }
.opening small:first-child { margin: 0 }
.opening td:has(b) { background: var(--tint) }
tr, svg { break-inside: avoid }
.charts { columns: 330px; column-gap: 36px }
svg { display: block; width: 100%; max-width: 440px; height: auto; padding-bottom: 24px }
summary { margin: 36px 0 8px; cursor: pointer }
summary h2 { display: inline }
@media screen and (max-width: 600px) {
  body { padding-top: 16px; font-size: 14px }
  h1 { font-size: 24px }
  .headline li:first-child { font-size: 17px }
  .opening tr { display: flex; flex-wrap: wrap; padding: 3px 0; border-bottom: 1px solid var(--rule) }
  .opening :is(th, td) { flex: 1 0 78px; min-width: 0; padding: 1px 4px; border: 0 }
  .opening th { font-size: 12px }
  .opening th i { display: block; margin-bottom: 2px }
  .opening th:first-child { display: none }
  .opening td:first-child { display: flex; flex-basis: 100%; gap: 0 8px; align-items: baseline }
  .opening td:first-child div:first-child { flex: none; max-width: 60%; font-weight: 600 }
  th { font-size: 12px }
  th, td { padding-right: 8px }
  .narrow tr { display: grid; grid-template-columns: 1fr 1fr; padding: 5px 0;
    border-bottom: 1px solid var(--rule) }
  .narrow tr > :is(th, td) { width: auto !important; padding-block: 1px; border: 0 }
  .narrow td:first-child { grid-column: 1 / 3 }
  td small { display: block; margin: 0 }
  .narrow td:first-child small { display: inline }
  .narrow td:nth-child(2):last-child { grid-column: 1 / 3 }
  .narrow td:nth-child(2):last-child small { display: inline }
  .share { display: none }
  .narrow th:first-child { display: none }
}
@media print {
  body { padding: 0; font-size: 12px }
  th { font-size: 10px }
  nav, details:not([open]) { display: none }
  .charts { columns: 2 }
}
</style>
)";

std::string element(std::string_view tag, std::string_view text) {
    return text.empty() ? "" : fmt::format("<{0}>{1}</{0}>", tag, markup_text(text));
}

std::string html_of(const Line& line) {
    const std::string mark =
        line.colour ? fmt::format(R"(<i style="background:{}"></i>)", colour_code(*line.colour))
                    : "";
    const std::string bar =
        line.share ? fmt::format(R"(<span class="share"><i style="width:{:.0f}%"></i></span>)",
                                 100 * *line.share)
                   : "";
    return mark + bar +
           joined({line.strong ? element("b", line.text) : markup_text(line.text),
                   element("small", line.note)},
                  " ");
}

std::string html_of(const std::vector<Cell>& row, std::string_view tag) {
    std::string html = "<tr>";
    for (const Cell& cell : row) {
        std::string lines;
        for (const Line& line : cell) {
            lines += "<div>" + html_of(line) + "</div>";
        }
        html += fmt::format("<{0}>{1}</{0}>", tag, lines);
    }
    return html + "</tr>\n";
}

std::string html_of(const Table& table, std::string_view style) {
    std::string html =
        fmt::format(R"(<div class="table"><table class="{}">{}<thead>{}</thead><tbody>)", style,
                    element("caption", table.caption), html_of(table.heads, "th"));
    for (const std::vector<Cell>& row : table.rows) {
        html += html_of(row, "td");
    }
    return html + "</tbody></table></div>\n";
}

std::string html_of(const Section& section, std::size_t number) {
    std::string content = element("p", section.text) + '\n';
    for (const Table& table : section.tables) {
        content += html_of(table, table.heads.size() <= 3 ? "narrow" : "wide");
    }
    if (!section.charts.empty()) {
        content += "<div class=\"charts\">\n";
        for (const Chart& chart : section.charts) {
            content += chart.svg();
        }
        content += "</div>\n";
    }
    const std::string heading = element("h2", section.heading);
    return fmt::format(
        "<section id=\"part{}\">{}</section>\n", number,
        section.folded ? fmt::format("<details><summary>{}</summary>{}</details>", heading, content)
                       : heading + content);
}

std::string list_of(const std::vector<std::string>& sentences, std::string_view style) {
    std::string items;
    for (const std::string& sentence : sentences) {
        items += element("li", sentence);
    }
    return items.empty() ? "" : fmt::format("<ul class=\"{}\">{}</ul>\n", style, items);
}

std::string header_of(const Document& document) {
    std::string html =
        fmt::format("<header>{}{}\n{}{}{}<nav>", element("h1", document.title),
                    element("small", document.origin), list_of(document.headline, "headline"),
                    document.opening.rows.empty() ? "" : html_of(document.opening, "opening"),
                    list_of(document.caveats, "caveats"));
    for (std::size_t number = 0; number < document.sections.size(); ++number) {
        html += fmt::format("<a href=\"#part{}\">{}</a>\n", number,
                            markup_text(document.sections[number].heading));
    }
    return html + "</nav></header>\n";
}

}  // namespace
}  // namespace wavelane::report

std::string wavelane::tools::html_page(std::span<const results::Run> runs) {
    using namespace report;
    const Document document = document_of(Survey(runs));
    std::string html =
        fmt::format("{}{}\n</head>\n<body>\n{}<main>\n", page_head,
                    element("title", "wavelane: " + document.title), header_of(document));
    for (std::size_t number = 0; number < document.sections.size(); ++number) {
        html += html_of(document.sections[number], number);
    }
    return html + "</main>\n</body>\n</html>\n";
}
