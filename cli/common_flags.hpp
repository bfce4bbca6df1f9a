#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "support/device_choice.hpp"

namespace wavelane::cli {

struct CountRange {
    int least = 1;
    int most = std::numeric_limits<int>::max();
};

/// A flag that takes a whole number.
void add_count(CLI::App& command, const std::string& flag, int& target, const std::string& help,
               CountRange range = {});

/// The same for a number that has no default of its own, and goes to `take`.
void add_count_for(CLI::App& command, const std::string& flag, const std::string& help,
                   CountRange range, const std::function<void(int)>& take);

/// With its values, this names the type of a flag from add_names. Shell completion reads it.
inline constexpr std::string_view choice_type = "one of ";

/// A flag that takes one of `names`, in any letter case, and gives its place to `choose`.
void add_names(CLI::App& command, const std::string& flag, const std::vector<std::string>& names,
               const std::function<void(std::size_t)>& choose);

/// A flag that takes the name of one of `values`.
template <typename Enum>
void add_choice(CLI::App& command, const std::string& flag, Enum& target,
                const std::vector<Enum>& values) {
    std::vector<std::string> names;
    names.reserve(values.size());
    for (const Enum value : values) {
        names.emplace_back(to_string(value));
    }
    add_names(command, flag, names, [=, &target](std::size_t place) { target = values[place]; });
}

std::optional<double> finite_number(std::string_view word);
/// The value of a flag. Throws the parser's error.
double positive_number(const std::string& flag, const std::string& word, bool or_zero = false);

/// A flag that takes a finite number above zero.
void add_positive(CLI::App& command, const std::string& flag, double& target,
                  const std::string& help);

void add_common_flags(CLI::App& command, CommonFlags& flags);
/// Those, and --energy and --watts.
void add_workload_flags(CLI::App& command, CommonFlags& flags);

}  // namespace wavelane::cli
