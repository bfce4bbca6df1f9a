#pragma once

#include <string>
#include <vector>

#include "energy_report.hpp"
#include "solve/flags.hpp"

namespace wavelane::cli {

struct PhaseSeconds {
    double upload = 0;
    double setup = 0;
    double solve = 0;
};

/// What came of solving a system for all its right-hand sides.
struct Outcome {
    Vectors solution;                  ///< This rank's rows.
    SetupReport setup;                 ///< The method that the last column ended with.
    std::vector<SolveReport> columns;  ///< One for each right-hand side.
    std::vector<std::string> warnings;
    PhaseSeconds seconds;  ///< Summed over the columns; medians over the repeats.
    EnergyReport energy;

    [[nodiscard]] const SolveReport& worst() const { return worst_of(columns); }
    [[nodiscard]] std::vector<std::string> fallbacks() const;
    /// The nonzeros, and the rows, of all levels over those of the finest.
    [[nodiscard]] double operator_complexity() const;
    [[nodiscard]] double grid_complexity() const;
};

/// Sets up afresh and solves, as often as the flags say. Shows warnings and progress as they come.
/// The last set-up takes the vectors of the options, and frees a rank's rows once it has its copy.
Outcome solve_system(System& system, const Device& device, const SolveFlags& flags);

}  // namespace wavelane::cli
