#pragma once

#include <string>

#include "common_flags.hpp"
#include "support/linear_system.hpp"

namespace wavelane::cli {

/// What `wavelane solve` was asked.
struct SolveFlags : SystemSources {
    CommonFlags common;
    std::string output;
    std::string plot;
    int repeats = 1;
};

/// SOURCE and --rhs.
void add_system_flags(CLI::App& command, SolveFlags& flags);
void add_method_choice_flags(CLI::App& command, SolveFlags& flags);
/// Both of those, and the rest.
void add_solve_flags(CLI::App& command, SolveFlags& flags);

}  // namespace wavelane::cli
