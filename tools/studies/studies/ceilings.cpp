#include "wavelane/ceilings.hpp"

#include "studies/checks.hpp"
#include "studies/session.hpp"
#include "studies/studies.hpp"
#include "support/text_output.hpp"

namespace wavelane::tools::studies {
namespace {

void measure_triad(Index n, Session& session, Result& result) {
    constexpr double scale = 0.4;
    DeviceVector a(session.device(), n);
    const DeviceVector b(session.device(), input_values(n));
    const DeviceVector c(session.device(), input_values(n, n));
    const auto sum = [n](std::size_t i) { return input_value(i) + scale * input_value(n + i); };
    session.measure({[&] { ceilings::triad(a, b, scale, c); },
                     [&] { require_all_near("entry", a.to_host(), n, sum, 1e-14); }},
                    result);
    result.figures = {{"bytes", 24.0 * n}, {"flops", 2.0 * n}};
}

void measure_peak(Index n, int steps, Session& session, Result& result) {
    using ceilings::chains;
    // So slow a decay that one step more or fewer shows in the result.
    constexpr double alpha = 0.9997;
    constexpr double beta = 0.01;
    const DeviceVector x(session.device(), input_values(n));
    DeviceVector y(session.device(), n);
    const double decay = std::pow(alpha, steps);
    const auto sum = [decay](std::size_t i) {
        const double mean_start = input_value(i) + (chains - 1) / 2.0;
        return chains * (decay * mean_start + (1 - decay) * beta / (1 - alpha));
    };
    session.measure({[&] { ceilings::multiply_add(x, steps, alpha, beta, y); },
                     [&] { require_all_near("entry", y.to_host(), n, sum, 1e-9); }},
                    result);
    result.figures = {{"bytes", 16.0 * n}, {"flops", 2.0 * chains * steps * n}};
}

/// Each launch adds one to a counter, so that none can be lost unnoticed.
void measure_launch(bool waits, Session& session, Result& result) {
    const Device& device = session.device();
    DeviceVector counter(device, 1);
    const DeviceVector one(device, std::vector{1.0});
    double launches = 0;
    const auto launch = [&] {
        ceilings::triad(counter, counter, 1, one);
        ++launches;
        if (waits) {
            device.wait();
        }
    };
    session.measure(
        {launch, [&] { require_near("the count of launches", counter.to_host()[0], launches, 0); }},
        result);
}

}  // namespace

void plan_ceilings(Plan& plan) {
    const bool small = plan.size() == Size::small;
    const Index entries = small ? 1 << 22 : 1 << 25;
    plan.add("triad", format_count(entries, "double"), {}, std::bind_front(measure_triad, entries))
        .leads = true;

    const Index starts = small ? 1 << 18 : 1 << 21;
    const int steps = small ? 64 : 512;
    plan.add("peak", fmt::format("{}, {} steps", format_count(starts, "double"), steps), {},
             std::bind_front(measure_peak, starts, steps))
        .leads = true;

    plan.add("launch", "1 double", {}, std::bind_front(measure_launch, false));
    plan.add("wait", "1 double", {}, std::bind_front(measure_launch, true));
}

}  // namespace wavelane::tools::studies
