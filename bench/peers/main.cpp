// Compares wavelane with hypre on the same systems. README.md beside this file gives the method.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <fstream>
#include <iostream>

#include "results.hpp"
#include "trial.hpp"

namespace wavelane::bench {
namespace {

struct Flags {
    std::vector<std::string> sources;
    bool scaling = false;
    TrialOptions trial;
    std::string json_file;
};

Trial run_and_print(const std::string& source, const TrialOptions& options) {
    Trial trial = run_trial(source, options);
    std::cout << table_rows(trial) << std::flush;
    return trial;
}

/// Returns whether every answer met the tolerance.
bool compare(const Flags& flags) {
    std::cout << table_heading() << std::flush;
    std::vector<Trial> trials;
    trials.reserve(flags.sources.size());
    for (const std::string& source : flags.sources) {
        trials.push_back(run_and_print(source, flags.trial));
    }
    bool correct = std::ranges::all_of(trials, &Trial::correct);

    std::optional<Scaling> scaling;
    if (flags.scaling) {
        const TrialOptions alone{.repeats = flags.trial.repeats, .hypre = false};
        scaling = {run_and_print("laplace3d:100", alone), run_and_print("laplace3d:215", alone)};
        std::cout << scaling_summary(*scaling);
        correct = correct && scaling->small.correct() && scaling->large.correct();
    }

    if (!flags.json_file.empty() &&
        !(std::ofstream(flags.json_file) << results_json(trials, scaling) << std::flush)) {
        throw std::runtime_error("cannot write " + flags.json_file);
    }
    return correct;
}

int run(int argc, char** argv) {
    Flags flags;
    std::string only;
    CLI::App program("Times wavelane and hypre on the same systems, and checks both answers.");
    program.add_option("SOURCE", flags.sources,
                       "Generators or files (default: the eight standard problems, and --scaling)");
    program.add_flag("--scaling", flags.scaling, "Time wavelane on 1 and on 10 million rows");
    program.add_option("--repeat", flags.trial.repeats, "Runs of each solver; the fastest counts")
        ->check(CLI::Range(1, 1000))
        ->capture_default_str();
    program.add_option("--only", only, "Leave the other solver out")
        ->check(CLI::IsMember({"wavelane", "hypre"}));
    program.add_option("-o,--output", flags.json_file, "Write the results as JSON");
    CLI11_PARSE(program, argc, argv);

    flags.trial.wavelane = only != "hypre";
    flags.trial.hypre = only != "wavelane";
    if (flags.sources.empty() && !flags.scaling) {
        flags.sources = {"laplace3d:128", "brick3d:100",     "laplace2d:1000", "aniso2d:1000",
                         "checker3d:80",  "elasticity3d:32", "brick3d:40",     "laplace2d:100"};
        flags.scaling = flags.trial.wavelane;
    }
    return compare(flags) ? 0 : 1;
}

}  // namespace
}  // namespace wavelane::bench

int main(int argc, char** argv) {
    try {
        return wavelane::bench::run(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << "wavelane-vs-hypre: " << error.what() << '\n';
        return 2;
    }
}
