#pragma once

// The blocks of runtime.inpt. Indentation means nothing: a block lasts until a keyword that is not
// its own.

#include <functional>
#include <string>
#include <string_view>

#include "io/electrode/word_lines.hpp"

namespace wavelane::io::metalwalls {

/// Takes the name of a block, and a keyword in lower case. They are equal where the block opens.
using KeywordAction = std::function<void(std::string_view, const std::string&)>;

/// Calls `action` on each line that opens a block or bears on the charges. A keyword is skipped
/// only if it is known to leave them as they are; any other is refused.
void for_each_keyword(WordLines& lines, const KeywordAction& action);

[[noreturn]] void fail_unsupported(const WordLines& lines, std::string_view word,
                                   std::string_view feature);

}  // namespace wavelane::io::metalwalls
