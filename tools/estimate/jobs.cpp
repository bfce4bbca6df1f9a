#include "estimate/jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "studies/jobs.hpp"
#include "studies/studies.hpp"

namespace wavelane::tools {
namespace {

using Count = decltype(EstimateJob::count);

Count count_of(const studies::SolveJob& job) {
    return [job](const Device& counter, std::optional<int> /*iterations*/) {
        const SystemSources sources{.options = job.options, .source = job.source, .rhs = "ones"};
        return solve_workload(std::make_shared<System>(load_system(sources)), job.source, counter);
    };
}
Count count_of(const studies::HeatJob& job) {
    return heat_job({.side = job.side}, {.steps = job.steps}).count;
}
Count count_of(const AmrOptions& options) {
    return amr_job(options).count;
}
Count count_of(const studies::ElectrodeJob& job) {
    if (job.options.method != ElectrodeMethod::direct) {
        return {};
    }
    return electrode_job({.input = ElectrodeInput{job.system, job.options}, .is_as_built = true})
        .count;
}
Count count_of(const HpcgGrid& /*grid*/) {
    return {};
}

}  // namespace

std::optional<results::Result> EstimateJob::label() const {
    studies::Plan plan{.device = "cpu"};
    if (add_case) {
        add_case(plan);
    }
    return plan.cases.empty() ? std::nullopt : std::optional(plan.cases.front().label);
}

EstimateJob solve_job(const SystemSources& sources) {
    if (job().size() > 1) {
        throw InputError("an estimate is for one board. Run it without mpirun.");
    }
    const auto system = std::make_shared<const System>(load_system(sources));
    EstimateJob asked{
        .count = [system, name = sources.source_name()](const Device& counter, std::optional<int>) {
            return solve_workload(system, name, counter);
        }};
    if (system->rhs.count > 1) {
        return asked;
    }
    std::string name = std::filesystem::path(sources.source_name()).filename();
    // Another tolerance makes another job than the one that `bench` names so.
    if (sources.options.tolerance != SolverOptions().tolerance) {
        name += fmt::format(" to {:g}", sources.options.tolerance);
    }
    asked.add_case = [system, name](studies::Plan& plan) {
        const SolverOptions& options = system->options;
        const bool is_auto = options.method == Method::automatic &&
                             options.preconditioner == Preconditioner::automatic;
        const auto measure = [system](studies::Session& session, results::Result& result) {
            const studies::LinearSystem own{std::get<CsrMatrix>(system->matrix), system->rhs.values,
                                            system->options};
            studies::Solves(own, own.options, studies::Timed::setup_and_solve)
                .measure(session, result);
        };
        plan.study = "matrix";
        plan.add("solve", name,
                 {{"method", is_auto ? "auto"
                                     : fmt::format("{}+{}", to_string(options.method),
                                                   to_string(options.preconditioner))}},
                 measure)
            .leads = true;
    };
    return asked;
}

EstimateJob heat_job(const HeatGrid& grid, const HeatOptions& options) {
    return {[=](studies::Plan& plan) { studies::plan_heat_case(plan, grid, options); },
            [workload = heat_workload(grid, options)](const Device&, std::optional<int>) {
                return workload;
            }};
}

EstimateJob amr_job(const AmrOptions& options) {
    return {
        [=](studies::Plan& plan) { studies::plan_amr_case(plan, options); },
        [=](const Device& counter, std::optional<int>) { return amr_workload(options, counter); }};
}

EstimateJob electrode_job(const ElectrodeCase& electrodes) {
    if (electrodes.input.has_value() == (electrodes.atoms > 0)) {
        throw InputError("give either an INPUT or --atoms N.");
    }
    EstimateJob asked{.count = [electrodes](const Device& counter, std::optional<int> iterations) {
        ElectrodeCase counted = electrodes;
        counted.iterations = iterations.value_or(electrodes.iterations);
        return electrode_workload(counted, counter);
    }};
    if (electrodes.input && electrodes.iterations == 0 && electrodes.modes == 0) {
        asked.add_case = [input = *electrodes.input](studies::Plan& plan) {
            studies::plan_electrode_case(plan, {input.system, input.options});
        };
    }
    return asked;
}

std::vector<EstimateJob> whole_jobs() {
    studies::Plan all{.device = "cpu"};
    studies::plan_jobs(all);
    std::vector<EstimateJob> jobs;
    for (const studies::Case& whole : all.cases) {
        // Each device plans its own, since the settings depend on it.
        const auto add_case = [study = whole.label.study,
                               problem = whole.label.problem](studies::Plan& plan) {
            studies::Plan own{.device = plan.device, .options = plan.options};
            studies::plan_jobs(own);
            std::ranges::copy_if(
                own.cases, std::back_inserter(plan.cases), [&](const studies::Case& planned) {
                    return planned.label.study == study && planned.label.problem == problem;
                });
        };
        if (const Count count =
                std::visit([](const auto& job) { return count_of(job); }, whole.job.value())) {
            jobs.push_back({add_case, count});
        }
    }
    return jobs;
}

}  // namespace wavelane::tools
