// Trajectories, units, statuses and refusals, which are the same on every device.

#include <gmock/gmock.h>

#include <functional>

#include "electrode/reference.hpp"
#include "electrode/systems.hpp"
#include "wavelane/electrode_warnings.hpp"

namespace wavelane::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Part = ElectrodeError::Part;

class ElectrodeSolving : public testing::Test {
protected:
    Device cpu = Device::open("cpu");
    ElectrodeSystem system = Plates{.nx = 5, .ny = 5, .displacement = 0.5, .ions = 6}.build();
    std::vector<double> charges = std::vector<double>(system.atoms.size());

    ElectrodeReport solve(const ElectrodeOptions& options = {}) {
        return ElectrodeSolver(system, options, cpu).solve(system.electrolyte, charges);
    }
    ElectrodeReport expect_right(ElectrodeSolver& solver) {
        ElectrodeReport report = solver.solve(system.electrolyte, charges);
        EXPECT_TRUE(report.converged()) << report.diagnosis;
        EXPECT_LE(largest_error(charges, dense_charges(system)), 1e-8);
        return report;
    }
    void expect_accuracies(std::initializer_list<double> accuracies) {
        const std::vector<double> expected = dense_charges(system);
        charges.resize(expected.size());
        for (const double accuracy : accuracies) {
            const ElectrodeReport report = solve({.accuracy = accuracy});
            EXPECT_TRUE(report.converged()) << report.diagnosis;
            EXPECT_LE(largest_error(charges, expected), accuracy);
        }
    }
    void set_eta(double eta) {
        std::ranges::for_each(system.atoms, [=](ElectrodeAtom& atom) { atom.eta = eta; });
    }
    void drift_ions(double step) {
        for (std::size_t ion = 0; ion < system.electrolyte.size(); ++ion) {
            system.electrolyte[ion][ion % 3] += step;
        }
    }
    void expect_refusal(const std::function<void(ElectrodeSystem&)>& spoil, Part part,
                        std::array<Index, 2> places, const std::string& words,
                        const ElectrodeOptions& options = {}) {
        ElectrodeSystem spoilt = system;
        spoil(spoilt);
        try {
            const ElectrodeSolver solver(spoilt, options, cpu);
            ADD_FAILURE() << "accepted: " << words;
        } catch (const ElectrodeError& error) {
            EXPECT_THAT(error.what(), HasSubstr(words));
            EXPECT_EQ(error.part, part) << words;
            EXPECT_EQ(error.places, places) << words;
        }
    }
};

TEST_F(ElectrodeSolving, EarlierFramesSaveIterations) {
    ElectrodeSolver solver(system, {.method = ElectrodeMethod::direct}, cpu);
    const int cold = expect_right(solver).iterations;
    for (int frame = 0; frame < 6; ++frame) {
        drift_ions(0.01 + 0.001 * frame);
        solver.solve(system.electrolyte, charges);
    }
    drift_ions(0.01);

    EXPECT_LT(expect_right(solver).iterations, cold / 3);
    solver.forget_charges();
    EXPECT_GE(expect_right(solver).iterations, cold - 2);
}

TEST_F(ElectrodeSolving, EarlierFramesOutliveANewOrderOfTheAtoms) {
    system = system.tiled(10, 9);
    charges.resize(system.atoms.size());
    ElectrodeSolver solver(system, {.accuracy = 1e-5}, cpu);
    const int cold = solver.solve(system.electrolyte, charges).iterations;
    std::vector<Position> positions = positions_of(system);
    for (auto* list : {&positions, &system.electrolyte}) {
        std::ranges::for_each(*list, [](Position& position) { position[0] += 33; });
    }

    solver.move_electrodes(positions);

    EXPECT_LT(solver.solve(system.electrolyte, charges).iterations, cold / 2);
}

TEST_F(ElectrodeSolving, StartingChargesAreUsed) {
    solve({.accuracy = 1e-11});
    for (std::size_t i = 0; i < charges.size(); ++i) {
        system.atoms[i].charge = charges[i];
    }
    EXPECT_LE(solve({.accuracy = 1e-6}).iterations, 1);
}

TEST_F(ElectrodeSolving, IonsMayLeaveTheirFirstRangeAndPotentialsChange) {
    for (const ElectrodeMethod method : {ElectrodeMethod::fast, ElectrodeMethod::matrix}) {
        ElectrodeSolver solver(system, {.method = method}, cpu);
        expect_right(solver);
        system.electrolyte[0][2] += 70;
        expect_right(solver);
        system.electrodes[0].potential -= 50 * volt;
        solver.set_potentials(std::array{system.electrodes[0].potential, volt});
        expect_right(solver);
    }
}

TEST_F(ElectrodeSolving, ElectrodesMayMoveALittleOrFar) {
    system.periodic_z = system.finite_field = true;
    for (const ElectrodeMethod method :
         {ElectrodeMethod::fast, ElectrodeMethod::direct, ElectrodeMethod::matrix}) {
        ElectrodeSolver solver(system, {.method = method}, cpu);
        for (const double step : {0.2, -3.0}) {
            for (std::size_t i = 0; i < system.atoms.size(); ++i) {
                system.atoms[i].position[0] += step;
                system.atoms[i].position[2] += 0.2 * std::sin(step * static_cast<double>(i));
            }
            std::vector<Position> as_dumped = positions_of(system);
            as_dumped[2][2] += system.box[2];
            solver.move_electrodes(as_dumped);
            EXPECT_GT(expect_right(solver).setup_seconds, 0);
        }
    }
}

TEST_F(ElectrodeSolving, ARefusedMoveCanBeFollowedByAGoodOne) {
    ElectrodeSolver solver(system, {}, cpu);
    std::vector<Position> positions = positions_of(system);
    positions[1] = positions[0];

    EXPECT_THROW(solver.move_electrodes(positions), ElectrodeError);
    EXPECT_THROW(solver.move_electrodes(positions), ElectrodeError);
    EXPECT_THROW(solver.solve(system.electrolyte, charges), ElectrodeError);
    solver.move_electrodes(positions_of(system));
    expect_right(solver);
}

TEST_F(ElectrodeSolving, AngstromsAndVoltsGiveTheSameCharges) {
    system.atoms[0].thomas_fermi_length = 2;
    system.atoms[0].volume = 100;
    const std::vector<double> expected = dense_charges(system);
    const double capacitance = ElectrodeSolver(system, {}, cpu).capacitance();
    const auto convert = [](Position& position) {
        std::ranges::for_each(position, [](double& length) { length *= angstroms_per_bohr; });
    };
    system.units = ElectrodeUnits::angstrom_volt;
    system.electrodes[1].potential = 1;
    convert(system.box);
    std::ranges::for_each(system.electrolyte, convert);
    for (ElectrodeAtom& atom : system.atoms) {
        convert(atom.position);
        atom.eta /= angstroms_per_bohr;
        atom.thomas_fermi_length *= angstroms_per_bohr;
        atom.volume *= std::pow(angstroms_per_bohr, 3);
    }

    solve();

    EXPECT_LE(largest_error(charges, expected), 1e-8);
    EXPECT_NEAR(ElectrodeSolver(system, {}, cpu).capacitance(), capacitance * volt, 1e-8);
}

TEST_F(ElectrodeSolving, CapacitanceIsTheEmptyCellsChargeForEachVolt) {
    system.neutrality = Neutrality::none;
    ElectrodeSystem empty = system;
    empty.electrolyte.clear();
    empty.electrolyte_charges.clear();
    empty.neutrality = Neutrality::electrodes;
    const std::vector<double> expected = dense_charges(empty);
    ElectrodeSolver solver(system, {}, cpu);
    expect_right(solver);

    EXPECT_NEAR(solver.capacitance(1) * volt, std::reduce(expected.begin() + 25, expected.end()),
                1e-8);
    drift_ions(1);
    expect_right(solver);
    EXPECT_THROW(solver.capacitance(2), InputError);
}

TEST_F(ElectrodeSolving, AFailedSolveSaysWhyAndKeepsItsBest) {
    const ElectrodeReport short_of_iterations = solve({.max_iterations = 2});
    EXPECT_EQ(short_of_iterations.status, Status::max_iterations);
    EXPECT_LT(short_of_iterations.residual, short_of_iterations.history.front());

    const ElectrodeReport beyond_double =
        solve({.method = ElectrodeMethod::direct, .tolerance = 1e-22});
    EXPECT_EQ(beyond_double.status, Status::stalled);
    EXPECT_GT(beyond_double.residual, 1e-22);
    EXPECT_LE(largest_error(charges, dense_charges(system)), 1e-8);

    const ElectrodeReport too_narrow =
        solve({.method = ElectrodeMethod::direct, .mantissa_bits = 2});
    EXPECT_EQ(too_narrow.status, Status::stalled);
    EXPECT_THAT(too_narrow.diagnosis, HasSubstr("2 mantissa bits"));
}

TEST_F(ElectrodeSolving, BadSystemsAreRefusedWithTheirPlace) {
    const auto as_it_is = [](ElectrodeSystem& /*system*/) {};
    expect_refusal(
        [](auto& s) {
            s.atoms[40].position = s.atoms[7].position;
            s.atoms[40].position[1] -= s.box[1] + 0.01;
        },
        Part::atoms, {7, 40}, "atoms 8 and 41 overlap");
    expect_refusal([](auto& s) { s.atoms[3].position[0] = NAN; }, Part::atoms, {3, -1},
                   "atom 4 is at");
    expect_refusal([](auto& s) { s.electrolyte[2][2] = 1e30; }, Part::electrolyte, {2, -1},
                   "atom 3 is at");
    expect_refusal([](auto& s) { s.atoms[3].eta = 0; }, Part::atoms, {3, -1}, "η = 0");
    expect_refusal([](auto& s) { s.atoms[3].electrode = 2; }, Part::atoms, {3, -1},
                   "belongs to electrode 2");
    expect_refusal([](auto& s) { s.atoms[3].thomas_fermi_length = 1; }, Part::atoms, {3, -1},
                   "volume of 0");
    expect_refusal([](auto& s) { s.electrodes.emplace_back(); }, Part::electrodes, {2, -1},
                   "has no atoms");
    expect_refusal([](auto& s) { s.electrolyte.pop_back(); }, Part::electrolyte, {-1, -1},
                   "5 positions and 6 charges");
    expect_refusal([](auto& s) { s.box[1] = 0; }, Part::box, {-1, -1}, "edge of the box");
    expect_refusal([](auto& s) { s.finite_field = true; }, Part::electrodes, {-1, -1},
                   "periodic in z");
    expect_refusal(
        [](auto& s) {
            s.periodic_z = s.finite_field = true;
            s.atoms[0].position[2] += s.box[2];
        },
        Part::electrodes, {0, 1}, "wrapped");
    expect_refusal(as_it_is, Part::cutoff, {-1, -1}, "beyond half the box",
                   {.method = ElectrodeMethod::direct, .ewald = {10.1}});
    expect_refusal(as_it_is, Part::cutoff, {-1, -1}, "reach past the cut-off",
                   {.method = ElectrodeMethod::direct, .ewald = {3}});
    expect_refusal(as_it_is, Part::cutoff, {-1, -1}, "100 million",
                   {.method = ElectrodeMethod::direct, .ewald = {0.01, 1e-9, 1e-9}});
    expect_refusal([](auto& s) { s = Plates{.nx = 1, .ny = 1}.build(); }, Part::box, {-1, -1},
                   "3 × 3 times", {.method = ElectrodeMethod::direct});
}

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

TEST_F(ElectrodeSolving, OnlyARemedyThatCanWorkIsAdvised) {
    expect_refusal(
        [](auto& s) {
            s.periodic_z = true;
            s.box[2] = 8;
        },
        Part::box, {-1, -1}, "Tiling cannot help", {.method = ElectrodeMethod::direct});
    expect_refusal([](auto& s) { s = Plates{.nx = 2, .ny = 5}.build(); }, Part::box, {-1, -1},
                   "2 × 1 times as large as it is now and give no cut-off",
                   {.method = ElectrodeMethod::direct, .ewald = {3}});

    set_eta(0.01);
    const ElectrodeReport report = solve({.ewald = {8, 1e-6, 1e-6}});
    EXPECT_EQ(report.status, Status::breakdown);
    EXPECT_THAT(report.diagnosis, testing::Not(HasSubstr("Ewald")));
}

TEST_F(ElectrodeSolving, SumsThatAreNotConvergedGetAWarning) {
    const ElectrodeOptions given{.method = ElectrodeMethod::matrix, .ewald = {10, 1e-12, 1e-12}};
    const auto error = [&] {
        solve(given);
        return largest_error(charges, dense_charges(system));
    };
    system.box[2] = 80;
    EXPECT_THAT(electrode_warnings(system, given), IsEmpty());
    EXPECT_LE(error(), 1e-7);
    EXPECT_THAT(electrode_warnings(system, {.method = given.method, .ewald = {0, 1e-3}}),
                ElementsAre(HasSubstr("looser than the accuracy")));

    system.box[2] = 22;
    EXPECT_THAT(electrode_warnings(system, given), ElementsAre(HasSubstr("too small a gap")));
    EXPECT_GT(error(), 1e-4);

    system.box[2] = 80;
    set_eta(0.35);
    EXPECT_THAT(electrode_warnings(system, given), ElementsAre(HasSubstr("past the cut-off")));
    EXPECT_GT(error(), 1e-4);

    system.periodic_z = true;
    system.neutrality = Neutrality::none;
    EXPECT_THAT(electrode_warnings(system, {.method = given.method}),
                ElementsAre(HasSubstr("net charge")));
    EXPECT_THAT(electrode_warnings(system, {.ewald = given.ewald}), IsEmpty());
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

TEST_F(ElectrodeSolving, BadOptionsAndCountsAreRefused) {
    EXPECT_THROW(solve({.accuracy = 0}), InputError);
    EXPECT_THROW(solve({.mantissa_bits = 54}), InputError);
    EXPECT_THROW(solve({.method = ElectrodeMethod::matrix, .mantissa_bits = 24}), InputError);
    EXPECT_THROW(static_cast<void>(system.tiled(0, 1)), InputError);
    EXPECT_THROW(static_cast<void>(system.tiled(100'000, 100'000)), InputError);
    charges.pop_back();
    EXPECT_THROW(solve(), InputError);
}

}  // namespace
}  // namespace wavelane::test
