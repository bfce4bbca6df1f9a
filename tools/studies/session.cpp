#include "studies/session.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "simulated_board.hpp"
#include "support/stopwatch.hpp"

namespace wavelane::tools::studies {

results::Timing Batches::timing_of(std::span<const double> by_run) const {
    std::vector<double> means;
    for (auto rest = by_run.last(seconds.size() * runs); !rest.empty(); rest = rest.subspan(runs)) {
        means.push_back(std::accumulate(rest.begin(), rest.begin() + runs, 0.0) / runs);
    }
    return results::summarise(means);
}

Session::Session(const Plan& plan, Effort effort)
    : id_(plan.device),
      effort_(effort),
      options_(plan.options),
      allowed_seconds_(effort.timeout),
      simulates_(plan.is_simulation()),
      watch_(plan.options.processes),
      meter_(device()) {}

void Session::begin(const Case& next, int seconds) {
    options_ = next.options;
    wants_joules_ = next.leads || !effort_.quick;
    allowed_seconds_ = seconds;
    simulated_cases_ += simulates_ ? 1 : 0;
    busy_.reset();
    watch_.mark();
    allow();
}

void Session::finish(Result& result) {
    if (!simulates_) {
        result.busy = busy_ ? *busy_ : watch_.busy();
        return;
    }
    result.simulation = device().simulation().value();
    const double seconds =
        static_cast<double>(result.simulation->cycles) / (1e6 * simulated_megahertz);
    result.timing = results::summarise({&seconds, 1});
    // The phases' times and any rating are the simulator's.
    std::erase_if(result.figures, [](const auto& figure) {
        return figure.first.ends_with("seconds") || figure.first == "gflops";
    });
    if (simulated_watts > 0) {
        result.joules = simulated_watts * seconds;
        result.joules_estimated = true;
    }
}

void Session::allow(int runs) const {
    alarm(static_cast<unsigned>(std::min(1e9, 1.0 * allowed_seconds_ * runs)));
}

const Device& Session::open(const DeviceOptions& options) {
    const std::tuple key{options.launch, options.coarse_loads, options.threads, options.profile,
                         simulated_cases_};
    if (!devices_.contains(key)) {
        devices_.emplace(key, Device::open(id_, options));
    }
    return devices_.at(key);
}

const Device& Session::device() {
    return open(options_);
}

const Device& Session::profiled_device() {
    DeviceOptions options = options_;
    options.profile = true;
    return open(options);
}

double Session::startup_seconds() const {
    double seconds = 0;
    for (const auto& [key, started] : devices_) {
        seconds += started.startup_seconds();
    }
    return seconds;
}

std::vector<KernelProfile> Session::profile() const {
    std::vector<KernelProfile> kernels;
    for (const auto& [key, started] : devices_) {
        for (KernelProfile& kernel : started.profile()) {
            kernels.push_back(std::move(kernel));
        }
    }
    return kernels;
}

results::DeviceRecord Session::describe() {
    if (simulates_) {
        return {id_, simulated_product,
                fmt::format("none; a simulation at an assumed {:g} MHz", simulated_megahertz)};
    }
    const std::optional<double> idle_watts = meter_.idle_watts();
    return {id_, device().info().name, meter_.description(), idle_watts};
}

double Session::run_batch(const Device& on, const Work& work, int runs) const {
    allow();
    Stopwatch stopwatch;
    for (int run = 0; run < runs; ++run) {
        work.run();
    }
    on.wait();
    return on.processes().largest(stopwatch.lap());
}

Batches Session::repeat(const Device& on, const Work& work) {
    // Beside a batch this long, the clock and the one wait are as nothing.
    const double shortest_batch = effort_.quick ? 0.01 : 0.02;
    constexpr double enough_seconds = 1;
    constexpr int fewest_repeats = 3;
    const int repeats = effort_.repeats > 0 ? effort_.repeats : effort_.quick ? fewest_repeats : 7;

    const double first = run_batch(on, work, 1);
    work.check();
    if (simulates_) {
        return {.seconds = {first}};
    }
    watch_.mark();
    Batches batches;
    for (double spent = 0; std::ssize(batches.seconds) < repeats;) {
        const double seconds = run_batch(on, work, batches.runs);
        if (seconds < shortest_batch && batches.seconds.empty()) {
            const double growth = std::clamp(1.5 * shortest_batch / seconds, 2.0, 100.0);
            batches.runs = static_cast<int>(batches.runs * growth);
            continue;
        }
        batches.seconds.push_back(seconds / batches.runs);
        spent += seconds;
        if (effort_.repeats == 0 && std::ssize(batches.seconds) >= fewest_repeats &&
            spent > enough_seconds) {
            break;
        }
    }
    busy_ = watch_.busy();
    work.check();
    return batches;
}

EnergyMeter* Session::meter() {
    return wants_joules_ && meter_.measures() ? &meter_ : nullptr;
}

std::optional<double> Session::joules_of(const Work& work, int batch) {
    const Device& on = device();
    // A reading lags, so the device must be as busy before the first one as before the last.
    const double shortest = meter_.shortest_run_seconds();
    for (double seconds = 0; seconds < shortest / 10;) {
        seconds += run_batch(on, work, batch);
    }
    const std::optional<double> before = meter_.joules();
    double runs = 0;
    for (double seconds = 0; seconds <= shortest; runs += batch) {
        seconds += run_batch(on, work, batch);
    }
    const std::optional<double> after = meter_.joules();
    work.check();
    return before && after ? std::optional((*after - *before) / runs) : std::nullopt;
}

Batches Session::measure(const Work& work, Result& result) {
    Batches batches = repeat(device(), work);
    result.timing = results::summarise(batches.seconds);
    if (meter() != nullptr) {
        result.joules = joules_of(work, batches.runs);
    }
    return batches;
}

}  // namespace wavelane::tools::studies
