#include "solver/coupled_fixture.hpp"

namespace wavelane::test {
namespace {

constexpr Index plate_side = 30;

CoupledSystem single_field(Rows rows) {
    std::vector<int> fields(rows.size());
    return {std::move(rows), std::move(fields)};
}

/// Sources to the ground, ties, and points that hang between two others.
CoupledSystem with_eliminable_constraints(Rows rows) {
    CoupledSystem system = single_field(std::move(rows));
    for (Index i = 0; i + 100 < plate_side * plate_side; i += 41) {
        system.add_constraint({{i, 1e3}});
        system.add_constraint({{i + 1, 1}, {i + 60, -1}});
        system.add_constraint({{i + 2, -0.5}, {i + 3, 1}, {i + 60, -0.5}});
    }
    return system;
}

std::map<Index, double> mean_of(Index first, Index end) {
    std::map<Index, double> row;
    for (Index i = first; i < end; ++i) {
        row[i] = 1.0 / (end - first);
    }
    return row;
}

}  // namespace

class Constraints : public CoupledTest {};
WAVELANE_TEST_ON_EVERY_DEVICE(Constraints);

TEST_P(Constraints, EliminationTakesAboutTheIterationsOfTheSystemWithout) {
    const int without = expect_finds(flow_grid(plate_side, 0), multigrid_cg).report.iterations;
    for (const unsigned seed : {1, 2}) {
        const Solved solved =
            expect_quick(with_eliminable_constraints(flow_grid(plate_side, 0)).shuffled(seed),
                         with_schur, "projected-cg(schur(elimination, amg(", 2 * without);
        EXPECT_EQ(solved.setup.structure, "60 constraints that can be eliminated");
    }
}

TEST_P(Constraints, AMeanValueHoldsAMatrixThatFloats) {
    CoupledSystem system = single_field(neumann_grid(plate_side));
    system.add_constraint(mean_of(0, plate_side * plate_side));
    const Solved solved = expect_quick(system, with_schur, "projected-cg(schur(amg(", 25);
    EXPECT_EQ(solved.setup.structure, "a border of 1 constraint row");
    expect_fields_right(system, {});
}

TEST_P(Constraints, BothKindsMayComeTogetherInAFlowAndItsTranspose) {
    CoupledSystem system = with_eliminable_constraints(flow_grid(plate_side, 1));
    system.add_constraint(mean_of(0, 500));
    system.add_constraint(mean_of(300, 900));
    for (const bool transpose : {false, true}) {
        expect_quick(system.in_units(-1, 1),
                     {.preconditioner = Preconditioner::schur, .transpose = transpose},
                     "schur(schur(elimination, amg(", 30);
    }
}

TEST_P(Constraints, OverlappingOnesGetASchurComplement) {
    CoupledSystem system = single_field(flow_grid(plate_side, 0));
    // As in a mortar method, each constraint is an average over neighbouring ties.
    for (Index i = 1; i + 1 < plate_side; ++i) {
        std::map<Index, double> row;
        for (const Index k : {i - 1, i, i + 1}) {
            row[5 * plate_side + k] = k == i ? 4 : 1;
            row[20 * plate_side + k] = k == i ? -4 : -1;
        }
        system.add_constraint(row);
    }
    expect_quick(system, with_schur, "mass(", 50);
}

TEST_P(Constraints, AnIndefiniteMatrixBehindThemIsStillSolved) {
    expect_fields_right(with_eliminable_constraints(shifted(flow_grid(plate_side, 0), -0.3)), {});
}

TEST_P(Constraints, ASolidIsFoundBehindThem) {
    CoupledSystem system = solid_cube(6);
    const Index last = system.size() - 3;
    for (Index i = 0; i < 21; ++i) {
        system.add_constraint({{last - 21 + i, 1}, {last + i % 3, -1}});
    }
    expect_quick(system, with_schur, "components=separate", 60);
}

}  // namespace wavelane::test
