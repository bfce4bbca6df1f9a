#pragma once

#include <zlib.h>

#include <cstddef>
#include <filesystem>
#include <string_view>
#include <vector>

#include "comm/communicator.hpp"

namespace wavelane::io {

/// A file that appears whole, on `commit`, or not at all. Until then the data goes to a file
/// without a name, which vanishes even if the process is killed; where the file system has none, to
/// a hidden one. A name that ends in .gz is compressed. Failures throw OutputError.
///
/// Several ranks write it in sections. Each holds the bytes of rank 0, then those of rank 1, and so
/// on; they stream through rank 0, and a rank waits for its turn when its buffer is full.
class OutputFile {
public:
    explicit OutputFile(const std::filesystem::path& path, comm::Communicator comm = {});
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::string_view bytes);

    /// Writes a number in the fewest digits that read back exactly, and then `separator`.
    template <typename Number>
    void write_number(Number number, char separator);

    [[nodiscard]] const comm::Communicator& comm() const { return comm_; }

    /// These are collective. The second ends the last section too.
    void end_section();
    void commit();

private:
    void open_draft();
    void publish();
    void flush();
    void send(std::size_t bytes);
    void discard();
    [[noreturn]] void fail(int error_number);

    comm::Communicator comm_;
    std::filesystem::path name_;
    std::filesystem::path target_;     ///< Differs from the name when that is a symbolic link.
    std::filesystem::path temporary_;  ///< Empty while the data has no name.
    int descriptor_ = -1;
    gzFile file_ = nullptr;
    std::vector<char> buffer_;
    std::size_t used_ = 0;
};

}  // namespace wavelane::io
