#include "wavelane/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <cmath>
#include <limits>

#include "solver/build.hpp"
#include "solver/options.hpp"

namespace wavelane {
namespace {

using Kind = SolverOption::Kind;

/// An option's type and setter, which a row of the table completes.
struct Value {
    Kind kind;
    std::vector<std::string> choices;
    decltype(SolverOption::set) set;
    bool of_multigrid;
};

template <class T, class Owner>
T& field_of(SolverOptions& options, T Owner::*field) {
    if constexpr (std::is_same_v<Owner, MultigridOptions>) {
        return options.multigrid.*field;
    } else {
        return options.*field;
    }
}

/// `parse` gives nothing for a text that it refuses.
template <class T, class Owner, class Parse>
Value value_of(T Owner::*field, Kind kind, const std::string& wanted, Parse parse,
               std::vector<std::string> choices = {}) {
    const auto set = [=](SolverOptions& options, std::string_view text) {
        const std::optional<T> value = parse(text);
        if (value) {
            field_of(options, field) = *value;
        }
        return value ? std::string() : wanted;
    };
    return {kind, std::move(choices), set, std::is_same_v<Owner, MultigridOptions>};
}

std::optional<double> number_from(std::string_view text, double least) {
    text.remove_prefix(text.starts_with('+') ? 1 : 0);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    const bool fits =
        error == std::errc() && end == text.data() + text.size() && std::isfinite(value);
    return fits && value >= least ? std::optional(value) : std::nullopt;
}

constexpr double above_zero = std::numeric_limits<double>::denorm_min();

template <class Owner>
Value real(double Owner::*field, double least, const std::string& wanted) {
    return value_of(field, Kind::number, wanted,
                    [least](std::string_view text) { return number_from(text, least); });
}

template <class Owner>
Value whole(int Owner::*field, int most = INT_MAX) {
    return value_of(field, Kind::count, fmt::format("a whole number from 0 to {}", most),
                    [most](std::string_view text) {
                        const double value = number_from(text, 0).value_or(HUGE_VAL);
                        return value <= most && value == std::floor(value)
                                   ? std::optional(static_cast<int>(value))
                                   : std::nullopt;
                    });
}

template <class Owner>
Value positive_list(std::vector<double> Owner::*field) {
    const auto parse = [](std::string_view text) -> std::optional<std::vector<double>> {
        std::vector<double> values;
        for (std::size_t first = 0; first <= text.size();) {
            const std::size_t end = std::min(text.find(',', first), text.size());
            values.push_back(number_from(text.substr(first, end - first), above_zero).value_or(0));
            first = end + 1;
        }
        return std::ranges::count(values, 0) == 0 ? std::optional(values) : std::nullopt;
    };
    return value_of(field, Kind::numbers, "finite, positive numbers with commas between them",
                    parse);
}

template <class Owner>
Value yes_or_no(bool Owner::*field) {
    return value_of(field, Kind::flag, "0 or 1", [](std::string_view text) {
        return text == "0" || text == "1" ? std::optional(text == "1") : std::nullopt;
    });
}

template <class Enum, class Owner>
Value one_of(Enum Owner::*field, const std::vector<Enum>& values) {
    std::vector<std::string> names;
    names.reserve(values.size());
    for (const Enum value : values) {
        names.emplace_back(to_string(value));
    }
    const auto parse = [=](std::string_view text) {
        const auto found = std::ranges::find(names, text);
        return found != names.end() ? std::optional(values[found - names.begin()]) : std::nullopt;
    };
    return value_of(field, Kind::choice, fmt::format("one of {}", fmt::join(names, ", ")), parse,
                    names);
}

/// `automatic`, and then each value that a table of the solver's has.
template <class Entry, class Enum>
std::vector<Enum> offered_by(std::span<const Entry> table, Enum Entry::*field) {
    std::vector<Enum> values{Enum::automatic};
    for (const Entry& entry : table) {
        if (entry.*field != values.back()) {
            values.push_back(entry.*field);
        }
    }
    return values;
}

enum class Scope : std::uint8_t { set_up, solve };

SolverOption row(const char* name, const char* keyword, Scope scope, const char* help,
                 Value value) {
    return {name,
            keyword,
            help,
            value.kind,
            std::move(value.choices),
            std::move(value.set),
            value.of_multigrid,
            scope == Scope::solve};
}

std::vector<SolverOption> make_table() {
    using enum Scope;
    using S = SolverOptions;
    using M = MultigridOptions;
    return {
        row("tol", "tolerance", solve, "For the true |b - Ax| / |b| (default: 1e-8)",
            real(&S::tolerance, above_zero, "a finite, positive number such as 1e-8")),
        row("atol", "absolute_tolerance", solve, "Also accept |b - Ax| <= X, whatever the error",
            real(&S::absolute_tolerance, 0, "a finite, positive number, or 0 for none")),
        row("max-iters", "max_iterations", solve, "The most iterations (default: 10000)",
            whole(&S::max_iterations)),
        row("time-limit", "time_limit", solve, "Stop after X seconds, with the best x so far",
            real(&S::time_limit, 0, "a finite, positive number of seconds, or 0 for none")),
        row("transpose", "transpose", solve, "Solve with the matrix's transpose",
            yes_or_no(&S::transpose)),
        row("solver", "method", set_up, "The method",
            one_of(&S::method, offered_by(krylov::method_table(), &krylov::MethodEntry::method))),
        row("precond", "preconditioner", set_up, "The preconditioner",
            one_of(&S::preconditioner, offered_by(solver::preconditioner_table(),
                                                  &solver::PreconditionerEntry::preconditioner))),
        row("one-field", "one_field", set_up, "All unknowns are one quantity: skip x's tiny values",
            yes_or_no(&S::one_field)),
        row("coarsening", "coarsening", set_up, "How the coarse levels are made",
            one_of(&M::coarsening,
                   {Coarsening::automatic, Coarsening::aggregation, Coarsening::classical})),
        row("smoother", "smoother", set_up, "The smoother",
            one_of(&M::smoother, {Smoother::automatic, Smoother::chebyshev, Smoother::jacobi,
                                  Smoother::sgs, Smoother::ilu})),
        row("restriction", "restriction", set_up, "Whether R is stored, or taken from P",
            one_of(&M::restriction, {Restriction::stored, Restriction::transposed})),
        row("precision", "precision", set_up, "Of the levels",
            one_of(&M::precision, {Precision::mixed, Precision::full})),
        row("degree", "degree", set_up, "Smoothing steps on each side of a correction",
            whole(&M::degree, solver::highest_degree)),
        row("lambda-max", "largest_eigenvalues", set_up,
            "Largest eigenvalues of inv(D) A by level, for MueLu's smoother",
            positive_list(&M::largest_eigenvalues)),
        row("eig-ratio", "eigenvalue_ratio", set_up,
            "That smoother damps down to lambda / X (default: 20)",
            real(&M::eigenvalue_ratio, 1, "a finite number from 1, such as 20")),
        row("levels", "max_levels", set_up, "The most levels", whole(&M::max_levels)),
        row("block-size", "block_size", set_up, "Consecutive unknowns to a mesh node",
            whole(&M::block_size)),
    };
}

}  // namespace

std::span<const SolverOption> solver_options() {
    static const std::vector<SolverOption> table = make_table();
    return table;
}

}  // namespace wavelane
