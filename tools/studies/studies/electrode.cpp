// The kernels, narrow floats and scaling of Prouveur, Haefele, Kenter and Voss, "FPGA acceleration
// for HPC supercapacitor simulations" (2023).

#include "studies/checks.hpp"
#include "studies/kernel_log.hpp"
#include "studies/ranks.hpp"
#include "studies/studies.hpp"
#include "studies/studies/capacitor.hpp"
#include "support/text_output.hpp"

namespace wavelane::tools::studies {
namespace {

/// The capacitor, repeated `tiles` times along x and along y.
struct TiledCell {
    int tiles = 1;
    int ions = 0;  ///< In each copy.
    Lazy<std::vector<double>> exact;

    [[nodiscard]] ElectrodeSystem system() const { return capacitor(ions).tiled(tiles, tiles); }
    [[nodiscard]] std::string name() const {
        return format_count(std::ssize(system().atoms), "atom");
    }
};

/// Sets up and solves from zero charges in each run.
class Charging {
public:
    Charging(const TiledCell& cell, ElectrodeOptions options)
        : system_(cell.system()),
          exact_(cell.exact.get([&cell] { return exact_charges(capacitor(cell.ions)); })),
          options_(std::move(options)),
          charges_(system_.atoms.size()) {}

    /// For a user's cell, whose charges are only known to have converged.
    explicit Charging(const ElectrodeJob& job)
        : system_(job.system), options_(job.options), charges_(system_.atoms.size()) {}

    Work on(const Device& device) {
        const auto run = [this, &device] {
            report_ =
                ElectrodeSolver(system_, options_, device).solve(system_.electrolyte, charges_);
            solve_seconds_.push_back(report_.solve_seconds);
        };
        return {run, [this] { check(); }};
    }

    void measure(Session& session, Result& result) {
        const Batches batches = session.measure(on(session.device()), result);
        result.figures = {{"iterations", report_.iterations},
                          {"solve_seconds", batches.timing_of(solve_seconds_).median}};
    }

private:
    /// Narrow floats promise the same accuracy as doubles, if they converge.
    void check() const {
        if (!report_.converged()) {
            throw NotSolved("not converged: " + report_.diagnosis);
        }
        if (exact_.empty()) {
            return;
        }
        require_all_near(
            "the charge of atom", charges_, system_.atoms.size(),
            [this](std::size_t i) { return exact_[i % exact_.size()]; }, options_.accuracy);
    }

    ElectrodeSystem system_;
    std::vector<double> exact_;
    ElectrodeOptions options_;
    std::vector<double> charges_;
    ElectrodeReport report_;
    std::vector<double> solve_seconds_;
};

constexpr int double_bits = 53;
constexpr int float_bits = 24;

Case& add_solve(Plan& plan, const TiledCell& cell, ElectrodeMethod method, int bits = double_bits) {
    const std::string precision = bits == double_bits  ? "double"
                                  : bits == float_bits ? "mixed"
                                                       : std::to_string(bits);
    return plan.add(
        "electrode", cell.name(),
        {{"method", std::string(to_string(method))}, {"precision", precision}},
        [=](Session& session, Result& result) {
            Charging(cell, {.method = method, .mantissa_bits = bits}).measure(session, result);
        });
}

Case& add_whole_job(Plan& plan, const TiledCell& cell, ElectrodeMethod method) {
    Case& added = add_solve(plan, cell, method);
    added.leads = true;
    added.job = ElectrodeJob{cell.system(), {.method = method}};
    return added;
}

/// The cell has no ions, so that every launch of a kernel is between the electrodes' atoms.
void add_kernels(Plan& plan, int tiles) {
    const TiledCell cell{tiles};
    const Lazy<KernelLog> shared;
    const auto add = [&](const std::string& workload, const std::vector<PhasePart>& parts) {
        plan.add(workload, cell.name(), {}, [=](Session& session, Result& result) {
            const KernelLog& log = shared.get([&] {
                Charging charging(cell, {.method = ElectrodeMethod::direct});
                return KernelLog(session, charging.on(session.profiled_device()));
            });
            log.time_phase(parts, result);
        });
    };
    add("k0", {{"zero-wave"}});
    add("short-range", {{"short-range"}});
    add("long-range", {{"structure-factors"}, {"wave-potential"}});
}

Case& add_on_ranks(Plan& plan, const TiledCell& cell, int ranks, int threads) {
    Case& added = add_solve(plan, cell, ElectrodeMethod::direct);
    added.options.threads = threads;
    added.label.settings["ranks"] = std::to_string(ranks);
    if (plan.is_cpu()) {
        added.label.settings["threads"] = threads == 1 ? "1" : "all";
    }
    return added;
}

}  // namespace

void plan_electrode_case(Plan& plan, const ElectrodeJob& job) {
    plan.study = "electrode";
    plan.add("electrode", "a cell of " + format_count(std::ssize(job.system.atoms), "atom"),
             {{"method", std::string(to_string(job.options.method))}, {"precision", "double"}},
             [job](Session& session, Result& result) { Charging(job).measure(session, result); })
        .leads = true;
}

void plan_electrode(Plan& plan) {
    constexpr int ions = 24;
    const bool small = plan.size() == Size::small;
    const TiledCell cell{small ? 1 : 2, ions};
    if (const int ranks = plan.options.processes.size(); ranks > 1) {
        add_on_ranks(plan, cell, ranks, plan.options.threads).job =
            ElectrodeJob{cell.system(), {.method = ElectrodeMethod::direct}};
        return;
    }

    add_kernels(plan, small ? 1 : 3);
    // A slab has so many wave vectors that only a single copy can be simulated.
    add_whole_job(plan, {1, ions, cell.exact}, ElectrodeMethod::direct).suits_simulation = true;
    if (!small) {
        add_whole_job(plan, cell, ElectrodeMethod::direct);
    }
    add_solve(plan, cell, ElectrodeMethod::matrix);
    if (!plan.has_launch_forms()) {
        add_solve(plan, cell, ElectrodeMethod::fast).leads = true;
    }
    // The slides' narrow design has 40 bits, 32 of them in the mantissa.
    for (const int bits : small || plan.has_launch_forms()
                              ? std::vector{float_bits, 12}
                              : std::vector{40, 32, float_bits, 16, 12}) {
        add_solve(plan, cell, ElectrodeMethod::direct, bits);
    }

    if (plan.is_cpu()) {
        add_on_ranks(plan, cell, 1, 1);
        for (const int ranks : rank_counts(plan.quick)) {
            add_on_ranks(plan, cell, ranks, 1).measure =
                std::bind_front(measure_on_ranks, ranks, plan.options.portable_kernels);
        }
    }
    if (!small && !plan.has_launch_forms()) {
        add_whole_job(plan, {4, ions, cell.exact}, ElectrodeMethod::direct);
        add_whole_job(plan, {12, ions, cell.exact}, ElectrodeMethod::fast);
    }
}

}  // namespace wavelane::tools::studies
