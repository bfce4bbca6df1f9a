#pragma once

#include <filesystem>

#include "wavelane/problem.hpp"

namespace wavelane::io {

/// Reads a folder with A_0.m … A_L.m, P_1.m … P_L.m and perhaps R_1.m … R_L.m, which may share a
/// prefix. Throws InputError, naming the file, if one is missing or the sizes do not fit.
Problem read_muelu_export(const std::filesystem::path& folder);

}  // namespace wavelane::io
