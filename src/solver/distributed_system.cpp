#include "solver/distributed_system.hpp"

#include <array>
#include <utility>

#include "solver/call_relay.hpp"
#include "solver/distribution.hpp"
#include "solver/placed_system.hpp"

namespace wavelane::solver {
namespace {

/// Copies a working rank's reports to those that sit out.
class Messenger {
public:
    Messenger(const comm::Communicator& comm, int root) : comm_(comm), root_(root) {}

    void operator()(SetupReport& report) const {
        plain(report.method, report.preconditioner, report.precision, report.symmetric);
        comm_.broadcast(report.reason, root_);
        comm_.broadcast(report.specification, root_);
        comm_.broadcast(report.structure, root_);
        comm_.broadcast(report.fields, root_);
        comm_.broadcast(report.levels, root_);
        lines(report.warnings);
    }
    void operator()(SolveReport& report) const {
        plain(report.status, report.iterations, report.residual, report.error_estimate);
        comm_.broadcast(report.note, root_);
        comm_.broadcast(report.history, root_);
        comm_.broadcast(report.diagnosis, root_);
        lines(report.fallbacks);
    }

private:
    template <class... Fields>
    void plain(Fields&... fields) const {
        const auto copy = [this]<class T>(T& field) {
            field = comm_.all_gather(std::array{field})[root_].front();
        };
        (copy(fields), ...);
    }
    void lines(std::vector<std::string>& list) const {
        list.resize(comm_.largest(list.size()));
        for (std::string& line : list) {
            comm_.broadcast(line, root_);
        }
    }

    const comm::Communicator& comm_;
    int root_;
};

class DistributedSystem final : public System {
public:
    DistributedSystem(const linalg::Context& context,
                      std::variant<LocalRowsView, MatrixFunction> matrix, SolverOptions options,
                      linalg::Field field)
        : context_(context), distribution_(context, matrix, options) {
        const auto placed = [this](Role role) -> std::optional<PlacedMatrix> {
            const linalg::LocalizedRows* rows = distribution_.rows(role);
            return rows != nullptr ? std::optional(PlacedMatrix{rows->view(), &rows->map()})
                                   : std::nullopt;
        };
        Matrices matrices{placed(Role::matrix).value_or(PlacedMatrix{}),
                          placed(Role::preconditioner), field};
        if (auto* function = std::get_if<MatrixFunction>(&matrix)) {
            matrices.matrix = distribution_.some_sit_out()
                                  ? relay_.emplace(context.comm, std::move(*function)).announcing()
                                  : std::move(*function);
        }
        share_input_errors(context.comm, [&] {
            on_workers([&] {
                placed_.emplace(linalg::Context{context.device, distribution_.team()},
                                std::move(matrices), std::move(options));
            });
        });
        take_report();
        time_setup(watch_);
    }

    [[nodiscard]] Index rows() const override { return distribution_.given_rows(); }
    [[nodiscard]] const SetupReport& report() const override { return report_; }
    [[nodiscard]] comm::Communicator callers() const override { return context_.comm; }

    std::vector<SolveReport> solve(std::span<const double> b, std::span<double> x, int count,
                                   const SolveSettings& settings) override {
        const device::Stopwatch watch;
        reports_preconditioner_ = false;
        std::vector<SolveReport> reports(count);
        if (distribution_.moves_rows()) {
            const Vectors moved_b = to_workers(b, count);
            Vectors moved_x = to_workers(x, count);
            on_workers(
                [&] { reports = placed_->solve(moved_b.values, moved_x.values, count, settings); });
            const Vectors answer = distribution_.to_callers(std::move(moved_x));
            context_.device.copy(x.data(), answer.values.data(), x.size());
        } else {
            on_workers([&] { reports = placed_->solve(b, x, count, settings); });
        }
        const double seconds = watch.seconds();
        double others = 0;
        for (SolveReport& report : reports) {
            share(report);
            std::array times{report.transfer_seconds, report.setup_seconds};
            context_.comm.reduce(times, comm::Join::largest);
            others += (report.transfer_seconds = times[0]) + (report.setup_seconds = times[1]);
        }
        const double solving = std::max(context_.comm.largest(seconds) - others, 0.0);
        for (SolveReport& report : reports) {
            report.solve_seconds = solving / count;
        }
        take_report();
        return reports;
    }

    void precondition(std::span<const double> r, std::span<double> z, bool transpose) override {
        if (distribution_.moves_rows()) {
            const Vectors moved_r = to_workers(r, 1);
            Vectors moved_z{moved_r.rows, 1, std::vector<double>(moved_r.rows)};
            on_workers([&] { placed_->precondition(moved_r.values, moved_z.values, transpose); });
            const Vectors answer = distribution_.to_callers(std::move(moved_z));
            context_.device.copy(z.data(), answer.values.data(), z.size());
        } else {
            on_workers([&] { placed_->precondition(r, z, transpose); });
        }
        if (!std::exchange(reports_preconditioner_, true)) {
            take_report();
        }
    }

    void update_values(std::span<const double> values, Role role) override {
        const device::Stopwatch watch;
        reports_preconditioner_ = false;
        distribution_.update_values(values, role);
        on_workers([&] { placed_->update_values(distribution_.rows(role)->view().values, role); });
        take_report();
        time_setup(watch);
    }

private:
    void on_workers(const std::function<void()>& work) {
        if (!distribution_.some_sit_out()) {
            work();
            return;
        }
        share_input_errors(context_.comm, [&] {
            if (relay_) {
                distribution_.works() ? relay_->run(work) : relay_->serve();
            } else if (distribution_.works()) {
                work();
            }
        });
    }

    [[nodiscard]] Vectors to_workers(std::span<const double> values, int count) const {
        return distribution_.to_workers(
            {rows(), count, device::to_host(context_.device, values.data(), std::ssize(values))});
    }

    template <class Report>
    void share(Report& report) const {
        if (distribution_.some_sit_out()) {
            Messenger(context_.comm, distribution_.first_worker())(report);
        }
    }

    /// All but its times.
    void take_report() {
        SetupReport report = placed_ ? placed_->report() : SetupReport{};
        share(report);
        const std::vector<std::string>& warnings = distribution_.warnings();
        report.warnings.insert(report.warnings.begin(), warnings.begin(), warnings.end());
        report.upload_seconds = report_.upload_seconds;
        report.setup_seconds = report_.setup_seconds;
        report_ = std::move(report);
    }

    void time_setup(const device::Stopwatch& watch) {
        const double upload =
            placed_ ? placed_->report().upload_seconds + distribution_.upload_seconds() : 0;
        report_.upload_seconds = context_.comm.largest(upload);
        report_.setup_seconds = context_.comm.largest(watch.seconds()) - report_.upload_seconds;
    }

    device::Stopwatch watch_;
    linalg::Context context_;
    Distribution distribution_;
    std::optional<CallRelay> relay_;
    std::optional<PlacedSystem> placed_;
    SetupReport report_;
    /// Only the first of a series of applications can change the set-up.
    bool reports_preconditioner_ = false;
};

}  // namespace

std::unique_ptr<System> distribute(const linalg::Context& context,
                                   std::variant<LocalRowsView, MatrixFunction> matrix,
                                   SolverOptions options, linalg::Field field) {
    return std::make_unique<DistributedSystem>(context, std::move(matrix), std::move(options),
                                               field);
}

}  // namespace wavelane::solver
