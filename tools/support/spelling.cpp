#include "support/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <limits>

namespace wavelane::tools {
namespace {

/// The letters to insert, drop, replace or swap with a neighbour to turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector edits(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
    for (std::size_t i = 0; i <= a.size(); ++i) {
        for (std::size_t j = 0; j <= b.size(); ++j) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            edits[i][j] = std::min({edits[i - 1][j] + 1, edits[i][j - 1] + 1,
                                    edits[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                edits[i][j] = std::min(edits[i][j], edits[i - 2][j - 2] + 1);
            }
        }
    }
    return edits[a.size()][b.size()];
}

std::string_view without_leading_dashes(std::string_view word) {
    return word.substr(std::min(word.find_first_not_of('-'), word.size()));
}

/// As "tol" abbreviates "tolerance".
bool abbreviates(std::string_view part, std::string_view whole) {
    return part.size() >= 3 && whole.starts_with(part);
}

}  // namespace

std::string lower_case(std::string_view text) {
    std::string lowered(text);
    for (char& letter : lowered) {
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
    return lowered;
}

std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates) {
    const std::string typed = lower_case(without_leading_dashes(word));
    std::string question;
    std::size_t fewest_edits = std::numeric_limits<std::size_t>::max();
    for (const std::string& candidate : candidates) {
        const std::string_view name = without_leading_dashes(candidate);
        const std::size_t edits = edit_distance(typed, name);
        const bool close = edits <= std::max<std::size_t>(1, name.size() / 3) ||
                           abbreviates(typed, name) || abbreviates(name, typed);
        if (close && edits < fewest_edits) {
            fewest_edits = edits;
            question = fmt::format(" Did you mean '{}'?", candidate);
        }
    }
    return question;
}

}  // namespace wavelane::tools
