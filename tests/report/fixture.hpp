#pragma once

#include "cli/program.hpp"

namespace wavelane::test {

/// Starts with version-1.json as r.json. Its numbers are made up, so that each figure of a report
/// can be worked out by hand. That file never changes: every later wavelane must read it.
class Report : public Program {
protected:
    Report() { std::filesystem::copy_file(RESULTS_OF_VERSION_1, path("r.json")); }

    [[nodiscard]] nlohmann::json sample() const { return nlohmann::json::parse(read("r.json")); }

    /// The output with this ending.
    [[nodiscard]] std::string rendered(const std::string& ending,
                                       const std::string& inputs = "r.json") const {
        expect_success("wavelane report " + inputs + " -o out" + ending);
        return read("out" + ending);
    }

    [[nodiscard]] nlohmann::json verdict(const std::string& study,
                                         const std::string& inputs = "r.json") const {
        const nlohmann::json report = report_of("wavelane report " + inputs);
        for (const nlohmann::json& one : report.at("verdicts")) {
            if (one.at("study") == study) {
                return one;
            }
        }
        throw std::out_of_range(study);
    }

    /// As a script would write it.
    static nlohmann::json six_keys(const std::string& device, double seconds,
                                   const std::string& name = "mine") {
        return {{"study", name},      {"case", name},      {"device", device},
                {"seconds", seconds}, {"joules", nullptr}, {"checked", true}};
    }
    /// On the problem "p", with repeats that lie within a tenth of the median.
    static nlohmann::json timed(const std::string& study, const std::string& device, double seconds,
                                const std::map<std::string, std::string>& settings = {}) {
        nlohmann::json entry = six_keys(device, seconds, study);
        std::string name = "p";
        for (const auto& [key, value] : settings) {
            name.append(", ").append(key).append("=").append(value);
        }
        entry.update({{"case", name}, {"problem", "p"}, {"settings", settings}});
        entry["timing"] = {{"median", seconds},      {"mean", seconds},       {"deviation", 0},
                           {"least", 0.9 * seconds}, {"most", 1.1 * seconds}, {"repeats", 3}};
        return entry;
    }

    [[nodiscard]] std::string text_of(const std::vector<nlohmann::json>& entries) const {
        write_results("a.json", entries);
        return run("wavelane report a.json").out;
    }
    void write_results(const std::string& name, const std::vector<nlohmann::json>& entries) const {
        write(name, nlohmann::json{{"results", entries}}.dump());
    }
};

}  // namespace wavelane::test
