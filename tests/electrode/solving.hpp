#pragma once

#include <gmock/gmock.h>

#include <functional>

#include "electrode/reference.hpp"
#include "electrode/systems.hpp"
#include "wavelane/electrode_warnings.hpp"

namespace wavelane::test {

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

}  // namespace wavelane::test
