// Solves the system in a workspace with hypre's BoomerAMG-preconditioned CG.
// Usage: mpiexec -n RANKS run-hypre FOLDER AGGRESSIVE_LEVELS
#include <HYPRE.h>
#include <HYPRE_krylov.h>
#include <HYPRE_parcsr_ls.h>
#include <mpi.h>
#ifdef HYPRE_USING_CUDA
#include <cuda_runtime.h>
#endif

#include <algorithm>
#include <iostream>
#include <numeric>

#include "meters.hpp"
#include "workspace.hpp"

namespace wavelane::bench {
namespace {

#ifdef HYPRE_USING_CUDA
constexpr bool on_gpu = true;

/// hypre's own sparse products are quicker than cuSPARSE's, and its memory stays in CUDA's pool.
void start_device() {
    HYPRE_DeviceInitialize();
    HYPRE_SetMemoryLocation(HYPRE_MEMORY_DEVICE);
    HYPRE_SetExecutionPolicy(HYPRE_EXEC_DEVICE);
    HYPRE_SetSpGemmUseVendor(0);
    HYPRE_SetUseGpuRand(1);
    cudaMemPool_t pool = nullptr;
    std::uint64_t keep_everything = UINT64_MAX;
    cudaDeviceGetDefaultMemPool(&pool, 0);
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_everything);
}
void wait_for_device() {
    cudaDeviceSynchronize();
}
void move_to_device(HYPRE_IJMatrix matrix, HYPRE_IJVector rhs, HYPRE_IJVector solution) {
    HYPRE_IJMatrixMigrate(matrix, HYPRE_MEMORY_DEVICE);
    HYPRE_IJVectorMigrate(rhs, HYPRE_MEMORY_DEVICE);
    HYPRE_IJVectorMigrate(solution, HYPRE_MEMORY_DEVICE);
}
void move_to_host(HYPRE_IJVector solution) {
    HYPRE_IJVectorMigrate(solution, HYPRE_MEMORY_HOST);
}
#else
constexpr bool on_gpu = false;

void start_device() {}
void wait_for_device() {}
void move_to_device(HYPRE_IJMatrix /*matrix*/, HYPRE_IJVector /*rhs*/,
                    HYPRE_IJVector /*solution*/) {}
void move_to_host(HYPRE_IJVector /*solution*/) {}
#endif

struct RowRange {
    Index first;
    Index last;  ///< One past the end.

    [[nodiscard]] Index size() const { return last - first; }
    [[nodiscard]] std::vector<HYPRE_BigInt> numbers() const {
        std::vector<HYPRE_BigInt> all(size());
        std::iota(all.begin(), all.end(), first);
        return all;
    }
};

/// An equal share of the mesh nodes.
RowRange rows_of(int rank, int ranks, const Shape& shape) {
    const std::int64_t nodes = shape.rows / shape.block_size;
    const auto start = [&](int r) {
        return static_cast<Index>(nodes * r / ranks) * shape.block_size;
    };
    return {start(rank), start(rank + 1)};
}

/// Visits the rows a few at a time, so that the only whole copy of them is hypre's.
template <typename Visit>
void for_each_batch(const Workspace& workspace, RowRange rows, Visit visit) {
    constexpr Index batch_rows = 1024;
    for (Index first = rows.first; first < rows.last; first += batch_rows) {
        const RowRange batch{first, std::min(first + batch_rows, rows.last)};
        const std::vector<Offset> offsets = workspace.row_offsets.read(first, batch.last + 1);
        visit(batch, offsets, workspace.columns.read(offsets.front(), offsets.back()));
    }
}

/// With exact sizes hypre fills its final arrays directly, and builds no auxiliary matrix.
void reserve_rows(HYPRE_IJMatrix matrix, const Workspace& workspace, RowRange rows) {
    std::vector<HYPRE_Int> own(rows.size());
    std::vector<HYPRE_Int> foreign(rows.size());
    for_each_batch(workspace, rows, [&](RowRange batch, const auto& offsets, const auto& columns) {
        for (Index i = 0; i < batch.size(); ++i) {
            for (Offset k = offsets[i]; k < offsets[i + 1]; ++k) {
                const Index column = columns[k - offsets.front()];
                auto& counts = column >= rows.first && column < rows.last ? own : foreign;
                ++counts[batch.first - rows.first + i];
            }
        }
    });
    HYPRE_IJMatrixSetDiagOffdSizes(matrix, own.data(), foreign.data());
}

HYPRE_IJMatrix read_matrix(const Workspace& workspace, RowRange rows) {
    HYPRE_IJMatrix matrix = nullptr;
    HYPRE_IJMatrixCreate(MPI_COMM_WORLD, rows.first, rows.last - 1, rows.first, rows.last - 1,
                         &matrix);
    HYPRE_IJMatrixSetObjectType(matrix, HYPRE_PARCSR);
    reserve_rows(matrix, workspace, rows);
    HYPRE_IJMatrixInitialize_v2(matrix, HYPRE_MEMORY_HOST);
    for_each_batch(workspace, rows, [&](RowRange batch, const auto& offsets, const auto& columns) {
        std::vector<HYPRE_Int> lengths(batch.size());
        for (Index i = 0; i < batch.size(); ++i) {
            lengths[i] = static_cast<HYPRE_Int>(offsets[i + 1] - offsets[i]);
        }
        HYPRE_IJMatrixSetValues(matrix, batch.size(), lengths.data(), batch.numbers().data(),
                                columns.data(),
                                workspace.values.read(offsets.front(), offsets.back()).data());
    });
    HYPRE_IJMatrixAssemble(matrix);
    return matrix;
}

HYPRE_IJVector make_vector(RowRange rows, const std::vector<double>& values) {
    HYPRE_IJVector vector = nullptr;
    HYPRE_IJVectorCreate(MPI_COMM_WORLD, rows.first, rows.last - 1, &vector);
    HYPRE_IJVectorSetObjectType(vector, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize_v2(vector, HYPRE_MEMORY_HOST);
    HYPRE_IJVectorSetValues(vector, rows.size(), rows.numbers().data(), values.data());
    HYPRE_IJVectorAssemble(vector);
    return vector;
}

HYPRE_Solver make_multigrid(const Shape& shape, int aggressive_levels) {
    constexpr int hmis_coarsening = 10;
    constexpr int extended_plus_i_interpolation = 6;
    HYPRE_Solver amg = nullptr;
    HYPRE_BoomerAMGCreate(&amg);
    HYPRE_BoomerAMGSetCoarsenType(amg, hmis_coarsening);
    HYPRE_BoomerAMGSetInterpType(amg, extended_plus_i_interpolation);
    HYPRE_BoomerAMGSetPMaxElmts(amg, 4);
    HYPRE_BoomerAMGSetAggNumLevels(amg, aggressive_levels);
    HYPRE_BoomerAMGSetNumFunctions(amg, shape.block_size);
    HYPRE_BoomerAMGSetStrongThreshold(amg, shape.block_size > 1 ? 0.5 : 0.25);
    if (on_gpu) {
        // A GPU has neither HMIS nor a quick Gauss-Seidel. Plain Jacobi diverges on a solid.
        constexpr int pmis_coarsening = 8;
        constexpr int jacobi = 7;
        constexpr int l1_jacobi = 18;
        constexpr int two_stage_extended_interpolation = 5;
        HYPRE_BoomerAMGSetCoarsenType(amg, pmis_coarsening);
        HYPRE_BoomerAMGSetRelaxType(amg, shape.block_size > 1 ? l1_jacobi : jacobi);
        HYPRE_BoomerAMGSetRelaxWt(amg, shape.block_size > 1 ? 1 : 0.85);
        HYPRE_BoomerAMGSetAggInterpType(amg, two_stage_extended_interpolation);
        HYPRE_BoomerAMGSetKeepTranspose(amg, 1);
    }
    HYPRE_BoomerAMGSetMaxIter(amg, 1);
    HYPRE_BoomerAMGSetTol(amg, 0);
    return amg;
}

HYPRE_Solver make_cg(HYPRE_Solver amg) {
    HYPRE_Solver cg = nullptr;
    HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &cg);
    HYPRE_ParCSRPCGSetTol(cg, tolerance);
    HYPRE_ParCSRPCGSetTwoNorm(cg, 1);
    HYPRE_ParCSRPCGSetMaxIter(cg, 2000);
    HYPRE_ParCSRPCGSetPrecond(cg, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg);
    return cg;
}

/// From when all ranks start until the last one ends.
template <typename Work>
double seconds_on_all_ranks(Work work) {
    MPI_Barrier(MPI_COMM_WORLD);
    return seconds_of([&] {
        work();
        wait_for_device();
        MPI_Barrier(MPI_COMM_WORLD);
    });
}

std::int64_t peak_bytes_of_all_ranks() {
    std::int64_t bytes = peak_resident_bytes();
    MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    return bytes;
}

// hypre's return codes are not looked at: the benchmark checks the answer itself.
void run(const Workspace& workspace, int aggressive_levels) {
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    Measurement measured{.idle_bytes = peak_bytes_of_all_ranks()};

    const Shape shape = workspace.shape.read().front();
    const RowRange rows = rows_of(rank, ranks, shape);
    HYPRE_IJMatrix matrix = read_matrix(workspace, rows);
    HYPRE_IJVector rhs = make_vector(rows, workspace.rhs.read(rows.first, rows.last));
    HYPRE_IJVector solution = make_vector(rows, std::vector<double>(rows.size()));
    measured.upload_seconds = seconds_on_all_ranks([&] { move_to_device(matrix, rhs, solution); });
    HYPRE_ParCSRMatrix a = nullptr;
    HYPRE_ParVector b = nullptr;
    HYPRE_ParVector x = nullptr;
    HYPRE_IJMatrixGetObject(matrix, reinterpret_cast<void**>(&a));
    HYPRE_IJVectorGetObject(rhs, reinterpret_cast<void**>(&b));
    HYPRE_IJVectorGetObject(solution, reinterpret_cast<void**>(&x));

    // On a GPU, a first solve loads the kernels and fills the memory pool.
    for (int pass = 0; pass < (on_gpu ? 2 : 1); ++pass) {
        HYPRE_ParVectorSetConstantValues(x, 0);
        HYPRE_Solver amg = make_multigrid(shape, aggressive_levels);
        HYPRE_Solver cg = make_cg(amg);
        measured.setup_seconds = seconds_on_all_ranks([&] { HYPRE_ParCSRPCGSetup(cg, a, b, x); });
        measured.solve_seconds = seconds_on_all_ranks([&] { HYPRE_ParCSRPCGSolve(cg, a, b, x); });
        measured.peak_bytes = peak_bytes_of_all_ranks();
        HYPRE_Int iterations = 0;
        HYPRE_ParCSRPCGGetNumIterations(cg, &iterations);
        measured.iterations = iterations;
        HYPRE_ParCSRPCGDestroy(cg);
        HYPRE_BoomerAMGDestroy(amg);
    }

    move_to_host(solution);
    std::vector<double> answer(rows.size());
    HYPRE_IJVectorGetValues(solution, rows.size(), rows.numbers().data(), answer.data());
    for (int turn = 0; turn < ranks; ++turn) {
        if (turn == rank) {
            workspace.solution.append(answer);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (rank == 0) {
        workspace.measurement.write({&measured, 1});
    }

    HYPRE_IJVectorDestroy(solution);
    HYPRE_IJVectorDestroy(rhs);
    HYPRE_IJMatrixDestroy(matrix);
}

}  // namespace
}  // namespace wavelane::bench

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    HYPRE_Init();
    wavelane::bench::start_device();
    try {
        const std::vector<std::string> arguments(argv + 1, argv + argc);
        wavelane::bench::run({arguments.at(0)}, std::stoi(arguments.at(1)));
    } catch (const std::exception& error) {
        std::cerr << "run-hypre: " << error.what() << '\n';
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    HYPRE_Finalize();
    MPI_Finalize();
}
