#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <thread>

#include "support/stopwatch.hpp"
#include "wavelane/energy.hpp"

namespace wavelane::tools {

/// What --energy or --watts found. The joules and seconds are those of one run.
struct EnergyReport {
    std::string span;  ///< What a run is; empty if neither flag was given.
    std::optional<double> joules;
    std::optional<double> idle_watts;
    bool estimated = false;
    std::string sensor;
    std::string reason;  ///< Why there are no joules.
    double seconds = 0;
    std::int64_t runs = 0;
};

/// The energy from construction, or `restart`, to `finish`. Collective.
template <class Meter>
class MeteredSpan {
public:
    /// Without a meter it only takes the time.
    MeteredSpan(std::optional<Meter> meter, Processes processes)
        : meter_(std::move(meter)), processes_(std::move(processes)) {
        idle_watts_ = meter_ ? meter_->idle_watts() : std::nullopt;
        start();
    }

    [[nodiscard]] double shortest_seconds() const {
        return meter_ ? meter_->shortest_run_seconds() : 0;
    }

    void restart() {
        let_sensor_catch_up();
        start();
    }

    /// The span held `runs`. If it was too short for the sensor, a new one is filled with calls of
    /// `again`, each of which is a run. Without that function there are then no joules.
    EnergyReport finish(std::int64_t runs, const std::function<void()>& again) {
        if (too_short() && again) {
            restart();
            for (runs = 0; runs == 0 || too_short(); ++runs) {
                again();
            }
        }
        const auto count = static_cast<double>(runs);
        EnergyReport report{.idle_watts = idle_watts_, .seconds = seconds_ / count, .runs = runs};
        if (!meter_) {
            return report;
        }
        const bool long_enough = seconds_ >= shortest_seconds();
        const double pause = long_enough ? let_sensor_catch_up() : 0;
        const std::optional<double> joules = meter_->joules();
        (joules ? report.sensor : report.reason) = meter_->description();
        if (joules && !long_enough) {
            report.reason = "the run was too short for the sensor, and cannot be repeated";
        } else if (joules) {
            report.joules = (*joules - first_joules_ - pause * idle_watts_.value_or(0)) / count;
        }
        return report;
    }

private:
    void start() {
        first_joules_ = meter_ ? meter_->joules().value_or(0) : 0;
        clock_ = {};
        seconds_ = 0;
    }

    /// Idles for one of the sensor's steps, and gives that time. What a reading then lags by is
    /// idle power, not a burst of work.
    double let_sensor_catch_up() {
        const double step = shortest_seconds() / 20;
        std::this_thread::sleep_for(std::chrono::duration<double>(step));
        return step;
    }

    bool too_short() {
        seconds_ = processes_.largest(seconds_ + clock_.lap());
        return seconds_ < shortest_seconds();
    }

    std::optional<Meter> meter_;
    Processes processes_;
    std::optional<double> idle_watts_;
    double first_joules_ = 0;
    double seconds_ = 0;
    Stopwatch clock_;
};

}  // namespace wavelane::tools
