#pragma once

#include "comm/ownership.hpp"
#include "mpi/ranks/world.hpp"
#include "support/model_problems.hpp"
#include "wavelane/wavelane.hpp"

namespace wavelane::test {

/// A whole matrix, of which this rank gives the rows that an ownership says.
class DealtMatrix {
public:
    DealtMatrix(CsrMatrix matrix, const comm::Ownership& ownership)
        : whole(std::move(matrix)),
          first_(ownership.first(world().rank())),
          end_(ownership.end(world().rank())) {
        const Offset start = whole.row_offsets[first_];
        for (GlobalIndex row = first_; row < end_; ++row) {
            rows.row_offsets.push_back(whole.row_offsets[row + 1] - start);
        }
        rows.columns.assign(whole.columns.begin() + start,
                            whole.columns.begin() + whole.row_offsets[end_]);
        rows.values.assign(whole.values.begin() + start,
                           whole.values.begin() + whole.row_offsets[end_]);
    }
    explicit DealtMatrix(const CsrMatrix& matrix, int block = 1)
        : DealtMatrix(matrix, comm::Ownership::even(matrix.rows(), world().size(), block)) {}

    /// This rank's part of vectors that have a value for every `block` rows.
    [[nodiscard]] Vectors part(const Vectors& vectors, int block = 1) const {
        Vectors own{rows.rows() / block, vectors.count, {}};
        for (Index k = 0; k < vectors.count; ++k) {
            const auto column = vectors.column(k).subspan(first_ / block, own.rows);
            own.values.insert(own.values.end(), column.begin(), column.end());
        }
        return own;
    }

    /// Solves for `count` right-hand sides, and checks each answer with the whole matrix.
    SolveReport expect_solves(Solver& solver, int count = 1) const {
        Vectors b{whole.rows(), count, {}};
        for (int k = 0; k < count; ++k) {
            const Vector column = multiply(whole, random_vector(whole.rows(), k + 1));
            b.values.insert(b.values.end(), column.begin(), column.end());
        }
        Vectors x{rows.rows(), count, Vector(Offset{rows.rows()} * count)};
        const std::vector<SolveReport> reports = solver.solve(part(b), x);
        for (int k = 0; k < count; ++k) {
            const double residual =
                relative_residual(whole, {b.column(k).begin(), b.column(k).end()},
                                  world_communicator().concatenate<double>(x.column(k)));
            EXPECT_TRUE(reports[k].converged()) << reports[k].diagnosis;
            EXPECT_LE(residual, 1e-8);
            EXPECT_NEAR(reports[k].residual, residual, 1e-11);
            EXPECT_EQ(world_communicator().largest(reports[k].iterations), reports[k].iterations);
        }
        return reports.front();
    }

    /// The same method must solve it as on one process, in about as many iterations.
    SetupReport expect_as_alone(const SolverOptions& options, const Device& device,
                                double growth = 1.2) const {
        SolverOptions own = options;
        MultigridOptions& multigrid = own.multigrid;
        multigrid.near_nullspace = part(multigrid.near_nullspace);
        multigrid.coordinates = part(multigrid.coordinates, std::max(multigrid.block_size, 1));
        Solver solver(rows.view(), own, device);
        const SolveReport report = expect_solves(solver);
        if (world().rank() + 1 == world().size()) {
            Solver alone(whole.view(), options, Device::open("cpu", {.threads = 1}));
            Vector x(whole.rows());
            const SolveReport expected =
                alone.solve(multiply(whole, random_vector(whole.rows(), 1)), x);
            EXPECT_LE(report.iterations, std::ceil(growth * expected.iterations));
            EXPECT_EQ(report.fallbacks.size(), expected.fallbacks.size());
            EXPECT_EQ(solver.setup().method, alone.setup().method);
            EXPECT_EQ(solver.setup().symmetric, alone.setup().symmetric);
        }
        return solver.setup();
    }

    /// Solves by multigrid CG for the b of a known x, and returns the reason for that method.
    [[nodiscard]] std::string expect_finds(const Vector& expected, const Device& device) const {
        Solver solver(rows.view(), {.preconditioner = Preconditioner::amg}, device);
        Vector x(rows.rows());
        const SolveReport report =
            solver.solve(part({whole.rows(), 1, multiply(whole, expected)}).values, x);
        const double error = deviation(world_communicator().concatenate<double>(x), expected);
        EXPECT_TRUE(report.converged()) << report.diagnosis;
        EXPECT_LE(error, std::min(1e-5, 100 * report.error_estimate));
        EXPECT_EQ(solver.setup().method, Method::cg);
        EXPECT_LE(report.iterations, 40);
        EXPECT_EQ(solver.setup().levels.at(0).ranks, world().size());
        return solver.setup().reason;
    }

    CsrMatrix whole;
    LocalRows rows;

private:
    GlobalIndex first_;
    GlobalIndex end_;
};

}  // namespace wavelane::test
