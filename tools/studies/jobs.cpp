#include "studies/jobs.hpp"

#include "studies/runner.hpp"
#include "studies/studies.hpp"

namespace wavelane::tools::studies {

void plan_jobs(Plan& plan) {
    if (plan.launches.empty()) {
        plan.launches = {plan.options.launch};
    }
    for (const Study& study : studies) {
        plan.study = study.name;
        study.plan(plan);
    }
    std::erase_if(plan.cases, [](const Case& planned) { return !planned.job; });
}

results::Run time_here(const CommonFlags& flags, Effort effort,
                       const std::function<void(Plan&)>& add_cases) {
    const FoundDevices found = find_devices(flags);
    results::Run run = results::start_run();
    run.device_faults = found.faults;
    Runner runner(run, effort, [] {});
    for (const std::string& id : found.ids) {
        Plan plan{.device = id, .options = flags.device_options};
        if (found.ids.size() == 1 || plan.is_cpu() || id.starts_with("cuda") ||
            id.starts_with("sycl:gpu")) {
            add_cases(plan);
            runner.follow(std::move(plan));
        }
    }
    run.complete = true;
    return run;
}

}  // namespace wavelane::tools::studies
