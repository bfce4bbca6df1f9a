// Threads read a large file as one thread does.

#include <omp.h>

#include "io/file_fixture.hpp"

namespace wavelane::test {
namespace {

class ReadingOnThreads : public FileFixture {
protected:
    static constexpr int size = 150'000;

    /// One triangle of a band, backwards, with comments and Windows' line ends among its lines.
    static std::string band(int claimed_beyond) {
        std::string body;
        int entries = 0;
        for (int i = size; i > 0; --i) {
            for (int j = std::max(i - 6, 1); j <= i; ++j, ++entries) {
                body += std::to_string(i) + ' ' + std::to_string(j) + ' ' +
                        std::to_string(i % 97 + j % 5) + (i % 11 == 0 ? "\r\n" : "\n");
            }
            body += i % 1000 == 0 ? "% a comment\n\n" : "";
        }
        return "%%MatrixMarket matrix coordinate real symmetric\n" + std::to_string(size) + ' ' +
               std::to_string(size) + ' ' + std::to_string(entries + claimed_beyond) + '\n' + body;
    }

    static Problem load_on(int threads, const std::string& content) {
        const int usual = omp_get_max_threads();
        const std::shared_ptr<void> restore(nullptr, [=](void*) { omp_set_num_threads(usual); });
        omp_set_num_threads(threads);
        return load(content);
    }
};

TEST_F(ReadingOnThreads, GivesTheSameMatrixAndWarnings) {
    std::string content = band(0);
    content.pop_back();
    const Problem alone = load_on(1, content);
    const Problem shared = load_on(5, content);
    EXPECT_EQ(alone.matrix.nonzeros(), 13 * size - 42);
    EXPECT_TRUE(shared.matrix.row_offsets == alone.matrix.row_offsets);
    EXPECT_TRUE(shared.matrix.columns == alone.matrix.columns);
    EXPECT_TRUE(shared.matrix.values == alone.matrix.values);
    EXPECT_EQ(alone.warnings.size(), 1);
    EXPECT_EQ(shared.warnings, alone.warnings);
}

TEST_F(ReadingOnThreads, NamesTheSameFaults) {
    std::string spoilt = band(0);
    spoilt[spoilt.find('\n', spoilt.size() / 2) + 1] = 'x';
    for (const std::string& content : {spoilt, band(1), band(-1)}) {
        const std::string message = refusal([&] { load_on(1, content); });
        EXPECT_THAT(message, testing::HasSubstr("input"));
        EXPECT_EQ(refusal([&] { load_on(3, content); }), message);
    }
}

}  // namespace
}  // namespace wavelane::test
