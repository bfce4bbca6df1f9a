// Compares wavelane with hypre and AMGCL. README.md beside this file gives the method.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "cases.hpp"
#include "recorder.hpp"
#include "table.hpp"
#include "trial.hpp"

namespace wavelane::bench {
namespace {

struct Flags {
    std::vector<std::string> sources;
    bool scaling = false;
    TrialOptions trial;
    std::string output;
};

Trial run_and_record(const std::string& source, const TrialOptions& options, Recorder& recorder) {
    Trial trial = run_trial(source, options);
    std::cout << table_rows(trial) << std::flush;
    for (const results::Result& result : trial.results) {
        recorder.add(result);
    }
    return trial;
}

/// Returns whether every answer met the tolerance.
bool compare(const Flags& flags) {
    Recorder recorder(flags.output);
    std::cout << table_heading() << std::flush;
    std::vector<Trial> trials;
    trials.reserve(flags.sources.size());
    for (const std::string& source : flags.sources) {
        trials.push_back(run_and_record(source, flags.trial, recorder));
    }
    bool correct = std::ranges::all_of(trials, &Trial::correct);

    if (flags.scaling) {
        const TrialOptions alone{.repeats = flags.trial.repeats,
                                 .hardware = flags.trial.hardware,
                                 .hypre = false,
                                 .amgcl = false};
        const Trial small = run_and_record("laplace3d:100", alone, recorder);
        const Trial large = run_and_record("laplace3d:215", alone, recorder);
        std::cout << scaling_summary(small, large);
        correct = correct && small.correct() && large.correct();
    }
    std::cout << speedup_summary(trials);
    recorder.finish();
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
    CLI::Option* ranks_flag =
        program
            .add_flag("--ranks", flags.trial.on_ranks,
                      "Run wavelane on ranks, beside hypre alone (default: eight problems)")
            ->excludes(scaling_flag);
    program.add_option("--cores", flags.trial.hardware.cores, "Threads or ranks of each solver")
        ->check(CLI::Range(1, 1024))
        ->capture_default_str();
    program
        .add_flag("--gpu", flags.trial.hardware.gpu,
                  "Run wavelane and hypre on the first CUDA card (default: six problems)")
        ->excludes(ranks_flag, scaling_flag);
    program.add_option("--repeat", flags.trial.repeats, "Runs of each solver; the median counts")
        ->check(CLI::Range(1, 1000))
        ->capture_default_str();
    program.add_option("--only", only, "Leave the other solvers out")
        ->check(CLI::IsMember({wavelane_name, hypre_name, amgcl_name}));
    program.add_option("-o,--output", flags.output, "Write the results, for 'wavelane report'");
    CLI11_PARSE(program, argc, argv);

    if (only == "amgcl" && !has_runner("run-amgcl")) {
        throw std::runtime_error("this build has no AMGCL; use make bench AMGCL=PATH");
    }
    flags.trial.wavelane = only.empty() || only == "wavelane";
    flags.trial.hypre = only.empty() || only == "hypre";
    const bool gpu = flags.trial.hardware.gpu;
    if (gpu && flags.trial.hypre && !has_runner("run-hypre-cuda")) {
        throw std::runtime_error(
            "this build has no hypre for CUDA; use make bench HYPRE_CUDA=PREFIX, or --only "
            "wavelane");
    }
    if (gpu && flags.sources.empty()) {
        flags.sources.assign(gpu_cases.begin(), gpu_cases.end());
    }
    flags.trial.amgcl = !gpu && has_runner("run-amgcl") &&
                        ((only.empty() && !flags.trial.on_ranks) || only == "amgcl");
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
