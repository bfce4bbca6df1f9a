#pragma once

// What a study asks to be measured on one device.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "results/results.hpp"
#include "wavelane/amr.hpp"
#include "wavelane/device.hpp"
#include "wavelane/electrode.hpp"
#include "wavelane/hpcg.hpp"
#include "wavelane/solver.hpp"

namespace wavelane::tools::studies {

class Session;

using results::Result;
using Settings = std::map<std::string, std::string>;

// Besides any failure of the device, a case may throw these.

struct WrongAnswer : std::runtime_error {
    using std::runtime_error::runtime_error;
};
/// The method itself says that it found no answer.
struct NotSolved : std::runtime_error {
    using std::runtime_error::runtime_error;
};
/// The case turns out not to apply. It leaves a note and no result.
struct LeftOut : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// From zero, with a right-hand side of ones.
struct SolveJob {
    std::string source;
    SolverOptions options;
};
struct HeatJob {
    Index side = 0;
    int steps = 0;
};
struct ElectrodeJob {
    ElectrodeSystem system;
    ElectrodeOptions options;
};
using WholeJob = std::variant<SolveJob, HeatJob, AmrOptions, ElectrodeJob, HpcgGrid>;

struct Case {
    Result label;
    DeviceOptions options;
    /// Fills in the timing, the joules and the figures. It returns only if the answer was right.
    std::function<void(Session&, Result&)> measure;
    /// A sensor needs seconds for each case, so a quick run reads it only for those that lead.
    bool leads = false;
    /// A method that is tried for comparison. It may be too slow or find no answer without blame.
    bool is_trial = false;
    /// Its input, if it is a whole job done in the usual way, such as the report opens with.
    std::optional<WholeJob> job;
    /// Whether `fpga-sim` gets through it in a minute or two.
    bool suits_simulation = false;
};

enum class Size : std::uint8_t { small, full };

/// A device, and the cases for it.
struct Plan {
    std::string device;
    DeviceOptions options;
    std::vector<Launch> launches;  ///< The forms to compare; one where there is no choice.
    bool quick = false;
    bool beside_emulator = false;  ///< An emulator takes part in the run.
    std::string study;             ///< Of the cases that are added next.
    std::vector<Case> cases;

    [[nodiscard]] bool is_cpu() const { return device == "cpu"; }
    [[nodiscard]] bool is_simulation() const { return device == "fpga-sim"; }
    /// Whether it runs the SYCL kernels for an FPGA.
    [[nodiscard]] bool is_fpga() const { return device.starts_with("fpga") && !is_simulation(); }
    [[nodiscard]] bool is_emulator() const { return is_fpga() && results::is_emulator(device); }
    [[nodiscard]] bool is_board() const { return is_fpga() && !is_emulator(); }
    [[nodiscard]] bool has_launch_forms() const { return is_fpga() || device.starts_with("sycl"); }

    [[nodiscard]] Size size() const { return quick || is_emulator() ? Size::small : Size::full; }
    /// For a study whose paper sets an FPGA beside a CPU, which then needs the emulator's size too.
    [[nodiscard]] std::vector<Size> sizes() const {
        return size() == Size::full && is_cpu() && beside_emulator
                   ? std::vector{Size::full, Size::small}
                   : std::vector{size()};
    }

    Case& add(const std::string& workload, const std::string& problem, const Settings& settings,
              const std::function<void(Session&, Result&)>& measure) {
        return cases.emplace_back(
            Case{{study, workload, problem, settings, device}, options, measure});
    }

    /// The same in one launch form, which becomes a setting if the device has forms.
    Case& add(Launch launch, const std::string& workload, const std::string& problem,
              Settings settings, const std::function<void(Session&, Result&)>& measure) {
        if (has_launch_forms()) {
            settings["launch"] = to_string(launch);
        }
        Case& added = add(workload, problem, settings, measure);
        added.options.launch = launch;
        return added;
    }
};

/// A value that several cases share. It is made at its first use, and freed with the last copy.
template <class T>
class Lazy {
public:
    template <class Make>
    const T& get(const Make& make) const {
        if (!*value_) {
            value_->emplace(make());
        }
        return **value_;
    }

private:
    std::shared_ptr<std::optional<T>> value_ = std::make_shared<std::optional<T>>();
};

}  // namespace wavelane::tools::studies
