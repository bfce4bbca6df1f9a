#include "studies/load.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <ctime>
#include <fstream>
#include <sstream>
#include <thread>

#include "report/words.hpp"

namespace wavelane::tools::studies {
namespace {

/// /proc/stat counts in ticks of this length, so a span must hold a good many.
constexpr double tick_seconds = 0.01;
constexpr double shortest_span_seconds = 25 * tick_seconds;

// These lie well above what an idle system's services take, and below what one rival does.
constexpr double rival_cores = 0.5;
constexpr double rival_share_of_cores = 0.05;
constexpr double lost_share = 0.1;

void read_cores(const std::filesystem::path& file, const std::set<int>& cores, Load& load) {
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line) && line.starts_with("cpu");) {
        std::istringstream fields(line.substr(3));
        int core = 0;
        if (line.starts_with("cpu ") || !(fields >> core) ||
            (!cores.empty() && !cores.contains(core))) {
            continue;
        }
        // User, nice, system, idle, waiting for a disk, two kinds of interrupt, and stolen.
        // Interrupts are left out, since they are mostly those of our own device.
        std::array<double, 8> ticks{};
        for (double& count : ticks) {
            fields >> count;
        }
        ++load.cores;
        load.used += tick_seconds * (ticks[0] + ticks[1] + ticks[2]);
        load.stolen += tick_seconds * ticks[7];
    }
}

double waited_seconds(const std::filesystem::path& threads) {
    double sum = 0;
    std::error_code missing;
    for (const auto& thread : std::filesystem::directory_iterator(threads, missing)) {
        double running = 0;
        double waiting = 0;
        std::ifstream(thread.path() / "schedstat") >> running >> waiting;
        sum += 1e-9 * waiting;
    }
    return sum;
}

/// A quota may be set on any group above ours. The two versions of control groups differ in the
/// folder and the unit.
double throttled_seconds(const std::filesystem::path& root) {
    double most = 0;
    std::ifstream lines(root / "proc/self/cgroup");
    for (std::string line; std::getline(lines, line);) {
        const std::size_t slash = std::min(line.find('/'), line.size());
        const std::string head = line.substr(0, slash);
        const bool is_unified = head == "0::";
        if (!is_unified && !head.ends_with(":cpu:") && head.find(":cpu,") == std::string::npos) {
            continue;
        }
        std::filesystem::path folder = root / "sys/fs/cgroup" / (is_unified ? "" : "cpu");
        for (const auto& name : std::filesystem::path(line.substr(slash))) {
            folder /= name.relative_path();
            std::ifstream counters(folder / "cpu.stat");
            std::string key;
            for (double value = 0; counters >> key >> value;) {
                if (key == (is_unified ? "throttled_usec" : "throttled_time")) {
                    most = std::max(most, value * (is_unified ? 1e-6 : 1e-9));
                }
            }
        }
    }
    return most;
}

/// The parent saves the results, or is the launcher. The children are the ranks that have ended.
double own_seconds() {
    double sum = 0;
    for (const int who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
        rusage usage{};
        getrusage(who, &usage);
        for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
            sum += static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
        }
    }
    clockid_t parent{};
    timespec time{};
    if (clock_getcpuclockid(getppid(), &parent) == 0 && clock_gettime(parent, &time) == 0) {
        sum += static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
    }
    return sum;
}

}  // namespace

Load read_load(const std::filesystem::path& root, const std::set<int>& cores) {
    Load load{.waited = waited_seconds(root / "proc/self/task"),
              .throttled = throttled_seconds(root)};
    read_cores(root / "proc/stat", cores, load);
    return load;
}

std::string why_busy(const Load& span) {
    // Each core's count may be off by a tick at either end, and these errors are independent.
    const double noise = 2 * tick_seconds * std::sqrt(span.cores);
    const double others = (span.used - span.own) / span.wall;
    const double surely_others = others - noise / span.wall;
    // On a single core a rival gets only half.
    const double crowd =
        std::max(rival_cores * std::min(span.cores / 2.0, 1.0), rival_share_of_cores * span.cores);
    // Waiting alone proves nothing, since our own threads and ranks may outnumber the cores.
    const bool queued = span.waited >= lost_share * span.wall && surely_others >= rival_cores / 2;
    std::vector<std::string> causes;
    if (span.cores > 0 && (surely_others >= crowd || queued)) {
        causes.push_back(fmt::format("other processes took {:.1f} of {} core{}", others, span.cores,
                                     span.cores == 1 ? "" : "s"));
    }
    if (span.stolen - noise >= lost_share * std::max(span.wall, span.used)) {
        causes.push_back(fmt::format("the hypervisor took {:.0f} % of the cores' working time",
                                     100 * span.stolen / (span.stolen + span.used)));
    }
    if (span.throttled >= lost_share * span.wall) {
        causes.emplace_back("a CPU quota held the program back");
    }
    return report::joined(causes, ", and ");
}

LoadWatch::LoadWatch(Processes processes) : processes_(std::move(processes)) {
    // A rank may be bound to one core, while the others' time counts too.
    cpu_set_t allowed{};
    if (processes_.size() == 1 && sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        for (int core = 0; core < CPU_SETSIZE; ++core) {
            if (CPU_ISSET(core, &allowed)) {
                cores_.insert(core);
            }
        }
    }
    mark();
}

Load LoadWatch::read() const {
    Load load = read_load("/", cores_);
    load.own = own_seconds();
    load.wall =
        std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
    return load;
}

void LoadWatch::mark() {
    marks_.push_back(read());
}

std::string LoadWatch::busy() {
    Load now = read();
    const double lacking = marks_.front().wall + shortest_span_seconds - now.wall;
    if (lacking > 0) {
        std::this_thread::sleep_for(std::chrono::duration<double>(lacking));
        now = read();
    }
    while (marks_.size() > 1 && marks_[1].wall + shortest_span_seconds <= now.wall) {
        marks_.pop_front();
    }
    const Load& start = marks_.front();
    const double wall = now.wall - start.wall;
    // As if all ranks were on this machine and as hard at work as any, so that none is a rival.
    const double own = processes_.size() * wall * processes_.largest((now.own - start.own) / wall);
    return why_busy({now.cores, wall, now.used - start.used, own, now.stolen - start.stolen,
                     now.waited - start.waited, now.throttled - start.throttled});
}

}  // namespace wavelane::tools::studies
