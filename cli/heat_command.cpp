#include <CLI/CLI.hpp>

#include "command.hpp"

namespace wavelane::cli {

Command add_heat_command(CLI::App& program) {
    return {program.add_subcommand("heat")->disabled(), {}};
}

}  // namespace wavelane::cli
