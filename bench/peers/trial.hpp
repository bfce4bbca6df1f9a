#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "results/results.hpp"
#include "workspace.hpp"

namespace wavelane::bench {

inline constexpr const char* wavelane_name = "wavelane";
inline constexpr const char* hypre_name = "hypre";
inline constexpr const char* amgcl_name = "amgcl";

/// Every variant of every solver on one system.
struct Trial {
    std::string source;
    std::vector<results::Result> results;

    /// The program's variant with the least median, a correct one before any wrong one. Null if the
    /// program did not run.
    [[nodiscard]] const results::Result* best(std::string_view program) const;
    /// Whether each program that ran has a correct variant.
    [[nodiscard]] bool correct() const;
};

inline bool is_correct(const results::Result& result) {
    return result.outcome == results::Outcome::checked;
}

struct TrialOptions {
    int repeats = 3;
    Hardware hardware;
    bool wavelane = true;
    bool hypre = true;
    bool amgcl = true;
    bool on_ranks = false;  ///< wavelane runs on ranks, as hypre does, and not on threads.
};

/// Whether the program that runs a solver, such as run-amgcl, was built.
bool has_runner(std::string_view name);

/// Solves A x = A·1 with each solver in turn, every run in a new process.
Trial run_trial(const std::string& source, const TrialOptions& options);

}  // namespace wavelane::bench
