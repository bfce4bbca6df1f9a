#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "estimate/workloads.hpp"
#include "support/text_output.hpp"

namespace wavelane::tools {
namespace {

struct KernelCount {
    double calls = 0;
    double multiply_adds = 0;
    double bytes = 0;
};
using KernelCounts = std::map<std::pair<std::string, std::int64_t>, KernelCount>;

void add_profile(const Device& device, double sign, KernelCounts& counts) {
    for (const KernelProfile& kernel : device.profile()) {
        const double calls = sign * static_cast<double>(kernel.calls);
        const double nanoseconds = 1e9 * kernel.mean_seconds * calls;
        KernelCount& count = counts[{kernel.name, kernel.size}];
        count.calls += calls;
        count.multiply_adds += kernel.gigaflops * nanoseconds / 2;
        count.bytes += kernel.gigabytes_per_second * nanoseconds;
    }
}

double cycles_of(const std::string& name, double items, const KernelCount& count,
                 const Board& board, const Design& design) {
    // Each entry of these reads what an earlier one may have written to memory.
    static const std::set<std::string> serial{"gauss-seidel", "lu-solve", "transposed-spmv"};
    static const std::set<std::string> products{
        "spmv",        "smooth",        "smooth-and-dot",      "residual", "restrict", "prolong",
        "dense-solve", "true-residual", "compensated-residual"};
    constexpr int matrix_unroll = 2;
    constexpr int vector_unroll = 4;
    if (serial.contains(name)) {
        return count.multiply_adds * board.memory_latency_cycles;
    }
    if (products.contains(name)) {
        return count.multiply_adds * design.interval /
               design.lanes_or(design.single_task() ? matrix_unroll : 1);
    }
    return count.calls * items / (design.single_task() ? vector_unroll : 1);
}

double resident_bytes_of(const System& system, const SetupReport& setup) {
    constexpr double bytes_of_entry = 12;
    const double vectors = 5.0 * system.rhs.count;
    double levels = 0;
    for (const LevelReport& level : setup.levels) {
        levels += static_cast<double>(level.bytes);
    }
    return levels + bytes_of_entry * static_cast<double>(system.size.nonzeros) +
           8 * vectors * static_cast<double>(system.size.rows);
}

}  // namespace

Workload solve_workload(const SystemSources& sources, const Device& counter) {
    if (job().size() > 1) {
        throw InputError("an estimate is for one board. Run it without mpirun.");
    }
    const System system = load_system(sources);
    Solver solver(std::get<CsrMatrix>(system.matrix).view(), system.options, counter);
    std::vector<SolveReport> reports;
    KernelCounts counts;
    const auto count_a_solve = [&] {
        Vectors solution = system.rhs;
        std::ranges::fill(solution.values, 0.0);
        counts.clear();
        add_profile(counter, -1, counts);
        reports = solver.solve(system.rhs, solution);
        add_profile(counter, 1, counts);
    };
    count_a_solve();
    if (std::ranges::any_of(reports,
                            [](const SolveReport& report) { return !report.fallbacks.empty(); })) {
        // The first count holds the methods that failed, and the set-up of the next.
        count_a_solve();
    }
    std::erase_if(counts, [](const auto& entry) { return entry.second.calls == 0; });

    const SolveReport& worst = worst_of(reports);
    Workload workload{
        "solve",
        fmt::format("{}, {}: {} of {}", sources.source_name(),
                    format_count(system.size.rows, "row"),
                    format_count(worst.iterations, "iteration"), describe_method(solver.setup())),
        worst.iterations};
    workload.warnings = system.warnings;
    if (!worst.converged()) {
        workload.warnings.push_back("this is the work of a solve that did not converge: " +
                                    worst.diagnosis);
    }
    const BoardWork empty{.waits = 1.0 * worst.iterations,
                          .resident_bytes = resident_bytes_of(system, solver.setup())};
    workload.work_on = [counts, empty](const Board& board, const Design& design) {
        BoardWork work = empty;
        for (const auto& [key, count] : counts) {
            const auto items = static_cast<double>(key.second);
            work.kernels.push_back({key.first, key.second, count.calls,
                                    cycles_of(key.first, items, count, board, design),
                                    count.bytes});
        }
        return work;
    };
    return workload;
}

}  // namespace wavelane::tools
