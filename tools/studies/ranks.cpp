#include "studies/ranks.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "studies/runner.hpp"
#include "support/job.hpp"
#include "wavelane/error.hpp"

namespace wavelane::tools::studies {
namespace {

constexpr const char* asked_ranks = "WAVELANE_BENCH_RANKS";

Finished launch_self(int ranks, const std::vector<std::string>& arguments) {
    // Open MPI wants leave to run as root, as in a container. The ranks can do no more than this
    // process.
    std::vector<std::string> words{"env",
                                   "OMPI_ALLOW_RUN_AS_ROOT=1",
                                   "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                                   fmt::format("{}={}", asked_ranks, ranks),
                                   "mpiexec",
                                   "-n",
                                   std::to_string(ranks),
                                   std::filesystem::read_symlink("/proc/self/exe")};
    words.insert(words.end(), arguments.begin(), arguments.end());
    return run_program(words);
}

/// The first line of words, or else how it ended.
std::string complaint_of(const Finished& finished) {
    constexpr int not_found = 127;
    if (WIFEXITED(finished.status) && WEXITSTATUS(finished.status) == not_found) {
        return "there is no mpiexec on the PATH";
    }
    std::istringstream lines(finished.errors);
    for (std::string line; std::getline(lines, line);) {
        if (line.find_first_not_of("-= ") != std::string::npos) {
            return line;
        }
    }
    return describe_ending(finished.status);
}

}  // namespace

void require_asked_ranks() {
    const char* asked = std::getenv(asked_ranks);
    if (asked != nullptr && asked != std::to_string(job().size())) {
        throw InputError(
            "mpiexec belongs to another MPI than the one that wavelane was built with");
    }
}

std::vector<int> rank_counts(bool quick) {
    constexpr int most_ranks = 16;
    const int most = std::min(results::start_run().machine.cores, quick ? 2 : most_ranks);
    std::vector<int> counts;
    for (int ranks = 2; ranks <= most; ranks *= 2) {
        counts.push_back(ranks);
    }
    return counts;
}

void measure_on_ranks(int ranks, bool portable_kernels, Session& session, Result& result) {
    const Effort& effort = session.effort();
    std::vector<std::string> arguments{"bench",       "electrode",
                                       "--json",      "--device=cpu",
                                       "--threads=1", fmt::format("--timeout={}", effort.timeout)};
    if (effort.quick) {
        arguments.emplace_back("--quick");
    }
    if (effort.repeats > 0) {
        arguments.push_back(fmt::format("--repeat={}", effort.repeats));
    }
    if (portable_kernels) {
        arguments.emplace_back("--portable-kernels");
    }
    session.allow(std::max(effort.repeats, 4));
    const Finished finished = launch_self(ranks, arguments);

    // A launcher may add lines of its own.
    const std::size_t first = finished.output.find('{');
    const std::size_t last = finished.output.rfind('}');
    if (first == std::string::npos || last == std::string::npos) {
        if (const Finished probe = launch_self(ranks, {"bench", "--list"}); probe.status != 0) {
            throw LeftOut("scaling over ranks: " + complaint_of(probe));
        }
        throw std::runtime_error(complaint_of(finished));
    }
    const results::Run run = parse_run(finished.output.substr(first, last + 1 - first));
    const Result& found = run.results.at(0);
    if (found.outcome == results::Outcome::wrong) {
        throw WrongAnswer(found.message);
    }
    if (found.outcome != results::Outcome::checked) {
        throw NotSolved(found.message);
    }
    result.timing = found.timing;
    result.joules = found.joules;
    result.figures = found.figures;
}

}  // namespace wavelane::tools::studies
