#include <array>

#include "wavelane/solver.hpp"

namespace wavelane {
namespace {

template <class Enum, class... Names>
std::string_view pick(Enum value, Names... names) {
    return std::array<std::string_view, sizeof...(names)>{names...}.at(static_cast<int>(value));
}

}  // namespace

std::string_view to_string(Launch launch) {
    return pick(launch, "parallel-for", "single-task");
}

std::string_view to_string(CoarseLoads loads) {
    return pick(loads, "uncached", "cached");
}

std::string_view to_string(Method method) {
    return pick(method, "auto", "cg", "gmres", "direct");
}

std::string_view to_string(Preconditioner preconditioner) {
    return pick(preconditioner, "auto", "amg", "jacobi", "none");
}

std::string_view to_string(Smoother smoother) {
    return pick(smoother, "chebyshev", "jacobi", "sgs");
}

std::string_view to_string(Restriction restriction) {
    return pick(restriction, "stored", "transposed");
}

std::string_view to_string(Precision precision) {
    return pick(precision, "mixed", "double");
}

std::string_view to_string(Status status) {
    return pick(status, "converged", "stalled", "max-iterations", "breakdown");
}

}  // namespace wavelane
