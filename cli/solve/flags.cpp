#include "solve/flags.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "wavelane/options.hpp"

namespace wavelane::cli {
namespace {

CLI::Option* add_file_flag(CLI::App& command, const std::string& flag, std::string& target,
                           const std::string& help) {
    // An empty name, as from an unset shell variable, must not pass for an absent flag.
    const auto refuse_empty = [](const std::string& name) -> std::string {
        return name.empty() ? "the file name is empty" : "";
    };
    return command.add_option(flag, target, help)->check(refuse_empty)->option_text("FILE");
}

void add_solver_option(CLI::App& command, const SolverOption& option, SolverOptions& target) {
    const std::string flag = "--" + option.name;
    const auto set = [flag, &option, &target](const std::string& word) {
        if (const std::string wanted = option.set(target, word); !wanted.empty()) {
            throw CLI::ValidationError(flag, fmt::format("give {}, not '{}'.", wanted, word));
        }
    };
    using Kind = SolverOption::Kind;
    if (option.kind == Kind::choice) {
        add_names(command, flag, option.choices,
                  [set, &option](std::size_t place) { set(option.choices[place]); });
    } else if (option.kind == Kind::flag) {
        command.add_flag_callback(
            flag, [set] { set("1"); }, option.help);
    } else if (option.kind == Kind::numbers) {
        command.add_option_function<std::string>(flag, set, option.help)
            ->join(',')
            ->option_text("A,B,...");
    } else {
        command.add_option_function<std::string>(flag, set, option.help)
            ->option_text(option.kind == Kind::count ? "N" : "X");
    }
}

}  // namespace

void add_system_flags(CLI::App& command, SolveFlags& flags) {
    command
        .add_option("SOURCE", flags.source,
                    "A matrix file, - for standard input, a generator, or a MueLu export's folder")
        ->required()
        ->option_text(" ");
    add_file_flag(command, "--rhs", flags.rhs,
                  "A file, ones, row-sums or random (default: stored, else ones)");
}

void add_method_choice_flags(CLI::App& command, SolveFlags& flags) {
    const auto add_group = [&](const std::string& name, bool of_multigrid) {
        command.option_defaults()->group(name);
        for (const SolverOption& option : solver_options()) {
            if (option.of_multigrid == of_multigrid) {
                add_solver_option(command, option, flags.options);
            }
        }
    };
    add_group("Method (the first value is the default)", false);
    add_file_flag(command, "--precond-matrix", flags.preconditioner_matrix,
                  "Build the preconditioner from this matrix");
    add_file_flag(command, "--nullspace", flags.nullspace,
                  "Vectors that the matrix annihilates exactly");
    add_file_flag(command, "--fields", flags.fields,
                  "Each unknown's physical field, as a whole number");

    add_group("Multigrid", true);
    add_choice(command, "--coarse-loads", flags.common.device_options.coarse_loads,
               {CoarseLoads::uncached, CoarseLoads::cached});
    CLI::Option* near_nullspace = add_file_flag(command, "--near-nullspace", flags.near_nullspace,
                                                "Vectors that the matrix nearly annihilates");
    add_file_flag(command, "--coordinates", flags.coordinates,
                  "Of the nodes or the unknowns, for rigid-body modes")
        ->excludes(near_nullspace);
}

void add_solve_flags(CLI::App& command, SolveFlags& flags) {
    add_system_flags(command, flags);
    add_file_flag(command, "--x0", flags.starting_guess, "The starting guess (default: zero)");
    add_file_flag(command, "-o,--output", flags.output, "Write the solution: .mtx, .npy or .txt");
    add_file_flag(command, "--plot", flags.plot, "Draw the convergence: .svg");
    add_count(command, "--repeat", flags.repeats, "Set up and solve N times; report the medians");
    add_method_choice_flags(command, flags);
    add_workload_flags(command, flags.common);
}

}  // namespace wavelane::cli
