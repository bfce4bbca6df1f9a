#include <thread>

#include "cli/program.hpp"
#include "electrode_files/samples.hpp"
#include "support/energy_span.hpp"

namespace wavelane::test {
namespace {

/// Counts what the test adds to it.
struct CountingMeter {
    const double* count;
    double shortest;

    [[nodiscard]] std::optional<double> joules() const { return *count; }
    [[nodiscard]] static std::optional<double> idle_watts() { return 9; }
    [[nodiscard]] static std::string description() { return "counter"; }
    [[nodiscard]] double shortest_run_seconds() const { return shortest; }
};

TEST(MeteredSpan, RepeatsOrMarksOnlyWhatIsTooShort) {
    double count = 100;
    const auto measure = [&count](double shortest, const std::function<void()>& again) {
        tools::MeteredSpan<CountingMeter> span(CountingMeter{&count, shortest}, {});
        count += 50;
        return span.finish(2, again);
    };
    const auto again = [&count] {
        count += 3;
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    };

    const tools::EnergyReport repeated = measure(0.3, again);
    const tools::EnergyReport marked = measure(1000, {});

    EXPECT_EQ(measure(0, again).joules, 25);
    EXPECT_DOUBLE_EQ(repeated.joules.value_or(0),
                     3 - 9 * 0.015 / static_cast<double>(repeated.runs));
    EXPECT_EQ(repeated.idle_watts, 9);
    EXPECT_GE(repeated.seconds * static_cast<double>(repeated.runs), 0.3);
    EXPECT_FALSE(marked.joules);
    EXPECT_THAT(marked.reason, testing::HasSubstr("too short"));
}

class EnergyCommand : public Program, public testing::WithParamInterface<const char*> {
protected:
    EnergyCommand() {
        write("runtime.inpt", runtime_inpt);
        write("data.inpt", data_inpt);
    }
    static std::string command(const std::string& flags) {
        return std::string("wavelane ") + GetParam() + " --device cpu --threads 1 " + flags;
    }
};

TEST_P(EnergyCommand, MeasuresOrSaysWhyNot) {
    const nlohmann::json report = report_of(command("--energy"));

    const nlohmann::json& energy = report.at("energy");
    const bool measures = EnergyMeter(Device::open("cpu")).idle_watts().has_value();
    EXPECT_EQ(report.at("joules").is_number(), measures);
    EXPECT_EQ(energy.at("idle_watts").is_number(), measures);
    EXPECT_EQ(energy.at("sensor").is_string(), measures);
    EXPECT_EQ(energy.at("reason").is_string(), !measures);
    EXPECT_EQ(energy.at("estimated"), false);
}

TEST_P(EnergyCommand, MarksAnEstimate) {
    const nlohmann::json report = report_of(command("--watts 65"));

    const nlohmann::json& energy = report.at("energy");
    const nlohmann::json& times = report.at("seconds");
    const double seconds = energy.at("seconds");
    const int runs = energy.at("runs");
    EXPECT_EQ(energy.at("estimated"), true);
    EXPECT_DOUBLE_EQ(report.at("joules").get<double>(), 65 * seconds);
    EXPECT_GE(seconds * runs, times.at(times.contains("total") ? "total" : "solve").get<double>());
    EXPECT_THAT(run(command("--watts 65")).out, testing::HasSubstr("Energy     an estimate of"));
}

INSTANTIATE_TEST_SUITE_P(Of, EnergyCommand,
                         testing::Values("solve laplace2d:20 --repeat 2", "hpcg --nx 16", "heat 50",
                                         "amr --num_tsteps 1 --num_vars 2", "electrode ."));

TEST_F(Program, EnergyIsReportedOnlyOnRequest) {
    EXPECT_FALSE(report_of("wavelane heat 20").contains("joules"));
    for (const std::string watts : {"0", "-5", "nan", "60W"}) {
        expect_refusal("wavelane heat 20 --watts " + watts, 2, "--watts");
    }
}

}  // namespace
}  // namespace wavelane::test
