#include "wavelane/solver.hpp"

#include "support.hpp"

namespace wavelane::python {
namespace {

/// An array with a vector in each row.
Vectors vectors_of(nb::handle array) {
    if (array.is_none()) {
        return {};
    }
    const auto view = nb::cast<HostArray<const double>>(array, false);
    return {static_cast<Index>(view.shape(1)), static_cast<Index>(view.shape(0)),
            vector_of<double>(array)};
}

SolverOptions solver_options(Keywords& keywords) {
    SolverOptions options;
    keywords.read("tolerance", options.tolerance);
    keywords.read("max_iterations", options.max_iterations);
    keywords.choose("method", options.method, Method::direct);
    keywords.choose("preconditioner", options.preconditioner, Preconditioner::none);
    MultigridOptions& multigrid = options.multigrid;
    keywords.choose("smoother", multigrid.smoother, Smoother::sgs);
    keywords.read("degree", multigrid.degree);
    keywords.read("max_levels", multigrid.max_levels);
    keywords.choose("precision", multigrid.precision, Precision::full);
    keywords.read("block_size", multigrid.block_size);
    multigrid.near_nullspace = vectors_of(keywords.find("near_nullspace"));
    multigrid.coordinates = vectors_of(keywords.find("coordinates"));
    return options;
}

nb::dict describe(SolveReport report) {
    nb::dict fields;
    fields["status"] = to_string(report.status);
    fields["iterations"] = report.iterations;
    fields["residual"] = report.residual;
    fields["error_estimate"] = report.error_estimate;
    fields["note"] = report.note;
    fields["history"] = to_numpy(std::move(report.history));
    fields["diagnosis"] = report.diagnosis;
    fields["fallbacks"] = nb::tuple(to_texts(report.fallbacks));
    fields["transfer_seconds"] = report.transfer_seconds;
    fields["setup_seconds"] = report.setup_seconds;
    fields["solve_seconds"] = report.solve_seconds;
    return fields;
}

/// A solver, and the arrays that it borrows.
class BoundSolver {
public:
    BoundSolver(Array<const Offset> offsets, Array<const Index> columns, Array<const double> values,
                nb::dict given)
        : offsets_(std::move(offsets)), columns_(std::move(columns)), values_{std::move(values)} {
        Keywords keywords(std::move(given));
        SolverOptions options = solver_options(keywords);
        const DeviceChoice choice(keywords);
        keywords.finish();
        options.on_progress = [this](int iterations, double residual) {
            advance(iterations, residual);
        };
        const CsrView matrix{span_of(offsets_), span_of(columns_), span_of(values_.front()),
                             offsets_.device_type() != nb::device::cpu::value};
        without_gil([&] {
            const Device device = choice.open(static_cast<double>(matrix.nonzeros()));
            device_ = device.info().id;
            solver_.emplace(matrix, std::move(options), device);
        });
    }
    BoundSolver(const BoundSolver&) = delete;
    BoundSolver& operator=(const BoundSolver&) = delete;
    ~BoundSolver() = default;

    /// `b` and `x` have a vector in each row.
    nb::list solve(const Array<const double>& b, const Array<double>& x, nb::handle on_progress) {
        signals_ = {};
        on_progress_ = on_progress;
        nb::list reports;
        for (SolveReport& report : without_gil([&] { return solve_rows(b, x); })) {
            reports.append(describe(std::move(report)));
        }
        return reports;
    }

    void precondition(const Array<const double>& r, const Array<double>& z) {
        without_gil([&] { solver_->precondition(span_of(r), span_of(z)); });
    }

    /// After a failure the solver may be left with either the old values or the new.
    void update_values(const Array<const double>& values) {
        values_.push_back(values);
        without_gil([&] { solver_->update_values(span_of(values)); });
        values_ = {values};
    }

    [[nodiscard]] nb::dict setup() const {
        const SetupReport& report = solver_->setup();
        nb::list levels;
        for (const LevelReport& level : report.levels) {
            levels.append(nb::make_tuple(level.rows, level.nonzeros, level.bytes));
        }
        nb::dict fields;
        fields["device"] = device_;
        fields["method"] = to_string(report.method);
        fields["preconditioner"] = to_string(report.preconditioner);
        fields["precision"] = to_string(report.precision);
        fields["symmetric"] = report.symmetric;
        fields["reason"] = report.reason;
        fields["warnings"] = nb::tuple(to_texts(report.warnings));
        fields["levels"] = levels;
        fields["upload_seconds"] = report.upload_seconds;
        fields["setup_seconds"] = report.setup_seconds;
        return fields;
    }

private:
    void advance(int iterations, double residual) {
        signals_.poll();
        if (!on_progress_.is_none()) {
            const nb::gil_scoped_acquire held;
            on_progress_(iterations, residual);
        }
    }

    std::vector<SolveReport> solve_rows(const Array<const double>& b, const Array<double>& x) {
        const std::size_t count = b.shape(0);
        const std::size_t rows = b.shape(1);
        std::vector<SolveReport> reports;
        // Fewer would not share their passes over the matrix, and Vectors are on the host.
        constexpr std::size_t fewest_to_share = 3;
        if (count < fewest_to_share || b.device_type() != nb::device::cpu::value) {
            for (std::size_t k = 0; k < count; ++k) {
                reports.push_back(solver_->solve(span_of(b).subspan(k * rows, rows),
                                                 span_of(x).subspan(k * rows, rows)));
            }
            return reports;
        }
        const auto copy = [&](const double* first) {
            return Vectors{
                static_cast<Index>(rows), static_cast<Index>(count), {first, first + b.size()}};
        };
        Vectors solutions = copy(x.data());
        reports = solver_->solve(copy(b.data()), solutions);
        std::ranges::copy(solutions.values, x.data());
        return reports;
    }

    Array<const Offset> offsets_;
    Array<const Index> columns_;
    std::vector<Array<const double>> values_;
    std::string device_;
    Signals signals_;
    nb::handle on_progress_ = nb::none();  ///< Valid during a solve.
    std::optional<Solver> solver_;
};

}  // namespace

void bind_solver(nb::module_& module) {
    // An array that does not fit must be refused: a converted copy would lose the answer.
    const auto exact = nb::arg().noconvert();
    nb::class_<BoundSolver>(module, "Solver")
        .def(nb::init<Array<const Offset>, Array<const Index>, Array<const double>, nb::dict>(),
             exact, exact, exact, nb::arg())
        .def("solve", &BoundSolver::solve, exact, exact, nb::arg().none())
        .def("precondition", &BoundSolver::precondition, exact, exact)
        .def("update_values", &BoundSolver::update_values, exact)
        .def("setup", &BoundSolver::setup);
}

}  // namespace wavelane::python
