#pragma once

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "io/input_stream.hpp"
#include "io/text.hpp"

namespace wavelane::io {

/// Fails, saying why `word` on that line is no usable value.
[[noreturn]] void fail_as_value(const InputStream& input, std::int64_t line, std::string_view word);

/// The finite number that `word` spells; anything else fails at the stream's current line.
double finite_value(const InputStream& input, std::string_view word);

/// The part of a complex value that is asked for.
double component_of(const InputStream& input, Component component, double real, double imaginary);

/// The whole number in [lowest, highest] that `word` spells. `what` names it in a message.
std::int64_t whole_number(const InputStream& input, std::string_view word, std::string_view what,
                          std::int64_t lowest, std::int64_t highest);

/// Reads the blank-separated numbers of one line from left to right. The usual spellings are
/// parsed inline in one pass; every other goes through the two functions above.
class Fields {
public:
    Fields(const InputStream& input, std::string_view line)
        : input_(&input), next_(line.data()), end_(line.data() + line.size()) {
        skip_blanks();
    }

    [[nodiscard]] bool empty() const { return next_ == end_; }
    [[nodiscard]] std::string_view rest() const { return {next_, end_}; }

    std::int64_t integer(std::string_view what, std::int64_t lowest, std::int64_t highest) {
        std::uint32_t number = 0;
        const auto [stop, error] = std::from_chars(next_, end_, number);
        if (error == std::errc() && number >= lowest && number <= highest && ends_word(stop)) {
            advance_to(stop);
            return number;
        }
        return whole_number(*input_, word(), what, lowest, highest);
    }

    double real() {
        double value = 0;
        const auto [stop, error] = fast_float::from_chars(next_, end_, value);
        if (error == std::errc() && std::isfinite(value) && ends_word(stop)) {
            advance_to(stop);
            return value;
        }
        return finite_value(*input_, word());
    }

private:
    [[nodiscard]] bool ends_word(const char* position) const {
        return position == end_ || is_blank(*position);
    }
    void skip_blanks() {
        while (next_ != end_ && is_blank(*next_)) {
            ++next_;
        }
    }
    void advance_to(const char* position) {
        next_ = position;
        skip_blanks();
    }
    std::string_view word() {
        std::string_view text = rest();
        const std::string_view first = take_word(text);
        advance_to(first.data() + first.size());
        return first;
    }

    const InputStream* input_;
    const char* next_;
    const char* end_;
};

}  // namespace wavelane::io
