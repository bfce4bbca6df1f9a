#include "trial.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <numeric>
#include <stdexcept>
#include <system_error>

#include "wavelane/problem.hpp"

namespace wavelane::bench {
namespace {

class ScratchFolder {
public:
    ScratchFolder() : path_(std::filesystem::temp_directory_path() / "wavelane-bench-XXXXXX") {
        if (mkdtemp(path_.data()) == nullptr) {
            throw std::system_error(errno, std::generic_category(), path_);
        }
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    [[nodiscard]] const std::string& path() const { return path_; }

private:
    std::string path_;
};

void run_process(std::vector<std::string> command) {
    std::vector<char*> argv(command.size() + 1);
    for (std::size_t i = 0; i < command.size(); ++i) {
        argv[i] = command[i].data();
    }
    pid_t child = 0;
    int status = 0;
    if (posix_spawn(&child, argv[0], nullptr, nullptr, argv.data(), environ) != 0 ||
        waitpid(child, &status, 0) != child || status != 0) {
        throw std::runtime_error(fmt::format("'{}' failed", fmt::join(command, " ")));
    }
}

std::vector<std::string> on_ranks(std::initializer_list<std::string> command) {
    std::vector<std::string> launch{
        MPIEXEC, "-n", std::to_string(cores),
        // As in a container: root, and cores that may be hardware threads.
        "--allow-run-as-root", "--use-hwthread-cpus",
        // Placed by the system as wavelane's threads are; one thread a rank; shared memory.
        "--bind-to", "none", "-x", "OMP_NUM_THREADS=1", "--mca", "btl", "self,vader"};
    launch.insert(launch.end(), command);
    return launch;
}

std::vector<double> row_sums(const CsrMatrix& matrix) {
    std::vector<double> sums(matrix.rows());
    for (Index row = 0; row < matrix.rows(); ++row) {
        sums[row] = std::accumulate(matrix.values.begin() + matrix.row_offsets[row],
                                    matrix.values.begin() + matrix.row_offsets[row + 1], 0.0);
    }
    return sums;
}

/// In extended precision, and with none of either solver's code.
double true_residual(const CsrMatrix& matrix, const std::vector<double>& b,
                     const std::vector<double>& x) {
    long double residual_squared = 0;
    long double b_squared = 0;
    for (Index row = 0; row < matrix.rows(); ++row) {
        long double difference = b[row];
        b_squared += difference * difference;
        for (Offset k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
            difference -= static_cast<long double>(matrix.values[k]) * x[matrix.columns[k]];
        }
        residual_squared += difference * difference;
    }
    return static_cast<double>(std::sqrt(residual_squared / b_squared));
}

void hand_over(const Problem& problem, const std::vector<double>& b, const Workspace& workspace) {
    const Shape shape{problem.matrix.rows(), problem.block_size, problem.near_nullspace.count};
    workspace.shape.write({&shape, 1});
    workspace.row_offsets.write(problem.matrix.row_offsets);
    workspace.columns.write(problem.matrix.columns);
    workspace.values.write(problem.matrix.values);
    workspace.near_nullspace.write(problem.near_nullspace.values);
    workspace.rhs.write(b);
}

void keep_better(std::optional<Run>& best, const Run& run) {
    if (!best || run.beats(*best)) {
        best = run;
    }
}

/// AMGCL's default finds no strong coupling in long rows. Without one it cannot follow anisotropy
/// or jumps, but may still win on rows of middling length and on small systems.
std::vector<std::string> amgcl_thresholds(const CsrMatrix& matrix) {
    const Offset mean_row_length = matrix.nonzeros() / std::max(matrix.rows(), 1);
    if (mean_row_length >= 20) {
        return {"0"};
    }
    if (mean_row_length >= 8 || matrix.rows() <= 50'000) {
        return {"0", "0.08"};
    }
    return {"0.08"};
}

}  // namespace

bool built_with_amgcl() {
    return !std::string_view(RUN_AMGCL).empty();
}

std::vector<const Run*> Trial::runs() const {
    std::vector<const Run*> present;
    for (const std::optional<Run>* run : {&wavelane, &hypre, &amgcl}) {
        if (*run) {
            present.push_back(&**run);
        }
    }
    return present;
}

Trial run_trial(const std::string& source, const TrialOptions& options) {
    const Problem problem = load_problem(source);
    const CsrMatrix& matrix = problem.matrix;
    if (matrix.rows() != matrix.column_count) {
        throw std::runtime_error(source + ": the matrix is not square");
    }
    const std::vector<double> b = row_sums(matrix);
    const ScratchFolder scratch;
    const Workspace workspace{scratch.path()};
    hand_over(problem, b, workspace);

    const auto run = [&](std::string_view solver, const std::string& setting,
                         const std::vector<std::string>& command) {
        workspace.solution.write({});
        run_process(command);
        return Run{solver, setting, workspace.measurement.read().front(),
                   true_residual(matrix, b, workspace.solution.read(0, matrix.rows()))};
    };
    Trial trial{source, matrix.rows(), matrix.nonzeros()};
    // The solvers take turns, so that a slow spell of the machine falls on all.
    for (int repeat = 0; repeat < options.repeats; ++repeat) {
        if (options.wavelane && options.on_ranks) {
            keep_better(trial.wavelane,
                        run(wavelane_name, "ranks", on_ranks({RUN_WAVELANE, scratch.path()})));
        } else if (options.wavelane) {
            keep_better(trial.wavelane,
                        run(wavelane_name, "defaults", {RUN_WAVELANE, scratch.path()}));
        }
        if (options.hypre) {
            keep_better(trial.hypre,
                        run(hypre_name, "standard", on_ranks({RUN_HYPRE, scratch.path(), "0"})));
            keep_better(trial.hypre,
                        run(hypre_name, "aggressive", on_ranks({RUN_HYPRE, scratch.path(), "1"})));
        }
        if (options.amgcl) {
            for (const std::string& threshold : amgcl_thresholds(matrix)) {
                for (const char* precision : {"double", "float"}) {
                    keep_better(trial.amgcl,
                                run(amgcl_name, fmt::format("{}, {}", precision, threshold),
                                    {RUN_AMGCL, scratch.path(), precision, threshold}));
                }
            }
        }
    }
    return trial;
}

}  // namespace wavelane::bench
