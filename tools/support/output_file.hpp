#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace wavelane::tools {

inline const std::vector<std::string> vector_endings{".mtx", ".npy", ".txt"};

/// A file that a command will write, and the endings that it may have.
struct PlannedOutput {
    std::filesystem::path path;
    std::vector<std::string> endings;
};

/// Refuses, before any work is spent, outputs that could not be written or would destroy data:
/// InputError for an ending that is not listed and for a file that is also an input or another
/// output, OutputError for the place. `inputs` may be files, folders or "-".
/// An empty path stands for a flag that was not given, and passes. Collective.
void check_outputs(const std::vector<PlannedOutput>& outputs,
                   const std::vector<std::string>& inputs = {});

/// Writes the file whole or not at all, on the first rank. Throws OutputError.
void write_text_file(const std::filesystem::path& path, std::string_view text);

}  // namespace wavelane::tools
