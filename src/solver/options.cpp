#include "solver/options.hpp"

#include <fmt/core.h>

#include <cmath>

#include "multigrid/given_levels.hpp"
#include "wavelane/error.hpp"

namespace wavelane::solver {

SolverOptions checked(SolverOptions options, Index rows) {
    constexpr int highest_degree = 16;
    const MultigridOptions& multigrid = options.multigrid;
    if (!(options.tolerance > 0 && std::isfinite(options.tolerance))) {
        throw InputError(fmt::format("the tolerance is {}; give a positive number such as 1e-8",
                                     options.tolerance));
    }
    if (options.max_iterations < 0 || multigrid.max_levels < 0) {
        throw InputError("the limits on iterations and levels cannot be negative");
    }
    if (multigrid.degree < 0 || multigrid.degree > highest_degree) {
        throw InputError(fmt::format("the smoother's degree is {}; give 1 to {}", multigrid.degree,
                                     highest_degree));
    }
    for (const double eigenvalue : multigrid.largest_eigenvalues) {
        if (!(eigenvalue > 0 && std::isfinite(eigenvalue))) {
            throw InputError(
                fmt::format("a largest eigenvalue is {}; give positive numbers", eigenvalue));
        }
    }
    if (const double ratio = multigrid.eigenvalue_ratio;
        ratio != 0 && !(ratio >= 1 && std::isfinite(ratio))) {
        throw InputError(
            fmt::format("the eigenvalue ratio is {}; give 1 or more, such as 20", ratio));
    }
    multigrid::check_levels(multigrid.coarse_levels, rows);
    return options;
}

}  // namespace wavelane::solver
