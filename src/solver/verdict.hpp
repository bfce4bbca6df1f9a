#pragma once

#include <string>

#include "sparse/refinement.hpp"
#include "wavelane/solver.hpp"

namespace wavelane::solver {

struct Verdict {
    Status status = Status::breakdown;
    std::string cause;      ///< Empty if it converged.
    bool final = false;     ///< No other method would do better.
    bool singular = false;  ///< The cause is that the matrix was found to be singular.
    std::string suspicion;  ///< To follow the cause, if no other method succeeds either.
    std::string note;       ///< As in SolveReport.
};

/// Puts the end of an attempt into words.
Verdict judge(Method method, sparse::Ending ending, const sparse::SystemMatrix& matrix,
              const sparse::Refinement& refinement, const sparse::ErrorEstimator& estimator,
              double tolerance);

}  // namespace wavelane::solver
