#pragma once

// The forms of a report. Each throws InputError if the runs hold too many devices.

#include <span>
#include <string>

#include "results/results.hpp"

namespace wavelane::tools {

/// One file, which runs no script and fetches nothing.
std::string html_page(std::span<const results::Run> runs);

/// The page without its charts.
std::string markdown_page(std::span<const results::Run> runs);

/// The page's charts of times, as one picture.
std::string svg_charts(std::span<const results::Run> runs);

/// A row for each result.
std::string csv_table(std::span<const results::Run> runs);

/// The table of whole jobs and its words, for a terminal.
std::string opening_text(std::span<const results::Run> runs);

/// The verdict on every case and kernel, for a terminal.
std::string verdict_text(std::span<const results::Run> runs);

}  // namespace wavelane::tools
