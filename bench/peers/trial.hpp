#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "workspace.hpp"

namespace wavelane::bench {

inline constexpr std::string_view wavelane_name = "wavelane";
inline constexpr std::string_view hypre_name = "hypre";
inline constexpr std::string_view amgcl_name = "AMGCL";

/// One solver's run on one system.
struct Run {
    std::string_view solver;
    std::string setting;
    Measurement measured;
    double residual = 0;  ///< ‖b − Ax‖₂ / ‖b‖₂ of its answer, computed by the benchmark.

    [[nodiscard]] bool correct() const { return residual <= tolerance; }
    /// A correct answer beats any wrong one; then the faster wins.
    [[nodiscard]] bool beats(const Run& other) const {
        return std::pair(!correct(), measured.total_seconds()) <
               std::pair(!other.correct(), other.measured.total_seconds());
    }
};

/// Each solver's best run on one system.
struct Trial {
    std::string source;
    Index rows = 0;
    Offset nonzeros = 0;
    std::optional<Run> wavelane;
    std::optional<Run> hypre;
    std::optional<Run> amgcl;

    [[nodiscard]] std::vector<const Run*> runs() const;
    [[nodiscard]] bool correct() const { return std::ranges::all_of(runs(), &Run::correct); }
};

struct TrialOptions {
    int repeats = 3;
    bool wavelane = true;
    bool hypre = true;
    bool amgcl = true;
    bool on_ranks = false;  ///< wavelane runs on ranks, as hypre does, and not on threads.
};

bool built_with_amgcl();

/// Solves A x = A·1 with each solver in turn, every run in a new process.
Trial run_trial(const std::string& source, const TrialOptions& options);

}  // namespace wavelane::bench
