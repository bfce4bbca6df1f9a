#pragma once

// A sparse solve as a piece of work, for the studies `multigrid` and `matrix`.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "studies/session.hpp"
#include "wavelane/solver.hpp"

namespace wavelane::tools::studies {

struct LinearSystem {
    CsrMatrix matrix;
    std::vector<double> rhs;
    SolverOptions options;  ///< What came with the matrix, and the tolerance.
};

enum class Timed : std::uint8_t { setup_and_solve, solve_alone };

/// Solves from zero in each run. The system and the options must outlive it.
class Solves {
public:
    Solves(const LinearSystem& system, const SolverOptions& options, Timed timed)
        : system_(system), options_(options), timed_(timed) {}

    /// Its check works the residual out on the host, in long double.
    Work on(const Device& device);
    void measure(Session& session, Result& result);

    [[nodiscard]] const SetupReport& setup() const { return solver_->setup(); }

private:
    void set_up(const Device& device);
    void solve();
    void check() const;
    /// Spelt as the `matrix` study spells its methods.
    [[nodiscard]] std::string method_taken() const;

    const LinearSystem& system_;
    const SolverOptions& options_;
    Timed timed_;
    std::optional<Solver> solver_;
    std::vector<double> solution_;
    SolveReport report_;
    std::vector<double> upload_seconds_;
    std::vector<double> setup_seconds_;
    std::vector<double> solve_seconds_;
};

}  // namespace wavelane::tools::studies
