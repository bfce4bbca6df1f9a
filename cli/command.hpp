#pragma once

#include <functional>

#include "support/invocation.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace wavelane::cli {

using namespace tools;

/// A command's flags, and what to do once they are parsed.
struct Command {
    CLI::App* parser;
    std::function<ExitCode()> run;
};

Command add_solve_command(CLI::App& program);
Command add_generate_command(CLI::App& program);
Command add_hpcg_command(CLI::App& program);
Command add_heat_command(CLI::App& program);
Command add_amr_command(CLI::App& program);
Command add_electrode_command(CLI::App& program);
Command add_report_command(CLI::App& program);
Command add_estimate_command(CLI::App& program);
Command add_bench_command(CLI::App& program);
Command add_devices_command(CLI::App& program);
Command add_manual_command(CLI::App& program);

}  // namespace wavelane::cli
