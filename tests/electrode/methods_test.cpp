// Each method against independent references, on every device that runs it.

#include <fstream>
#include <functional>

#include "electrode/direct_product.hpp"
#include "electrode/reference.hpp"
#include "electrode/systems.hpp"
#include "support/devices.hpp"
#include "support/reference_data.hpp"
#include "wavelane/electrode_files.hpp"

namespace wavelane::test {
namespace {

using Vector = std::vector<double>;

struct Case {
    std::string name;
    ElectrodeSystem system;
    Vector expected;
};

Case make_case(std::string name, const Plates& plates,
               const std::function<void(ElectrodeSystem&)>& change = {}) {
    ElectrodeSystem system = plates.build();
    if (change) {
        change(system);
    }
    return {std::move(name), system, dense_charges(system)};
}

void mix_metals(ElectrodeSystem& system) {
    system.electrodes.push_back({"third", -2 * volt});
    for (std::size_t i = 0; i < system.atoms.size(); i += 3) {
        system.atoms[i] = {system.atoms[i].position, 2, 1.4, 1.5, 110};
    }
}

/// Cells that are large enough for the direct sums.
const std::vector<Case>& physics() {
    const Plates rough{.nx = 4, .ny = 5, .gap = 12, .displacement = 0.7, .ions = 5};
    static const std::vector<Case> cases{
        make_case("three electrodes, two widths and screening", rough, mix_metals),
        make_case("global neutrality", rough,
                  [](auto& system) { system.neutrality = Neutrality::global; }),
        make_case("no constraint", rough,
                  [](auto& system) { system.neutrality = Neutrality::none; }),
        make_case("no constraint on one sheet", rough,
                  [](auto& system) {
                      system.neutrality = Neutrality::none;
                      system.atoms.resize(system.atoms.size() / 2);
                      system.electrodes.pop_back();
                  }),
        make_case("periodic", rough, [](auto& system) { system.periodic_z = true; }),
        make_case("finite field", rough,
                  [](auto& system) { system.periodic_z = system.finite_field = true; })};
    return cases;
}

const std::vector<Case>& hard_cells() {
    const Plates rough{.layers = 2, .displacement = 1, .ions = 8};
    static const std::vector<Case> cases{
        make_case("planes", {.nx = 5, .layers = 2, .ions = 8}),
        make_case("periodic planes", {.layers = 2, .ions = 4},
                  [](auto& system) { system.periodic_z = true; }),
        make_case("porous", {.layers = 9, .displacement = 1.2, .porosity = 0.7, .ions = 8}),
        make_case("narrower than a Gaussian",
                  {.nx = 1, .ny = 1, .spacing = 1.5, .gap = 5, .ions = 2}),
        make_case("tiny, periodic and charged",
                  {.nx = 1, .ny = 2, .spacing = 2, .gap = 3, .ions = 3},
                  [](auto& system) {
                      system.periodic_z = true;
                      system.neutrality = Neutrality::none;
                  }),
        make_case("a ribbon", {.nx = 40, .ny = 1, .displacement = 0.5, .ions = 4}),
        make_case("a wide gap", {.gap = 3000, .displacement = 0.5, .ions = 6}),
        make_case("a kilovolt", rough,
                  [](auto& system) { system.electrodes[1].potential = 1000 * volt; }),
        make_case("ions of one sign", {.gap = 200, .displacement = 1, .ions = 60},
                  [](auto& system) {
                      std::ranges::fill(system.electrolyte_charges, 1);
                      system.neutrality = Neutrality::global;
                  }),
        make_case("wide Gaussians", {.spacing = 2.7, .displacement = 0.3, .ions = 4},
                  [](auto& system) {
                      std::ranges::for_each(system.atoms,
                                            [](ElectrodeAtom& atom) { atom.eta = 0.45; });
                  }),
        make_case("an ion on an atom, and others far outside", rough, [](auto& system) {
            system.electrolyte[0] = system.atoms[3].position;
            system.electrolyte[1] = {-700, 900, -400};
            system.atoms[5].position[0] += 3 * system.box[0];
        })};
    return cases;
}

/// Most of their levels, or of their mesh, are far apart.
const std::vector<Case>& long_cells() {
    static const std::vector<Case> cases = [] {
        std::vector<Case> all;
        for (const int axis : {0, 1, 2}) {
            for (const bool periodic : {false, true}) {
                ElectrodeSystem system = Rod{axis, axis == 2 ? 30 : 16, 2, periodic}.build();
                system.electrolyte = {{1, 2, 3}, {7, 5, system.box[2] - 2}, {3, 7, -11}};
                system.electrolyte_charges = {1, -1, 1};
                all.push_back({"xyz"[axis] + std::string(periodic ? ", periodic" : ", slab"),
                               system, dense_charges(system)});
            }
        }
        all.push_back(make_case("many planes", {.nx = 1, .ny = 2, .layers = 30, .ions = 3}));
        all.push_back(
            make_case("wide, periodic and charged",
                      {.nx = 2, .ny = 2, .layers = 6, .spacing = 12, .displacement = 3, .ions = 3},
                      [](auto& system) {
                          system.periodic_z = true;
                          system.neutrality = Neutrality::none;
                      }));
        return all;
    }();
    return cases;
}

class ElectrodeMethods : public OnEveryDevice {
protected:
    static bool has_fast() { return executor().traits().runs_setup; }
    static std::vector<ElectrodeMethod> methods() {
        std::vector all{ElectrodeMethod::direct, ElectrodeMethod::matrix, ElectrodeMethod::fast};
        all.resize(has_fast() ? 3 : 2);
        return all;
    }

    static ElectrodeReport expect_charges(const ElectrodeSystem& system,
                                          const ElectrodeOptions& options, const Vector& expected) {
        Vector charges(system.atoms.size());
        ElectrodeReport report =
            ElectrodeSolver(system, options, device()).solve(system.electrolyte, charges);
        EXPECT_TRUE(report.converged()) << report.diagnosis;
        EXPECT_LE(largest_error(charges, expected), options.accuracy) << to_string(options.method);
        return report;
    }
};
WAVELANE_TEST_ON_EVERY_DEVICE(ElectrodeMethods);

TEST_P(ElectrodeMethods, TheThreeKernelsMatchPlainLoops) {
    for (const bool periodic : {false, true}) {
        ElectrodeSystem system = Plates{.nx = 5, .ny = 7, .displacement = 1}.build();
        system.periodic_z = periodic;
        mix_metals(system);
        Vector charges(system.atoms.size());
        std::ranges::generate(charges, [i = 0]() mutable { return std::sin(++i); });
        const EwaldSettings settings{9.5, 1e-7, 1e-8};

        const auto found = DirectProduct(device(), system, settings)(charges);

        const auto expected = plain_sums(system, settings, charges);
        for (int sum = 0; sum < 3; ++sum) {
            EXPECT_LE(largest_error(found[sum], expected[sum]), 1e-13) << sum;
        }
    }
}

/// The numbers of a file, after its title.
Vector numbers_in(const std::filesystem::path& path) {
    std::ifstream file(path);
    file.ignore(1000, '\n');
    return {std::istream_iterator<double>(file), {}};
}

TEST_P(ElectrodeMethods, TheThreeKernelsMatchTheMiniApp) {
    if (!reference_matrices() || GetParam().options.portable_kernels) {
        GTEST_SKIP() << "needs WAVELANE_REFERENCE_DATA, and is slow with portable kernels";
    }
    const auto folder = reference_matrices()->parent_path() / "electrode/mw-supercap";
    const ElectrodeInput input = read_metalwalls(folder);
    DirectProduct product(device(), input.system, input.options.ewald);

    const auto found = product(numbers_in(folder / "expected_charges.txt"));

    EXPECT_NEAR(product.setup().alpha, 0.18321088361351426, 1e-15);
    EXPECT_EQ(product.setup().modes, 77'638);
    const Vector table = numbers_in(folder / "expected_kernels.txt");
    for (int sum = 0; sum < 3; ++sum) {
        Vector expected;
        for (std::size_t place = (sum + 1) % 3; place < table.size(); place += 3) {
            expected.push_back(table[place]);
        }
        ASSERT_EQ(expected.size(), found[sum].size());
        EXPECT_LE(largest_error(found[sum], expected),
                  1e-11 * electrode::largest_magnitude(expected))
            << sum;
    }
}

TEST_P(ElectrodeMethods, PlatesHaveTheAnalyticCharge) {
    ElectrodeSystem system = Plates{.nx = 5, .ny = 5, .spacing = 4, .gap = 20}.build();
    system.electrodes[1].potential = 1;
    const double gamma = carbon_eta / std::sqrt(2);
    double distance = 20 - 1 / (gamma * std::sqrt(electrode::pi));
    for (int l = -9; l <= 9; ++l) {
        for (int m = -9; m <= 9; ++m) {
            const double h = 2 * electrode::pi * std::hypot(l, m) / 4;
            distance += h > 0 ? std::erfc(h / (2 * gamma)) / h : 0;
        }
    }
    const double charge = 16 / (4 * electrode::pi * distance);
    ASSERT_NEAR(charge, 0.06543689454905, 1e-13);
    Vector expected(25, -charge);
    expected.resize(50, charge);

    for (const ElectrodeMethod method : methods()) {
        const ElectrodeOptions options{.method = method, .accuracy = 1e-10};
        EXPECT_NEAR(expect_charges(system, options, expected).totals[1], 25 * charge, 25e-10);
        EXPECT_NEAR(ElectrodeSolver(system, options, device()).capacitance(), 25 * charge, 1e-8);
    }
}

TEST_P(ElectrodeMethods, AllThePhysicsMatchesADenseSolve) {
    for (const Case& test : physics()) {
        SCOPED_TRACE(test.name);
        for (const ElectrodeMethod method : methods()) {
            expect_charges(test.system, {.method = method, .accuracy = has_fast() ? 1e-8 : 1e-6},
                           test.expected);
        }
    }
}

TEST_P(ElectrodeMethods, FastMeetsTheAccuracyInAnyCell) {
    if (!has_fast()) {
        EXPECT_THROW(ElectrodeSolver(Plates{}.build(), {}, device()), InputError);
        return;
    }
    for (const Case& test : hard_cells()) {
        SCOPED_TRACE(test.name);
        for (const double accuracy : {1e-4, 1e-7, 1e-10}) {
            expect_charges(test.system, {.accuracy = accuracy}, test.expected);
        }
    }
}

TEST_P(ElectrodeMethods, FastMeetsTheAccuracyInLongCells) {
    if (!has_fast()) {
        GTEST_SKIP() << "this device does not run the fast method";
    }
    for (const Case& test : long_cells()) {
        SCOPED_TRACE(test.name);
        expect_charges(test.system, {}, test.expected);
    }
}

TEST_P(ElectrodeMethods, FastTakesMeshesWhoseColumnsOutgrowScratchMemory) {
    if (!has_fast() || GetParam().options.portable_kernels) {
        GTEST_SKIP() << "needs the fast method, and is slow with portable kernels";
    }
    const ElectrodeSystem unit =
        Plates{.nx = 2, .ny = 2, .gap = 4, .displacement = 0.5, .ions = 2}.build();
    const Vector expected = dense_charges(unit);
    expect_charges(unit.tiled(900, 1), {}, expected);
    expect_charges(unit.tiled(1, 900), {}, expected);
}

TEST_P(ElectrodeMethods, FastMeetsTheAccuracyOnTiledRandomCells) {
    if (!has_fast()) {
        GTEST_SKIP() << "this device does not run the fast method";
    }
    for (unsigned seed = 1; seed <= 4; ++seed) {
        ElectrodeSystem system =
            Plates{.nx = 3, .layers = 2, .displacement = 0.3 * seed, .ions = 6, .seed = seed}
                .build();
        system.periodic_z = seed % 2 == 0;
        const int copies = static_cast<int>(seed);

        const ElectrodeReport report =
            expect_charges(system.tiled(2 * copies - 1, copies + 1), {}, dense_charges(system));

        EXPECT_LE(report.iterations, 20);
    }
}

TEST_P(ElectrodeMethods, FewerBitsTakeMoreIterationsToTheSameCharges) {
    const Case& test = physics()[2];
    const auto iterations = [&](ElectrodeMethod method, int bits) {
        const ElectrodeReport report =
            expect_charges(test.system, {.method = method, .accuracy = 1e-6, .mantissa_bits = bits},
                           test.expected);
        EXPECT_EQ(report.refinements > 0, bits < 53);
        return report.iterations;
    };

    EXPECT_GT(iterations(ElectrodeMethod::direct, 12), iterations(ElectrodeMethod::direct, 53));
    if (has_fast()) {
        EXPECT_GT(iterations(ElectrodeMethod::fast, 8), iterations(ElectrodeMethod::fast, 53));
    }
}

TEST_P(ElectrodeMethods, ARunRepeatsBitForBit) {
    const ElectrodeSystem system =
        physics()[0].system.tiled(has_fast() ? 5 : 1, has_fast() ? 5 : 1);
    std::array<Vector, 2> runs;
    for (Vector& charges : runs) {
        charges.resize(system.atoms.size());
        const ElectrodeOptions options{
            .method = has_fast() ? ElectrodeMethod::fast : ElectrodeMethod::direct,
            .accuracy = 1e-4};
        ASSERT_TRUE(ElectrodeSolver(system, options, device())
                        .solve(system.electrolyte, charges)
                        .converged());
    }
    EXPECT_EQ(runs[0], runs[1]);
}

}  // namespace
}  // namespace wavelane::test
