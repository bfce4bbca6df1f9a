#pragma once

#include "solver/prepared_system.hpp"
#include "solver/specification.hpp"

namespace wavelane::solver {

/// Whether a flow has upwind differences, and rows as long as in 3D.
bool is_upwind_in_3d(const linalg::SystemMatrix& matrix);

/// Specifications of multigrid for a matrix, within what the options leave open.
class MultigridChoice {
public:
    /// The matrix and the options must outlive this. `for_flow` says that convection dominates.
    MultigridChoice(const linalg::SystemMatrix& matrix, const MultigridOptions& options,
                    bool for_flow, bool has_modes, bool on_gpu)
        : matrix_(matrix),
          options_(options),
          for_flow_(for_flow),
          has_modes_(has_modes),
          on_gpu_(on_gpu) {}

    /// Whether the options ask for a particular multigrid.
    [[nodiscard]] bool is_tuned() const;

    [[nodiscard]] Spec usual() const;
    /// One that trades speed for safety.
    [[nodiscard]] Spec conservative() const;

    /// Aggregation with ILU, and whether that is the quickest for this flow.
    [[nodiscard]] Spec aggregation_with_ilu() const;
    [[nodiscard]] bool suits_aggregation_with_ilu() const;
    /// Classical coarsening with ILU, and with the restriction that `usual` does not take.
    [[nodiscard]] Spec other_classical() const;

private:
    [[nodiscard]] double rows() const { return static_cast<double>(matrix_.total_rows()); }
    [[nodiscard]] bool follows_muelu() const;
    [[nodiscard]] bool has_hubs() const;
    [[nodiscard]] Spec coarsening() const;
    [[nodiscard]] Spec smoother() const;
    [[nodiscard]] Spec with_parts(Spec coarsening, Spec smoother) const;

    const linalg::SystemMatrix& matrix_;
    const MultigridOptions& options_;
    bool for_flow_;
    bool has_modes_;
    bool on_gpu_;
};

}  // namespace wavelane::solver
