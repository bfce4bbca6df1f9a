#pragma once

#include <string>
#include <vector>

#include "solve/flags.hpp"
#include "solve/loaded_problem.hpp"

namespace wavelane::cli {

/// Everything that a solve starts from. Of the matrix and the vectors, a rank has its own rows.
struct System {
    HeldMatrix matrix;
    MatrixSize size;
    Vectors rhs;
    std::string rhs_origin;
    Vectors starting_guess;  ///< None, one for all right-hand sides, or one for each.
    SolverOptions options;
    std::vector<std::string> warnings;
    double read_seconds = 0;

    [[nodiscard]] Index held_rows() const {
        return std::visit([](const auto& held) { return held.rows(); }, matrix);
    }
    [[nodiscard]] Offset held_nonzeros() const {
        return std::visit([](const auto& held) { return held.nonzeros(); }, matrix);
    }
};

/// Reads the files that the flags name. Collective. Throws InputError.
System load_system(const SolveFlags& flags);

}  // namespace wavelane::cli
