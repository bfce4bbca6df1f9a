#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "estimate/engine_solve.hpp"
#include "estimate/workloads.hpp"
#include "studies/plan.hpp"
#include "support/text_output.hpp"

namespace wavelane::tools {
namespace {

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

/// The engines compute in double, and cannot take factors, which `auto` may prefer on a CPU.
SolveCount count_for_engines(const System& system, const SolveCount& usual, const Device& counter) {
    SolverOptions options = system.options;
    options.multigrid.precision = Precision::full;
    if (options.method == Method::automatic && usual.setup.method == Method::direct &&
        usual.setup.symmetric) {
        options.method = Method::cg;
    } else if (usual.setup.precision == Precision::full) {
        return usual;
    }
    return {system, options, counter};
}

}  // namespace

Workload solve_workload(const std::shared_ptr<const System>& system, const std::string& name,
                        const Device& counter) {
    const SolveCount count(*system, system->options, counter);
    const SolveReport& worst = count.worst;
    Workload workload{
        .name = "solve",
        .description =
            fmt::format("{}, {}: {} of {}", name, format_count(system->size.rows, "row"),
                        format_count(worst.iterations, "iteration"), describe_method(count.setup)),
        .iterations = worst.iterations,
        .miss = PublishedMiss{0.0387, 8.26, "times of the multigrid paper"},
        .warnings = system->warnings};
    if (!worst.converged()) {
        workload.warnings.push_back("this is the work of a solve that did not converge: " +
                                    worst.diagnosis);
    }
    const studies::Lazy<SolveCount> on_engines;
    workload.work_on = [=](const Board& board, const Design& design) {
        BoardWork work{.waits = 1.0 * count.worst.iterations};
        if (design.has_engines) {
            const SolveCount& own =
                on_engines.get([&] { return count_for_engines(*system, count, counter); });
            work = solve_on_engines(std::get<CsrMatrix>(system->matrix).view(), own, board);
            if (own.setup.method != count.setup.method) {
                work.remark =
                    fmt::format("{} of {}", format_count(own.worst.iterations, "iteration"),
                                describe_method(own.setup));
            }
        } else {
            for (const auto& [key, launches] : count.kernels) {
                const auto items = static_cast<double>(key.second);
                work.kernels.push_back({key.first, key.second, launches.calls,
                                        cycles_of(key.first, items, launches, board, design),
                                        launches.bytes});
            }
        }
        work.resident_bytes = resident_bytes_of(*system, count.setup);
        return work;
    };
    return workload;
}

}  // namespace wavelane::tools
