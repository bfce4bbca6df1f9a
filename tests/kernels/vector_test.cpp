// The kernels on vectors, each beside a serial reference.

#include "kernels/cg/list.hpp"
#include "kernels/fixture.hpp"
#include "kernels/krylov/list.hpp"
#include "kernels/precond/list.hpp"
#include "kernels/refinement/list.hpp"
#include "linalg/device_csr.hpp"
#include "wavelane/blas.hpp"
#include "wavelane/error.hpp"

namespace wavelane::test {
namespace {

using namespace kernels;

class VectorKernels : public KernelTest {};
WAVELANE_TEST_ON_EVERY_DEVICE(VectorKernels);

constexpr double rounding = 1e-14;
constexpr double summed = 1e-10;

TEST_P(VectorKernels, Reduce) {
    for (const Index n : awkward_sizes) {
        const Vector x = random_vector(n, 1);
        const Vector y = random_vector(n, 2);
        const auto dx = put(x);
        const auto dy = put(y);
        const auto single = put<float>(y);
        double largest = 0;
        for (const double value : x) {
            largest = std::max(largest, std::fabs(value));
        }
        EXPECT_NEAR(executor().reduce(n, Dot{{}, dx.data(), dy.data()}), dot(x, y), summed);
        EXPECT_NEAR(executor().reduce(n, Dot{{}, dx.data(), single.data()}), dot(x, get(single)),
                    summed);
        EXPECT_NEAR(executor().reduce(n, Sum{{}, dx.data()}), dot(x, Vector(n, 1)), summed);
        EXPECT_EQ(executor().reduce(n, LargestMagnitude{{}, dx.data()}), largest);
    }
    EXPECT_EQ(executor().reduce(3, LargestMagnitude{{}, put({1, NAN, 2}).data()}), HUGE_VAL);
}

TEST_P(VectorKernels, Update) {
    for (const Index n : awkward_sizes) {
        const Vector x = random_vector(n, 3);
        const Vector d = random_vector(n, 4);
        const auto dx = put(x);
        const auto out = put(d);
        executor().launch(n, AddScaled{dx.data(), 2, 3, out.data()});
        EXPECT_LE(deviation(get(out), tabulate(n, [&](Index i) { return x[i] + 6 * d[i]; })),
                  rounding);

        const Vector shifted = tabulate(n, [&](Index i) { return 2 * x[i] + 0.5; });
        EXPECT_NEAR(executor().reduce(n, ScaleAndShift{{}, dx.data(), 2, 0.5, out.data()}),
                    dot(shifted, shifted), 10 * summed);
        EXPECT_EQ(get(out), shifted);

        const Vector scaled = tabulate(n, [&](Index i) { return d[i] * x[i]; });
        EXPECT_NEAR(executor().reduce(n, ScaleByDiagonal{{}, put(d).data(), dx.data(), out.data()}),
                    dot(x, scaled), summed);
        EXPECT_EQ(get(out), scaled);

        const auto single = put<float>(d);
        executor().launch(n, Convert<float>{dx.data(), single.data()});
        executor().launch(n, Convert<double>{single.data(), out.data()});
        EXPECT_EQ(get(out), tabulate(n, [&](Index i) { return static_cast<float>(x[i]); }));
    }
}

TEST_P(VectorKernels, TakeOneCgStep) {
    for (const Index n : awkward_sizes) {
        const Vector z = random_vector(n, 5);
        const Vector p = random_vector(n, 6);
        const Vector r = random_vector(n, 7);
        const auto progress = put_one(Progress{.iterations = 3});
        const auto scalars =
            put_one(CgScalars{.rz = 6, .pq = 4, .previous_rz = 3, .pending_alpha = 5});
        const auto dz = put(z);
        const auto dp = put(p);
        const auto dr = put(r);
        const auto dx = put(r);

        executor().launch(
            n, CgDirection{progress.data(), scalars.data(), dz.data(), dp.data(), dx.data()});
        executor().launch(n, CgUpdate{{},
                                      progress.data(),
                                      scalars.data(),
                                      dz.data(),
                                      dr.data(),
                                      scalars.data()->of_new_residual.data()});
        executor().launch(1, CgAdvance{progress.data(), scalars.data()});
        executor().launch(n, CgFinish{scalars.data(), dp.data(), dx.data()});

        const Vector next_p = tabulate(n, [&](Index i) { return z[i] + 2 * p[i]; });
        const Vector next_r = tabulate(n, [&](Index i) { return r[i] - 1.5 * z[i]; });
        EXPECT_LE(deviation(get(dp), next_p), rounding);
        EXPECT_LE(deviation(get(dr), next_r), rounding);
        EXPECT_LE(
            deviation(get(dx),
                      tabulate(n, [&](Index i) { return r[i] + 5 * p[i] + 1.5 * next_p[i]; })),
            rounding);
        EXPECT_NEAR(get_one(progress).recent[3], std::sqrt(dot(next_r, next_r)), summed);
        EXPECT_EQ(get_one(progress).stop, n == 0 ? Stop::reached : Stop::running);
    }
}

TEST_P(VectorKernels, LeaveAStoppedCgAlone) {
    const Vector start = random_vector(37, 8);
    const auto progress = put_one(Progress{.iterations = 2, .stop = Stop::reached});
    const auto scalars = put_one(CgScalars{1, 1, {1, 1}, 1, 1});
    const auto p = put(start);
    const auto x = put(start);
    executor().launch(37,
                      CgDirection{progress.data(), scalars.data(), p.data(), p.data(), x.data()});
    executor().launch(37, CgUpdate{{},
                                   progress.data(),
                                   scalars.data(),
                                   p.data(),
                                   x.data(),
                                   scalars.data()->of_new_residual.data()});
    executor().launch(1, CgAdvance{progress.data(), scalars.data()});
    EXPECT_EQ(get(p), start);
    EXPECT_EQ(get(x), start);
    EXPECT_EQ(get_one(progress).iterations, 2);
}

TEST_P(VectorKernels, WorkOnAGmresBasis) {
    for (const Index n : awkward_sizes) {
        const Vector all = random_vector(3 * n, 9);
        const Vector w = random_vector(n, 10);
        const auto stored = put(all);
        const Basis basis{stored.data(), n, 3};
        const auto out = put(w);
        const Dots dots = executor().reduce(n, GmresDots{basis, out.data(), stored.data()});
        const auto vector = [&](int k) {
            return tabulate(n, [&](Index i) { return k < 3 ? all[k * n + i] : 0; });
        };
        for (int k = 0; k < dots_per_pass; ++k) {
            EXPECT_NEAR(dots.with_next[k], dot(w, vector(k)), summed);
            EXPECT_NEAR(dots.with_newest[k], dot(vector(0), vector(k)), 100 * summed);
        }

        const GmresScalars host{
            .projections = {2, -3, 4}, .norm_squared = 16, .coefficients = {2, -3, 4}};
        const auto scalars = put_one(host);
        const Vector combined =
            tabulate(n, [&](Index i) { return 2 * all[i] - 3 * all[n + i] + 4 * all[2 * n + i]; });
        const Vector rest = tabulate(n, [&](Index i) { return w[i] - combined[i]; });
        EXPECT_NEAR(executor().reduce(n, GmresSubtract{{}, basis, scalars.data(), out.data()}),
                    dot(rest, rest), 100 * summed);
        EXPECT_LE(deviation(get(out), rest), rounding);
        executor().launch(n, GmresCombine{basis, scalars.data(), out.data()});
        executor().launch(n, GmresNormalize{&scalars.data()->norm_squared, out.data(), out.data()});
        EXPECT_LE(deviation(get(out), tabulate(n, [&](Index i) { return combined[i] / 4; })),
                  rounding);
    }
}

TEST_P(VectorKernels, ProjectAsModifiedGramSchmidtDoes) {
    // The basis is (1, 0) and (0.6, 0.8). Once the first has left (5, 10), the second finds 8.
    GmresScalars host;
    host.dots[0] = {.with_next = {5, 11}, .with_newest = {0.6, 1}};
    const auto scalars = put_one(host);
    executor().launch(1, GmresProject{scalars.data(), 2});
    EXPECT_NEAR(get_one(scalars).projections[0], 5, rounding);
    EXPECT_NEAR(get_one(scalars).projections[1], 8, rounding);
}

TEST_P(VectorKernels, SolveGmresLeastSquares) {
    // The least of ‖(10, 0) − y (3, 4)‖ is 8, at y = 1.2.
    const GmresScalars host{.projections = {3}, .norm_squared = 16, .rotated_rhs = {10}};
    const auto scalars = put_one(host);
    const auto progress = put_one(Progress{});
    executor().launch(1, GmresAdvance{progress.data(), scalars.data()});
    executor().launch(1, GmresCoefficients{scalars.data(), 1});
    EXPECT_NEAR(get_one(progress).recent[0], 8, rounding);
    EXPECT_NEAR(get_one(scalars).coefficients[0], 1.2, rounding);
}

TEST_P(VectorKernels, ComputeTrueResiduals) {
    for (const Index n : awkward_sizes) {
        const CsrMatrix matrix = to_csr(random_network(n, 11));
        const auto csr = linalg::DeviceCsr::upload(executor(), matrix.view());
        const Vector x = random_vector(n, 12);
        const Vector product = multiply(matrix, x);
        const Vector r = tabulate(n, [&](Index i) { return 2 * (1 - product[i]); });
        const auto b = put(Vector(n, 1));
        const auto dx = put(x);
        const auto out = put(x);
        const auto weights = put(x);
        const ResidualOfRows rows{{b.data(), 2, 6, weights.data(), out.data()}, dx.data()};
        const Vector prepared = tabulate(n, [&](Index i) { return 3 * x[i] * r[i]; });
        const auto check = [&](const ResidualSums& sums) {
            EXPECT_NEAR(sums.plain, dot(r, r), 1e-12 * dot(r, r));
            EXPECT_NEAR(sums.prepared, dot(prepared, prepared), 1e-12 * dot(prepared, prepared));
            EXPECT_EQ(sums.largest_x, deviation(x, Vector(n)));
            EXPECT_LE(deviation(get(out), prepared), rounding);
        };
        check(executor().reduce(n, TrueResidual{rows, csr.view()}));
        executor().zero(out.data(), n);
        check(executor().reduce(n, CompensatedResidual{rows, csr.view()}));
    }
}

TEST_P(VectorKernels, KeepTheDigitsThatAPlainResidualLoses) {
    const double near_one = 1 + 0x1p-30;
    const auto csr = linalg::DeviceCsr::upload(executor(), to_csr({{{0, near_one}}}).view());
    const auto r = put({0});
    executor().reduce(1, CompensatedResidual{{{put({1 + 0x1p-29}).data(), 1, 1, nullptr, r.data()},
                                              put({near_one}).data()},
                                             csr.view()});
    EXPECT_EQ(get_one(r), -0x1p-60);
}

TEST_P(VectorKernels, FollowBlasStrides) {
    for (const Index n : awkward_sizes) {
        const Vector x = random_vector(2 * n, 13);
        Vector y = random_vector(3 * n, 14);
        const DeviceVector dx(device(), x);
        DeviceVector dy(device(), y);
        blas::daxpy(n, 2, dx, -2, dy, 3);
        blas::dxpay(n, 0.5, dx, 1, dy, 3);
        for (Index i = 0; i < n; ++i) {
            y[3 * i] = x[i] + 0.5 * (y[3 * i] + 2 * x[2 * (n - 1 - i)]);
        }
        const Vector even = tabulate(n, [&](Index i) { return x[2 * i]; });
        EXPECT_LE(deviation(dy.to_host(), y), rounding);
        EXPECT_NEAR(blas::ddot(n, dx, 2, dy, -3),
                    dot(even, tabulate(n, [&](Index i) { return y[3 * (n - 1 - i)]; })), summed);
        EXPECT_NEAR(blas::dnrm2(n, dx, 2), std::sqrt(dot(even, even)), summed);
    }
}

TEST_P(VectorKernels, TakeNormsAtTheEndsOfTheRange) {
    for (const double scale : {1e-300, 1e-160, 1e-136, 1e-121, 1e120, 3e153, 1e300}) {
        const DeviceVector x(device(), Vector{3 * scale, 4 * scale});
        EXPECT_NEAR(blas::dnrm2(2, x, 1) / scale, 5, rounding);
    }
}

TEST_P(VectorKernels, MultiplyThroughThePublicCalls) {
    const CsrMatrix matrix = to_csr({{{0, 4}, {1, -1}}, {{0, 2}}});
    const DeviceMatrix a(device(), matrix.view());
    DeviceVector x(device(), Vector{1, 2});
    DeviceVector y(device(), 2);
    blas::spmv(a, x, y);
    EXPECT_EQ(y.to_host(), (Vector{2, 2}));
    blas::apply_jacobi(a.inverse_diagonal(), y, x);
    EXPECT_EQ(x.to_host(), (Vector{0.5, 2}));

    DeviceVector longer(device(), 3);
    const DeviceVector elsewhere(Device::open("cpu"), 2);
    EXPECT_THROW(blas::spmv(a, x, longer), InputError);
    EXPECT_THROW(blas::spmv(a, x, x), InputError);
    EXPECT_THROW(blas::daxpy(2, 1, x, 2, y, 1), InputError);
    EXPECT_THROW(blas::daxpy(2, 1, x, 1, y, 0), InputError);
    EXPECT_THROW(blas::dnrm2(-1, x, 1), InputError);
    EXPECT_THROW(blas::ddot(2, x, 1, elsewhere, 1), InputError);
}

}  // namespace
}  // namespace wavelane::test
