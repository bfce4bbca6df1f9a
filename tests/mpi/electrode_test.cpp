// `wavelane electrode` under mpirun.

#include <sstream>

#include "electrode/systems.hpp"
#include "electrode_files/samples.hpp"
#include "mpi/launcher.hpp"

namespace wavelane::test {
namespace {

class ElectrodeOnRanks : public OnRanks {
protected:
    ElectrodeOnRanks() { write("cell.data", lammps_data); }

    static std::string frame_with_ion_at(int step, const std::string& z) {
        return dump_frame(step, 2, "id x y z", "5 0.5 1 " + z + "\n7 4.5 3.5 9.5\n");
    }

    [[nodiscard]] std::vector<double> charges_in(const std::string& name) const {
        std::istringstream text(read(name));
        std::vector<double> charges;
        for (std::string line; std::getline(text, line);) {
            if (!line.starts_with('#')) {
                charges.push_back(std::stod(line));
            }
        }
        return charges;
    }

    /// Returns the report of the ranks.
    nlohmann::json expect_lone_charges(int ranks, const std::string& flags,
                                       const std::string& flags_of_ranks = "") {
        expect_success(command + flags + " -o alone.out");
        nlohmann::json report =
            report_of(mpirun(ranks) + command + flags + flags_of_ranks + " -o ranks.out");
        EXPECT_EQ(report["ranks"], ranks);
        EXPECT_EQ(report["status"], "converged");
        const std::vector<double> expected = charges_in("alone.out");
        EXPECT_EQ(charges_in("ranks.out").size(), expected.size());
        EXPECT_LE(largest_error(charges_in("ranks.out"), expected), 1e-8);
        return report;
    }

    const std::string command =
        "wavelane electrode cell.data --device cpu --electrode type=3:-1 --electrode type=4:1 "
        "--eta 1.8 --pbc 2";
};

TEST_F(ElectrodeOnRanks, ATrajectoryGivesTheChargesOfOneProcess) {
    write("run.dump",
          frame_with_ion_at(0, "6") + frame_with_ion_at(1, "6.2") + frame_with_ion_at(2, "8"));

    const nlohmann::json report = expect_lone_charges(4, " --tile 7 8 --trajectory run.dump");

    EXPECT_EQ(report["frames"].size(), 3);
    EXPECT_EQ(charges_in("ranks.out").size(), 3 * 4 * 7 * 8);
    EXPECT_GT(report["traffic"]["messages"], 0);
}

TEST_F(ElectrodeOnRanks, EachKernelOfDirectGetsWholeRanks) {
    const nlohmann::json report =
        expect_lone_charges(4, " --tile 2 2 --method direct", " --ranks-by-kernel");

    EXPECT_EQ(report["kernel_ranks"],
              nlohmann::json({{"short_range", 1}, {"zero_wave", 1}, {"waves", 2}}));
}

TEST_F(ElectrodeOnRanks, AFailedSolveIsReportedOnce) {
    const Finished finished =
        run(mpirun(2) + command + " --tile 3 3 --accuracy 1e-12 --max-iters 1");

    EXPECT_EQ(finished.exit_code, 1);
    EXPECT_THAT(finished.err, testing::HasSubstr("not converged"));
    EXPECT_EQ(finished.err.find("not converged"), finished.err.rfind("not converged"));
    EXPECT_THAT(finished.out, testing::HasSubstr("Result"));
    EXPECT_EQ(finished.out.find("Result"), finished.out.rfind("Result"));
}

TEST_F(ElectrodeOnRanks, BadInputEndsTheJobAndLeavesNoFile) {
    write("run.dump", frame_with_ion_at(0, "6") + frame_with_ion_at(1, "six"));

    expect_one_refusal(mpirun(3) + command + " --trajectory run.dump -o q.out", 2, "--frames 1");
    expect_success("mkfifo pipe.xyz");
    expect_one_refusal(mpirun(2) + command + " --trajectory pipe.xyz", 2, "a pipe");
    expect_one_refusal(mpirun(2) + command + " --method matrix -o q.out", 2, "without mpirun");
    expect_one_refusal(mpirun(2) + command + " --method direct --ranks-by-kernel", 2,
                       "use more ranks");
}

}  // namespace
}  // namespace wavelane::test
