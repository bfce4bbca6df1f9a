#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "wavelane/matrix.hpp"

namespace wavelane {

/// A matrix and whatever came with it.
struct Problem {
    CsrMatrix matrix;
    Vectors rhs;                        ///< Right-hand sides stored with the matrix, if any.
    Vectors near_nullspace;             ///< Such as the rigid-body modes of an elasticity problem.
    int block_size = 1;                 ///< Unknowns to a mesh node.
    std::vector<std::string> warnings;  ///< What the reader had to assume.
    std::vector<CoarseLevel> coarse_levels;  ///< Of a MueLu export, finest first.
};

/// Reads a file, standard input ("-") or the folder of a MueLu export, or runs a generator such as
/// "laplace3d:128".
/// A file's format and compression are told from its content. Throws InputError.
Problem load_problem(const std::string& source);

/// Reads one or more vectors. Where `rows` is given, any other length is an InputError.
Vectors read_vectors(const std::string& source, std::optional<Index> rows = std::nullopt);

/// Writes Matrix Market (.mtx, .mtx.gz) or PETSc binary (.petsc), whole or not at all.
void write_matrix(const std::filesystem::path& path, const CsrMatrix& matrix);

/// Writes .mtx, .npy or .txt, whole or not at all.
void write_vectors(const std::filesystem::path& path, const Vectors& vectors);

}  // namespace wavelane
