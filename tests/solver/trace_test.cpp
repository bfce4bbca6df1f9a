#include "solver/coupled_fixture.hpp"

namespace wavelane::test {
namespace {

/// Adds a field that diffuses and decays on a grid, and returns its first row.
Index add_species(CoupledSystem& system, int field, Index side) {
    const Index first = system.size();
    for (const std::map<Index, double>& scalar : shifted(flow_grid(side, 0), 1)) {
        const Index row = system.add_row(field);
        for (const auto& [cell, value] : scalar) {
            system.rows[row][first + cell] = value;
        }
    }
    return first;
}

Vector source_in_first_field(const CoupledSystem& system) {
    return tabulate(system.size(),
                    [&](Index i) { return system.fields[i] == 0 ? 2 + kernels::noise(i + 1) : 0; });
}

}  // namespace

class TraceFields : public CoupledTest {
protected:
    static void expect_right(const CoupledSystem& system, const Vector& b,
                             const SolverOptions& options = {}) {
        const Solved solved = solve(to_csr(system.rows), b, options);
        EXPECT_TRUE(solved.report.converged()) << solved.report.diagnosis;
        EXPECT_LE(system.error(solved.x, by_jacobi(system, b)), 1e-5) << solved.setup.specification;
    }
};
WAVELANE_TEST_ON_EVERY_DEVICE(TraceFields);

TEST_P(TraceFields, ATraceSpeciesIsRightToItsOwnSize) {
    constexpr Index side = 30;
    constexpr Index cells = side * side;
    for (const double coupling : {1e-4, 1e-7, 1e-12}) {
        for (const bool by_species : {false, true}) {
            SCOPED_TRACE(coupling);
            // A time step in which the second species is made from the first, and only from that.
            const auto unknown = [=](Index cell, int species) {
                return by_species ? species * cells + cell : 2 * cell + species;
            };
            const Rows grid = flow_grid(side, 0);
            Rows rows(2 * cells);
            Vector b(rows.size());
            for (Index i = 0; i < cells; ++i) {
                for (const auto& [j, value] : grid[i]) {
                    rows[unknown(i, 0)][unknown(j, 0)] = 0.01 * value + (i == j ? 1 : 0);
                    rows[unknown(i, 1)][unknown(j, 1)] = value + (i == j ? 1 : 0);
                }
                rows[unknown(i, 1)][unknown(i, 0)] = -coupling;
                b[unknown(i, 0)] = 2 + kernels::noise(i + 1);
            }
            const Solved solved = solve(to_csr(rows), b);
            EXPECT_TRUE(solved.report.converged()) << solved.report.diagnosis;
            EXPECT_THAT(solved.setup.fields, testing::ElementsAre(cells, cells));
            // Its own equations, scaled to one, have a condition number under ten.
            const auto of = [&](int species, double scale) {
                return tabulate(cells,
                                [&](Index i) { return scale * solved.x[unknown(i, species)]; });
            };
            EXPECT_LE(deviation(multiply(to_csr(shifted(grid, 1)), of(1, 1 / coupling)), of(0, 1)),
                      1e-5);
        }
    }
}

TEST_P(TraceFields, TraceSpeciesAreRightInAnyNumbering) {
    unsigned seed = 0;
    for (const double coupling : {1e-3, 1e-7, 1e-11}) {
        for (const TraceSpecies& kind :
             {TraceSpecies{}, TraceSpecies{.back = coupling}, TraceSpecies{.back = 0.5},
              TraceSpecies{.wind = 30}, TraceSpecies{.mobility = 0}}) {
            SCOPED_TRACE(testing::Message() << "case " << ++seed);
            const CoupledSystem system = kind.system(coupling).shuffled(seed);
            for (const Preconditioner chosen : {Preconditioner::automatic, Preconditioner::amg}) {
                expect_fields_right(system, {.preconditioner = chosen}, coupling);
            }
        }
    }
}

TEST_P(TraceFields, ATraceSpeciesIsRightAroundAPointSource) {
    const CoupledSystem system = TraceSpecies{}.system(1e-7).shuffled(1);
    Vector b(system.size());
    b[std::ranges::find(system.fields, 0) - system.fields.begin()] = 1;
    expect_right(system, b);
}

TEST_P(TraceFields, ATraceSpeciesIsRightThoughMadeInOnePlaceOrGuessedAsZero) {
    CoupledSystem system = TraceSpecies{}.system(1e-9);
    for (Index second = 1; second < system.size(); second += 2) {
        if (second > 60) {
            system.rows[second].erase(second - 1);
        }
    }
    system = system.shuffled(2);
    expect_fields_right(system, {}, 1e-9);

    const CsrMatrix matrix = to_csr(system.rows);
    const Vector exact = system.solution(1e-9);
    Vector x =
        tabulate(system.size(), [&](Index i) { return system.fields[i] == 0 ? exact[i] : 0; });
    EXPECT_TRUE(Solver(matrix.view(), {}, device()).solve(multiply(matrix, exact), x).converged());
    EXPECT_LE(system.error(x, exact), 1e-5);
}

TEST_P(TraceFields, ATraceSpeciesIsRightFarBelowTheOthersRounding) {
    for (const Preconditioner chosen : {Preconditioner::automatic, Preconditioner::amg}) {
        for (const double share : {1e-20, 1e-40, 1e-200}) {
            SCOPED_TRACE(share);
            const CoupledSystem system = TraceSpecies{.back = 0.5}.system(share).shuffled(3);
            expect_fields_right(system, {.preconditioner = chosen}, share);
            expect_fields_right(system, {.preconditioner = chosen, .fields = system.fields}, share);
        }
        // A species that is absent must not be chased.
        const CoupledSystem absent = TraceSpecies{.back = 0.5}.system(0).shuffled(3);
        const CsrMatrix matrix = to_csr(absent.rows);
        const Solved solved =
            solve(matrix, multiply(matrix, absent.solution(0)), {.preconditioner = chosen});
        EXPECT_TRUE(solved.report.converged()) << solved.report.diagnosis;
        EXPECT_LE(deviation(solved.x, absent.solution(0)), 1e-6);
        EXPECT_LE(solved.report.iterations, 40);
    }
}

TEST_P(TraceFields, AFunctionsTraceSpeciesIsRightWithOrWithoutALikeness) {
    for (const double share : {1e-7, 1e-30}) {
        SCOPED_TRACE(share);
        const CoupledSystem system = TraceSpecies{.back = 0.5}.system(share).shuffled(4);
        const CsrMatrix matrix = to_csr(system.rows);
        const CsrMatrix adjoint = to_csr(transposed(system.rows));
        const CsrMatrix uncoupled = to_csr(TraceSpecies{}.system(0).shuffled(4).rows);
        const Vector b = source_in_first_field(system);
        const Vector exact = by_jacobi(system, b);
        for (const SolverOptions& options :
             {SolverOptions{}, SolverOptions{.preconditioner_matrix = uncoupled.view()}}) {
            for (const bool transpose : {false, true}) {
                Solver solver(function_of(transpose ? adjoint : matrix), options, device());
                Vector x(b.size());
                const SolveReport report = solver.solve(b, x, {.transpose = transpose});
                EXPECT_TRUE(report.converged()) << report.diagnosis;
                EXPECT_LE(system.error(x, exact), 1e-5) << solver.setup().specification;
            }
        }
    }
}

TEST_P(TraceFields, ATraceSpeciesIsRightBesideAFlow) {
    constexpr Index side = 24;
    for (const double share : {1e-8, 1e-30}) {
        CoupledSystem system = BoxFlow{}.system();
        const Index first = add_species(system, 2, side);
        Vector exact = system.solution();
        for (Index i = first; i < system.size(); ++i) {
            system.rows[i][i - first] = share;
            exact[i] *= share;
        }
        const CsrMatrix matrix = to_csr(system.rows);
        // A guess that has all but the species must not pass.
        Vector x = tabulate(system.size(), [&](Index i) { return i < first ? exact[i] : 0; });
        EXPECT_TRUE(Solver(matrix.view(), with_schur, device())
                        .solve(multiply(matrix, exact), x)
                        .converged());
        EXPECT_LE(system.error(x, exact), 1e-5) << share;
    }
}

TEST_P(TraceFields, ASmallFieldIsRightThoughAllCouplingsAreStrong) {
    constexpr Index side = 24;
    for (const double exchange : {0.0, 0.4}) {
        CoupledSystem system;
        add_species(system, 0, side);
        const Index first = add_species(system, 1, side);
        for (Index cell = 0; cell < first && exchange > 0; ++cell) {
            system.rows[cell][first + cell] = system.rows[first + cell][cell] = -exchange;
        }
        for (const Preconditioner chosen : {Preconditioner::jacobi, Preconditioner::amg}) {
            expect_fields_right(system.shuffled(5), {.preconditioner = chosen}, 1e-7);
        }
    }
}

TEST_P(TraceFields, ASpeciesIsRightThoughMadeWhereTheOtherHasDecayed) {
    unsigned seed = 0;
    for (const RemoteProduct& kind :
         {RemoteProduct{}, RemoteProduct{.back = 0.2}, RemoteProduct{.back = 3},
          RemoteProduct{.back = 0.2, .wind = 0.5}, RemoteProduct{.back = -1},
          RemoteProduct{.mobility = 0}, RemoteProduct{.back = 0.2, .mobility = 0}}) {
        SCOPED_TRACE(testing::Message() << "case " << ++seed);
        const CoupledSystem system = kind.system().shuffled(seed);
        const Vector b = RemoteProduct::source(system);
        for (const Preconditioner chosen : {Preconditioner::jacobi, Preconditioner::amg}) {
            expect_right(system, b, {.preconditioner = chosen});
        }
    }
    const CoupledSystem system = RemoteProduct{.back = 0.2}.system().shuffled(seed);
    const CsrMatrix matrix = to_csr(system.rows);
    const Vector b = RemoteProduct::source(system);
    Vector x(b.size());
    EXPECT_TRUE(Solver(function_of(matrix), {}, device()).solve(b, x).converged());
    EXPECT_LE(system.error(x, by_jacobi(system, b)), 1e-5);
}

TEST_P(TraceFields, AnImmobileTraceIsRightThoughFewOfItsValuesAreAlike) {
    // Along a line, each hundredfold fall takes five cells.
    constexpr Index cells = 400;
    constexpr Index first_of_zone = 30;
    for (const double rate : {1e-3, 1e-12}) {
        SCOPED_TRACE(rate);
        CoupledSystem system;
        for (Index cell = 0; cell < cells; ++cell) {
            const Index parent = system.add_row(0);
            system.rows[parent][parent] = cell == 0 ? 2 * RemoteProduct::inlet : 3;
            if (cell > 0) {
                system.rows[parent][parent - 2] = system.rows[parent - 2][parent] = -1;
            }
            const Index product = system.add_row(1);
            system.rows[product][product] = 1;
            if (cell >= first_of_zone && cell < 2 * first_of_zone) {
                system.rows[product][parent] = -rate;
            }
        }
        system = system.shuffled(9);
        for (const Preconditioner chosen : {Preconditioner::jacobi, Preconditioner::amg}) {
            expect_right(system, RemoteProduct::source(system), {.preconditioner = chosen});
        }
    }
}

TEST_P(TraceFields, EveryMemberOfADecayChainIsRight) {
    constexpr Index side = 12;
    constexpr int members = 14;
    CoupledSystem chain;
    for (int member = 0; member < members; ++member) {
        const Index first = add_species(chain, member, side);
        for (Index i = first; i < chain.size() && member > 0; ++i) {
            chain.rows[i][i - side * side] = -1e-4;
        }
    }
    chain = chain.shuffled(6);
    expect_right(chain, source_in_first_field(chain), {.preconditioner = Preconditioner::amg});
}

TEST_P(TraceFields, ReversibleSpeciesAreRightInAVeryShortStep) {
    const CoupledSystem system = short_step_of_species(20, 1e-5).shuffled(8);
    expect_right(system, source_in_first_field(system));
}

TEST_P(TraceFields, AProductIsRightThoughUnevenCellsBalanceSomeOfItsReactions) {
    for (unsigned seed = 1; seed <= 4; ++seed) {
        SCOPED_TRACE(seed);
        CoupledSystem system = RemoteProduct{.back = 0.2}.system();
        for (Index i = 0; i < system.size(); ++i) {
            const double volume = 1.25 + 0.25 * kernels::noise(seed * system.size() + i / 2);
            for (auto& [column, value] : system.rows[i]) {
                value *= volume;
            }
        }
        system = system.shuffled(seed);
        expect_right(system, RemoteProduct::source(system),
                     {.preconditioner = Preconditioner::ilu});
    }
}

TEST_P(TraceFields, APenaltyInAStrongFlowIsNotTakenForAProduct) {
    constexpr Index side = 40;
    Rows penalised = flow_grid(side, 1000);
    Rows with_identity = penalised;
    Vector b(penalised.size(), 1);
    for (Index outlet = side - 1; outlet < side * side; outlet += side) {
        penalised[outlet][outlet] = 1e30;
        with_identity[outlet] = {{outlet, 1}};
        b[outlet] = 0;
    }
    const SolverOptions ilu{.preconditioner = Preconditioner::ilu};
    EXPECT_EQ(solve(to_csr(penalised), b, ilu).report.iterations,
              solve(to_csr(with_identity), b, ilu).report.iterations);
}

TEST_P(TraceFields, AnyChainOfSpeciesIsRightInAnyNumbering) {
    for (unsigned seed = 1; seed <= seeds(24); ++seed) {
        SCOPED_TRACE(seed);
        const SpeciesChain chain = SpeciesChain::random(seed);
        const CoupledSystem system = seed % 3 == 0 ? chain.system() : chain.system().shuffled(seed);
        const Vector b = SpeciesChain::source(system);
        const Vector exact = by_jacobi(system, b, SpeciesChain::jacobi_sweeps);
        const SolverOptions options =
            std::array{SolverOptions{}, SolverOptions{.preconditioner = Preconditioner::amg},
                       SolverOptions{.fields = system.fields},
                       SolverOptions{.preconditioner = Preconditioner::jacobi}}[seed % 4];
        const Solved solved = solve(to_csr(system.rows), b, options);
        EXPECT_TRUE(solved.report.converged()) << solved.report.diagnosis;
        EXPECT_LE(system.error(solved.x, exact), 1e-5) << solved.setup.specification;
    }
}

TEST_P(TraceFields, SpeciesAreRightThoughTheirMatrixIsThatOfOneQuantity) {
    // With equal rates at one wall, the two grids are the halves of one that is twice as long.
    const CoupledSystem system = SpeciesChain{.lines = 40, .back = 1}.system().shuffled(1);
    const CsrMatrix matrix = to_csr(system.rows);
    const Vector b = SpeciesChain::source(system);
    const Vector exact = by_jacobi(system, b, SpeciesChain::jacobi_sweeps);
    EXPECT_LE(system.error(solve(matrix, b).x, exact), 1e-5);
    Vector x(b.size());
    EXPECT_TRUE(Solver(function_of(matrix), {}, device()).solve(b, x).converged());
    EXPECT_LE(system.error(x, exact), 1e-5);
}

TEST_P(TraceFields, AChainOfRowsThatFixTheirValuesIsFollowedToItsEnd) {
    constexpr int members = 12;
    constexpr double rate = 1e-12;
    constexpr Index side = 6;
    CoupledSystem system;
    add_species(system, 0, side);
    for (int member = 1; member < members; ++member) {
        const Index row = system.add_row(member);
        system.rows[row] = {{row - 1, -rate}, {row, 1}};
    }
    expect_right(system, source_in_first_field(system));
}

TEST_P(TraceFields, ASmallDifferenceOfTwoSourcesIsRight) {
    constexpr Index side = 20;
    constexpr Index cells = side * side;
    constexpr double share = 1e-7;
    struct Kind {
        Index cells_of_product;
        double rate;
        double back;  ///< The matrix is symmetric, or row scales make it so, or neither.
    };
    for (const Kind kind : {Kind{cells, 0.5, 0.5}, Kind{cells, 0.5, 0.1}, Kind{cells, 0.5, 0},
                            Kind{1, 0.5, 0.5}, Kind{1, 1e-12, 0}}) {
        SCOPED_TRACE(testing::Message() << kind.cells_of_product << " cells, back " << kind.back);
        CoupledSystem system;
        add_species(system, 0, side);
        add_species(system, 1, side);
        if (kind.cells_of_product == cells) {
            add_species(system, 2, side);
        } else {
            system.rows[system.add_row(2)][2 * cells] = 1;
        }
        // The two sources differ in their decay, or else their errors would cancel too.
        for (Index i = 0; i < cells; ++i) {
            system.rows[i][i] += 1;
        }
        const Vector noise = random_vector(cells, 3);
        Vector exact(system.size());
        for (Index i = 0; i < cells; ++i) {
            exact[i] = 2 + noise[i];
            exact[cells + i] = -exact[i] * (1 - share);
        }
        for (Index i = 0; i < kind.cells_of_product; ++i) {
            const Index product = 2 * cells + i;
            exact[product] = kind.rate * share * exact[i];
            for (const Index source : {i, cells + i}) {
                system.rows[product][source] = -kind.rate;
                if (kind.back > 0) {
                    system.rows[source][product] = -kind.back;
                }
            }
        }
        const Vector b = multiply(to_csr(system.rows), exact);
        // A block size of one keeps the fields from being found.
        const Solved solved =
            solve(to_csr(system.rows), b,
                  {.preconditioner = Preconditioner::amg, .multigrid = {.block_size = 1}});
        EXPECT_TRUE(solved.report.converged()) << solved.report.diagnosis;
        EXPECT_THAT(solved.setup.fields, testing::IsEmpty());
        EXPECT_LE(system.error(solved.x, exact), 1e-5);
    }
}

TEST_P(TraceFields, EveryValueOfADecayIsRightToItsOwnSize) {
    // Between fixed ends that are far away, x falls by the same factor in each cell.
    constexpr Index cells = 1500;
    constexpr double fall = 0.5;
    Rows rows(cells);
    for (Index i = 0; i < cells; ++i) {
        rows[i][i] = fall + 1 / fall;
        if (i > 0) {
            rows[i][i - 1] = rows[i - 1][i] = -1;
        }
    }
    Vector b(cells);
    b[0] = 1;
    for (const Preconditioner chosen : {Preconditioner::jacobi, Preconditioner::amg}) {
        const Solved solved = solve(to_csr(rows), b, {.preconditioner = chosen});
        EXPECT_TRUE(solved.report.converged()) << solved.report.diagnosis;
        EXPECT_THAT(solved.report.note, HasSubstr("one-field"));
        double worst = 0;
        for (Index i = 0; std::pow(fall, i + 1) > 1e-280; ++i) {
            worst = std::max(worst, std::fabs(solved.x[i] / std::pow(fall, i + 1) - 1));
        }
        EXPECT_LE(worst, 1e-5) << solved.setup.specification;
    }
}

TEST_P(TraceFields, TheDecayOfOneFieldIsNotFollowed) {
    const CsrMatrix short_step = to_csr(shifted(flow_grid(40, 0), 100));
    Vector b(short_step.rows());
    b[820] = 1;
    for (const SolverOptions& options :
         {SolverOptions{.one_field = true}, SolverOptions{.fields = std::vector<int>(b.size())}}) {
        const Solved solved = solve(short_step, b, options);
        EXPECT_TRUE(solved.report.converged());
        EXPECT_LE(solved.report.iterations, 6);
        EXPECT_EQ(solved.report.note, "");
    }
    EXPECT_THROW(solve(short_step, b, {.fields = std::vector<int>(b.size()), .one_field = true}),
                 InputError);
}

TEST_P(TraceFields, ALimitThatLeavesOnlySmallValuesWrongSaysSo) {
    const CsrMatrix short_step = to_csr(shifted(flow_grid(40, 0), 100));
    Vector b(short_step.rows());
    b[820] = 1;
    const Solved solved = solve(short_step, b, {.max_iterations = 6});
    EXPECT_EQ(solved.report.status, Status::max_iterations);
    EXPECT_THAT(solved.report.diagnosis, HasSubstr("x is right beside its largest value"));
}

TEST_P(TraceFields, AValueThatVanishesBySymmetryCostsNothing) {
    constexpr Index side = 31;
    const CsrMatrix matrix = to_csr(shifted(flow_grid(side, 0), 1));
    const Vector b = tabulate(side * side, [](Index i) { return i % side - (side - 1) / 2.0; });
    EXPECT_EQ(solve(matrix, b).report.iterations,
              solve(matrix, b, {.one_field = true}).report.iterations);
}

}  // namespace wavelane::test
