#pragma once

#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "multigrid/level.hpp"
#include "multigrid/modes.hpp"
#include "solver/fine_matrix.hpp"
#include "solver/plan.hpp"
#include "sparse/error_estimator.hpp"
#include "sparse/shared_direct.hpp"

namespace wavelane::solver {

/// CG with multigrid for `width` interleaved vectors.
struct WideMachinery {
    int width = 0;
    std::unique_ptr<sparse::Operator> matrix;
    std::unique_ptr<sparse::Operator> preconditioner;
    std::unique_ptr<sparse::Iteration> iteration;
};

/// An attempt that is ready to run or, without an iteration, the reason why it cannot.
struct Machinery {
    std::unique_ptr<sparse::Operator> matrix;
    std::unique_ptr<sparse::Operator> preconditioner;
    std::unique_ptr<sparse::Iteration> iteration;
    std::unique_ptr<sparse::ErrorEstimator> estimator;
    std::vector<LevelReport> levels;
    std::string obstacle;
    WideMachinery wide;
    bool lagging = false;          ///< The coarse levels were built for earlier values.
    bool nearly_singular = false;  ///< A coarse pivot or diagonal is no more than rounding.
};

/// Sets attempts up, and keeps what depends only on the pattern for the next values: the layout
/// of the slices and the direct solver's ordering.
class Workshop {
public:
    Workshop(const sparse::Context& context, const sparse::PreparedSystem& system,
             const MultigridOptions& options, multigrid::HostModes modes);

    [[nodiscard]] bool has_modes() const { return !modes_.modes.empty(); }
    /// Forgets a prepared matrix that another has replaced. What `build` returned must be gone.
    void forget_matrix();
    const sparse::SharedAnalysis& analysis();
    /// False for a direct solve that exceeds its limit.
    bool affords(const Attempt& attempt);

    /// What this returned earlier must be gone, since both would use the same storage.
    Machinery build(const Attempt& attempt);
    /// Brings what `build` returned for the same attempt up to date with the matrix's values, but
    /// keeps its coarse levels. Returns false, and leaves it unusable, if they have changed too
    /// much.
    bool refresh(const Attempt& attempt, Machinery& machinery);
    /// Gives the machinery a wide part for so many right-hand sides. False if it cannot have one.
    bool widen(const Attempt& attempt, Machinery& machinery, int count);

private:
    template <class T>
    void build_operators(const Attempt& attempt, Machinery& machinery);
    template <class T>
    bool refresh_finest(Machinery& machinery);
    /// Whether no coupling has fallen far below its last record, which a no replaces.
    bool couplings_are_alike();
    [[nodiscard]] sparse::Trust trust(const Attempt& attempt, const Machinery& machinery) const;
    [[nodiscard]] const sparse::SystemMatrix& matrix() const { return system_.matrix(); }
    /// On several ranks, only the first gets it, in `storage`, and its scale is multiplied in.
    CsrView whole_matrix(CsrMatrix& storage) const;
    [[nodiscard]] bool all_run_setup() const;
    void add_iteration(const Attempt& attempt, Machinery& machinery) const;

    /// What the operators of one precision work on.
    template <class T>
    struct Stock {
        std::optional<FineMatrix<T>> matrix;
        std::vector<multigrid::Level<T>> levels;
        device::Buffer<T> inverse_diagonal;  ///< As the coarse levels saw it; empty if unchanged.
        double constant_energy = 0;          ///< Likewise.
    };

    sparse::Context context_;
    const sparse::PreparedSystem& system_;
    const MultigridOptions& options_;
    multigrid::HostModes modes_;
    std::tuple<Stock<float>, Stock<double>> stock_;
    device::Buffer<std::uint8_t> coupling_depths_;  ///< Empty until there are new values.
    std::optional<sparse::SharedAnalysis> analysis_;
};

}  // namespace wavelane::solver
