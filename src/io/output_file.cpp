#include "io/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <random>
#include <system_error>
#include <utility>

#include "wavelane/error.hpp"
#include "wavelane/matrix.hpp"

namespace wavelane::io {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{256} << 10;

}  // namespace

OutputFile::OutputFile(const std::filesystem::path& path) : name_(path), buffer_(buffer_bytes) {
    std::error_code error;
    target_ = std::filesystem::weakly_canonical(path, error);
    if (error) {
        fail(error.value());
    }
    struct stat existing {};
    const bool exists = stat(target_.c_str(), &existing) == 0;
    if (exists && !S_ISREG(existing.st_mode)) {
        throw OutputError(fmt::format(
            "{}: cannot write it (not a regular file); choose another name", name_.string()));
    }
    if (exists && access(target_.c_str(), W_OK) != 0) {
        fail(errno);
    }

    const std::filesystem::path temporary =
        target_.parent_path() / fmt::format(".wavelane-{:08x}.tmp", std::random_device()());
    descriptor_ = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0) {
        fail(errno);
    }
    temporary_ = temporary;
    if (exists) {
        fchmod(descriptor_, existing.st_mode & 0777);
    }
    // Mode T writes plain bytes. Level 1 is several times quicker than the default on digits.
    file_ = gzdopen(dup(descriptor_), path.extension() == ".gz" ? "wb1" : "wbT");
    if (file_ == nullptr) {
        fail(errno);
    }
}

OutputFile::~OutputFile() {
    discard();
}

void OutputFile::write(std::string_view bytes) {
    while (!bytes.empty()) {
        if (used_ == buffer_.size()) {
            flush();
        }
        const std::size_t copied = bytes.copy(buffer_.data() + used_, buffer_.size() - used_);
        used_ += copied;
        bytes.remove_prefix(copied);
    }
}

template <typename Number>
void OutputFile::write_number(Number number, char separator) {
    constexpr std::size_t longest = 32;
    if (buffer_.size() - used_ <= longest) {
        flush();
    }
    char* start = buffer_.data() + used_;
    char* end = std::to_chars(start, start + longest, number).ptr;
    *end = separator;
    used_ += static_cast<std::size_t>(end - start) + 1;
}

template void OutputFile::write_number(Index, char);
template void OutputFile::write_number(double, char);

void OutputFile::commit() {
    flush();
    // Without the fsync, a crash could leave the new name on data that never reached the disk.
    if (gzclose(std::exchange(file_, nullptr)) != Z_OK || fsync(descriptor_) != 0 ||
        rename(temporary_.c_str(), target_.c_str()) != 0) {
        fail(errno);
    }
    temporary_.clear();
}

void OutputFile::flush() {
    if (gzfwrite(buffer_.data(), 1, used_, file_) != used_) {
        fail(errno);
    }
    used_ = 0;
}

void OutputFile::discard() {
    if (file_ != nullptr) {
        gzclose(std::exchange(file_, nullptr));
    }
    if (descriptor_ >= 0) {
        close(std::exchange(descriptor_, -1));
    }
    if (!temporary_.empty()) {
        unlink(temporary_.c_str());
        temporary_.clear();
    }
}

void OutputFile::fail(int error_number) {
    discard();
    throw OutputError(
        fmt::format("{}: cannot write it ({}); check that its folder exists, is writable and has "
                    "room",
                    name_.string(), std::generic_category().message(error_number)));
}

}  // namespace wavelane::io
