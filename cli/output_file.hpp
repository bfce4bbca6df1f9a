#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace wavelane::cli {

inline const std::vector<std::string> vector_endings{".mtx", ".npy", ".txt"};

/// Refuses, before any work is spent, a file that could not be written afterwards:
/// InputError for an ending that is not listed, OutputError for the place.
/// An empty path stands for a flag that was not given, and passes. Collective.
void check_output(const std::filesystem::path& path, const std::vector<std::string>& endings);

/// Writes the file whole or not at all, on the first rank. Throws OutputError.
void write_text_file(const std::filesystem::path& path, std::string_view text);

}  // namespace wavelane::cli
