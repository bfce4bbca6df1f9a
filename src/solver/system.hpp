#pragma once

#include <memory>
#include <span>

#include "comm/communicator.hpp"
#include "wavelane/solver.hpp"

namespace wavelane::solver {

/// The options of one solve, with nothing left out.
struct SolveSettings {
    double tolerance = 0;
    double absolute_tolerance = 0;
    int max_iterations = 0;
    double seconds = 0;  ///< What is left of the time limit; infinite without one.
    bool transpose = false;
};

/// Which of a system's matrices new values are for.
enum class Role : std::uint8_t { matrix, preconditioner };

/// A system that is set up, as the public Solver sees it.
class System {
public:
    virtual ~System() = default;

    /// Those of the caller's vectors.
    [[nodiscard]] virtual Index rows() const = 0;
    [[nodiscard]] virtual const SetupReport& report() const = 0;
    /// The ranks that call it.
    [[nodiscard]] virtual comm::Communicator callers() const = 0;
    /// For up to kernels::widest_batch vectors, which lie one after the other.
    virtual std::vector<SolveReport> solve(std::span<const double> b, std::span<double> x,
                                           int count, const SolveSettings& settings) = 0;
    virtual void precondition(std::span<const double> r, std::span<double> z, bool transpose) = 0;
    virtual void update_values(std::span<const double> values, Role role) = 0;
};

}  // namespace wavelane::solver
