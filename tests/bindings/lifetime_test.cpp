#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <thread>

#include "bindings/fixture.hpp"
#include "device/buffer.hpp"

namespace wavelane::test {
namespace {

std::vector<const char*> cpu_and_gpu() {
    return has_gpu() ? std::vector{"cpu", "cuda"} : std::vector{"cpu"};
}

/// A whole life of a solver. On a GPU b is in its memory, for which the solver waits for the card.
Vector live_once(const char* id, const CsrMatrix& matrix, const double* b, int base) {
    const CSolver solver = make_solver(id);
    wavelane_solver_set_text(solver.get(), "precond", "amg");
    Vector x(matrix.rows());
    EXPECT_THAT(Arrays(matrix, base).set_up(solver.get()), IsOk());
    EXPECT_THAT(
        wavelane_solver_update_values(solver.get(), matrix.nonzeros(), matrix.values.data()),
        IsOk());
    EXPECT_THAT(wavelane_solver_solve(solver.get(), matrix.rows(), b, x.data()), IsOk());
    return x;
}

TEST(CLifetime, TwoThreadsGetTheBitsAndTheErrorsOfTheirOwn) {
    for (const char* id : cpu_and_gpu()) {
        const auto work = [id](const char* source, Vector& answer, int rounds) {
            const CsrMatrix matrix = load_problem(source).matrix;
            const Device owner = Device::open(id);
            const device::Buffer<double> b(
                device::executor_of(owner),
                std::span<const double>(random_vector(matrix.rows(), 1)));
            EXPECT_STREQ(wavelane_last_error(), "");
            EXPECT_THAT(wavelane_solver_set_number(make_solver().get(), source, 1),
                        IsRefusal(source));
            for (int round = 0; round < rounds; ++round) {
                const Vector x = live_once(id, matrix, b.data(), round % 2);
                answer = answer.empty() ? x : answer;
                EXPECT_EQ(deviation(x, answer), 0);
            }
            EXPECT_THAT(wavelane_last_error(), testing::HasSubstr(source));
        };
        Vector first;
        Vector second;
        const int rounds = id == std::string_view("cpu") ? 3 : 60;
        std::thread(work, "laplace3d:20", std::ref(first), 1).join();
        std::thread(work, "aniso2d:80", std::ref(second), 1).join();
        const std::jthread one(work, "laplace3d:20", std::ref(first), rounds);
        const std::jthread other(work, "aniso2d:80", std::ref(second), rounds);
    }
}

/// LeakSanitizer judges this, in the build that has it.
TEST(CLifetime, AThousandSetUpsAndSolvesAndRefusals) {
    const CsrMatrix matrix = to_csr(random_network(30, 1));
    const Vector b = random_vector(matrix.rows(), 1);
    Arrays spoiled(matrix, 1);
    spoiled.values.back() = NAN;
    const CSolver reused = make_solver();
    for (int round = 0; round < 1000; ++round) {
        ASSERT_LE(relative_residual(matrix, b, live_once("cpu", matrix, b.data(), round % 2)),
                  1e-8);
        ASSERT_EQ(spoiled.set_up(reused.get()), WAVELANE_BAD_INPUT);
    }
}

TEST(CLifetime, LeavesTheFloatingPointFlagsAlone) {
    const CSolver solver = make_solver();
    const Arrays given(load_problem("laplace2d:20").matrix, 0);
    std::feclearexcept(FE_ALL_EXCEPT);
    const wavelane_status status = given.set_up(solver.get());
    EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
    EXPECT_THAT(status, IsOk());
}

/// OpenMP's workers inherit the traps of the thread that starts them, so this has its own thread.
TEST(CLifetime, RefusesALateNanWhereTheHostsWorkersTrap) {
    Arrays given(load_problem("laplace3d:44").matrix, 0);
    std::thread([&] {
        feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
        int trapping = 0;
#pragma omp parallel num_threads(2) reduction(+ : trapping)
        trapping += fegetexcept() != 0 ? 1 : 0;
        EXPECT_EQ(trapping, 2);

        const CSolver solver = make_solver();
        wavelane_solver_set_number(solver.get(), "threads", 2);
        const std::size_t row = given.offsets.size() - 301;
        std::fill(&given.values[given.offsets[row]], &given.values[given.offsets[row + 1]], NAN);
        EXPECT_THAT(given.set_up(solver.get()), IsRefusal("has nan"));

#pragma omp parallel num_threads(2) reduction(+ : trapping)
        trapping += fegetexcept() != 0 ? 1 : 0;
        EXPECT_EQ(trapping, 4);
    }).join();
}

TEST(CLifetime, AForkedChildGetsTheBitsOfItsParent) {
    const auto solve = [] {
        const CsrMatrix matrix = load_problem("laplace3d:44").matrix;
        const CSolver solver = make_solver();
        wavelane_solver_set_number(solver.get(), "threads", 2);
        EXPECT_THAT(Arrays(matrix, 0).set_up(solver.get()), IsOk());
        return expect_solution(solver.get(), matrix);
    };
    const Vector before = solve();

    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(solve() == before ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);

    EXPECT_EQ(status, 0);
    EXPECT_TRUE(solve() == before);
}

/// A thread's current device is that of its current context, so one card is enough to test this.
TEST(CLifetime, LeavesTheCurrentCudaContextAlone) {
    if (!has_gpu()) {
        GTEST_SKIP() << "there is no GPU";
    }
    void* driver = dlopen("libcuda.so.1", RTLD_NOW);
    const auto get = reinterpret_cast<int (*)(void**)>(dlsym(driver, "cuCtxGetCurrent"));
    const auto create =
        reinterpret_cast<int (*)(void**, unsigned, int)>(dlsym(driver, "cuCtxCreate_v2"));
    const auto destroy = reinterpret_cast<int (*)(void*)>(dlsym(driver, "cuCtxDestroy_v2"));
    const CsrMatrix matrix = load_problem("laplace3d:20").matrix;
    const Vector b = random_vector(matrix.rows(), 1);
    const auto context_after_a_solve = [&] {
        EXPECT_LE(relative_residual(matrix, b, live_once("cuda", matrix, b.data(), 0)), 1e-8);
        void* context = nullptr;
        EXPECT_EQ(get(&context), 0);
        return context;
    };
    std::thread([&] {
        EXPECT_EQ(context_after_a_solve(), nullptr);
        void* own = nullptr;
        ASSERT_EQ(create(&own, 0, 0), 0);
        EXPECT_EQ(context_after_a_solve(), own);
        destroy(own);
    }).join();
}

}  // namespace
}  // namespace wavelane::test
