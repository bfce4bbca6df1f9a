#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "wavelane/device.hpp"
#include "wavelane/matrix.hpp"

namespace wavelane {

/// The iteration, or a factorisation. `automatic` chooses from the matrix.
enum class Method : std::uint8_t { automatic, cg, gmres, direct, bicgstab, minres };
/// `lu` factors the matrix that the preconditioner is built from, and `ilu` does so without fill.
/// `schur` is for saddle points and constraints, and `cpr` for reservoirs.
enum class Preconditioner : std::uint8_t { automatic, amg, jacobi, none, lu, ilu, schur, cpr };
/// The kind of algebraic multigrid.
enum class Coarsening : std::uint8_t { automatic, aggregation, classical };
/// What multigrid smooths with on each level. `sgs` is symmetric Gauss-Seidel.
enum class Smoother : std::uint8_t { chebyshev, jacobi, sgs, ilu, automatic };
/// `transposed` restricts with the prolongator's own rows, which saves memory and costs time.
enum class Restriction : std::uint8_t { stored, transposed };
/// `mixed` keeps the multigrid hierarchy in float; the iteration around it is always in double.
enum class Precision : std::uint8_t { mixed, full };
/// How a solve ended. Only `converged` vouches for x; a report's `diagnosis` explains the others.
enum class Status : std::uint8_t { converged, stalled, max_iterations, breakdown, time_limit };

/// The command line's spelling, such as "auto", "double" or "max-iterations".
std::string_view to_string(Method method);
std::string_view to_string(Preconditioner preconditioner);
std::string_view to_string(Coarsening coarsening);
std::string_view to_string(Smoother smoother);
std::string_view to_string(Restriction restriction);
std::string_view to_string(Precision precision);
std::string_view to_string(Status status);

/// Settings of algebraic multigrid. The defaults are chosen from the matrix.
struct MultigridOptions {
    Smoother smoother = Smoother::automatic;
    int degree = 0;      ///< Smoothing steps before and after the coarse correction; 0 chooses.
    int max_levels = 0;  ///< 0 coarsens until the last level is small.
    Precision precision = Precision::mixed;
    /// Consecutive unknowns to a mesh node. 0 takes it from the coordinates, the near-null space or
    /// the matrix.
    int block_size = 0;
    Vectors near_nullspace;  ///< Vectors that the matrix nearly annihilates.
    /// Of the nodes or of each unknown, an axis to a vector; gives the rigid-body modes.
    Vectors coordinates;
    Restriction restriction = Restriction::stored;
    /// Of D⁻¹A by level, finest first, in place of the estimates λ. With these or with a ratio,
    /// Chebyshev is MueLu's: of the first kind, on [λ / ratio, 1.1 λ].
    std::vector<double> largest_eigenvalues;
    double eigenvalue_ratio = 0;             ///< 0 stands for MueLu's 20.
    std::vector<CoarseLevel> coarse_levels;  ///< Used in place of a set-up of our own.
    Coarsening coarsening = Coarsening::automatic;
};

/// How a Solver sets up and when it stops. Every member has a default.
struct SolverOptions {
    Method method = Method::automatic;
    Preconditioner preconditioner = Preconditioner::automatic;
    /// For the true ‖b − Ax‖₂ / ‖b‖₂. The estimated error may be at most 100 times as large.
    double tolerance = 1e-8;
    int max_iterations = 10'000;  ///< Of one solve.
    MultigridOptions multigrid;   ///< For whichever multigrid is used.
    /// Called as a solve advances, with the iterations so far and the estimated residual.
    std::function<void(int, double)> on_progress;

    /// Also accepts any x with ‖b − Ax‖₂ at most this, whatever its error. 0 leaves that out.
    double absolute_tolerance = 0;
    /// The seconds after which a solve stops with the best x so far. 0 sets no limit.
    double time_limit = 0;
    /// Solves Aᵀx = b.
    bool transpose = false;
    /// Vectors that A annihilates to rounding. A solve adds none of them to x.
    Vectors nullspace;
    /// The matrix to build the preconditioner from, in place of A. It has the same rows, and a
    /// whole matrix's arrays must outlive the solver.
    std::variant<std::monostate, CsrView, LocalRowsView> preconditioner_matrix;
    /// For each unknown, a number for its physical field. Empty finds the fields from the matrix.
    std::vector<int> fields;
    /// Says that all unknowns are one quantity, so that x is judged against its largest value
    /// alone.
    bool one_field = false;
};

/// For one solve. What is left out is as in the solver's options.
struct SolveOptions {
    std::optional<double> tolerance;
    std::optional<double> absolute_tolerance;
    std::optional<int> max_iterations;
    std::optional<double> time_limit;
    std::optional<bool> transpose;

    /// All five, as these options have them.
    static SolveOptions of(const SolverOptions& options) {
        return {options.tolerance, options.absolute_tolerance, options.max_iterations,
                options.time_limit, options.transpose};
    }
};

/// A matrix that is known only by its products. It may change between solves.
struct MatrixFunction {
    using Product = std::function<void(std::span<const double> x, std::span<double> y)>;

    Index rows = 0;               ///< This rank's.
    Product multiply;             ///< Sets y = A x. All ranks call it together.
    Product multiply_transposed;  ///< Needed only for transposed solves.
    bool on_device = false;       ///< x and y are in the memory of the GPU that solves.
};

/// The size of one multigrid level.
struct LevelReport {
    GlobalIndex rows = 0;
    Offset nonzeros = 0;
    std::int64_t bytes = 0;  ///< Device memory of the level's matrices and vectors.
    int ranks = 1;           ///< Those that share the level.
};

/// The method in use. A solve that has to move on to a safer method changes it.
struct SetupReport {
    Method method = Method::automatic;
    Preconditioner preconditioner = Preconditioner::automatic;
    Precision precision = Precision::full;
    bool symmetric = false;             ///< Or Hermitian.
    std::string reason;                 ///< Why this method, in one line.
    std::vector<std::string> warnings;  ///< Likely mistakes in the input, and hidden costs.
    std::vector<LevelReport> levels;    ///< Finest first; empty without multigrid.
    double upload_seconds = 0;          ///< The plain copy of the matrix to the device.
    double setup_seconds = 0;           ///< Of the constructor, or of the last update_values.
    /// The solver's tree in one line, such as "cg(amg(aggregation, chebyshev, precision=mixed))".
    std::string specification;
    /// The fields, nodes and constraints that were found or given, in one line. Empty if none.
    std::string structure;
    std::vector<GlobalIndex> fields;  ///< The unknowns of each field; empty for a single field.
};

/// What a solve achieved. A solve that fails does not throw, so check `converged()`.
struct SolveReport {
    Status status = Status::breakdown;
    int iterations = 0;   ///< Over all the methods tried.
    double residual = 0;  ///< ‖b − Ax‖₂ / ‖b‖₂, recomputed from the caller's matrix.
    std::vector<double> history;         ///< The prepared system's residuals, from iteration 0.
    std::string diagnosis;               ///< Why the solve did not converge; empty if it did.
    std::vector<std::string> fallbacks;  ///< One line for each method that was given up.
    double transfer_seconds = 0;         ///< Plain copies of b and x to and from the device.
    double setup_seconds = 0;            ///< Setting up the methods that were fallen back on.
    double solve_seconds = 0;            ///< The iterations and the stopping test.
    /// The estimated largest error of x, over the largest value of x or of the error's own field.
    /// It is 1 where a solve that did not converge can vouch for no digit.
    double error_estimate = 1;
    /// What there is to know about a converged x: why its residual is above the tolerance, or that
    /// it is one of many solutions. It is usually empty.
    std::string note;

    [[nodiscard]] bool converged() const { return status == Status::converged; }
};

/// Solves A x = b: set up once, then solve for any number of right-hand sides.
/// A whole matrix is not copied on the host, so its arrays must outlive the solver.
class Solver {
public:
    /// Sets up on Device::best_for(matrix). Throws InputError for a malformed matrix or option.
    explicit Solver(const CsrView& matrix, SolverOptions options = {});
    /// Sets up on the given device.
    Solver(const CsrView& matrix, SolverOptions options, const Device& device);
    /// Sets up on all of the device's processes, with the same options on each. The rows are
    /// copied. Every call is then collective: b, x and the options' vectors have this rank's rows
    /// or nodes, and every rank gets the same reports. Given coarse levels are the first rank's.
    Solver(const LocalRowsView& rows, SolverOptions options, const Device& device);
    /// Sets up for a caller's function, on all of the device's processes. The options'
    /// `preconditioner_matrix` should resemble it; without one there is no preconditioner.
    Solver(MatrixFunction matrix, SolverOptions options, const Device& device);
    /// The same for a complex matrix, which is copied. It takes no vectors, levels or matrix in
    /// the options. Wherever such a solver takes doubles, they are pairs of a real and an imaginary
    /// part. Its transpose is not conjugated.
    Solver(const ComplexCsrView& matrix, SolverOptions options, const Device& device);
    /// The same for this rank's rows of a complex matrix.
    Solver(const ComplexRowsView& rows, SolverOptions options, const Device& device);
    Solver(const Solver&) = delete;
    Solver& operator=(const Solver&) = delete;
    Solver(Solver&& other) noexcept;
    Solver& operator=(Solver&& other) noexcept;
    ~Solver();

    /// Solves A x = b. `x` holds the starting guess, and receives the best solution found whatever
    /// the status. On a GPU, either vector may be in its memory.
    SolveReport solve(std::span<const double> b, std::span<double> x,
                      const SolveOptions& options = {});

    /// The same for a complex system.
    SolveReport solve(std::span<const std::complex<double>> b, std::span<std::complex<double>> x,
                      const SolveOptions& options = {});

    /// The same for several right-hand sides. With multigrid CG they share each pass over the
    /// matrix, and a history then holds their joint residual, which bounds each one's.
    std::vector<SolveReport> solve(const Vectors& b, Vectors& x, const SolveOptions& options = {});

    /// z ≈ A⁻¹ r, for a Krylov method of the caller's: one multigrid cycle, or whatever else
    /// `setup()` names afterwards. It is symmetric if the matrix is, and linear to the rounding of
    /// the multigrid precision. It stays the same until the next solve or new values.
    /// On a GPU, either vector may be in its memory.
    /// Of the options, only `transpose` counts.
    void precondition(std::span<const double> r, std::span<double> z,
                      const SolveOptions& options = {});

    /// Takes new values for the same pattern, reusing what it can of the set-up. If the coarse
    /// levels were kept and then prove too slow, a solve rebuilds them.
    /// `values` may be the old array, changed in place; it must outlive the solver too.
    /// A separate matrix for the preconditioner stays as it is.
    void update_values(std::span<const double> values);
    /// The same for a complex matrix.
    void update_values(std::span<const std::complex<double>> values);
    /// The same for the options' `preconditioner_matrix`.
    void update_preconditioner_values(std::span<const double> values);

    [[nodiscard]] const SetupReport& setup() const;  ///< The method in use, and why.

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace wavelane
