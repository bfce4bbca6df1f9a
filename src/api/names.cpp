#include <algorithm>
#include <array>

#include "solver/build.hpp"
#include "wavelane/solver.hpp"

namespace wavelane {
namespace {

template <class Enum, class... Names>
std::string_view pick(Enum value, Names... names) {
    return std::array<std::string_view, sizeof...(names)>{names...}.at(static_cast<int>(value));
}

template <class Entry, class Enum>
std::string_view name_in(std::span<const Entry> table, Enum value, Enum Entry::*field) {
    const auto found = std::ranges::find(table, value, field);
    return found != table.end() ? found->name : "auto";
}

}  // namespace

std::string_view to_string(Launch launch) {
    return pick(launch, "parallel-for", "single-task");
}

std::string_view to_string(CoarseLoads loads) {
    return pick(loads, "uncached", "cached");
}

std::string_view to_string(Method method) {
    return name_in(krylov::method_table(), method, &krylov::MethodEntry::method);
}

std::string_view to_string(Preconditioner preconditioner) {
    return name_in(solver::preconditioner_table(), preconditioner,
                   &solver::PreconditionerEntry::preconditioner);
}

std::string_view to_string(Smoother smoother) {
    return pick(smoother, "chebyshev", "jacobi", "sgs", "ilu", "auto");
}

std::string_view to_string(Coarsening coarsening) {
    return pick(coarsening, "auto", "aggregation", "classical");
}

std::string_view to_string(Restriction restriction) {
    return pick(restriction, "stored", "transposed");
}

std::string_view to_string(Precision precision) {
    return pick(precision, "mixed", "double");
}

std::string_view to_string(Status status) {
    return pick(status, "converged", "stalled", "max-iterations", "breakdown", "time-limit");
}

}  // namespace wavelane
