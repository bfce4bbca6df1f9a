#pragma once

#include <string_view>

namespace wavelane::tools {

/// Writes to standard output. Throws OutputError if that fails.
void print_output(std::string_view text);

void print_warning(std::string_view message);
void print_error(std::string_view message);

/// Whether standard error is a terminal, the only place where progress is shown.
bool progress_is_shown();

/// Shows a line that the next output, of any kind, replaces.
void show_progress(std::string_view activity);

}  // namespace wavelane::tools
