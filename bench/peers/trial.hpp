#pragma once

#include <optional>
#include <string>

#include "workspace.hpp"

namespace wavelane::bench {

/// One solver's run on one system.
struct Run {
    std::string setting;
    Measurement measured;
    double residual = 0;  ///< ‖b − Ax‖₂ / ‖b‖₂ of its answer, computed by the benchmark.

    [[nodiscard]] bool correct() const { return residual <= tolerance; }
};

/// Each solver's best run on one system.
struct Trial {
    std::string source;
    Index rows = 0;
    Offset nonzeros = 0;
    std::optional<Run> wavelane;
    std::optional<Run> hypre;

    [[nodiscard]] bool correct() const {
        return (!wavelane || wavelane->correct()) && (!hypre || hypre->correct());
    }
};

struct TrialOptions {
    int repeats = 3;
    bool wavelane = true;
    bool hypre = true;
};

/// Solves A x = A·1 with each solver in turn, every run in a new process.
Trial run_trial(const std::string& source, const TrialOptions& options);

}  // namespace wavelane::bench
