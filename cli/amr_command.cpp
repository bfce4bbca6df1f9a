#include <CLI/CLI.hpp>

#include "command.hpp"

namespace wavelane::cli {

Command add_amr_command(CLI::App& program) {
    return {program.add_subcommand("amr")->disabled(), {}};
}

}  // namespace wavelane::cli
