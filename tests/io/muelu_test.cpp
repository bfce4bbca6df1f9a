#include "io/file_fixture.hpp"

namespace wavelane::test {
namespace {

using testing::HasSubstr;

class MueLuExport : public FileFixture {
protected:
    void SetUp() override {
        FileFixture::SetUp();
        write("A_0.m", "2 2 2\n1 1 4\n2 2 5\n");
        write("A_1.m", "1 1 1\n1 1 9\n");
        write("P_1.m", "2 1 2\n1 1 1\n2 1 0.5\n");
        file("not a matrix", "rowmap_run7_A_0.m.txt");
        file("not a matrix", "run7_rowmap_A_0.m");
    }
    static void write(const std::string& name, const std::string& body) {
        file("%%MatrixMarket matrix coordinate real general\n" + body, "run7_" + name);
    }
    static std::string fault() {
        return refusal([] { load_problem("."); });
    }
};

TEST_F(MueLuExport, IsReadUnderAPrefixWithOrWithoutR) {
    const Problem problem = load_problem(".");
    EXPECT_EQ(dense(problem.matrix), (Dense{{4, 0}, {0, 5}}));
    ASSERT_EQ(problem.coarse_levels.size(), 1);
    EXPECT_EQ(dense(problem.coarse_levels[0].prolongator), (Dense{{1}, {0.5}}));
    EXPECT_EQ(problem.coarse_levels[0].restriction.rows(), 0);
    write("R_1.m", "1 2 1\n1 2 3\n");
    EXPECT_EQ(dense(load_problem(".").coarse_levels[0].restriction), (Dense{{0, 3}}));
}

TEST_F(MueLuExport, NamesTheFileThatIsMissingOrDoesNotFit) {
    write("R_1.m", "1 3 1\n1 2 3\n");
    EXPECT_THAT(fault(), HasSubstr("run7_R_1.m: the matrix is 1 × 3, and the levels need 1 × 2"));
    write("P_1.m", "3 1 1\n1 1 1\n");
    EXPECT_THAT(fault(), HasSubstr("run7_P_1.m: the matrix is 3 × 1"));
    write("A_3.m", "1 1 1\n1 1 9\n");
    EXPECT_THAT(fault(), HasSubstr("run7_A_2.m: this file is missing"));
    file("", "other_A_0.m");
    EXPECT_THAT(fault(), HasSubstr("several exports"));
}

}  // namespace
}  // namespace wavelane::test
