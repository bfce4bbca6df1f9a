// Whole arrays, which a backend moves in pieces and on several threads.

#include <cstdint>
#include <numeric>
#include <stdexcept>

#include "kernels/fixture.hpp"

namespace wavelane::test {
namespace {

class Transfers : public KernelTest {};
WAVELANE_TEST_ON_EVERY_DEVICE(Transfers);

TEST_P(Transfers, ArraysOfAnySizeArriveWhole) {
    for (const Index size : {1, 65'535, 65'537, 700'001, 7'000'003}) {
        std::vector<Index> numbers(size);
        std::iota(numbers.begin(), numbers.end(), size);
        const Buffer<Index> first(executor(), numbers);
        const auto second = Buffer<Index>::zeros(executor(), size + 1);
        executor().copy(second.data(), first.data(), size);
        numbers.push_back(0);
        EXPECT_TRUE(device::to_host(executor(), second.data(), size + 1) == numbers) << size;
    }
}

TEST_P(Transfers, OtherWorkMayRunAndFailDuringACopy) {
    const Vector large(3'000'001, 7);
    const Vector other(100'001, 3);
    const Buffer<double> target(executor(), std::ssize(large));
    const auto work = [&] {
        EXPECT_TRUE(get(put(other)) == other);
        throw std::runtime_error("the work failed");
    };
    EXPECT_THROW(executor().copy_during(target.data(), large.data(), target.bytes(), work),
                 std::runtime_error);
    EXPECT_TRUE(get(target) == large);
}

}  // namespace
}  // namespace wavelane::test
