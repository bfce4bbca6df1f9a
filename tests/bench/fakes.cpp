// Preloaded into the program, these stand before the library's functions, and spoil them in the way
// that the variable FAKE names.

#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include "wavelane/amr.hpp"
#include "wavelane/ceilings.hpp"
#include "wavelane/electrode.hpp"
#include "wavelane/energy.hpp"
#include "wavelane/heat.hpp"
#include "wavelane/hpcg.hpp"

namespace wavelane {
namespace {

bool fakes(std::string_view fault) {
    const char* named = std::getenv("FAKE");
    return named != nullptr && fault == named;
}

/// The library's own version of the function that calls this. A member takes its object first.
template <class Function>
[[gnu::noinline]] Function* real() {
    Dl_info caller{};
    dladdr(__builtin_return_address(0), &caller);
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, caller.dli_sname));
}

/// The fake sensor counts work, so a test knows what it must read.
double counted_joules = 0;

}  // namespace

DeviceList list_devices() {
    if (fakes("search")) {
        std::abort();
    }
    return {{{"cuda:77", "A card that is gone"}, {"cpu", "CPU"}}};
}

std::vector<double> DeviceVector::to_host() const {
    std::vector<double> values = real<std::vector<double>(const DeviceVector*)>()(this);
    values.back() += fakes("answers") ? 1e-7 : 0;
    return values;
}

void ceilings::triad(DeviceVector& a, const DeviceVector& b, double s, const DeviceVector& c) {
    counted_joules += 2;
    real<decltype(triad)>()(a, b, s, c);
}

void blas::daxpy(Index n, double alpha, const DeviceVector& x, Index incx, DeviceVector& y,
                 Index incy) {
    if (fakes("failures")) {
        throw std::runtime_error("the card is on fire");
    }
    real<decltype(daxpy)>()(n, alpha, x, incx, y, incy);
}

void blas::dxpay(Index n, double alpha, const DeviceVector& x, Index incx, DeviceVector& y,
                 Index incy) {
    if (fakes("failures")) {
        std::abort();
    }
    real<decltype(dxpay)>()(n, alpha, x, incx, y, incy);
}

double blas::ddot(Index n, const DeviceVector& x, Index incx, const DeviceVector& y, Index incy) {
    while (fakes("failures") || fakes("hang")) {
        pause();
    }
    return real<decltype(ddot)>()(fakes("answers") ? n - 1 : n, x, incx, y, incy);
}

double blas::dnrm2(Index n, const DeviceVector& x, Index incx) {
    return real<decltype(dnrm2)>()(fakes("answers") ? n - 1 : n, x, incx);
}

SolveReport Solver::solve(std::span<const double> b, std::span<double> x,
                          const SolveOptions& options) {
    SolveReport report = real<SolveReport(Solver*, std::span<const double>, std::span<double>,
                                          const SolveOptions&)>()(this, b, x, options);
    x.back() += fakes("answers") ? 1e-5 : 0;
    return report;
}

HeatResult solve_heat(const Device& device, const HeatGrid& grid, const HeatOptions& options) {
    HeatOptions changed = options;
    changed.steps -= fakes("answers") ? 1 : 0;
    constexpr double setup_joules = 1000;
    counted_joules += setup_joules;
    HeatResult result = real<HeatResult(const Device&, const HeatGrid&, const HeatOptions&)>()(
        device, grid, changed);
    counted_joules += options.steps;
    return result;
}

HpcgResult run_hpcg(const Device& device, const HpcgOptions& options,
                    const std::function<void(std::string_view)>& on_stage) {
    HpcgResult result = real<decltype(run_hpcg)>()(device, options, on_stage);
    result.checks.back().value += fakes("answers") ? 1e-5 : 0;
    counted_joules += 3.0 * static_cast<double>(result.solves);
    return result;
}

/// A reference takes the usual schedule, and is left alone.
AmrResult run_amr(const Device& device, const AmrOptions& options, const AmrObserver& observer) {
    AmrOptions changed = options;
    changed.stages_per_ts +=
        fakes("answers") && options.schedule != AmrSchedule::all_blocks ? 1 : 0;
    return real<decltype(run_amr)>()(device, changed, observer);
}

ElectrodeReport ElectrodeSolver::solve(std::span<const Position> electrolyte,
                                       std::span<double> charges) {
    ElectrodeReport report =
        real<ElectrodeReport(ElectrodeSolver*, std::span<const Position>, std::span<double>)>()(
            this, electrolyte, charges);
    charges.back() += fakes("answers") ? 3e-8 : 0;
    return report;
}

bool EnergyMeter::measures() const {
    return fakes("sensor");
}

double EnergyMeter::shortest_run_seconds() const {
    return measures() ? 0.02 : 0;
}

// NOLINTNEXTLINE(readability-make-member-function-const)
std::optional<double> EnergyMeter::joules() {
    return measures() ? std::optional(counted_joules) : std::nullopt;
}

// NOLINTNEXTLINE(readability-make-member-function-const)
std::optional<double> EnergyMeter::idle_watts() {
    return measures() ? std::optional(7.0) : std::nullopt;
}

}  // namespace wavelane

/// With "rivals" our own CPU time runs backwards, so the cores seem to have worked for others.
extern "C" int getrusage(int who, rusage* usage) noexcept {
    static int calls = 0;
    const auto code = static_cast<int>(syscall(SYS_getrusage, who, usage));
    usage->ru_utime.tv_sec -= wavelane::fakes("rivals") ? 1000 * ++calls : 0;
    return code;
}
