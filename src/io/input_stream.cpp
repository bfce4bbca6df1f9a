#include "io/input_stream.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <new>
#include <system_error>

#include "io/allocation.hpp"
#include "io/limits.hpp"
#include "wavelane/error.hpp"

namespace wavelane::io {
namespace {

// Small enough to stay in the second-level cache between reading and parsing.
constexpr std::size_t block_bytes = std::size_t{128} << 10;

std::string system_reason() {
    return std::generic_category().message(errno);
}

}  // namespace

InputStream::InputStream(const std::string& source)
    : name_(source == "-" ? "standard input" : source), buffer_(block_bytes) {
    std::error_code ignored;
    if (source != "-" && std::filesystem::is_directory(source, ignored)) {
        fail_file("this is a folder", "name a file inside it");
    }
    file_.reset(source == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(source.c_str(), "rbe"));
    if (!file_) {
        fail_file(fmt::format("cannot open it ({})", system_reason()),
                  "check the path and its permissions");
    }
    gzbuffer(file_.get(), block_bytes / 4);
    if (peek(1).empty()) {
        fail_file("it is empty", "check the step that should have written it");
    }
}

bool InputStream::refill(std::size_t wanted) {
    const std::size_t kept = unread_.size();
    if (kept > 0) {
        std::memmove(buffer_.data(), unread_.data(), kept);
    }
    if (kept == buffer_.size()) {
        resize_large(buffer_, std::min(wanted, 2 * kept));
    }
    const std::size_t got = gzfread(buffer_.data() + kept, 1, buffer_.size() - kept, file_.get());
    unread_ = {buffer_.data(), kept + got};
    bytes_loaded_ += static_cast<std::int64_t>(got);

    int status = Z_OK;
    gzerror(file_.get(), &status);
    switch (status) {
        case Z_OK:
            return got > 0;
        case Z_MEM_ERROR:
            throw std::bad_alloc();
        case Z_ERRNO:
            fail_file(fmt::format("cannot read it ({})", system_reason()), "check the file");
        case Z_BUF_ERROR:
            fail_file("the gzip data is truncated", "copy or download the file again");
        default:
            fail_file("the gzip data is corrupt", "copy or download the file again");
    }
}

void InputStream::begin_text() {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (peek(byte_order_mark.size()) == byte_order_mark) {
        take(byte_order_mark.size());
    }
    const std::string_view start = peek(block_bytes / 2);
    const std::size_t carriage_return = start.find('\r');
    if (start.find('\n') == std::string_view::npos && carriage_return != std::string_view::npos) {
        line_end_ = '\r';
    }
}

std::optional<std::string_view> InputStream::next_line_beyond_buffer() {
    for (std::size_t searched = unread_.size(); refill(max_line_bytes); searched = unread_.size()) {
        const std::size_t length = unread_.find(line_end_, searched);
        if (length != std::string_view::npos) {
            return take_line(length);
        }
        if (unread_.size() >= max_line_bytes) {
            fail_at_line(line_number_ + 1,
                         fmt::format("the line is longer than {} MiB", max_line_bytes >> 20),
                         "put one entry on each line");
        }
    }
    if (unread_.empty()) {
        return std::nullopt;
    }
    ++line_number_;
    line_is_unfinished_ = true;
    return take(unread_.size());
}

void InputStream::verify_checksum() {
    while (gzdirect(file_.get()) == 0 && !take(block_bytes).empty()) {
    }
}

void InputStream::fail(std::string_view cause, std::string_view remedy) const {
    if (line_number_ > 0) {
        fail_at_line(line_number_, cause, remedy);
    }
    throw InputError(fmt::format("{}, byte {}: {}; {}", name_, bytes_loaded_ - std::ssize(unread_),
                                 cause, remedy));
}

void InputStream::fail_at_line(std::int64_t line, std::string_view cause,
                               std::string_view remedy) const {
    if (line == line_number_ && line_is_unfinished_) {
        throw InputError(fmt::format(
            "{}, line {}: {}; the line is unfinished, so the file may be truncated; if not, {}",
            name_, line, cause, remedy));
    }
    throw InputError(fmt::format("{}, line {}: {}; {}", name_, line, cause, remedy));
}

void InputStream::fail_file(std::string_view cause, std::string_view remedy) const {
    throw InputError(fmt::format("{}: {}; {}", name_, cause, remedy));
}

void InputStream::fail_truncated(std::int64_t found, std::int64_t claimed,
                                 std::string_view items) const {
    fail(fmt::format("the file ends after {} of the {} {} that its header claims", found, claimed,
                     items),
         line_is_unfinished_ ? "correct the header"
                             : "if it is truncated, copy it again, or else correct the header");
}

void InputStream::warn(std::string_view assumption) {
    warnings_.push_back(fmt::format("{}: {}", name_, assumption));
}

void InputStream::warn_if_line_is_unfinished() {
    if (line_is_unfinished_) {
        warn("the last line has no line break; if the file is truncated, its last value is wrong");
    }
}

}  // namespace wavelane::io
