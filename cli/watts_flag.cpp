#include "watts_flag.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "common_flags.hpp"

namespace wavelane::cli {
namespace {

report::Wattage parse_wattage(const std::string& word) {
    constexpr double most_watts = 1e6;
    const std::size_t sign = word.rfind('=');
    const bool names_device = sign != std::string::npos;
    const std::string number = names_device ? word.substr(sign + 1) : word;
    const double watts = positive_number("--watts", number);
    if (watts > most_watts) {
        throw CLI::ValidationError("--watts", "give at most 1000000, not '" + number + "'.");
    }
    return {names_device ? word.substr(0, sign) : "", watts};
}

}  // namespace

void add_watts_by_device(CLI::App& command, std::vector<report::Wattage>& wattages) {
    const auto take_wattages = [&wattages](const std::vector<std::string>& words) {
        std::ranges::transform(words, std::back_inserter(wattages), parse_wattage);
    };
    command
        .add_option_function<std::vector<std::string>>(
            "--watts", take_wattages, "Estimate joules where no sensor is; may be repeated")
        ->allow_extra_args(false)
        ->option_text("[DEVICE=]W");
}

}  // namespace wavelane::cli
