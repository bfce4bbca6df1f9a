#include "wavelane/energy.hpp"

#include <cmath>

#include "comm/sensor_sum.hpp"
#include "device/executor.hpp"

namespace wavelane {
namespace device {
namespace {

EnergySensor sensor_of(Executor& executor) {
    if (executor.traits().energy_source != EnergySource::backend) {
        return find_sysfs_sensor(executor.traits());
    }
    double joules = 0;
    Text words{};
    if (!executor.read_energy(joules, words)) {
        return {.description = words.data()};
    }
    const auto read = [&executor, joules, words]() mutable {
        return executor.read_energy(joules, words) ? joules : NAN;
    };
    constexpr double nvml_tick_seconds = 0.1;
    return {words.data(), executor.traits().pci_address.data(), nvml_tick_seconds, read};
}

}  // namespace
}  // namespace device

struct EnergyMeter::State {
    Device device;
    comm::SensorSum sensors;
};

EnergyMeter::EnergyMeter(const Device& device) {
    device::Executor& executor = device::executor_of(device);
    executor.wait();
    state_ = std::make_unique<State>(
        State{device, {device::sensor_of(executor), comm::communicator_of(device.processes())}});
}

EnergyMeter::EnergyMeter(EnergyMeter&& other) noexcept = default;
EnergyMeter& EnergyMeter::operator=(EnergyMeter&& other) noexcept = default;
EnergyMeter::~EnergyMeter() = default;

bool EnergyMeter::measures() const {
    return state_->sensors.measures();
}

const std::string& EnergyMeter::description() const {
    return state_->sensors.description();
}

double EnergyMeter::shortest_run_seconds() const {
    return state_->sensors.shortest_run_seconds();
}

std::optional<double> EnergyMeter::joules() {
    device::executor_of(state_->device).wait();
    return state_->sensors.joules();
}

std::optional<double> EnergyMeter::idle_watts() {
    device::executor_of(state_->device).wait();
    return state_->sensors.idle_watts();
}

}  // namespace wavelane
