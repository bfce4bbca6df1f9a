#pragma once

#include "c/arrays.hpp"
#include "c/handle.hpp"
#include "comm/ownership.hpp"
#include "wavelane/options.hpp"

namespace wavelane::c {

using Complex = std::complex<double>;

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
    std::shared_ptr<HostMatrix> preconditioner_matrix;
    std::vector<std::vector<double>> spare_values;  ///< Its updates that failed.
    bool is_function = false;
    bool is_complex = false;
    std::optional<Solver> solver;
    std::optional<SolveReport> report;

    void require_real() const {
        if (is_complex) {
            throw InputError(
                "the solver was set up with a complex matrix; give it complex numbers");
        }
    }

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
                              {"specification", setup.specification},
                              {"structure", setup.structure},
                              {"reason", setup.reason},
                              {"warnings", as_lines(setup.warnings)}},
                    .arrays = {{"level-rows", {}},
                               {"level-nonzeros", {}},
                               {"fields", {setup.fields.begin(), setup.fields.end()}}}};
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

inline Vectors shaped(std::int64_t rows, std::int64_t count, std::string_view what) {
    constexpr std::int64_t most_vectors = 1000;
    if (rows < 0 || rows > max_rows || count < 0 || count > most_vectors) {
        throw InputError(fmt::format("{} cannot be {} × {}", what, rows, count));
    }
    return {static_cast<Index>(rows), static_cast<Index>(rows > 0 ? count : 0), {}};
}

inline Vectors copy_vectors(std::int64_t count, std::int64_t rows, const double* vectors,
                            std::string_view what) {
    Vectors copy = shaped(rows, count, what);
    const std::span given = span_of(vectors, rows * count, what);
    copy.values.assign(given.begin(), given.end());
    return copy;
}

/// Empty for a null function.
inline MatrixFunction::Product wrap(wavelane_product function, void* context) {
    if (function == nullptr) {
        return {};
    }
    return [=](std::span<const double> x, std::span<double> y) {
        if (const int code = function(context, std::ssize(x), x.data(), y.data()); code != 0) {
            throw InputError(fmt::format("the matrix's function returned {}", code));
        }
    };
}

class SparseHandle : public Handle<SparseSetUp> {
public:
    using Handle::Handle;

    void set(const Setting& value) {
        Setters setters{{"arrays",
                         [&] {
                             borrows_ = value.place_in({"copy", "borrow"}) == 1;
                         }},
                        {"function-memory", [&] {
                             function_on_device_ = value.place_in({"host", "device"}) == 1;
                         }}};
        bool needs_set_up = true;
        for (const SolverOption& option : solver_options()) {
            needs_set_up &= !(option.per_solve && option.name == value.name());
            setters[option.name] = [&] {
                if (const std::string wanted = option.set(options_, value.text());
                    !wanted.empty()) {
                    value.refuse(wanted);
                }
            };
        }
        Handle::set(value, std::move(setters), needs_set_up);
    }

    void get_text(const char* name, const char** value) const {
        if (text_of(name, "the name") == "arrays") {
            required(value, "the place for the text") = borrows_ ? "borrow" : "copy";
        } else {
            results().get(name, value);
        }
    }

    void set_near_nullspace(std::int64_t count, std::int64_t rows, const double* vectors) {
        options_.multigrid.near_nullspace =
            copy_vectors(count, rows, vectors, "the near-null space");
        outdate("the near-null space");
    }

    void set_nullspace(std::int64_t count, std::int64_t rows, const double* vectors) {
        options_.nullspace = copy_vectors(count, rows, vectors, "the null space");
        outdate("the null space");
    }

    void set_fields(std::int64_t rows, const std::int32_t* fields) {
        const std::span given = span_of(fields, rows, "the fields");
        options_.fields.assign(given.begin(), given.end());
        outdate("the fields");
    }

    template <class Given>
    void set_preconditioner_matrix(const Given& given) {
        given.check_ends(Stager(Device::open("cpu")));
        preconditioner_matrix_ = std::make_shared<HostMatrix>(given, processes().size() == 1);
        outdate("the preconditioner's matrix");
    }

    void set_coordinates(std::int64_t nodes, int axes, const double* coordinates) {
        Vectors by_axis = shaped(nodes, axes, "the table of coordinates");
        const std::span given = span_of(coordinates, nodes * axes, "the table of coordinates");
        by_axis.values.resize(given.size());
        for (std::size_t k = 0; k < given.size(); ++k) {
            by_axis.column(static_cast<Index>(k % axes))[k / axes] = given[k];
        }
        options_.multigrid.coordinates = std::move(by_axis);
        outdate("the table of coordinates");
    }

    template <class Offsets, class Columns>
    void set_up(std::int64_t rows, std::int64_t nonzeros, const Offsets* offsets,
                const Columns* columns, const double* values, int base) {
        clear();
        GivenMatrix<Offsets, Columns> given;
        processes().together(
            [&] { given = given_matrix(rows, nonzeros, offsets, columns, values, base); });
        auto made = std::make_unique<SparseSetUp>(open_device(nonzeros));
        made->nonzeros = nonzeros;
        made->base = base;
        made->preconditioner_matrix = preconditioner_matrix_;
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

    template <class Integer>
    void set_up_complex(std::int64_t rows, std::int64_t nonzeros, const Integer* offsets,
                        const Integer* columns, const double* values, int base) {
        clear();
        GivenMatrix<Integer, Integer> given;
        processes().together([&] {
            given = given_matrix(rows, nonzeros, offsets, columns, values, base);
            const Stager host(Device::open("cpu"));
            given.check_ends(host);
        });
        auto made = std::make_unique<SparseSetUp>(open_device(nonzeros));
        made->is_complex = true;
        const auto set_up_with = [&]<class Column>(const std::vector<Column>& from_zero) {
            made->solver.emplace(
                BasicComplexView<Column>{
                    HostMatrix::from_zero<Offset>(given.offsets, base),
                    from_zero,
                    {reinterpret_cast<const Complex*>(values), given.values.size()}},
                all_options(), made->stager.device());
        };
        if (processes().size() > 1) {
            set_up_with(HostMatrix::from_zero<GlobalIndex>(given.columns, base));
        } else {
            set_up_with(HostMatrix::from_zero<Index>(given.columns, base));
        }
        adopt(std::move(made));
    }

    void update_complex_values(std::int64_t nonzeros, const Complex* values) {
        std::span<const Complex> given;
        SparseSetUp& now = ready([&] { given = span_of(values, nonzeros, "the array of values"); });
        now.solver->update_values(given);
    }

    void set_up_function(std::int64_t rows, wavelane_product multiply,
                         wavelane_product multiply_transposed, void* context) {
        clear();
        processes().together([&] { checked_rows(rows); });
        // A function on the host would send every vector to a GPU and back.
        auto made = std::make_unique<SparseSetUp>(
            open_device(function_on_device_ ? std::numeric_limits<Offset>::max() : 0));
        made->is_function = true;
        made->preconditioner_matrix = preconditioner_matrix_;
        made->solver.emplace(
            MatrixFunction{checked_rows(rows), wrap(multiply, context),
                           wrap(multiply_transposed, context), function_on_device_},
            all_options(), made->stager.device());
        adopt(std::move(made));
    }

    void update_preconditioner_values(std::int64_t nonzeros, const double* values) {
        std::span<const double> given;
        SparseSetUp& now = ready([&] { given = span_of(values, nonzeros, "the array of values"); });
        std::vector<double> copy(given.begin(), given.end());
        try {
            now.solver->update_preconditioner_values(copy);
        } catch (...) {
            // The solver may be left with either array.
            now.spare_values.push_back(std::move(copy));
            throw;
        }
        now.preconditioner_matrix->values = std::move(copy);
        now.spare_values.clear();
    }

    void update_values(std::int64_t nonzeros, const double* values) {
        std::span<const double> given;
        SparseSetUp& now = ready([&] { given = span_of(values, nonzeros, "the array of values"); });
        now.require_real();
        if (now.is_function) {
            throw InputError(
                "the matrix is a function, which has no values; a solve notices when it has "
                "changed");
        }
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

    template <class Number>
    void solve(std::int64_t rows, const Number* b, Number* x) {
        std::span<const Number> rhs;
        std::span<Number> solution;
        SparseSetUp& now = ready([&] {
            rhs = span_of(b, rows, "b");
            solution = span_of(x, rows, "x");
        });
        now.report.reset();
        if constexpr (std::is_same_v<Number, double>) {
            now.require_real();
        }
        now.require_values();
        now.report = now.solver->solve(rhs, solution, SolveOptions::of(options_));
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
        now.solver->precondition(input, output, SolveOptions::of(options_));
    }

private:
    [[nodiscard]] SolverOptions all_options() const {
        SolverOptions options = options_;
        if (preconditioner_matrix_) {
            options.preconditioner_matrix = preconditioner_matrix_->view();
        }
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
    std::shared_ptr<HostMatrix> preconditioner_matrix_;
    bool borrows_ = false;
    bool function_on_device_ = false;
};

}  // namespace wavelane::c
