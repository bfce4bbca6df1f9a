#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace wavelane::tools {

struct Area {
    double luts = 0;
    double dsps = 0;
};

inline constexpr std::array operator_names{"multiply", "add",    "divide", "exp",
                                           "sqrt",     "sincos", "erf"};
/// In the order of those names.
using OperatorCosts = std::array<Area, operator_names.size()>;

/// An FPGA card, as its file describes it.
struct Board {
    std::string name;
    std::string description;
    double megahertz = 0;
    double memory_gigabytes_per_second = 0;
    double memory_gigabytes = 0;
    double memory_latency_cycles = 0;
    double link_gigabytes_per_second = 0;
    double launch_microseconds = 0;
    double wait_microseconds = 0;
    double watts = 0;
    double luts = 0;
    double dsps = 0;
    double usable_percent = 0;
    /// Of one memory channel; all zero for a board that the RTL engines are not made for.
    double channel_megabytes = 0;
    double channel_gigabytes_per_second = 0;
    double latency_nanoseconds = 0;
    double least_burst_bytes = 0;
    double turnaround_nanoseconds = 0;
    OperatorCosts double_operators{};
    OperatorCosts narrow_operators{};
    /// Where each figure comes from, by keys such as "watts" or "double_operators.exp".
    std::map<std::string, std::string> sources;

    [[nodiscard]] bool takes_engines() const { return channel_gigabytes_per_second > 0; }
};

/// Reads the text of a board file. Throws InputError, naming `origin` and the key.
Board parse_board(std::string_view text, const std::string& origin);

/// A shipped board by its name, or else a file. Throws InputError.
Board load_board(const std::string& name_or_path);

std::vector<Board> shipped_boards();

/// The text of a file that needs no other board.
std::string board_text(const Board& board);

}  // namespace wavelane::tools
