// Compares wavelane with hypre and AMGCL. README.md beside this file gives the method.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <fstream>
#include <iostream>

#include "cases.hpp"
#include "chart.hpp"
#include "results.hpp"
#include "trial.hpp"

namespace wavelane::bench {
namespace {

struct Flags {
    std::vector<std::string> sources;
    bool scaling = false;
    TrialOptions trial;
    std::string json_file;
    std::string chart_file;
};

void write_file(const std::string& path, const std::string& content) {
    if (!(std::ofstream(path) << content << std::flush)) {
        throw std::runtime_error("cannot write " + path);
    }
}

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
        const TrialOptions alone{.repeats = flags.trial.repeats, .hypre = false, .amgcl = false};
        scaling = {run_and_print("laplace3d:100", alone), run_and_print("laplace3d:215", alone)};
        std::cout << scaling_summary(*scaling);
        correct = correct && scaling->small.correct() && scaling->large.correct();
    }
    std::cout << speedup_summary(trials);

    if (!flags.json_file.empty()) {
        write_file(flags.json_file, results_json(trials, scaling));
    }
    if (!flags.chart_file.empty()) {
        write_file(flags.chart_file, chart_svg(trials));
    }
    return correct;
}

int run(int argc, char** argv) {
    Flags flags;
    std::string only;
    CLI::App program("Times wavelane and its peers on the same systems, and checks the answers.");
    program.add_option("SOURCE", flags.sources,
                       "Generators or files (default: ten problems, and --scaling)");
    CLI::Option* scaling_flag =
        program.add_flag("--scaling", flags.scaling, "Time wavelane on 1 and on 10 million rows");
    program
        .add_flag("--ranks", flags.trial.on_ranks,
                  "Run wavelane on two ranks, beside hypre alone (default: eight problems)")
        ->excludes(scaling_flag);
    program.add_option("--repeat", flags.trial.repeats, "Runs of each solver; the fastest counts")
        ->check(CLI::Range(1, 1000))
        ->capture_default_str();
    CLI::Option* only_option = program.add_option("--only", only, "Leave the other solvers out")
                                   ->check(CLI::IsMember({"wavelane", "hypre", "amgcl"}));
    program.add_option("-o,--output", flags.json_file, "Write the results as JSON");
    program.add_option("--chart", flags.chart_file, "Draw the times as an SVG bar chart")
        ->excludes(only_option);
    CLI11_PARSE(program, argc, argv);

    if (only == "amgcl" && !built_with_amgcl()) {
        throw std::runtime_error("this build has no AMGCL; use make bench AMGCL=PATH");
    }
    flags.trial.wavelane = only.empty() || only == "wavelane";
    flags.trial.hypre = only.empty() || only == "hypre";
    flags.trial.amgcl =
        built_with_amgcl() && ((only.empty() && !flags.trial.on_ranks) || only == "amgcl");
    if (flags.sources.empty() && !flags.scaling) {
        flags.sources.assign(standard_cases.begin(), standard_cases.end());
        if (!flags.trial.on_ranks) {
            flags.sources.insert(flags.sources.end(), unstructured_cases.begin(),
                                 unstructured_cases.end());
            flags.scaling = flags.trial.wavelane;
        }
    }
    return compare(flags) ? 0 : 1;
}

}  // namespace
}  // namespace wavelane::bench

int main(int argc, char** argv) {
    try {
        return wavelane::bench::run(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << "wavelane-vs-peers: " << error.what() << '\n';
        return 2;
    }
}
