#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "support/job.hpp"
#include "wavelane/problem.hpp"

namespace wavelane::tools {

/// One process holds the whole matrix, with 32-bit columns. Each of several holds its rows.
using HeldMatrix = std::variant<CsrMatrix, LocalRows>;

/// A Problem or a LocalProblem.
struct LoadedProblem {
    HeldMatrix matrix;
    GlobalIndex first_row = 0;
    MatrixSize size;
    Vectors rhs;
    Vectors near_nullspace;
    int block_size = 1;
    std::vector<std::string> warnings;
    std::vector<CoarseLevel> coarse_levels;
    ImaginaryParts imaginary;
};

/// Collective. A rank's rows start at a multiple of `multiple`.
inline LoadedProblem load_for_job(const std::string& source, int multiple = 1,
                                  Values values = Values::real) {
    const auto take = [](auto& problem, GlobalIndex first_row, MatrixSize size) {
        return LoadedProblem{std::move(problem.matrix),
                             first_row,
                             size,
                             std::move(problem.rhs),
                             std::move(problem.near_nullspace),
                             problem.block_size,
                             std::move(problem.warnings),
                             std::move(problem.coarse_levels),
                             std::move(problem.imaginary)};
    };
    if (job().size() > 1) {
        LocalProblem share = load_problem(source, job(), multiple, values);
        return take(share, share.first_row, share.size);
    }
    Problem whole = load_problem(source, values);
    return take(whole, 0,
                {whole.matrix.rows(), whole.matrix.column_count, whole.matrix.nonzeros()});
}

}  // namespace wavelane::tools
