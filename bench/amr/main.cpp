// Times `wavelane amr` beside miniAMR, its schedules beside each other, or ranks beside threads.
// Each run is a process of its own, so that its peak memory is known, and its time is the total
// that it reports.

#include <fmt/format.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iterator>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr const char* usage = R"(Usage:
  wavelane-amr-bench speed DEVICE [MINIAMR [FLAG...]]   beside miniAMR's program; '-' for none
  wavelane-amr-bench schedules DEVICE [FLAG...]         from a launch a variable to one for all
  wavelane-amr-bench ranks N [FLAG...]                  N ranks of one thread beside N threads

The flags go to both programs, and replace the standard problem.
)";

constexpr const char* sphere =
    "--num_refine 4 --max_blocks 1400 --num_tsteps 5 --num_objects 1 "
    "--object 2 0 0.41 0.47 0.56 0.023 -0.017 0.011 0.31 0.23 0.27 0 0 0";
constexpr const char* increased_blocks =
    "--num_refine 4 --max_blocks 9000 --num_tsteps 25 --num_objects 1 "
    "--object 2 0 -1.71 -1.71 -1.71 0.04 0.04 0.04 1.7 1.7 1.7 0 0 0";

using Words = std::vector<std::string>;

Words split(const std::string& text) {
    std::istringstream stream(text);
    return {std::istream_iterator<std::string>(stream), {}};
}

Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

struct Run {
    std::string output;
    double peak_megabytes = 0;

    [[nodiscard]] double number_after(const std::string& label) const {
        const std::size_t place = output.find(label);
        if (place == std::string::npos) {
            throw std::runtime_error(fmt::format("'{}' is missing from:\n{}", label, output));
        }
        return std::strtod(&output[place + label.size()], nullptr);
    }
};

Run run(Words command) {
    std::vector<char*> arguments;
    for (std::string& word : command) {
        arguments.push_back(word.data());
    }
    arguments.push_back(nullptr);
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) {
        throw std::runtime_error("cannot open a pipe");
    }
    posix_spawn_file_actions_t actions{};
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child = 0;
    const int error =
        posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    Run finished;
    std::array<char, 4096> buffer{};
    for (ssize_t length = 0; (length = read(ends[0], buffer.data(), buffer.size())) > 0;) {
        finished.output.append(buffer.data(), length);
    }
    close(ends[0]);
    int status = 0;
    rusage used{};
    if (error != 0 || wait4(child, &status, 0, &used) != child || status != 0) {
        throw std::runtime_error(fmt::format("this failed: {}", fmt::join(command, " ")));
    }
    finished.peak_megabytes = static_cast<double>(used.ru_maxrss) * 1.024e-3;
    return finished;
}

double seconds_of(const Run& ours) {
    return ours.number_after("\"total\":");
}

/// The run with the median time. A failed checksum ends the benchmark.
Run run_wavelane(const std::string& device, const Words& flags, int repeats) {
    std::vector<Run> runs(repeats);
    std::ranges::generate(runs, [&] {
        return run(Words{WAVELANE_PROGRAM, "amr", "--json", "--device", device} + flags);
    });
    std::ranges::sort(runs, {}, seconds_of);
    return runs[repeats / 2];
}

void print_row(const std::string& name, double seconds, double updates, const Run& finished) {
    fmt::print("{:<42}{:>10.4f} s {:>9.3f} billion updates/s {:>7.0f} MB on the host\n", name,
               seconds, 1e-9 * updates / seconds, finished.peak_megabytes);
    std::fflush(stdout);
}

void compare_speed(const std::string& device, const std::string& peer, const Words& flags) {
    const Run ours = run_wavelane(device, flags, 3);
    const double updates = ours.number_after("\"updates\":");
    print_row("wavelane on " + device + ", median of 3", seconds_of(ours), updates, ours);
    if (peer != "-") {
        const Run theirs = run(Words{peer} + flags);
        const double seconds =
            theirs.number_after("Total time for test: ave, std, min, max (sec):");
        print_row("miniAMR", seconds, updates, theirs);
        fmt::print("wavelane has {:.1f} times the speed, in {:.2f} of the memory\n",
                   seconds / seconds_of(ours), ours.peak_megabytes / theirs.peak_megabytes);
    }
}

void compare_schedules(const std::string& device, const Words& flags) {
    for (const std::string schedule : {"per-variable --host-copies", "per-block --host-copies",
                                       "per-variable", "per-block", "overlapped", "all-blocks"}) {
        const Run ours = run_wavelane(device, flags + split("--schedule " + schedule), 1);
        print_row(schedule, seconds_of(ours), ours.number_after("\"updates\":"), ours);
    }
}

/// The two take turns, so that both meet the same load on the machine.
void compare_ranks(const std::string& count, const Words& flags) {
    constexpr int repeats = 5;
    const Words command = Words{WAVELANE_PROGRAM, "amr", "--json", "--device", "cpu"} + flags;
    std::vector<Run> threads;
    std::vector<Run> ranks;
    for (int repeat = 0; repeat < repeats; ++repeat) {
        threads.push_back(run(command + Words{"--threads", count}));
        ranks.push_back(run(Words{"mpirun", "-np", count} + command + Words{"--threads", "1"}));
    }
    const auto print_median = [](const std::string& name, std::vector<Run>& runs) {
        std::ranges::sort(runs, {}, seconds_of);
        const Run& median = runs[repeats / 2];
        print_row(name, seconds_of(median), median.number_after("\"updates\":"), median);
        return seconds_of(median);
    };
    const double threaded = print_median(count + " threads, median of 5", threads);
    const double ranked = print_median(count + " ranks, median of 5", ranks);
    fmt::print("The ranks take {:.2f} times as long\n", ranked / threaded);
}

}  // namespace

int main(int argc, char** argv) {
    try {
        const Words words(argv + 1, argv + argc);
        const auto flags_from = [&words](int first, const char* standard) {
            return std::ssize(words) > first ? Words(words.begin() + first, words.end())
                                             : split(standard);
        };
        if (words.size() >= 2 && words[0] == "speed") {
            compare_speed(words[1], words.size() > 2 ? words[2] : "-", flags_from(3, sphere));
        } else if (words.size() >= 2 && words[0] == "schedules") {
            compare_schedules(words[1], flags_from(2, increased_blocks));
        } else if (words.size() >= 2 && words[0] == "ranks") {
            compare_ranks(words[1], flags_from(2, sphere));
        } else {
            std::fputs(usage, stderr);
            return 2;
        }
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
