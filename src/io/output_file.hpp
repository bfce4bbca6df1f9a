#pragma once

#include <zlib.h>

#include <cstddef>
#include <filesystem>
#include <string_view>
#include <vector>

namespace wavelane::io {

/// A file that appears whole, on `commit`, or not at all. Until then the data goes to a temporary
/// file beside it. A name that ends in .gz is compressed. Failures throw OutputError.
class OutputFile {
public:
    explicit OutputFile(const std::filesystem::path& path);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::string_view bytes);

    /// Writes a number in the fewest digits that read back exactly, and then `separator`.
    template <typename Number>
    void write_number(Number number, char separator);

    void commit();

private:
    void flush();
    void discard();
    [[noreturn]] void fail(int error_number);

    std::filesystem::path name_;
    std::filesystem::path target_;  ///< Differs from the name when that is a symbolic link.
    std::filesystem::path temporary_;
    int descriptor_ = -1;
    gzFile file_ = nullptr;
    std::vector<char> buffer_;
    std::size_t used_ = 0;
};

}  // namespace wavelane::io
