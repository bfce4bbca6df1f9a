#pragma once

#include <filesystem>
#include <functional>

#include "wavelane/problem.hpp"

namespace wavelane::io {

/// A folder with A_0.m … A_L.m, P_1.m … P_L.m and perhaps R_1.m … R_L.m, which may share a prefix.
/// Both functions throw InputError, naming the file, if one is missing or the sizes do not fit.
std::string finest_muelu_matrix(const std::filesystem::path& folder);

/// The levels below a matrix of `rows` rows.
std::vector<CoarseLevel> read_muelu_levels(
    const std::filesystem::path& folder, Index rows,
    const std::function<CsrMatrix(const std::string&)>& read_matrix);

}  // namespace wavelane::io
