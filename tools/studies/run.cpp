#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <map>

#include "report/page.hpp"
#include "studies/ranks.hpp"
#include "studies/request.hpp"
#include "studies/runner.hpp"
#include "studies/subjects.hpp"
#include "studies/text.hpp"
#include "support/console.hpp"
#include "support/job.hpp"
#include "support/output_file.hpp"
#include "support/spelling.hpp"
#include "support/text_output.hpp"
#include "wavelane/error.hpp"

namespace wavelane::tools::studies {
namespace {

using Watts = std::map<std::string, double>;

/// "cuda" stands for each of "cuda:0", "cuda:1" and so on.
Watts watts_by_device(const std::vector<Wattage>& wattages, std::vector<std::string> ids) {
    std::erase_if(ids, results::is_emulator);
    Watts watts;
    for (const Wattage& given : wattages) {
        const std::string name = lower_case(given.device);
        if (ids.empty() || results::is_emulator(name)) {
            throw InputError("--watts: an emulator's time says nothing of a board's energy.");
        }
        bool is_used = false;
        for (const std::string& id : ids) {
            if (name.empty() ? ids.size() == 1 : id == name || id.starts_with(name + ":")) {
                watts[id] = given.watts;
                is_used = true;
            }
        }
        if (!is_used) {
            throw InputError(fmt::format(
                "--watts: {} This run has {}; give one of them as in --watts {}={}.",
                name.empty() ? "which device is meant?" : fmt::format("there is no '{}'.", name),
                fmt::join(ids, ", "), ids.front(), given.watts));
        }
    }
    return watts;
}

/// Only where no sensor works, so that a device's joules are all of one kind.
void estimate_joules(const Watts& watts, results::Run& run) {
    for (const results::DeviceRecord& device : run.machine.devices) {
        if (!watts.contains(device.id) || device.idle_watts) {
            continue;
        }
        for (Result& result : run.results) {
            if (result.device == device.id && result.timing && !result.joules) {
                result.joules = watts.at(device.id) * result.timing->median;
                result.joules_estimated = true;
            }
        }
    }
}

Plan plan_for(const std::string& id, const Request& request, const Subjects& subjects,
              bool beside_emulator) {
    Plan plan{.device = id,
              .options = request.common.device_options,
              .launches = {request.common.device_options.launch},
              .quick = request.effort.quick,
              .beside_emulator = beside_emulator};
    if (plan.has_launch_forms() && !request.launch_is_named) {
        plan.launches.push_back(Launch::single_task);
    }
    for (const Study& study : subjects.studies) {
        plan.study = study.name;
        study.plan(plan);
    }
    plan.study = "matrix";
    for (const NamedSystem& named : subjects.systems) {
        plan_matrix(plan, named.name, named.system);
    }
    // Flags that change the times must show in the results.
    for (Case& planned : plan.cases) {
        Settings& settings = planned.label.settings;
        if (plan.has_launch_forms() && planned.options.launch == Launch::single_task) {
            settings["launch"] = to_string(Launch::single_task);
        }
        if (plan.options.portable_kernels) {
            settings["kernels"] = "portable";
        }
        if (plan.options.profile) {
            settings["profile"] = "on";
        }
    }
    return plan;
}

bool is_page(const std::string& output) {
    return lower_case(output).ends_with(".html");
}

void save(const results::Run& run, const std::vector<std::string>& outputs) {
    for (const std::string& output : outputs) {
        write_text_file(output, is_page(output) ? html_page({&run, 1}) : results::to_text(run));
    }
}

std::string closing_hint(const std::vector<std::string>& outputs) {
    if (const auto page = std::ranges::find_if(outputs, is_page); page != outputs.end()) {
        return fmt::format("The page is {}\n", *page);
    }
    return outputs.empty()
               ? "For a page with charts, add -o page.html; or -o results.json, for 'wavelane "
                 "report'.\n"
               : fmt::format("For a page with charts: wavelane report {} -o page.html\n",
                             outputs.front());
}

void print_outcome(const Request& request, const results::Run& run, const Watts& watts) {
    for (const results::DeviceRecord& device : run.machine.devices) {
        if (watts.contains(device.id) && device.idle_watts) {
            print_warning(
                fmt::format("--watts is not used for {}, which has a sensor.", device.id));
        }
    }
    if (!request.common.json) {
        print_output(results_text(run) + "\n== verdicts\n" + verdict_text({&run, 1}) +
                     closing_hint(request.outputs));
        return;
    }
    for (const std::string& note : run.left_out) {
        print_warning("left out: " + note);
    }
    print_output(results::to_text(run));
}

/// It counts the failed trials too, as the verdicts do.
std::string fault_summary(const results::Run& run, const std::vector<std::string>& faults) {
    if (faults.empty()) {
        return "not every device could be measured.";
    }
    const auto flawed = std::ranges::count_if(run.results, [](const Result& result) {
        return result.outcome == results::Outcome::wrong ||
               result.outcome == results::Outcome::failed;
    });
    const auto trials = flawed - std::ssize(faults);
    return fmt::format(
        "{} failed or gave a wrong answer{}. The first: {}", format_count(flawed, "case"),
        trials > 0 ? fmt::format(", {} of them tried only for comparison", trials) : "",
        faults.front());
}

void list_studies(const Request& request) {
    std::string text;
    std::vector<std::string> objects;
    for (const Study& study : studies) {
        text += labelled_line(study.name, study.summary);
        objects.push_back(
            fmt::format(R"({{"name": "{}", "summary": "{}"}})", study.name, study.summary));
    }
    text += labelled_line("SOURCE", "Devices and methods on a matrix of your own");
    print_output(!request.common.json
                     ? text
                     : fmt::format(R"({{"version": "{}", "device": "none", )"
                                   R"("seconds": {{"startup": 0}}, "studies": [{}]}})"
                                   "\n",
                                   results::start_run().version, fmt::join(objects, ", ")));
}

}  // namespace

ExitCode run(const Request& request) {
    require_asked_ranks();
    if (request.list) {
        list_studies(request);
        return ExitCode::success;
    }
    std::vector<PlannedOutput> outputs;
    outputs.reserve(request.outputs.size());
    for (const std::string& output : request.outputs) {
        outputs.push_back({output, {".json", ".html"}});
    }
    std::vector<std::string> inputs = request.subjects;
    inputs.push_back(request.rhs);
    check_outputs(outputs, inputs);
    const Subjects subjects = load_subjects(request);
    const FoundDevices found = find_devices(request.common);
    for (const std::string& fault : found.faults) {
        print_warning(fmt::format("not measured: {}.", fault));
    }
    const std::vector<std::string>& ids = found.ids;
    const Watts watts = watts_by_device(request.wattages, ids);

    results::Run run = results::start_run();
    run.quick = request.effort.quick;
    run.device_faults = found.faults;
    if (!request.machine.empty()) {
        run.machine.name = request.machine;
    }
    if (ids.size() == 1) {
        run.device = ids.front();
    }
    Runner runner(run, request.effort, [&] {
        estimate_joules(watts, run);
        save(run, request.outputs);
    });
    if (job().size() == 1) {
        catch_interruptions();
    }
    for (const std::string& id : ids) {
        runner.follow(
            plan_for(id, request, subjects, std::ranges::any_of(ids, results::is_emulator)));
    }
    run.complete = interruption() == 0;
    if (run.complete) {
        save(run, request.outputs);
    }
    print_outcome(request, run, watts);

    if (const int signal = interruption(); signal != 0) {
        print_error(
            fmt::format("interrupted after {}.", format_count(std::ssize(run.results), "result")));
        std::signal(signal, SIG_DFL);
        std::raise(signal);
    }
    if (runner.faults().empty() && found.faults.empty()) {
        return ExitCode::success;
    }
    if (speaks()) {
        print_error(fault_summary(run, runner.faults()));
    }
    return ExitCode::not_converged;
}

}  // namespace wavelane::tools::studies
