// Solvers as trees of operators.

#include "linalg/system_matrix.hpp"
#include "solver/build.hpp"
#include "solver/fixture.hpp"

namespace wavelane::test {
namespace {

using solver::Spec;
using testing::ThrowsMessage;

class Composition : public SolverTest {
protected:
    /// Builds for a matrix, with its parts kept together.
    struct Bench {
        explicit Bench(const Rows& rows)
            : matrix(to_csr(rows)),
              checked(context(), matrix.view()),
              operand(context(), {checked.for_setup(), checked.map()}, checked.properties()),
              builder(operand, {modes}) {}

        [[nodiscard]] static Vector apply(linalg::Operator& map, const Vector& in) {
            const device::Buffer<double> input(executor(), in);
            const device::Buffer<double> output(executor(), map.size());
            map.apply(input.data(), output.data());
            return device::to_host(executor(), output.data(), output.size());
        }

        CsrMatrix matrix;
        linalg::SystemMatrix checked;
        linalg::Operand operand;
        amg::HostModes modes;
        solver::Builder builder;
    };

    static Spec multigrid(Spec smoother) { return {"amg", {{"aggregation"}, std::move(smoother)}}; }
    static Spec thorough(const char* method, Spec part) {
        return {method, {std::move(part)}, {{"iterations", "300"}, {"reduction", "1e-10"}}};
    }
};
WAVELANE_TEST_ON_EVERY_DEVICE(Composition);

TEST_P(Composition, AnyMethodTakesAnyPreconditionerAndAnyPartMayBeASolver) {
    const Rows rows = flow_grid(16, 0);
    Bench bench(rows);
    const Spec inner{"cg", {{"jacobi"}}, {{"iterations", "3"}}};
    std::vector<Spec> specs{
        thorough("fgmres", inner), thorough("fgmres", {"fgmres", {multigrid({"sgs"})}}),
        thorough("fgmres", multigrid(inner)), thorough("cg", multigrid({"lu"}))};
    for (const char* method : {"cg", "fgmres", "bicgstab", "minres"}) {
        for (const Spec& part : {multigrid({"chebyshev"}), multigrid({"jacobi"}), Spec{"lu"}}) {
            specs.push_back(thorough(method, part));
        }
    }
    const Vector exact = random_vector(bench.matrix.rows(), 1);
    Vector b = multiply(bench.matrix, exact);
    std::ranges::transform(b, b.begin(),
                           [&](double value) { return value * bench.checked.scaled().scale; });
    for (const Spec& spec : specs) {
        EXPECT_LE(deviation(Bench::apply(*bench.builder.inverse(spec), b), exact), 1e-7)
            << spec.line();
    }
}

TEST_P(Composition, EachTransposeIsExact) {
    Bench bench(flow_grid(16, 2));
    const Vector u = random_vector(bench.matrix.rows(), 1);
    const Vector v = random_vector(bench.matrix.rows(), 2);
    Spec two_levels = multigrid({"direct", {{"jacobi"}}});
    two_levels.settings = {{"levels", "2"}, {"restriction", "transposed"}};
    for (const Spec& spec : {Spec{"jacobi"}, Spec{"lu"}, Spec{"none"}, multigrid({"chebyshev"}),
                             multigrid({"sgs"}), two_levels}) {
        const auto map = bench.builder.inverse(spec);
        const double forth = dot(u, Bench::apply(*map, v));
        EXPECT_NEAR(dot(v, Bench::apply(*map->transposed(), u)) / forth, 1, 1e-10) << spec.line();
    }
}

TEST_P(Composition, WhatIsUnknownIsRefused) {
    Bench bench(flow_grid(16, 0));
    const auto expect_refusal = [&](const Spec& spec, const char* words) {
        EXPECT_THAT([&] { bench.builder.inverse(spec); },
                    ThrowsMessage<InputError>(HasSubstr(words)));
    };
    expect_refusal({"cgs", {{"jacobi"}}}, "there are cg, cocg, projected-cg");
    expect_refusal({"cg", {{"jakobi"}}}, "'jakobi'");
    expect_refusal({"cg"}, "has 0 parts; give 1");
    expect_refusal({"jacobi", {}, {{"weight", "2"}}}, "no setting 'weight'");
    expect_refusal({"lu", {}, {{"pivots", "some"}}}, "kept or pinned");
    expect_refusal(multigrid({"chebyshev", {}, {{"degree", "two"}}}), "give a number");
    expect_refusal({"amg", {{"classic"}, {"sgs"}}}, "no coarsening 'classic'");
}

TEST_P(Composition, TheReportHasTheTree) {
    EXPECT_EQ(expect_finds(flow_grid(24, 0), multigrid_cg).setup.specification,
              "cg(amg(aggregation, chebyshev, precision=mixed))");
    const SolverOptions tuned{.multigrid = {.smoother = Smoother::sgs,
                                            .degree = 2,
                                            .max_levels = 2,
                                            .coarsening = Coarsening::aggregation}};
    EXPECT_EQ(expect_finds(flow_grid(24, 1), tuned).setup.specification,
              "fgmres(amg(aggregation, sgs(degree=2), levels=2, precision=mixed))");
    EXPECT_EQ(expect_finds(saddle_point(8), {}).setup.specification, "direct(lu)");
}

TEST_P(Composition, AGivenProlongatorAloneGetsItsGalerkinProduct) {
    // Linear interpolation along a line, for which the product is known.
    constexpr Index coarse = 40;
    const auto line = [](Index size, double weight) {
        Rows rows(size);
        for (Index i = 1; i < size; ++i) {
            connect(rows, i - 1, i, weight);
        }
        rows.front()[0] = rows.back()[size - 1] = 2 * weight;
        return rows;
    };
    Rows restriction(coarse);
    for (Index i = 0; i < coarse; ++i) {
        restriction[i] = {{2 * i, 0.5}, {2 * i + 1, 1}, {2 * i + 2, 0.5}};
    }
    const CsrMatrix fine = to_csr(line(2 * coarse + 1, 3));
    CoarseLevel level{.prolongator = to_csr(transposed(restriction, fine.rows()), coarse)};
    const auto cycle = [&] {
        Vector z(fine.rows());
        Solver(fine.view(), {.multigrid = {.precision = Precision::full, .coarse_levels = {level}}},
               device())
            .precondition(random_vector(fine.rows(), 1), z);
        return z;
    };
    const Vector derived = cycle();
    level.matrix = to_csr(line(coarse, 1.5));
    EXPECT_LE(deviation(derived, cycle()), 1e-12);
}

}  // namespace
}  // namespace wavelane::test
