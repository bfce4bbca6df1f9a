#include <CLI/CLI.hpp>
#include <memory>

#include "command.hpp"
#include "studies/request.hpp"
#include "watts_flag.hpp"

namespace wavelane::cli {
namespace {

constexpr const char* bench_examples =
    R"(Without a study or a matrix it runs all studies, which takes some minutes. Without --device it
runs on every device but fpga-sim. Each answer is checked before its time counts.

Examples:
  wavelane bench --jobs -o page.html
  wavelane bench --quick -o page.html
  wavelane bench --device fpga-sim -o simulated.json
  wavelane bench stiffness.mtx -o page.html -o results.json
  wavelane bench heat amr --device cuda --repeat 20 --json
  wavelane bench --watts cpu=280 --machine "Node 12" -o node12.json

Exit codes: 0 all checks held, 1 a case or a device failed, or an answer was wrong, 2 bad usage or
input, 3 the named device is missing, or an output failed.)";

}  // namespace

Command add_bench_command(CLI::App& program) {
    constexpr int most_repeats = 10'000;
    const auto request = std::make_shared<studies::Request>();
    CLI::App* command =
        program.add_subcommand("bench", "Compare the devices in time and energy, on checked work");
    command->footer(bench_examples);
    const auto refuse_empty = [](const std::string& word) -> std::string {
        return word.empty() ? "the name is empty" : "";
    };
    command
        ->add_option("STUDY", request->subjects,
                     "ceilings, multigrid, vectors, hpcg, heat, amr, electrode, or a matrix")
        ->check(refuse_empty)
        ->option_text("...");
    command->add_flag("--list", request->list, "Describe the studies");
    command->add_flag("--jobs", request->only_jobs, "Only the whole jobs that open the report");
    command->add_flag("--quick", request->effort.quick, "Small problems, in under a minute");
    command
        ->add_option("-o,--output", request->outputs,
                     "Keep the results as they come: .json, or a page, .html; may be repeated")
        ->check(refuse_empty)
        ->allow_extra_args(false)
        ->option_text("FILE");
    add_count(*command, "--repeat", request->effort.repeats, "Timed repeats (default: 3 to 7)",
              {.most = most_repeats});
    add_count(*command, "--timeout", request->effort.timeout,
              "Give a case up if one run takes N seconds (default: 600)");
    add_watts_by_device(*command, request->wattages);
    command->add_option("--machine", request->machine, "What a report calls this machine")
        ->option_text("NAME");

    command->option_defaults()->group("For a matrix");
    command
        ->add_option("--rhs", request->rhs,
                     "A file, ones, row-sums or random (default: stored, else ones)")
        ->check(refuse_empty)
        ->option_text("FILE");
    add_positive(*command, "--tol", request->tolerance,
                 "For the true |b - Ax| / |b| (default: 1e-08)");
    add_common_flags(*command, request->common);
    return {command, [request, command] {
                request->launch_is_named = command->count("--launch") > 0;
                return studies::run(*request);
            }};
}

}  // namespace wavelane::cli
