#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/input_stream.hpp"

namespace wavelane::io {

/// A Fortran format that repeats one field, such as (16I5), (1X,8I9) or (1P,3D24.15).
struct FortranFormat {
    int fields_per_line = 1;
    int indent = 0;  ///< Columns before the first field of a line.
    int width = 1;
    int decimals = 0;
    int scale = 0;  ///< A value without an exponent was multiplied by ten to this power.
};

/// The outermost parenthesised groups of a line.
std::vector<std::string> parenthesised_groups(std::string_view line);

FortranFormat parse_fortran_format(const InputStream& input, std::string_view text);

/// Reads a list of `count` numbers that starts on a new line. `items` names them in a message.
class FortranRecords {
public:
    FortranRecords(InputStream& input, FortranFormat format, std::int64_t count,
                   std::string_view items)
        : input_(input), format_(format), count_(count), items_(items) {}

    std::int64_t integer(std::string_view what, std::int64_t lowest, std::int64_t highest);
    double real();

private:
    std::string_view next_field();
    void split_next_line();
    void warn_if_point_is_missing(std::string_view field);

    InputStream& input_;
    FortranFormat format_;
    std::int64_t count_;
    std::string_view items_;
    std::int64_t found_ = 0;
    std::vector<std::string_view> fields_;
    std::size_t next_ = 0;
    bool has_warned_of_point_ = false;
};

}  // namespace wavelane::io
