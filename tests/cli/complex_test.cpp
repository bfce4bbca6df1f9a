#include "cli/program.hpp"

namespace wavelane::test {
namespace {

class ComplexFiles : public Program {
protected:
    void expect_solution(const std::string& arguments, const std::vector<double>& pairs) {
        EXPECT_EQ(report_of("wavelane solve " + arguments + " -o x.mtx")["complex"], true);
        std::istringstream text(read("x.mtx"));
        std::string line;
        std::getline(text, line);
        EXPECT_EQ(line, "%%MatrixMarket matrix array complex general");
        std::getline(text, line);
        for (const double expected : pairs) {
            double found = NAN;
            text >> found;
            EXPECT_NEAR(found, expected, 1e-7) << arguments;
        }
    }
    void write_matrix(const std::string& symmetry, const std::string& body) {
        write("a.mtx", "%%MatrixMarket matrix coordinate complex " + symmetry + "\n" + body);
    }
};

TEST_F(ComplexFiles, EachSymmetryIsMirroredInItsOwnWay) {
    const std::string lower = "2 2 3\n1 1 2 0\n2 1 0 1\n2 2 1 0\n";
    write_matrix("hermitian", lower);
    expect_solution("a.mtx", {1, 1, 2, -1});
    expect_solution("a.mtx --transpose", {1, -1, 2, 1});
    write_matrix("symmetric", lower);
    expect_solution("a.mtx", {1.0 / 3, -1.0 / 3, 2.0 / 3, -1.0 / 3});
    write_matrix("general", lower);
    expect_solution("a.mtx", {0.5, 0, 1, -0.5});
    expect_solution("a.mtx --rhs row-sums", {1, 0, 1, 0});
    write_matrix("skew-symmetric", "2 2 1\n2 1 0 1\n");
    expect_solution("a.mtx", {0, -1, 0, 1});
}

TEST_F(ComplexFiles, VectorsGoThroughNumpyFilesAndARealMatrixTakesThem) {
    write_matrix("hermitian", "2 2 3\n1 1 2 0\n2 1 0 1\n2 2 1 0\n");
    expect_success("wavelane solve a.mtx -o b.npy");
    EXPECT_THAT(read("b.npy"), testing::HasSubstr("'<c16'"));
    EXPECT_EQ(report_of("wavelane solve a.mtx --x0 b.npy")["iterations"], 0);
    write("half.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 0.5\n2 2 0.5\n");
    expect_solution("half.mtx --rhs b.npy", {2, 2, 4, -2});
    expect_refusal("wavelane solve a.mtx -o x.txt", 2, ".npy");
    expect_refusal("cat a.mtx | wavelane solve -", 2, "not through a pipe");
}

TEST_F(ComplexFiles, AGeneratedFileIsItsGenerator) {
    expect_success(
        "wavelane generate helmholtz2d:20 -o a.mtx.gz && wavelane solve a.mtx.gz -o x.npy && "
        "wavelane solve helmholtz2d:20 -o y.npy && cmp x.npy y.npy");
}

}  // namespace
}  // namespace wavelane::test
