#pragma once

#include <string>

#include "solve/flags.hpp"
#include "solve/outcome.hpp"
#include "support/linear_system.hpp"

namespace wavelane::cli {

/// All that there is to report on.
struct FinishedSolve {
    const SolveFlags& flags;
    const System& system;
    const Device& device;
    const Outcome& outcome;
};

/// Such as "converged, 13 iterations, true residual 4.2e-09, estimated error 1.3e-08".
std::string describe_result(const SolveReport& report);

/// These two are collective.
std::string text_report(const FinishedSolve& solve);
std::string json_report(const FinishedSolve& solve);
/// An SVG chart of each column's residual by iteration.
std::string convergence_plot(const FinishedSolve& solve);

}  // namespace wavelane::cli
