#include "solver/coupled_fixture.hpp"

namespace wavelane::test {
namespace {

/// The cube with rollers on two faces, whose normal components are eliminated.
CoupledSystem on_rollers(const CoupledSystem& cube) {
    return cube.selected(
        cube.rows_where([&](Index i) { return i % 3 == 2 || cube.points.column(i % 3)[i] > 0; }));
}

}  // namespace

class SeveralUnknownsToANode : public CoupledTest {};
WAVELANE_TEST_ON_EVERY_DEVICE(SeveralUnknownsToANode);

TEST_P(SeveralUnknownsToANode, ASolidIsFoundInAnyNumbering) {
    const CoupledSystem cube = solid_cube(7);
    const int usual = expect_quick(cube, multigrid_cg, "components=separate", 45).report.iterations;
    CoupledSystem sparser = cube;
    for (auto& row : sparser.rows) {
        std::erase_if(row, [](const auto& entry) { return std::fabs(entry.second) < 1e-14; });
    }
    for (const auto& [system, words] : {std::pair(sparser, "3 unknowns to a node;"),
                                        std::pair(cube.by_component(3), "by component"),
                                        std::pair(cube.shuffled(3), "no regular order"),
                                        std::pair(on_rollers(cube), "no regular order")}) {
        const Solved solved = expect_quick(system, multigrid_cg, "components=separate", usual + 8);
        EXPECT_THAT(solved.setup.structure, HasSubstr(words));
        EXPECT_THAT(solved.setup.fields, testing::IsEmpty());
    }
}

TEST_P(SeveralUnknownsToANode, AShuffledSolidIsMatchedFromAnyFirstNode) {
    const CoupledSystem cube = solid_cube(6);
    for (unsigned seed = 1; seed <= 1 + seeds(5); ++seed) {
        expect_quick(cube.shuffled(seed), multigrid_cg, "components=separate", 45);
    }
}

TEST_P(SeveralUnknownsToANode, CoordinatesServeWhereRollersHaveTakenComponents) {
    const CoupledSystem cube = solid_cube(7);
    const CoupledSystem system = on_rollers(cube);
    const Vectors of_nodes =
        cube.selected(cube.rows_where([](Index i) { return i % 3 == 0; })).points;
    SolverOptions options = multigrid_cg;
    options.multigrid.coordinates = of_nodes;
    const Solved whole = expect_fields_right(cube, options);
    for (const Vectors& coordinates : {of_nodes, system.points}) {
        options.multigrid.coordinates = coordinates;
        const Solved solved = expect_quick(system, options, "cg(amg(", whole.report.iterations + 3);
        // Six modes to an aggregate, of which an election may find one more or fewer.
        EXPECT_EQ(solved.setup.levels.at(1).rows % 6, 0);
        EXPECT_NEAR(solved.setup.levels.at(1).rows, whole.setup.levels.at(1).rows, 12);
        EXPECT_THAT(solved.setup.warnings, testing::IsEmpty());
    }
    options.multigrid.coordinates =
        cube.selected(cube.rows_where([](Index i) { return i % 3 == 0 && i > 5; })).points;
    const CsrMatrix matrix = to_csr(system.rows);
    EXPECT_THROW(Solver(matrix.view(), options, device()), InputError);
}

TEST_P(SeveralUnknownsToANode, AReservoirGetsCprInAnyNumbering) {
    const CoupledSystem reservoir = generated("reservoir3d:9", 2);
    std::vector<Index> swapped = reservoir.rows_where([](Index /*i*/) { return true; });
    std::ranges::transform(swapped, swapped.begin(), [](Index i) { return i ^ 1; });
    for (const CoupledSystem& system : {reservoir, reservoir.selected(swapped),
                                        reservoir.by_component(2), reservoir.shuffled(5)}) {
        const Solved solved =
            expect_quick(system.in_units(1, 1e6), {Method::bicgstab}, "cpr(amg(", 30, 1e-6);
        EXPECT_THAT(solved.setup.structure, HasSubstr("is like a pressure"));
        EXPECT_THAT(solved.setup.fields, testing::ElementsAre(729, 729));
    }
    expect_quick(reservoir, {.preconditioner = Preconditioner::cpr, .transpose = true}, "cpr(", 30);
}

TEST_P(SeveralUnknownsToANode, AReactingFlowGetsMultigridInBlocks) {
    const CoupledSystem flow = reacting_flow(24);
    for (const CoupledSystem& system : {flow, flow.by_component(3)}) {
        const Solved solved = expect_quick(system, {Method::bicgstab}, "amg(aggregation, ilu", 25);
        EXPECT_THAT(solved.setup.structure, HasSubstr("3 unknowns to a cell"));
    }
}

TEST_P(SeveralUnknownsToANode, NoneAreFoundInASingleField) {
    for (const char* source : {"brick3d:12", "fem2d:30", "fem3d:10", "convection2d:36",
                               "convection3d:12", "spline2d:36", "stretched2d:36"}) {
        const Problem problem = load_problem(source);
        const SolverOptions cheap{.preconditioner = Preconditioner::jacobi};
        EXPECT_EQ(Solver(problem.matrix.view(), cheap, device()).setup().structure, "") << source;
    }
}

}  // namespace wavelane::test
