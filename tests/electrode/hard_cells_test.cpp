// Cells that are nearly singular, very long or almost empty.

#include "electrode/solving.hpp"

namespace wavelane::test {
namespace {

TEST_F(ElectrodeSolving, WideGaussiansMeetTheAccuracyOrAreRefused) {
    system = Plates{.nx = 6, .ny = 6, .spacing = 2.7, .displacement = 0.2, .ions = 2}.build();
    charges.resize(system.atoms.size());
    int refused = 0;
    for (const double eta : {0.43, 0.5, 0.6, 0.7}) {
        set_eta(eta);
        try {
            EXPECT_TRUE(solve({.method = ElectrodeMethod::matrix, .accuracy = 1e-4}).converged());
            EXPECT_LE(largest_error(charges, dense_charges(system)), 1e-4) << eta;
        } catch (const ElectrodeError&) {
            ++refused;
        }
    }
    EXPECT_THAT(refused, testing::AllOf(testing::Gt(0), testing::Lt(4)));
}

TEST_F(ElectrodeSolving, GaussiansFarWiderThanTheSpacingMeetTheAccuracy) {
    for (unsigned seed = 1; seed <= 12; ++seed) {
        const auto number = static_cast<int>(seed);
        system = Plates{.nx = 1 + number % 4,
                        .ny = 1 + number % 3,
                        .layers = 1 + number % 2,
                        .spacing = 2.1,
                        .gap = 6,
                        .displacement = 0.3,
                        .ions = 3,
                        .seed = seed}
                     .build();
        system.periodic_z = seed % 3 == 0;
        system.neutrality = seed % 4 == 0 ? Neutrality::none : Neutrality::electrodes;
        set_eta(0.45);
        expect_accuracies({1e-3, 1e-5, 1e-7});
    }
}

TEST_F(ElectrodeSolving, ANearlyFreeTotalChargeMeetsTheAccuracyOrStalls) {
    system = Plates{.nx = 5, .ny = 5, .displacement = 0.2}.build();
    system.atoms.resize(25);
    system.electrodes = {{"sheet", 1}};
    system.neutrality = Neutrality::none;
    // Screening raises the negative energy of the sheet's total charge; the secant method finds
    // where it vanishes.
    const auto energy_at = [&](double square_length) {
        for (ElectrodeAtom& atom : system.atoms) {
            atom.thomas_fermi_length = std::sqrt(square_length);
            atom.volume = 100;
        }
        const std::vector<double> found = dense_charges(system);
        return 1 / std::reduce(found.begin(), found.end());
    };
    double root = 0;
    for (int step = 0; step < 4; ++step) {
        root -= energy_at(root) * 0.01 / (energy_at(root + 0.01) - energy_at(root));
    }
    for (const double share : {0.99, 1.001}) {
        energy_at(share * root);
        system.electrodes[0].potential = 0.01 * volt;
        expect_accuracies({1e-3, 1e-5, 1e-7});
        system.electrodes[0].potential = 1;
    }

    energy_at((1 + 1e-6) * root);
    EXPECT_EQ(solve().status, Status::stalled);
}

TEST_F(ElectrodeSolving, AnAccuracyThatRoundingDoesNotAllowStalls) {
    constexpr double voltage = 1e4;
    for (unsigned seed = 1; seed <= 6; ++seed) {
        system =
            Plates{.nx = 2, .ny = 3, .spacing = 2.3, .gap = 6, .displacement = 0.3, .seed = seed}
                .build();
        set_eta(0.6);
        system.electrodes[1].potential = voltage * volt;
        expect_accuracies({1e-7});
        for (const double accuracy : {1e-11, 3e-12}) {
            EXPECT_EQ(solve({.accuracy = accuracy}).status, Status::stalled) << seed;
        }
    }
}

TEST_F(ElectrodeSolving, ACellOfEightAtomsMeetsTheAccuracy) {
    system = Plates{.nx = 2, .ny = 2, .gap = 6, .ions = 6, .seed = 282}.build();
    system.electrodes[1].potential = 30 * volt;
    expect_accuracies({1e-8, 1e-9, 1e-10, 1e-11});
}

TEST_F(ElectrodeSolving, APeriodicCellThatMayBeChargedConvergesWithMetalWallsSums) {
    system.periodic_z = true;
    system.neutrality = Neutrality::none;
    for (const ElectrodeMethod method : {ElectrodeMethod::direct, ElectrodeMethod::matrix}) {
        const ElectrodeReport report = solve({.method = method});
        EXPECT_TRUE(report.converged()) << report.diagnosis;
    }
}

TEST_F(ElectrodeSolving, HundredsOfPlanesGiveTheChargesOfTheGeneralMesh) {
    system = Plates{.nx = 3, .ny = 2, .layers = 140}.build();
    charges.resize(system.atoms.size());
    ASSERT_TRUE(solve().converged());
    const std::vector<double> on_planes = charges;
    for (std::size_t atom = 0; atom < system.atoms.size(); ++atom) {
        system.atoms[atom].position[2] += 1e-11 * static_cast<double>(atom % 6);
    }

    ASSERT_TRUE(solve().converged());

    EXPECT_LE(largest_error(charges, on_planes), 2e-8);
}

TEST_F(ElectrodeSolving, LongCellsTakeFewIterations) {
    for (const bool periodic : {false, true}) {
        ElectrodeSystem unit = Plates{.nx = 2, .ny = 2, .gap = 4, .displacement = 0.5}.build();
        unit.periodic_z = periodic;
        system = unit.tiled(200, 1);
        charges.resize(system.atoms.size());
        EXPECT_LE(solve().iterations, 16);
        EXPECT_LE(largest_error(charges, dense_charges(unit)), 1e-8);

        system = Plates{.nx = 2, .ny = 2, .layers = 100, .displacement = 0.5}.build();
        system.periodic_z = periodic;
        charges.resize(system.atoms.size());
        const ElectrodeReport report = solve();
        EXPECT_TRUE(report.converged());
        EXPECT_LE(report.iterations, 16);
    }
}

TEST_F(ElectrodeSolving, AFewAtomsInAHugeBoxGetASmallMesh) {
    system.box = {1e6, 1e6, 30};
    ElectrodeSolver solver(system, {}, cpu);

    expect_right(solver);
    EXPECT_LE(solver.setup().modes, 20'000);
    expect_refusal(
        [](auto& s) {
            s.periodic_z = true;
            s.box[2] = 3;
        },
        Part::box, {-1, -1}, "too thin");
}

}  // namespace
}  // namespace wavelane::test
