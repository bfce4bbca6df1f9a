#include <gmock/gmock.h>

#include "mpi/ranks/dealt_matrix.hpp"
#include "support/coupled_systems.hpp"

namespace wavelane::test {
namespace {

/// Each rank gives an even share of the rows. Every field must be right, by a solver with that
/// part.
void expect_fields_right(const CoupledSystem& system, SolverOptions options, const char* part,
                         int most_iterations, bool gives_fields = false, double growth = 1) {
    SCOPED_TRACE(part);
    const DealtMatrix dealt(to_csr(system.rows));
    const auto own = [&](const Vector& whole) {
        return dealt.part({system.size(), 1, whole}).values;
    };
    if (gives_fields) {
        const Vector fields = own({system.fields.begin(), system.fields.end()});
        options.fields.assign(fields.begin(), fields.end());
    }
    options.multigrid.coordinates = dealt.part(options.multigrid.coordinates);
    Solver solver(dealt.rows.view(), options, rank_devices().back());
    const Vector exact = system.solution(growth);
    for (const bool transpose : {false, true}) {
        // In the transpose, the rounding of b would hide a field that is so small.
        if (transpose && growth < 1) {
            continue;
        }
        const Vector b = multiply(
            transpose && !solver.setup().symmetric ? to_csr(transposed(system.rows)) : dealt.whole,
            exact);
        Vector x(dealt.rows.rows());
        const SolveReport report = solver.solve(own(b), x, {.transpose = transpose});
        EXPECT_TRUE(report.converged()) << report.diagnosis;
        EXPECT_LE(system.error(world_communicator().concatenate<double>(x), exact), 1e-5);
        EXPECT_LE(report.iterations, most_iterations) << solver.setup().structure;
        EXPECT_THAT(report.fallbacks, testing::IsEmpty());
    }
    EXPECT_THAT(solver.setup().specification, testing::HasSubstr(part));
}

const SolverOptions with_schur{.preconditioner = Preconditioner::schur};

TEST(SharedCoupledSystems, SaddlePointsAreFoundAndSolved) {
    expect_fields_right(BoxFlow{.nx = 60, .ny = 60}.system(), with_schur, "mass(", 45);
    expect_fields_right(BoxFlow{.nx = 60, .ny = 60, .wind = 0.5}.system().shuffled(1), with_schur,
                        "commutator(", 70, true);
    expect_fields_right(BoxFlow{.nx = 60, .ny = 60, .permeability = 5}.system().in_units(-1, 1),
                        with_schur, "mass(amg(", 45, true);
    expect_fields_right(generated("darcy3d:14", 4), with_schur, "laplacian(", 50);
}

TEST(SharedCoupledSystems, ConstraintsOnOneRankReachAllOthers) {
    constexpr Index size = 100 * 100;
    CoupledSystem system{neumann_grid(100), std::vector<int>(size)};
    std::map<Index, double> mean;
    for (Index i = 0; i < size; ++i) {
        mean[i] = 1.0 / size;
    }
    for (Index i = 0; i < size / 2; i += 211) {
        system.add_constraint({{i, 1}, {size - 1 - i, -1}});
    }
    system.add_constraint(mean);
    expect_fields_right(system, with_schur, "schur(schur(elimination, amg(", 30);
}

TEST(SharedCoupledSystems, NodesMayBeSplitBetweenRanks) {
    const CoupledSystem cube = solid_cube(9);
    SolverOptions options{Method::cg, Preconditioner::amg};
    expect_fields_right(cube, options, "components=separate", 60);
    expect_fields_right(cube.shuffled(2), options, "components=separate", 65);
    options.multigrid.coordinates = cube.points;
    expect_fields_right(cube, options, "chebyshev, precision", 30);
    expect_fields_right(generated("reservoir3d:14", 2), {Method::bicgstab}, "cpr(", 50);
}

TEST(SharedCoupledSystems, RepartitioningKeepsTheUnknownsOfACellTogether) {
    const CoupledSystem reservoir = generated("reservoir3d:16", 2);
    expect_fields_right(reservoir.shuffled(1), {Method::bicgstab}, "cpr(", 50);
    expect_fields_right(reservoir.by_component(2), {Method::bicgstab}, "cpr(", 50);
}

TEST(SharedCoupledSystems, ATraceSpeciesIsRightOnAnyRank) {
    constexpr double share = 1e-40;
    const CoupledSystem species = TraceSpecies{.back = 0.5, .side = 60}.system(share);
    for (const CoupledSystem& system : {species.shuffled(1), species.by_component(2)}) {
        expect_fields_right(system, {.preconditioner = Preconditioner::amg}, "amg(", 80, false,
                            share);
    }
    expect_fields_right(short_step_of_species(60, 0).shuffled(2), {}, "jacobi", 20, false, 1e-5);
}

void expect_species_right(const CoupledSystem& system, int jacobi_sweeps) {
    const DealtMatrix dealt(to_csr(system.rows));
    const Vector b = RemoteProduct::source(system);
    Solver solver(dealt.rows.view(), {.preconditioner = Preconditioner::jacobi},
                  rank_devices().back());
    Vector x(dealt.rows.rows());
    EXPECT_TRUE(solver.solve(dealt.part({system.size(), 1, b}).values, x).converged());
    EXPECT_LE(system.error(world_communicator().concatenate<double>(x),
                           by_jacobi(system, b, jacobi_sweeps)),
              1e-5);
}

TEST(SharedCoupledSystems, AProductOfADecayedSpeciesIsRightOnAnyRank) {
    for (const RemoteProduct& kind :
         {RemoteProduct{.back = 0.2, .wind = 0.5}, RemoteProduct{.mobility = 0}}) {
        expect_species_right(kind.system().shuffled(1), 300);
        expect_species_right(kind.system().by_component(2), 300);
    }
}

TEST(SharedCoupledSystems, ALongDecayIsFollowedAcrossRanks) {
    for (const double back : {0.0, 1.0}) {
        const SpeciesChain chain{.species = 3, .lines = 100, .step = 0.1, .back = back};
        expect_species_right(chain.system(), SpeciesChain::jacobi_sweeps);
        expect_species_right(chain.system().shuffled(1), SpeciesChain::jacobi_sweeps);
    }
}

}  // namespace
}  // namespace wavelane::test
