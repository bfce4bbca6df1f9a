#include "solver/placed_system.hpp"

#include <cmath>
#include <utility>

#include "device/capacity.hpp"
#include "device/timed_span.hpp"
#include "solver/options.hpp"
#include "solver/structure/description.hpp"
#include "wavelane/error.hpp"

namespace wavelane::solver {
namespace {

/// The numbering stays where anything else is tied to it, and for a method with an order of its
/// own.
Freedoms freedoms_under(const SolverOptions& options, const Matrices& matrices) {
    const MultigridOptions& multigrid = options.multigrid;
    const bool has_levels = !multigrid.coarse_levels.empty();
    const bool has_vectors = multigrid.block_size > 1 || !multigrid.near_nullspace.empty() ||
                             !multigrid.coordinates.empty() || !options.nullspace.empty();
    const bool alone =
        !matrices.preconditioner && std::holds_alternative<PlacedMatrix>(matrices.matrix);
    return {.numbering = options.method != Method::direct && multigrid.smoother != Smoother::sgs &&
                         !has_vectors && !has_levels && alone,
            .values = !has_levels,
            .units = !has_vectors,
            .block_units = options.nullspace.empty(),
            .field = matrices.field};
}

/// Takes the fields out of the options, and the coordinates unless they are those of whole nodes.
StructureHints take_structure(const comm::Communicator& comm, const Matrices& matrices,
                              SolverOptions& options) {
    MultigridOptions& multigrid = options.multigrid;
    const auto* matrix = std::get_if<PlacedMatrix>(&matrices.matrix);
    StructureHints hints{.searches = matrix != nullptr && !matrices.preconditioner &&
                                     matrices.field == linalg::Field::real &&
                                     multigrid.coarse_levels.empty(),
                         .fields = std::exchange(options.fields, {}),
                         .one_field = options.one_field,
                         .wanted = options.preconditioner};
    if (hints.searches) {
        const Index rows = matrix->rows.rows();
        hints.points = amg::take_points(comm, multigrid, rows);
        hints.block_size = hints.points.empty() ? amg::block_size_of(multigrid, rows) : 0;
    }
    hints.has_modes =
        comm.largest(!multigrid.near_nullspace.empty() || !multigrid.coordinates.empty());
    return hints;
}

PreparedSystem prepare(const linalg::Context& context, Matrices matrices, SolverOptions& options) {
    // Engines get a vector only when they first use it, which may be minutes into a simulation.
    if (const auto* matrix = std::get_if<PlacedMatrix>(&matrices.matrix);
        matrix != nullptr && context.device.traits().has_engines) {
        constexpr double fewest_vectors = 8;
        context.comm.together([&] {
            device::require_memory(context.device,
                                   fewest_vectors * sizeof(double) * matrix->rows.rows(),
                                   "this solve", "Use a smaller system, or another device");
        });
    }
    const Freedoms freedoms = freedoms_under(options, matrices);
    StructureHints structure = take_structure(context.comm, matrices, options);
    return {context, std::move(matrices), freedoms, std::exchange(options.nullspace, {}),
            std::move(structure)};
}

}  // namespace

PlacedSystem::PlacedSystem(const linalg::Context& context, Matrices matrices, SolverOptions options)
    : device_(context.device),
      system_(prepare(context, std::move(matrices), options)),
      options_(checked(std::move(options), rows(), system_.has_entries())),
      modes_(amg::take_modes(context.comm, options_.multigrid, rows(), mode_warnings_)),
      solver_(system_, options_, modes_) {
    set_up(watch_);
}

void PlacedSystem::set_up(const device::Stopwatch& watch) {
    solver_.set_up();
    device_.wait();
    renew_report();
    report_.upload_seconds = system_.upload_seconds();
    report_.setup_seconds = watch.seconds() - report_.upload_seconds;
}

void PlacedSystem::renew_report() {
    solver_.describe_to(report_);
    report_.symmetric =
        system_.matrix() != nullptr ? system_.stored().given().symmetric() : system_.symmetric();
    report_.structure = structure_of(system_);
    const linalg::Fields* fields = system_.stored().structure().fields();
    report_.fields = fields != nullptr ? fields->sizes() : std::vector<GlobalIndex>();
    report_.warnings = warnings_about(system_, options_);
    report_.warnings.insert(report_.warnings.end(), mode_warnings_.begin(), mode_warnings_.end());
    const std::vector<std::string>& of_device = device_.warnings();
    report_.warnings.insert(report_.warnings.begin(), of_device.begin(), of_device.end());
}

void PlacedSystem::update_values(std::span<const double> values, Role role) {
    const device::Stopwatch watch;
    if (role == Role::matrix) {
        system_.update_values(values);
    } else {
        system_.update_preconditioner_values(values);
    }
    set_up(watch);
}

template <class Work>
void PlacedSystem::in_prepared_numbering(const double* b, double* x, int count, bool reads_x,
                                         const Work& work) {
    const auto& renumbering = system_.stored().given().renumbering();
    if (!renumbering) {
        work(b, x);
        return;
    }
    const Offset size = Offset{rows()} * count;
    const device::Buffer<double> new_b(device_, size);
    const device::Buffer<double> new_x(device_, size);
    for (Offset first = 0; first < size; first += rows()) {
        renumbering->to_new(b + first, new_b.data() + first);
        if (reads_x) {
            renumbering->to_new(x + first, new_x.data() + first);
        }
    }
    work(new_b.data(), new_x.data());
    for (Offset first = 0; first < size; first += rows()) {
        renumbering->to_old(new_x.data() + first, x + first);
    }
}

std::vector<SolveReport> PlacedSystem::solve(std::span<const double> b, std::span<double> x,
                                             int count, const SolveSettings& settings) {
    // Engines take a vector only from the start of an array.
    if (count > 1 && device_.traits().has_engines && !device_.holds(x.data())) {
        const device::TimedSpan span(device_);
        std::vector<SolveReport> reports;
        for (Offset first = 0; first < Offset{rows()} * count; first += rows()) {
            reports.push_back(
                solve_together(b.subspan(first, rows()), x.subspan(first, rows()), 1, settings)
                    .front());
        }
        return reports;
    }
    return solve_together(b, x, count, settings);
}

/// The vectors share their time equally.
std::vector<SolveReport> PlacedSystem::solve_together(std::span<const double> b,
                                                      std::span<double> x, int count,
                                                      const SolveSettings& settings) {
    const Request request{
        {settings.tolerance, settings.absolute_tolerance},
        {settings.max_iterations, options_.on_progress, {system_.context().comm, settings.seconds}},
        settings.transpose};
    const device::Stopwatch watch;
    const device::Mirror<const double> device_b(device_, b);
    const device::Mirror<double> device_x(device_, x);
    const double uploaded = watch.seconds();
    const device::TimedSpan span(device_);
    std::vector<SolveReport> reports;
    in_prepared_numbering(device_b.data(), device_x.data(), count, true,
                          [&](const double* new_b, double* new_x) {
                              reports = solver_.solve(new_b, new_x, count, request);
                          });
    device_.wait();
    const double solved = watch.seconds();
    device_x.copy_back(device_, x);
    const double transfer = watch.seconds() - solved + uploaded;
    double solving = solved - uploaded;
    for (const SolveReport& report : reports) {
        solving -= report.setup_seconds;
    }
    for (SolveReport& report : reports) {
        report.solve_seconds = solving / count;
        report.transfer_seconds = transfer / count;
    }
    renew_report();
    return reports;
}

void PlacedSystem::precondition(std::span<const double> r, std::span<double> z, bool transpose) {
    const device::Mirror<const double> device_r(device_, r);
    const bool reaches_z = device_.traits().shares_host_memory || device_.holds(z.data());
    const device::Buffer<double> device_z(device_, reaches_z ? 0 : rows());
    in_prepared_numbering(
        device_r.data(), reaches_z ? z.data() : device_z.data(), 1, false,
        [&](const double* new_r, double* new_z) { apply_preconditioner(new_r, new_z, transpose); });
    device_.copy(z.data(), device_z.data(), device_z.size());
    device_.wait();
    solver_.describe_to(report_);
}

void PlacedSystem::apply_preconditioner(const double* r, double* z, bool transpose) {
    const double largest = system_.context().reduce(rows(), kernels::LargestMagnitude{{}, r});
    if (std::isinf(largest)) {
        throw InputError("r has a value that is not finite");
    }
    const krylov::KrylovMethod& method = solver_.settled_method(transpose);
    const krylov::Equations& equations = system_.equations(transpose);
    const krylov::Preparation prepared = equations.preparation();
    double* input = method.residual();
    const auto apply = [&] {
        device_.launch(rows(), kernels::Convert<double>{method.precondition(input), z});
    };
    if (prepared.weights == nullptr && prepared.left_nullspace == nullptr &&
        prepared.right_nullspace == nullptr) {
        // A power of two keeps r within the range of float, and changes none of its digits.
        const double unit = linalg::unit_scale(largest);
        device_.launch(rows(), kernels::ScaleEntries{nullptr, unit, r, input});
        apply();
        device_.launch(rows(), kernels::ScaleEntries{nullptr, prepared.scale / unit, z, z});
        return;
    }
    const krylov::TrueResidual residual(equations, r, 0, input);
    const auto fixed = device::Buffer<double>::zeros(device_, rows());
    equations.relax_fixed_rows(r, fixed.data());
    residual.evaluate(fixed.data(), input);
    apply();
    equations.correct(r, fixed.data(), residual.scale(), z);
}

}  // namespace wavelane::solver
