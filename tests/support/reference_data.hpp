#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>

namespace wavelane::test {

/// The folder of public matrices under WAVELANE_REFERENCE_DATA. Without it a test should skip.
inline std::optional<std::filesystem::path> reference_matrices() {
    const char* data = std::getenv("WAVELANE_REFERENCE_DATA");
    if (data == nullptr || *data == '\0') {
        return std::nullopt;
    }
    return std::filesystem::path(data) / "matrices";
}

}  // namespace wavelane::test
