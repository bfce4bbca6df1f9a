#include <CLI/CLI.hpp>

#include "command.hpp"

namespace wavelane::cli {

Command add_electrode_command(CLI::App& program) {
    return {program.add_subcommand("electrode")->disabled(), {}};
}

}  // namespace wavelane::cli
