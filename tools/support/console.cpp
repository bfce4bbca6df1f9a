#include "support/console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <iostream>

#include "support/job.hpp"
#include "wavelane/error.hpp"

namespace wavelane::tools {
namespace {

void print_message(std::string_view kind, std::string_view message) {
    show_progress("");
    std::cerr << "wavelane: " << kind << ": " << message << '\n';
}

}  // namespace

void print_output(std::string_view text) {
    show_progress("");
    if (speaks() && !(std::cout << text << std::flush)) {
        throw OutputError(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
    }
}

void print_warning(std::string_view message) {
    if (speaks()) {
        print_message("warning", message);
    }
}

void print_error(std::string_view message) {
    print_message("error", message);
}

bool progress_is_shown() {
    return speaks() && isatty(STDERR_FILENO) != 0;
}

void show_progress(std::string_view activity) {
    constexpr std::string_view erase_line = "\r\033[K";
    if (progress_is_shown()) {
        std::cerr << erase_line << activity;
    }
}

}  // namespace wavelane::tools
