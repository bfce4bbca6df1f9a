#include "io/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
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

std::filesystem::path hidden_name_beside(const std::filesystem::path& path) {
    return path.parent_path() / fmt::format(".wavelane-{:08x}.tmp", std::random_device()());
}

/// The path through which a file without a name is given one (see open(2), O_TMPFILE).
std::string path_of(int descriptor) {
    return fmt::format("/proc/self/fd/{}", descriptor);
}

/// Returns a descriptor, or -1 where there can be no such file.
int open_without_name(const std::filesystem::path& folder) {
    const int descriptor = open((folder / ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
    if (descriptor >= 0 && access(path_of(descriptor).c_str(), F_OK) != 0) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

}  // namespace

OutputFile::OutputFile(const std::filesystem::path& path, comm::Communicator comm)
    : comm_(std::move(comm)), name_(path), buffer_(buffer_bytes) {
    comm_.together([this] {
        if (comm_.rank() == 0) {
            open_draft();
        }
    });
}

void OutputFile::open_draft() {
    std::error_code error;
    target_ = std::filesystem::weakly_canonical(name_, error);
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

    descriptor_ = open_without_name(target_.parent_path());
    if (descriptor_ < 0) {
        const std::filesystem::path temporary = hidden_name_beside(target_);
        descriptor_ = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor_ < 0) {
            fail(errno);
        }
        temporary_ = temporary;
    }
    if (exists) {
        fchmod(descriptor_, existing.st_mode & 0777);
    }
    // Mode T writes plain bytes. Level 1 is several times quicker than the default on digits.
    file_ = gzdopen(dup(descriptor_), name_.extension() == ".gz" ? "wb1" : "wbT");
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
template void OutputFile::write_number(GlobalIndex, char);
template void OutputFile::write_number(double, char);

void OutputFile::end_section() {
    if (comm_.rank() != 0) {
        flush();
        send(0);
        return;
    }
    for (int rank = 1; rank < comm_.size(); ++rank) {
        do {
            flush();
            const comm::Message size = comm::Communicator::message(rank, std::span(&used_, 1));
            comm_.finish(comm_.start({}, {&size, 1}));
            const comm::Message bytes{rank, buffer_.data(), used_};
            comm_.finish(comm_.start({}, {&bytes, 1}));
        } while (used_ > 0);
    }
}

void OutputFile::commit() {
    end_section();
    comm_.together([this] {
        if (comm_.rank() == 0) {
            publish();
        }
    });
}

void OutputFile::publish() {
    flush();
    // Without the fsync, a crash could leave the new name on data that never reached the disk.
    if (gzclose(std::exchange(file_, nullptr)) != Z_OK || fsync(descriptor_) != 0) {
        fail(errno);
    }
    if (temporary_.empty()) {
        // A link cannot replace a file, as a renaming does.
        const std::filesystem::path temporary = hidden_name_beside(target_);
        if (linkat(AT_FDCWD, path_of(descriptor_).c_str(), AT_FDCWD, temporary.c_str(),
                   AT_SYMLINK_FOLLOW) != 0) {
            fail(errno);
        }
        temporary_ = temporary;
    }
    if (rename(temporary_.c_str(), target_.c_str()) != 0) {
        fail(errno);
    }
    temporary_.clear();
}

void OutputFile::flush() {
    if (used_ == 0) {
        return;
    }
    if (comm_.rank() != 0) {
        send(used_);
    } else if (gzfwrite(buffer_.data(), 1, used_, file_) != used_) {
        fail(errno);
    }
    used_ = 0;
}

/// No bytes end this rank's turn.
void OutputFile::send(std::size_t bytes) {
    const std::array messages{comm::Communicator::message(0, std::span(&bytes, 1)),
                              comm::Message{0, buffer_.data(), bytes}};
    comm_.finish(comm_.start(messages, {}));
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
