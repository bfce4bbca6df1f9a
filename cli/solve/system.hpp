#pragma once

#include <string>
#include <vector>

#include "solve/flags.hpp"

namespace wavelane::cli {

/// Everything that a solve starts from.
struct System {
    CsrMatrix matrix;
    Vectors rhs;
    std::string rhs_origin;
    Vectors starting_guess;  ///< None, one for all right-hand sides, or one for each.
    SolverOptions options;
    std::vector<std::string> warnings;
    double read_seconds = 0;
};

/// Reads the files that the flags name. Throws InputError.
System load_system(const SolveFlags& flags);

}  // namespace wavelane::cli
