#include "mpi/launcher.hpp"

namespace wavelane::test {
namespace {

TEST_F(OnRanks, OneRankSpeaksForAll) {
    EXPECT_EQ(report_of(mpirun(3) + "wavelane devices")["ranks"], 3);
    expect_one_refusal(mpirun(3) + "wavelane solve --no-such-flag", 2, "--no-such-flag");
}

TEST_F(OnRanks, AFailureOfSomeRanksEndsTheJob) {
    expect_one_refusal(mpirun(1) + "wavelane devices : -np 2 wavelane devices --no-such-flag", 2,
                       "--no-such-flag");
}

TEST_F(OnRanks, APlainRunDoesNotLoadMpi) {
    const Finished finished = run("LD_DEBUG=files wavelane solve laplace2d:4");
    EXPECT_THAT(finished.err, testing::HasSubstr("libwavelane.so"));
    EXPECT_THAT(finished.err, testing::Not(testing::HasSubstr("libmpi")));
}

}  // namespace
}  // namespace wavelane::test
