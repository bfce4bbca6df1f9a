#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wavelane::io {

enum class AtomProperty : std::uint8_t { type, molecule, id };

/// One item of a selector's list: a number, a range or a type's label.
struct SelectorTerm {
    std::string text;
    std::int64_t first = 0;
    std::int64_t last = -1;  ///< A label has an empty range, until its type is known.
};

/// A choice of atoms, written like "type=6", "type=Au", "molecule=1,2" or "id=1-144,200".
struct Selector {
    AtomProperty property = AtomProperty::type;
    std::vector<SelectorTerm> terms;
};

/// Throws InputError if `text` is malformed.
Selector parse_selector(std::string_view text);

std::string_view to_string(AtomProperty property);

}  // namespace wavelane::io
