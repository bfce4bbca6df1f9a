#include <CLI/CLI.hpp>
#include <memory>

#include "command.hpp"
#include "manual/pages.hpp"
#include "support/console.hpp"

namespace wavelane::cli {

Command add_manual_command(CLI::App& program) {
    const auto form = std::make_shared<std::string>("man");
    CLI::App* command =
        program.add_subcommand("manual", "Print the man page, or a shell's completion script");
    command->footer(R"(Examples:
  wavelane manual | man -l -
  source <(wavelane manual bash))");
    command->add_option("FORM", *form, "man (default), bash, zsh")
        ->transform(CLI::IsMember({"man", "bash", "zsh"}, CLI::ignore_case))
        ->option_text(" ");
    return {command, [form, &program] {
                print_output(*form == "bash"  ? bash_completion(program)
                             : *form == "zsh" ? zsh_completion(program)
                                              : man_page(program));
                return ExitCode::success;
            }};
}

}  // namespace wavelane::cli
