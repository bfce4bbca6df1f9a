// Runs the commands of docs/estimate.md, and checks its tables against them.

#include <cmath>
#include <map>
#include <set>
#include <sstream>

#include "cli/program.hpp"

namespace wavelane::test {
namespace {

std::vector<std::string> pieces_of(const std::string& text, char separator) {
    std::vector<std::string> pieces;
    std::istringstream stream(text);
    for (std::string piece; std::getline(stream >> std::ws, piece, separator);) {
        pieces.push_back(piece);
    }
    return pieces;
}

class EstimatePage : public Program {
protected:
    void run_commands(const std::vector<std::string>& lines) {
        std::string variables;
        for (const std::string& line : lines) {
            const std::size_t comment = line.find("  # ");
            if (line.find("='") != std::string::npos) {
                variables += line + "; ";
            } else if (comment != std::string::npos && comment + 5 == line.size()) {
                runs_[line.substr(comment + 4)] =
                    report_of(variables + line.substr(0, comment) + " --no-measure")
                        .at("estimates")
                        .at(0);
            }
        }
    }

    /// Of "A", "A per iteration" or "A kernel size", perhaps after "2 ×".
    [[nodiscard]] double seconds_of(const std::string& term) const {
        const bool twice = term.starts_with("2 × ");
        const std::vector<std::string> words = pieces_of(term, ' ');
        const std::span own = std::span(words).subspan(twice ? 2 : 0);
        const nlohmann::json& estimate = runs_.at(own[0]);
        if (own.size() == 1 || own[1] == "per") {
            return estimate.at("seconds").get<double>() /
                   (own.size() == 1 ? 1 : estimate.at("iterations").get<double>());
        }
        for (const nlohmann::json& kernel : estimate.at("kernels")) {
            if (kernel.at("name") == own[1] && kernel.at("size").dump() == own[2]) {
                return (twice ? 2 : 1) * kernel.at("seconds").get<double>() /
                       kernel.at("calls").get<double>();
            }
        }
        return NAN;
    }

    /// What the output of that term's command says of the model's misses.
    [[nodiscard]] const nlohmann::json& stated_ratios(const std::string& term) const {
        return runs_.at(term.substr(term.find_first_of("ABCDEFGHIJKLMNOPQRSTUV"), 1))
            .at("published_ratios");
    }

private:
    std::map<std::string, nlohmann::json> runs_;
};

TEST_F(EstimatePage, GivesWhatItsCommandsGive) {
    std::ifstream file(SOURCE_FOLDER "/docs/estimate.md");
    const std::string page(std::istreambuf_iterator<char>(file), {});
    const auto lines = pieces_of(page.substr(page.find("## Beside the papers")), '\n');
    run_commands(lines);

    int rows = 0;
    std::map<nlohmann::json, std::set<double>> ratios;
    for (const std::string& line : lines) {
        if (!line.starts_with("| ") || line.starts_with("| Figure")) {
            continue;
        }
        const auto cells = pieces_of(line.substr(1), '|');
        const auto terms = pieces_of(cells.at(4), '/');
        const double value = terms.size() == 2 ? seconds_of(terms[0]) / seconds_of(terms[1])
                                               : 1e3 * seconds_of(terms[0]);
        EXPECT_NEAR(std::stod(cells[2]), value, 0.01 * value) << line;
        const double ratio = value / std::stod(cells[1]);
        EXPECT_NEAR(std::stod(cells[3]), ratio, 0.015 * ratio) << line;
        ratios[stated_ratios(terms[0])].insert(std::stod(cells[3]));
        ++rows;
    }
    for (const auto& [stated, found] : ratios) {
        EXPECT_EQ(stated, nlohmann::json({*found.begin(), *found.rbegin()}));
    }
    EXPECT_GT(rows, 20);
}

}  // namespace
}  // namespace wavelane::test
