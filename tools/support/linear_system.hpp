#pragma once

#include <string>
#include <vector>

#include "support/loaded_problem.hpp"
#include "wavelane/solver.hpp"

namespace wavelane::tools {

/// Where a system comes from, and how to solve it. A file that was not named is an empty string.
struct SystemSources {
    SolverOptions options;
    std::string source;
    std::string rhs;
    std::string starting_guess;
    std::string near_nullspace;
    std::string coordinates;
    std::string nullspace;
    std::string fields;
    std::string preconditioner_matrix;

    [[nodiscard]] std::string source_name() const {
        return source == "-" ? "standard input" : source;
    }
    /// All but the starting guess, which an output may replace, so that a solve can go on in place.
    [[nodiscard]] std::vector<std::string> files() const {
        return {source, rhs, near_nullspace, coordinates, nullspace, fields, preconditioner_matrix};
    }
};

/// Everything that a solve starts from. Of the matrix and the vectors, a rank has its own rows.
struct System {
    HeldMatrix matrix;
    MatrixSize size;
    Vectors rhs;
    std::string rhs_origin;
    Vectors starting_guess;            ///< None, one for all right-hand sides, or one for each.
    HeldMatrix preconditioner_matrix;  ///< The options have a view of it, if there is one.
    SolverOptions options;
    std::vector<std::string> warnings;
    double read_seconds = 0;
    /// A complex system has the matrix's values here, and pairs of parts in its vectors.
    bool is_complex = false;
    std::vector<std::complex<double>> complex_values;

    [[nodiscard]] Index held_rows() const {
        return std::visit([](const auto& held) { return held.rows(); }, matrix);
    }
    [[nodiscard]] Offset held_nonzeros() const {
        return std::visit([](const auto& held) { return held.nonzeros(); }, matrix);
    }
};

/// Reads the files. Collective. Throws InputError.
System load_system(const SystemSources& sources, Values values = Values::real);

/// The real or the imaginary parts of vectors of pairs.
Vectors part_of(const Vectors& pairs, bool imaginary);

/// The report with the largest residual, which is a failed one if any failed.
const SolveReport& worst_of(const std::vector<SolveReport>& reports);

/// Such as "cg with amg in mixed precision".
std::string describe_method(const SetupReport& setup);

}  // namespace wavelane::tools
