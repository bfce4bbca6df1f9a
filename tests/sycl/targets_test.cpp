// The report, simulator and board targets need Intel's FPGA add-on, so only their commands are
// checked.

#include "cli/program.hpp"

namespace wavelane::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class FpgaTargets : public Program {
protected:
    static std::string configure(const std::string& options) {
        return "cmake -G Ninja -S '" SOURCE_FOLDER
               "/backends/sycl' -B . -DCMAKE_CXX_COMPILER='" DPCPP_FOLDER
               "/bin/icpx' -DWAVELANE_DPCPP='" DPCPP_FOLDER "' " +
               options + " >/dev/null";
    }

    /// The commands that compile and link one image of a target.
    [[nodiscard]] std::string commands(const std::string& target,
                                       const std::string& module = "solve") const {
        return run("ninja -t commands wavelane_" + target + "_" + module + "_single-task").out;
    }
};

TEST_F(FpgaTargets, EachHasItsOwnFlags) {
    expect_success(configure(""));

    EXPECT_THAT(commands("fpga-emu"), AllOf(HasSubstr("-fintelfpga"),
                                            HasSubstr("-fp-model=precise"), Not(HasSubstr("-Xs"))));
    EXPECT_THAT(commands("fpga-report"),
                HasSubstr("-Xstarget=Agilex7 -Xshardware -fsycl-link=early"));
    EXPECT_THAT(commands("fpga-simulator"), HasSubstr("-Xstarget=Agilex7 -Xssimulation -Xsghdl"));
    EXPECT_THAT(
        commands("fpga-board"),
        AllOf(HasSubstr("-Xstarget=Agilex7 -Xshardware"), HasSubstr("MEMORY=shared"),
              HasSubstr("-reuse-exe=" + path("libwavelane_fpga-board_solve_single-task.so")),
              Not(HasSubstr("-Xsfast-compile"))));
}

TEST_F(FpgaTargets, OptionsReachTheCompiler) {
    expect_success(
        configure("-DWAVELANE_FPGA_BOARD=package:variant -DWAVELANE_FPGA_FAST_COMPILE=ON "
                  "-DWAVELANE_FPGA_REUSE_IMAGE=OFF -DWAVELANE_FPGA_MATRIX_UNROLL=8 "
                  "-DWAVELANE_FPGA_CACHED_LOADS=OFF -DWAVELANE_FPGA_HEAT_STEPS=6 "
                  "-DWAVELANE_FPGA_AMR_UNROLL=5 -DWAVELANE_FPGA_WAVE_LANES=2"));

    EXPECT_THAT(commands("fpga-board", "heat"), HasSubstr("HEAT_STEPS=6"));
    EXPECT_THAT(commands("fpga-board", "amr"), HasSubstr("AMR_UNROLL=5"));
    EXPECT_THAT(commands("fpga-board", "electrode-waves"), HasSubstr("_WAVE_LANES=2"));

    EXPECT_THAT(commands("fpga-board"),
                AllOf(HasSubstr("-Xstarget=package:variant -Xshardware -Xsfast-compile"),
                      HasSubstr("MEMORY=device"), HasSubstr("MATRIX_UNROLL=8"),
                      HasSubstr("CACHED_LOADS=0"), Not(HasSubstr("-reuse-exe"))));
}

TEST_F(FpgaTargets, AnUnrollFactorMustDivideASlice) {
    expect_refusal(configure("-DWAVELANE_FPGA_MATRIX_UNROLL=3"), 1, "1, 2, 4, 8, 16 or 32");
}

}  // namespace
}  // namespace wavelane::test
