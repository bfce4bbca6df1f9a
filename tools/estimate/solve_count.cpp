#include "estimate/solve_count.hpp"

#include <algorithm>

namespace wavelane::tools {

SolveCount::SolveCount(const System& system, const SolverOptions& options, const Device& counter) {
    const auto add_profile = [&](double sign) {
        for (const KernelProfile& kernel : counter.profile()) {
            const double calls = sign * static_cast<double>(kernel.calls);
            const double nanoseconds = 1e9 * kernel.mean_seconds * calls;
            KernelCount& count = kernels[{kernel.name, kernel.size}];
            count.calls += calls;
            count.multiply_adds += kernel.gigaflops * nanoseconds / 2;
            count.bytes += kernel.gigabytes_per_second * nanoseconds;
        }
    };
    Solver solver(std::get<CsrMatrix>(system.matrix).view(), options, counter);
    std::vector<SolveReport> reports;
    const auto count_a_solve = [&] {
        Vectors solution = system.rhs;
        std::ranges::fill(solution.values, 0.0);
        kernels.clear();
        add_profile(-1);
        reports = solver.solve(system.rhs, solution);
        add_profile(1);
    };
    count_a_solve();
    if (std::ranges::any_of(reports,
                            [](const SolveReport& report) { return !report.fallbacks.empty(); })) {
        // The first count holds the methods that failed, and the set-up of the next.
        count_a_solve();
    }
    std::erase_if(kernels, [](const auto& entry) { return entry.second.calls == 0; });
    setup = solver.setup();
    worst = worst_of(reports);
}

}  // namespace wavelane::tools
