#pragma once

// What a page says, apart from how HTML or Markdown spell it. All strings are plain text.

#include <optional>
#include <string>
#include <vector>

#include "report/charts.hpp"

namespace wavelane::report {

struct Line {
    std::string text;
    std::string note;           ///< In smaller print.
    std::optional<int> colour;  ///< Of a mark before the text.
    bool strong = false;
    std::optional<double> share;  ///< From 0 to 1, for a small bar before the text.
};

using Cell = std::vector<Line>;

struct Table {
    std::string caption;
    std::vector<Cell> heads;
    std::vector<std::vector<Cell>> rows;
};

struct Section {
    std::string heading;
    std::string text;
    std::vector<Table> tables;
    std::vector<Chart> charts;
    bool folded = false;  ///< Until a reader opens it.
};

struct Document {
    std::string title;
    std::string origin;  ///< Where and when it was measured.
    std::vector<std::string> headline;
    Table opening;
    std::vector<std::string> caveats;
    std::vector<Section> sections;
};

/// Whole jobs by devices, each cell with a line for the time and one for the energy.
Table opening_table(const Survey& survey);

Document document_of(const Survey& survey);

}  // namespace wavelane::report
