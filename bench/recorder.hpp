#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "results/results.hpp"

namespace wavelane::bench {

using Words = std::vector<std::string>;

/// Removes "-o FILE" from a command line, and returns FILE or nothing.
std::filesystem::path take_output(Words& words);

/// Collects the results of a comparison for `wavelane report`. The file is written after each one.
class Recorder {
public:
    /// An empty path writes nothing.
    explicit Recorder(std::filesystem::path file);

    /// Gives the result the statistics of `seconds`, and returns them.
    results::Timing add(results::Result result, std::span<const double> seconds);
    void add(const results::Result& result);

    /// Takes over what a forked process has added.
    void reload();
    void finish();

private:
    void save() const;

    std::filesystem::path file_;
    results::Run run_ = results::start_run();
};

inline results::Outcome outcome_of(bool is_right) {
    return is_right ? results::Outcome::checked : results::Outcome::wrong;
}

inline double median(std::span<const double> values) {
    return results::summarise(values).median;
}

}  // namespace wavelane::bench
