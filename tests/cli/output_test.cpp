// No command loses a file: neither to a write that fails, nor to an output of the same name.

#include "cli/program.hpp"
#include "electrode_files/samples.hpp"

namespace wavelane::test {
namespace {

using Outputs = Program;

TEST_F(Outputs, OutliveAFullDisk) {
    write("runtime.inpt", runtime_inpt);
    write("data.inpt", data_inpt);
    for (const std::string command :
         {"solve laplace2d:3 -o x.npy", "solve laplace2d:3 --plot x.svg",
          "generate laplace2d:3 -o x.mtx.gz", "hpcg --nx 16 --rt 0 -o x.txt", "heat 4 1 -o x.png",
          "amr --num_tsteps 1 --num_refine 0 -o x.vtk", "electrode . -o x.xyz"}) {
        const std::string name = command.substr(command.rfind(' ') + 1);
        write(name, "earlier");
        const std::set<std::string> names = files();
        // The limit would hold for the messages too, if they went straight to a file.
        const Finished finished =
            run("(ulimit -f 0; wavelane " + command + " --device cpu; echo code $?) 2>&1 | cat");
        EXPECT_THAT(finished.out, testing::HasSubstr(name + ": cannot write it (File too large)"));
        EXPECT_THAT(finished.out, testing::EndsWith("code 3\n")) << command;
        EXPECT_EQ(read(name), "earlier") << command;
        EXPECT_EQ(files(), names) << command;
    }
}

TEST_F(Outputs, OfTextKeepLinksAndPermissions) {
    write("x.svg", "earlier");
    expect_success("chmod 600 x.svg && ln -s x.svg link.svg");
    expect_success("wavelane solve laplace2d:3 --device cpu --plot link.svg");
    EXPECT_THAT(read("x.svg"), testing::HasSubstr("<svg"));
    EXPECT_EQ(run("stat -c %a x.svg").out, "600\n");
}

TEST_F(Outputs, NeverReplaceAnInput) {
    write("a.mtx", small_matrix);
    write("runtime.inpt", runtime_inpt);
    write("data.inpt", data_inpt);
    for (const char* name : {"b.txt", "u.npy", "r.json", "hpcg.dat"}) {
        write(name, "\n\n16 16 16\n0\n");
    }
    expect_success(
        "mkdir sub && ln -s b.txt soft.txt && ln b.txt hard.txt && ln -s data.inpt q.out && "
        "ln -s hpcg.dat report.txt && ln -s r.json r.html");
    const std::string checksums = run("cksum *.*").out;
    for (const std::string command :
         {"solve a.mtx -o ./a.mtx", "solve - -o a.mtx <a.mtx", "solve a.mtx --rhs b.txt -o b.txt",
          "solve a.mtx --rhs b.txt --x0 b.txt -o sub/../b.txt",
          "solve a.mtx --coordinates b.txt -o soft.txt",
          "solve a.mtx --near-nullspace b.txt -o hard.txt", "generate a.mtx -o $PWD/a.mtx",
          "heat --initial u.npy -o u.npy", "electrode . -o q.out",
          "electrode runtime.inpt --totals q.out", "hpcg -o report.txt", "report r.json -o r.html",
          "estimate boards --board r.json -o r.json", "bench a.mtx --rhs r.json -o r.json"}) {
        expect_refusal("wavelane " + command, 2, "would replace the input");
    }
    EXPECT_EQ(run("cksum *.*").out, checksums);
}

TEST_F(Outputs, NeverReplaceEachOther) {
    expect_success("ln -s g.mtx dangling.mtx && ln -s . here");
    const std::set<std::string> names = files();
    for (const std::string command :
         {"generate groundwater:3 -o g.mtx --rhs-output g.mtx",
          "generate groundwater:3 -o g.mtx --rhs-output here/g.mtx",
          "generate groundwater:3 -o g.mtx --rhs-output dangling.mtx", "amr -o x.vtk -o ./x.vtk",
          "electrode . -o q.out --totals q.out", "bench heat -o r.json -o r.json"}) {
        expect_refusal("wavelane " + command, 2, "would replace the output");
    }
    EXPECT_EQ(files(), names);
}

TEST_F(Outputs, MayUpdateTheStartingGuess) {
    write("a.mtx", small_matrix);
    write("x.txt", "0\n0\n0\n");
    expect_success("wavelane solve a.mtx --x0 x.txt -o x.txt");
    EXPECT_NEAR(std::stod(read("x.txt")), 1.5, 1e-7);
}

}  // namespace
}  // namespace wavelane::test
