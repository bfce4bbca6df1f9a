#include "c/arrays.hpp"
#include "c/handle.hpp"
#include "comm/ownership.hpp"
#include "solver/options.hpp"

namespace wavelane::c {

/// A Solver, and the arrays that it reads.
struct SparseSetUp {
    explicit SparseSetUp(const Device& device) : stager(device) {}

    Stager stager;
    Offset nonzeros = 0;
    int base = 0;
    bool on_device = false;
    bool borrows = false;
    Held<Offset> offsets;
    Held<Index> columns;
    /// One array, but for those of updates that failed half-way: the solver may have any of them.
    std::vector<Held<double>> values;
    /// Borrowed values were changed in place and then refused, so no valid ones are left.
    bool values_lost = false;
    std::optional<Solver> solver;
    std::optional<SolveReport> report;

    void require_values() const {
        if (values_lost) {
            throw InputError(
                "the borrowed values were changed in place and then refused; update the values or "
                "set up again");
        }
    }

    [[nodiscard]] Results results() const {
        const SetupReport& setup = solver->setup();
        Results all{.numbers = {{"symmetric", setup.symmetric ? 1 : 0},
                                {"levels", static_cast<double>(setup.levels.size())},
                                {"setup-seconds", setup.setup_seconds}},
                    .texts = {{"device", stager.device().info().id},
                              {"solver", std::string(to_string(setup.method))},
                              {"precond", std::string(to_string(setup.preconditioner))},
                              {"precision", std::string(to_string(setup.precision))},
                              {"reason", setup.reason},
                              {"warnings", as_lines(setup.warnings)}},
                    .arrays = {{"level-rows", {}}, {"level-nonzeros", {}}}};
        for (const LevelReport& level : setup.levels) {
            all.arrays["level-rows"].push_back(static_cast<double>(level.rows));
            all.arrays["level-nonzeros"].push_back(static_cast<double>(level.nonzeros));
        }
        if (report) {
            all.add_solve(*report);
            all.numbers["error-estimate"] = report->error_estimate;
            all.texts["note"] = report->note;
            all.texts["fallbacks"] = as_lines(report->fallbacks);
        }
        return all;
    }
};

Vectors shaped(std::int64_t rows, std::int64_t count, std::string_view what) {
    constexpr std::int64_t most_vectors = 1000;
    if (rows < 0 || rows > max_rows || count < 0 || count > most_vectors) {
        throw InputError(fmt::format("{} cannot be {} × {}", what, rows, count));
    }
    return {static_cast<Index>(rows), static_cast<Index>(rows > 0 ? count : 0), {}};
}

class SparseHandle : public Handle<SparseSetUp> {
public:
    using Handle::Handle;

    void set(const Setting& value) {
        SolverOptions chosen = options_;
        MultigridOptions& multigrid = chosen.multigrid;
        const auto checked = [&](auto& field, auto taken) {
            field = taken;
            options_ = solver::checked(chosen, 0);
        };
        Handle::set(
            value,
            {{"arrays",
              [&] {
                  borrows_ = value.place_in({"copy", "borrow"}) == 1;
              }},
             {"tol", [&] { checked(chosen.tolerance, value.number()); }},
             {"max-iters", [&] { checked(chosen.max_iterations, value.whole()); }},
             {"solver",
              [&] {
                  using enum Method;
                  checked(chosen.method, value.choice({automatic, cg, gmres, direct}));
              }},
             {"precond",
              [&] {
                  using enum Preconditioner;
                  checked(chosen.preconditioner, value.choice({automatic, amg, jacobi, none}));
              }},
             {"smoother",
              [&] {
                  using enum Smoother;
                  checked(multigrid.smoother, value.choice({chebyshev, jacobi, sgs}));
              }},
             {"precision",
              [&] {
                  checked(multigrid.precision, value.choice({Precision::mixed, Precision::full}));
              }},
             {"restriction",
              [&] {
                  using enum Restriction;
                  checked(multigrid.restriction, value.choice({stored, transposed}));
              }},
             {"degree", [&] { checked(multigrid.degree, value.whole()); }},
             {"levels", [&] { checked(multigrid.max_levels, value.whole()); }},
             {"block-size", [&] { checked(multigrid.block_size, value.whole()); }}});
    }

    void get_text(const char* name, const char** value) const {
        if (text_of(name, "the name") == "arrays") {
            required(value, "the place for the text") = borrows_ ? "borrow" : "copy";
        } else {
            results().get(name, value);
        }
    }

    void set_near_nullspace(std::int64_t count, std::int64_t rows, const double* vectors) {
        Vectors modes = shaped(rows, count, "the near-null space");
        const std::span given = span_of(vectors, rows * count, "the near-null space");
        modes.values.assign(given.begin(), given.end());
        near_nullspace_ = std::move(modes);
        outdate("the near-null space");
    }

    void set_coordinates(std::int64_t nodes, int axes, const double* coordinates) {
        Vectors by_axis = shaped(nodes, axes, "the table of coordinates");
        const std::span given = span_of(coordinates, nodes * axes, "the table of coordinates");
        by_axis.values.resize(given.size());
        for (std::size_t k = 0; k < given.size(); ++k) {
            by_axis.column(static_cast<Index>(k % axes))[k / axes] = given[k];
        }
        coordinates_ = std::move(by_axis);
        outdate("the table of coordinates");
    }

    template <class Offsets, class Columns>
    void set_up(std::int64_t rows, std::int64_t nonzeros, const Offsets* offsets,
                const Columns* columns, const double* values, int base) {
        clear();
        GivenMatrix<Offsets, Columns> given;
        processes().together([&] {
            check_base(base);
            if (rows < 0 || rows > max_rows) {
                throw InputError(
                    fmt::format("the matrix cannot have {} rows; the limit is {}", rows, max_rows));
            }
            given = {span_of(offsets, rows > 0 ? rows + 1 : 0, "the array of row offsets"),
                     span_of(columns, nonzeros, "the array of columns"),
                     span_of(values, nonzeros, "the array of values"), base};
        });
        auto made = std::make_unique<SparseSetUp>(open_device(nonzeros));
        made->nonzeros = nonzeros;
        made->base = base;
        processes().together([&] { given.check_ends(made->stager); });
        try {
            if (processes().size() > 1) {
                set_up_shared(*made, given);
            } else {
                set_up_whole(*made, given);
            }
        } catch (const InputError&) {
            const auto all = comm::Ownership::gathered(comm::communicator_of(processes()), rows);
            processes().together([&] {
                given.check_rows(made->stager, all.first(processes().rank()), all.total());
            });
            throw;
        }
        adopt(std::move(made));
    }

    void update_values(std::int64_t nonzeros, const double* values) {
        std::span<const double> given;
        SparseSetUp& now = ready([&] { given = span_of(values, nonzeros, "the array of values"); });
        // Until they are accepted. Several ranks have copies of the old values.
        now.values_lost |= processes().size() == 1 &&
                           std::ranges::any_of(now.values, [&](const Held<double>& held) {
                               return held.view.data() == values;
                           });
        processes().together([&] {
            if (nonzeros != now.nonzeros) {
                throw InputError(
                    fmt::format("there are {} new values for a pattern of {}; give one each",
                                nonzeros, now.nonzeros));
            }
            now.values.push_back(now.stager.hold<double>(given, 0, now.on_device, now.borrows));
        });
        try {
            now.solver->update_values(now.values.back().view);
        } catch (const InputError&) {
            processes().together([&] { refuse_unless_finite(now, given); });
            throw;
        }
        now.values_lost = false;
        // Several ranks have copied their rows.
        now.values.erase(now.values.begin(), now.values.end() - (processes().size() > 1 ? 0 : 1));
    }

    void solve(std::int64_t rows, const double* b, double* x) {
        std::span<const double> rhs;
        std::span<double> solution;
        SparseSetUp& now = ready([&] {
            rhs = span_of(b, rows, "b");
            solution = span_of(x, rows, "x");
        });
        now.report.reset();
        now.require_values();
        now.report = now.solver->solve(rhs, solution);
        if (!now.report->converged()) {
            throw NotConverged(
                fmt::format("the solve ended at a residual of {:.1e} after {} iterations: {}",
                            now.report->residual, now.report->iterations, now.report->diagnosis));
        }
    }

    void precondition(std::int64_t rows, const double* r, double* z) {
        std::span<const double> input;
        std::span<double> output;
        SparseSetUp& now = ready([&] {
            input = span_of(r, rows, "r");
            output = span_of(z, rows, "z");
        });
        now.require_values();
        now.solver->precondition(input, output);
    }

private:
    [[nodiscard]] SolverOptions all_options() const {
        SolverOptions options = options_;
        options.multigrid.near_nullspace = near_nullspace_;
        options.multigrid.coordinates = coordinates_;
        return options;
    }

    /// The matrix stays where its values are.
    template <class Given>
    void set_up_whole(SparseSetUp& made, const Given& given) const {
        const Stager& stager = made.stager;
        made.on_device = stager.is_on_device(given.values);
        made.borrows = borrows_;
        made.offsets = stager.hold<Offset>(given.offsets, given.base, made.on_device, borrows_);
        made.columns = stager.hold<Index>(given.columns, given.base, made.on_device, borrows_);
        made.values.push_back(stager.hold<double>(given.values, 0, made.on_device, borrows_));
        made.solver.emplace(
            CsrView{made.offsets.view, made.columns.view, made.values.back().view, made.on_device},
            all_options(), stager.device());
    }

    /// The solver copies the rows itself, from the host.
    template <class Given>
    void set_up_shared(SparseSetUp& made, const Given& given) const {
        const Stager& stager = made.stager;
        made.borrows = true;
        Held<Offset> offsets;
        Held<GlobalIndex> columns;
        Held<double> values;
        SolverOptions options;
        processes().together([&] {
            offsets = stager.hold<Offset>(given.offsets, given.base, false, true);
            columns = stager.hold<GlobalIndex>(given.columns, given.base, false, true);
            values = stager.on_host(given.values);
            options = all_options();
        });
        made.solver.emplace(LocalRowsView{offsets.view, columns.view, values.view},
                            std::move(options), stager.device());
    }

    static void refuse_unless_finite(SparseSetUp& now, std::span<const double> given) {
        const Held<double> host = now.stager.on_host(given);
        const auto bad =
            std::ranges::find_if(host.view, [](double value) { return !std::isfinite(value); });
        if (bad != host.view.end()) {
            now.values.pop_back();
            throw InputError(
                fmt::format("new value {}, counted from {}, is {}; values must be finite",
                            bad - host.view.begin() + now.base, now.base, *bad));
        }
    }

    SolverOptions options_;
    Vectors near_nullspace_;
    Vectors coordinates_;
    bool borrows_ = false;
};

}  // namespace wavelane::c

struct wavelane_solver : wavelane::c::SparseHandle {
    using SparseHandle::SparseHandle;
};

using wavelane::Processes;
using wavelane::c::guarded;

namespace {

template <class Solver>
Solver& solver_at(Solver* solver) {
    return wavelane::c::required(solver, "the solver");
}

}  // namespace

wavelane_status wavelane_solver_create(wavelane_solver** solver) {
    return wavelane::c::create(solver,
                               [] { return std::make_unique<wavelane_solver>(Processes()); });
}

wavelane_status wavelane_solver_create_mpi(wavelane_solver** solver, int fortran_communicator) {
    return wavelane::c::create(solver, [&] {
        return std::make_unique<wavelane_solver>(Processes::of_mpi(fortran_communicator));
    });
}

void wavelane_solver_destroy(wavelane_solver* solver) {
    delete solver;
}

wavelane_status wavelane_solver_set_number(wavelane_solver* solver, const char* name,
                                           double value) {
    return guarded([&] { solver_at(solver).set({name, value}); });
}

wavelane_status wavelane_solver_set_text(wavelane_solver* solver, const char* name,
                                         const char* value) {
    return guarded([&] { solver_at(solver).set({name, value}); });
}

wavelane_status wavelane_solver_set_near_nullspace(wavelane_solver* solver, int64_t count,
                                                   int64_t rows, const double* vectors) {
    return guarded([&] { solver_at(solver).set_near_nullspace(count, rows, vectors); });
}

wavelane_status wavelane_solver_set_coordinates(wavelane_solver* solver, int64_t nodes, int axes,
                                                const double* coordinates) {
    return guarded([&] { solver_at(solver).set_coordinates(nodes, axes, coordinates); });
}

wavelane_status wavelane_solver_setup_i32(wavelane_solver* solver, int64_t rows, int64_t nonzeros,
                                          const int32_t* row_offsets, const int32_t* columns,
                                          const double* values, int base) {
    return guarded(
        [&] { solver_at(solver).set_up(rows, nonzeros, row_offsets, columns, values, base); });
}

wavelane_status wavelane_solver_setup_i64(wavelane_solver* solver, int64_t rows, int64_t nonzeros,
                                          const int64_t* row_offsets, const int64_t* columns,
                                          const double* values, int base) {
    return guarded(
        [&] { solver_at(solver).set_up(rows, nonzeros, row_offsets, columns, values, base); });
}

wavelane_status wavelane_solver_setup_i64_i32(wavelane_solver* solver, int64_t rows,
                                              int64_t nonzeros, const int64_t* row_offsets,
                                              const int32_t* columns, const double* values,
                                              int base) {
    return guarded(
        [&] { solver_at(solver).set_up(rows, nonzeros, row_offsets, columns, values, base); });
}

wavelane_status wavelane_solver_update_values(wavelane_solver* solver, int64_t nonzeros,
                                              const double* values) {
    return guarded([&] { solver_at(solver).update_values(nonzeros, values); });
}

wavelane_status wavelane_solver_solve(wavelane_solver* solver, int64_t rows, const double* b,
                                      double* x) {
    return guarded([&] { solver_at(solver).solve(rows, b, x); });
}

wavelane_status wavelane_solver_precondition(wavelane_solver* solver, int64_t rows, const double* r,
                                             double* z) {
    return guarded([&] { solver_at(solver).precondition(rows, r, z); });
}

wavelane_status wavelane_solver_get_number(const wavelane_solver* solver, const char* name,
                                           double* value) {
    return guarded([&] { solver_at(solver).results().get(name, value); });
}

wavelane_status wavelane_solver_get_text(const wavelane_solver* solver, const char* name,
                                         const char** value) {
    return guarded([&] { solver_at(solver).get_text(name, value); });
}

wavelane_status wavelane_solver_get_array(const wavelane_solver* solver, const char* name,
                                          int64_t* count, const double** values) {
    return guarded([&] { solver_at(solver).results().get(name, count, values); });
}
