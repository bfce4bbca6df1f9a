// Folders laid out as sysfs is stand in for the sensors.

#include <poll.h>
#include <sys/fsuid.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <cmath>
#include <thread>

#include "cli/program.hpp"
#include "comm/sensor_sum.hpp"

namespace wavelane::test {
namespace {

using device::EnergySensor;
using device::EnergySource;
using testing::HasSubstr;

class Sysfs : public Program {
protected:
    /// A reader never sees half a value.
    void set(const std::string& file, const std::string& value) const {
        std::filesystem::create_directories(std::filesystem::path(path(file)).parent_path());
        write("next", value + "\n");
        std::filesystem::rename(path("next"), path(file));
    }

    static std::string counter(const std::string& zone) {
        return "class/powercap/" + zone + "/energy_uj";
    }
    void add_zone(const std::string& zone, const std::string& name,
                  const std::string& range = "262143328850") const {
        set("class/powercap/" + zone + "/name", name);
        set("class/powercap/" + zone + "/max_energy_range_uj", range);
        set(counter(zone), "1000000");
    }

    /// Gives the folder of its files.
    [[nodiscard]] std::string add_chip(int number, const std::string& address,
                                       const std::string& name) const {
        const std::string own = "hwmon" + std::to_string(number);
        std::string folder = "devices/pci0000:00/" + address + "/hwmon/" + own + "/";
        set(folder + "name", name);
        std::filesystem::create_directories(path("class/hwmon"));
        std::filesystem::create_directory_symlink("../../" + folder, path("class/hwmon/" + own));
        return folder;
    }

    [[nodiscard]] EnergySensor find(EnergySource source, std::string_view address = "") const {
        device::Traits traits{.energy_source = source};
        address.copy(traits.pci_address.data(), address.size());
        return device::find_sysfs_sensor(traits, path(""));
    }

    void expect_none(EnergySource source, const std::string& cause,
                     std::string_view address = "") const {
        const EnergySensor sensor = find(source, address);
        EXPECT_FALSE(sensor.read);
        EXPECT_THAT(sensor.description, HasSubstr(cause));
    }

    /// Returns once the meter's thread has read the file's present value.
    void await_reading(const std::string& file) const {
        pollfd watch{inotify_init(), POLLIN, 0};
        inotify_add_watch(watch.fd, path(file).c_str(), IN_CLOSE_NOWRITE);
        EXPECT_EQ(poll(&watch, 1, 20'000), 1);
        close(watch.fd);
    }

    /// Whatever the scheduler does, the span between two readings lies between two known times.
    static void expect_watts(const EnergySensor& sensor, double watts) {
        const device::Stopwatch outer;
        const double first = sensor.read();
        const device::Stopwatch inner;
        std::this_thread::sleep_for(std::chrono::milliseconds(60));
        const double least_seconds = inner.seconds();
        const double joules = sensor.read() - first;
        EXPECT_GE(joules, watts * least_seconds);
        EXPECT_LE(joules, watts * outer.seconds());
    }
};

TEST_F(Sysfs, PowercapCountsPackagesAndMemoryOnce) {
    const std::vector<std::array<std::string, 3>> zones{
        {"intel-rapl:0", "package-0", "2000000"},
        {"intel-rapl:0:0", "core", "17000000"},
        {"intel-rapl:0:1", "dram", "3000000"},
        {"intel-rapl:0:2", "uncore", "33000000"},
        {"intel-rapl:1", "package-1", "5000000"},
        {"intel-rapl:1:0", "dram", "9000000"},
        {"intel-rapl:2", "psys", "65000000"},
        {"intel-rapl-mmio:0", "package-0", "129000000"},
        {"intel-rapl-mmio:0:0", "dram", "257000000"}};
    set("class/powercap/intel-rapl/enabled", "1");
    for (const auto& zone : zones) {
        add_zone(zone[0], zone[1]);
    }
    comm::SensorSum meter(find(EnergySource::processor), {});

    for (const auto& zone : zones) {
        set(counter(zone[0]), zone[2]);
    }

    EXPECT_DOUBLE_EQ(meter.joules().value_or(0), 1 + 2 + 4 + 8);
    EXPECT_EQ(meter.description(), "Linux powercap (package-0 + dram + package-1 + dram)");
}

TEST_F(Sysfs, SeesEveryWrapBetweenTwoReadings) {
    add_zone("intel-rapl:0", "package-0", "10000000");
    comm::SensorSum meter(find(EnergySource::processor), {});

    for (int joules = 1 + 7; joules <= 1 + 7 * 9; joules += 7) {
        set(counter("intel-rapl:0"), std::to_string(joules % 10 * 1'000'000));
        await_reading(counter("intel-rapl:0"));
    }

    EXPECT_DOUBLE_EQ(meter.joules().value_or(0), 7 * 9);
}

TEST_F(Sysfs, ExplainsWhatCannotBeRead) {
    expect_none(EnergySource::processor, "powercap has no counter for the processor");
    add_zone("intel-rapl:0", "package-0", "0");
    expect_none(EnergySource::processor, "max_energy_range_uj gives no range");
    add_zone("intel-rapl:0", "package-0");
    expect_none(EnergySource::none, "emulated");
    set(counter("intel-rapl:0"), "");
    expect_none(EnergySource::processor, "energy_uj gives no number");

    using std::filesystem::perms;
    set(counter("intel-rapl:0"), "5");
    std::filesystem::permissions(path(".."), perms::all);
    std::filesystem::permissions(path(counter("intel-rapl:0")), perms::none);
    constexpr uid_t nobody = 65534;
    setfsuid(nobody);  // Root reads anything. For other users this does nothing.
    expect_none(EnergySource::processor, "energy_uj may not be read");
    setfsuid(geteuid());
}

TEST_F(Sysfs, ASensorThatStandsStillOrVanishesGivesNothing) {
    add_zone("intel-rapl:0", "package-0");
    comm::SensorSum still(find(EnergySource::processor), {});
    comm::SensorSum vanished(find(EnergySource::processor), {});

    EXPECT_FALSE(still.idle_watts());
    std::filesystem::remove(path(counter("intel-rapl:0")));
    EXPECT_FALSE(vanished.joules());

    EXPECT_FALSE(still.measures());
    EXPECT_THAT(vanished.description(), HasSubstr("can no longer be read"));
}

TEST_F(Sysfs, FindsAGpuByItsAddressAndReadsTheWholeCard) {
    const std::string other = add_chip(0, "0000:03:00.0", "amdgpu");
    const std::string own = add_chip(1, "0000:3b:00.0", "xe");
    set(other + "power1_average", "55000000");
    set(own + "energy1_label", "pkg");
    set(own + "energy1_input", "0");
    set(own + "energy2_label", "card");
    set(own + "energy2_input", "4000000");
    comm::SensorSum meter(find(EnergySource::gpu, "0000:3b:00.0"), {});

    set(own + "energy1_input", "1000000");
    set(own + "energy2_input", "6500000");

    EXPECT_DOUBLE_EQ(meter.joules().value_or(0), 2.5);
    expect_watts(find(EnergySource::gpu, "0000:03:00.0"), 55);
    expect_none(EnergySource::gpu, "no energy or power sensor", "0000:04:00.0");
    expect_none(EnergySource::gpu, "no PCI address");
}

TEST_F(Sysfs, SamplesTheSuppliesOfTheOnlyBoard) {
    set(add_chip(0, "0000:00:18.3", "k10temp") + "power1_input", "99000000");
    const std::string board = add_chip(1, "0000:af:00.0", "d5005bmc_hwmon");
    const auto channel = [&](const std::string& stem, const char* label, const char* value) {
        set(board + stem + "_label", label);
        set(board + stem + "_input", value);
    };
    channel("in2", "FPGA Core Voltage", "900");
    channel("in8", "12v Backplane Voltage", "12000");
    channel("in9", "12v AUX Voltage", "12500");
    channel("curr1", "FPGA Core Current", "20000");
    channel("curr7", "12v Backplane Current", "3000");
    channel("curr8", "12v AUX Current", "2000");
    set(board + "update_interval", "500");

    expect_watts(find(EnergySource::board), 36 + 25);
    EXPECT_EQ(comm::SensorSum(find(EnergySource::board), {}).shortest_run_seconds(), 10);
    set(add_chip(2, "0000:d8:00.0", "n3000bmc_hwmon") + "power1_input", "45000000");
    expect_none(EnergySource::board, "2 boards have sensors");
}

TEST(IdlePower, IsTakenFromTickToTick) {
    // Every third reading is 7 J further, so the pause of 0.2 s holds just one step.
    int readings = 0;
    const device::Stopwatch since_first;
    const auto read = [&] { return 7 * std::floor(++readings / 3.0); };
    comm::SensorSum meter({"steps", "", 0.04, read}, {});

    const double watts = meter.idle_watts().value_or(0);

    EXPECT_LE(watts, 7 / 0.2);
    EXPECT_GE(watts, 7 / since_first.seconds());
}

}  // namespace
}  // namespace wavelane::test
