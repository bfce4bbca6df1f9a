// The parts of a solver, and what they make possible, on several ranks.

#include "linalg/distributed_csr.hpp"
#include "mpi/ranks/dealt_matrix.hpp"

namespace wavelane::test {
namespace {

/// The first rank has none of them.
comm::Ownership without_first(GlobalIndex items) {
    const auto others = comm::Ownership::even(items, world().size() - 1);
    std::vector<GlobalIndex> counts{0};
    for (int rank = 1; rank < world().size(); ++rank) {
        counts.push_back(others.count(rank - 1));
    }
    return comm::Ownership(counts);
}

linalg::DistributedCsr deal(device::Executor& builder, const Rows& rows,
                            const comm::Ownership& of_rows, const comm::Ownership& of_columns) {
    const GlobalIndex first = of_rows.first(world().rank());
    const auto count = static_cast<Index>(of_rows.count(world().rank()));
    std::vector<linalg::Entry> entries;
    for (Index i = 0; i < count; ++i) {
        for (const auto& [j, value] : rows[first + i]) {
            entries.push_back({i, 0, j, value});
        }
    }
    return linalg::assemble({builder, world_communicator()}, {}, count, entries, of_columns);
}

void expect_rows(device::Executor& builder, const linalg::DistributedCsr& matrix,
                 const Rows& whole) {
    const LocalRows own = linalg::download_rows(builder, matrix.view().matrix, matrix.map);
    const auto ownership = comm::Ownership::gathered(world_communicator(), own.rows());
    EXPECT_EQ(ownership.total(), whole.size());
    const DealtMatrix expected(to_csr(whole), ownership);
    EXPECT_EQ(own.row_offsets, expected.rows.row_offsets);
    EXPECT_EQ(own.columns, expected.rows.columns);
    EXPECT_EQ(own.values, expected.rows.values);
}

TEST(OperatorsOnRanks, RectangularProductsAndTransposesAreThoseOfTheWhole) {
    // Small whole numbers make every sum exact.
    const auto scattered = [](Index rows, Index columns) {
        Rows result(rows);
        for (Index i = 0; i < rows; ++i) {
            for (Index k = 0; k < i % 6; ++k) {
                result[i][(7 * i + 11 * k * k) % columns] = 1 + (i + k) % 5;
            }
        }
        return result;
    };
    const Rows left = scattered(53, 41);
    const Rows right = scattered(41, 29);
    Rows product(left.size());
    for (std::size_t i = 0; i < left.size(); ++i) {
        for (const auto& [k, factor] : left[i]) {
            for (const auto& [j, value] : right[k]) {
                product[i][j] += factor * value;
            }
        }
    }
    for (const Device& device : rank_devices()) {
        device::Executor& builder = device::executor_of(device).builder();
        const auto inner = comm::Ownership::even(41, world().size());
        const linalg::DistributedCsr a = deal(builder, left, without_first(53), inner);
        const linalg::DistributedCsr b = deal(builder, right, inner, without_first(29));
        expect_rows(builder, linalg::multiply(builder, a.view(), b.view()), product);
        expect_rows(builder, linalg::transpose(builder, a.view()), transposed(left, 41));
        expect_rows(builder, linalg::transpose(builder, b.view()), transposed(right, 29));
    }
}

/// Solves for the b of an x with a mean of zero, and returns the iterations.
int expect_finds(Solver& solver, const DealtMatrix& dealt, const Rows& rows,
                 const SolveOptions& options = {}) {
    const Vector exact = without_means({static_cast<Index>(std::lround(std::sqrt(rows.size())))});
    Vector x(dealt.rows.rows());
    const SolveReport report = solver.solve(
        dealt.part({dealt.whole.rows(), 1, multiply(to_csr(rows), exact)}).values, x, options);
    EXPECT_TRUE(report.converged()) << report.diagnosis;
    EXPECT_LE(deviation(world_communicator().concatenate<double>(x), exact), 1e-5)
        << solver.setup().specification;
    return report.iterations;
}

/// Each rank gathers x, and keeps its rows of the product.
MatrixFunction shared_function(const DealtMatrix& dealt) {
    const auto share = [&dealt](const MatrixFunction::Product& product) {
        return [&dealt, product](std::span<const double> x, std::span<double> y) {
            Vectors whole{dealt.whole.rows(), 1, Vector(dealt.whole.rows())};
            product(world_communicator().concatenate(x), whole.values);
            std::ranges::copy(dealt.part(whole).values, y.begin());
        };
    };
    const MatrixFunction whole = function_of(dealt.whole);
    return {dealt.rows.rows(), share(whole.multiply), share(whole.multiply_transposed)};
}

/// Enough for every rank to keep its rows.
Index side_for_all_ranks() {
    return static_cast<Index>(std::sqrt(1100 * world().size()));
}

TEST(OperatorsOnRanks, EachMethodSolvesBothWays) {
    const Rows flow = flow_grid(side_for_all_ranks(), 0.1);
    const DealtMatrix dealt(to_csr(flow));
    const Rows still = flow_grid(side_for_all_ranks(), 0);
    const DealtMatrix symmetric(to_csr(still));
    for (const Device& device : rank_devices()) {
        for (const SolverOptions& options :
             {SolverOptions{Method::gmres}, SolverOptions{Method::bicgstab},
              SolverOptions{Method::gmres, Preconditioner::lu}}) {
            Solver solver(dealt.rows.view(), options, device);
            const int forth = expect_finds(solver, dealt, flow);
            EXPECT_LE(expect_finds(solver, dealt, transposed(flow), {.transpose = true}),
                      forth + 4);
        }
        Solver solver(symmetric.rows.view(), {Method::minres}, device);
        EXPECT_LE(expect_finds(solver, symmetric, still), 25);
    }
}

TEST(OperatorsOnRanks, AFunctionAndASeparateMatrixStayWhereTheyAre) {
    const Rows rows = flow_grid(30, 0.05);
    for (const comm::Ownership& ownership :
         {comm::Ownership::even(900, world().size()), without_first(900)}) {
        const DealtMatrix dealt(to_csr(rows), ownership);
        const DealtMatrix likeness(to_csr(flow_grid(30, 0)), ownership);
        const SolverOptions options{.preconditioner_matrix = likeness.rows.view()};
        for (const Device& device : rank_devices()) {
            Solver stored(dealt.rows.view(), options, device);
            Solver unstored(shared_function(dealt), options, device);
            for (Solver* solver : {&stored, &unstored}) {
                EXPECT_LE(expect_finds(*solver, dealt, rows), 30);
                solver->update_preconditioner_values(dealt.rows.values);
                EXPECT_LE(expect_finds(*solver, dealt, transposed(rows), {.transpose = true}), 30);
            }
        }
        EXPECT_THROW(Solver(shared_function(dealt), {Method::direct}, rank_devices().front()),
                     InputError);
    }
}

TEST(OperatorsOnRanks, ANullSpaceMovesWithTheRows) {
    const Rows rows = neumann_grid(side_for_all_ranks());
    const auto size = static_cast<Index>(rows.size());
    const DealtMatrix dealt(to_csr(rows), without_first(size));
    Solver solver(dealt.rows.view(), {.nullspace = dealt.part({size, 1, Vector(size, 1)})},
                  rank_devices().front());
    expect_finds(solver, dealt, rows);
    EXPECT_THAT(solver.setup().reason, testing::HasSubstr("null space was given"));
}

TEST(OperatorsOnRanks, AllStopWhenOneRunsOutOfTimeOrAsksForOtherOptions) {
    const DealtMatrix dealt(to_csr(flow_grid(side_for_all_ranks(), 0)));
    Solver solver(dealt.rows.view(), {}, rank_devices().front());
    const Vector b(dealt.rows.rows(), 1);
    Vector x(b.size());
    const bool last = world().rank() + 1 == world().size();
    EXPECT_EQ(solver.solve(b, x, {.time_limit = last ? 1e-9 : 1e3}).status, Status::time_limit);
    EXPECT_THROW(solver.solve(b, x, {.transpose = last}), InputError);
}

}  // namespace
}  // namespace wavelane::test
