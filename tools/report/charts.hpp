#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/roofs.hpp"
#include "report/verdict.hpp"

namespace wavelane::report {

/// Every chart fits a phone. Wider pages set several side by side.
inline constexpr double chart_width = 340;

/// SVG elements, which take their ink from the page.
struct Chart {
    std::string title;
    std::string body;
    double height = 0;

    /// `style` holds attributes, each after a space.
    void write(double x, double y, std::string_view text, std::string_view style = "");
    /// Adds lines of text at the bottom.
    void append(std::string_view text, double size, std::string_view style = "",
                double width = chart_width);
    /// An `svg` element, with these attributes too.
    [[nodiscard]] std::string svg(std::string_view attributes = "") const;
};

inline constexpr std::string_view faint = R"( fill-opacity="0.7")";

/// Grey for a negative number.
std::string_view colour_code(int colour);

/// A bar for each entry, from zero, with its spread.
Chart bar_chart(const Job& job, Measure measure);

/// One for each roof, all on the same axes.
std::vector<Chart> roofline_charts(const Survey& survey, const std::vector<Roof>& roofs);

inline constexpr std::string_view bar_legend =
    "Bars are medians, and shorter is better. A whisker spans the repeats, and ± is their standard "
    "deviation. The palest part is the upload, and the next is set-up. A device's later bars name "
    "only what differs from its first.";

}  // namespace wavelane::report
