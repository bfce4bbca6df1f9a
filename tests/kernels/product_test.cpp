// The kernels that multiply with a matrix, in every form of slice, beside serial references.

#include <set>

#include "direct/klu.hpp"
#include "kernels/amg/list.hpp"
#include "kernels/direct/list.hpp"
#include "kernels/fixture.hpp"
#include "kernels/precond/list.hpp"
#include "linalg/device_csr.hpp"
#include "linalg/sliced_matrix.hpp"
#include "wavelane/problem.hpp"

namespace wavelane::test {
namespace {

using namespace kernels;

/// Dense rows among short ones, and empty ones.
CsrMatrix uneven(Index size) {
    Rows rows(size);
    for (Index i = 0; i < size; ++i) {
        for (Index j = 0; j < (i % 40 == 3 ? size : i % 3); ++j) {
            rows[i][(i + j) % size] = std::sin(i + 2.0 * j);
        }
    }
    return to_csr(rows);
}

/// Columns too far apart for 16 bits.
CsrMatrix far_flung() {
    constexpr Index size = 70'001;
    Rows rows(size);
    for (Index i = 0; i < 200; ++i) {
        rows[i] = {{i % 2 == 0 ? i : size - 1 - i, 0.1 * i}, {size - 1, 1}};
    }
    return to_csr(rows);
}

const std::vector<CsrMatrix>& samples() {
    static const std::vector<CsrMatrix> all{to_csr({}),
                                            to_csr({{{0, 0.3}}}),
                                            to_csr(random_network(1031, 1)),
                                            load_problem("varcoef3d:11").matrix,
                                            load_problem("elasticity3d:3").matrix,
                                            uneven(397),
                                            far_flung()};
    return all;
}

class ProductKernels : public KernelTest {
protected:
    template <class T>
    static linalg::SlicedMatrix<T> slice(const CsrMatrix& matrix, bool with_tails = false) {
        device::Executor& builder = executor().builder();
        const auto csr = linalg::DeviceCsr::upload(builder, matrix.view());
        linalg::SlicedMatrix<T> sliced(builder, csr.view(), matrix.rows(), matrix.column_count);
        sliced.fill(builder, csr.view(), with_tails);
        sliced.move_to(executor());
        return sliced;
    }

    template <class T>
    static void expect_product(const CsrMatrix& matrix, const Sliced<T>& view) {
        const Vector x = random_vector(matrix.rows(), 2);
        const Vector expected = multiply(matrix, x);
        const auto y = put(x);
        const auto result = put({-1});
        executor().launch(MultiplyAndDot<T>{view, put(x).data(), y.data(), result.data()});
        EXPECT_LE(deviation(get(y), expected), 1e-14) << matrix.rows();
        EXPECT_NEAR(get_one(result), dot(x, expected), 1e-9);
        const auto plain = put(x);
        executor().launch(Multiply<T>{view, put(x).data(), plain.data()});
        EXPECT_LE(deviation(get(plain), expected), 1e-14) << matrix.rows();
    }

    template <class T>
    static void expect_cycle_steps(const CsrMatrix& matrix, double accuracy) {
        const Index n = matrix.rows();
        const Vector x = random_vector(n, 3);
        const Vector b = random_vector(n, 4);
        const Vector d = random_vector(n, 5);
        const Vector ax = multiply(matrix, x);
        const auto a = slice<T>(matrix);
        const auto p = slice<float>(matrix);
        const auto dx = put<T>(x);
        const auto db = put<T>(b);
        const auto dd = put<T>(d);
        const auto out = put<T>(b);
        const auto other = put<T>(b);
        const auto result = put({-1});
        const auto expect = [&](const Buffer<T>& actual, double bound, auto entry) {
            EXPECT_LE(deviation(get(actual), tabulate(n, entry)), bound) << n;
        };
        const auto smoothed = [&](Index i) { return x[i] + 0.5 * d[i] * (b[i] - ax[i]); };
        const Smooth<T> smooth{a.view(), dx.data(), db.data(), dd.data(), 0.5, out.data()};
        const FirstStep<T> step{dd.data(), 0.5, out.data(), other.data()};
        constexpr double float_weights = 1e-5;

        executor().launch(Prolong<T>{p.view(), dx.data(), 2, out.data()});
        expect(out, float_weights, [&](Index i) { return b[i] + 2 * ax[i]; });
        executor().launch(smooth);
        expect(out, accuracy, smoothed);
        executor().launch(Residual<T>{a.view(), dx.data(), db.data(), out.data()});
        expect(out, accuracy, [&](Index i) { return b[i] - ax[i]; });
        executor().launch(SmoothAndDot<T>{smooth, result.data()});
        expect(out, accuracy, smoothed);
        EXPECT_NEAR(get_one(result), dot(get(db), get(out)), 1e-9);
        executor().launch(Restrict<T>{p.view(), dx.data(), step});
        expect(out, float_weights, [&](Index i) { return ax[i]; });
        expect(other, float_weights, [&](Index i) { return 0.5 * d[i] * ax[i]; });
        executor().launch(n, EnterCycle<T>{put(b).data(), step});
        expect(out, accuracy, [&](Index i) { return b[i]; });
        expect(other, accuracy, [&](Index i) { return 0.5 * d[i] * b[i]; });

        Vector transposed(n);
        for (Index i = 0; i < n; ++i) {
            for (Offset entry = matrix.row_offsets[i]; entry < matrix.row_offsets[i + 1]; ++entry) {
                transposed[matrix.columns[entry]] += matrix.values[entry] * x[i];
            }
        }
        const auto sums = Buffer<std::int64_t>::zeros(executor(), n);
        const auto largest_input = put({1});
        const FixedPointSums fixed{sums.data(), largest_input.data(), 1e4};
        executor().launch(n, ScatterTransposed<T>{p.view(), dx.data(), fixed});
        executor().launch(n, FinishTransposed<T>{fixed, step});
        expect(out, float_weights, [&](Index i) { return transposed[i]; });
        EXPECT_EQ(get(sums), Vector(n));
    }

    template <class T>
    static void expect_dense_solve(Index n) {
        const Vector inverse = random_vector(Offset{n} * n, 6);
        const Vector b = random_vector(n, 7);
        const auto x = put<T>(b);
        executor().launch(n, DenseSolve<T>{put(inverse).data(), n, put<T>(b).data(), x.data()});
        const auto row = [&](Index i) {
            return dot(b, tabulate(n, [&](Index k) { return inverse[k * n + i]; }));
        };
        EXPECT_LE(deviation(get(x), tabulate(n, row)), sizeof(T) == 4 ? 1e-6 : 1e-14);
    }
};
WAVELANE_TEST_ON_EVERY_DEVICE(ProductKernels);

TEST_P(ProductKernels, MultiplyExactlyFromDoublesAndFromFloatsWithTails) {
    std::set<SliceForm> forms;
    bool shares_rows_among_lanes = false;
    for (const CsrMatrix& matrix : samples()) {
        const auto full = slice<double>(matrix);
        expect_product(matrix, full.view());
        expect_product(matrix, slice<float>(matrix, true).view_with_tails());
        for (const Slice& one :
             device::to_host(executor(), full.view().slices, full.view().slice_count)) {
            forms.insert(one.form);
        }
        shares_rows_among_lanes |= full.view().lane_shift > 0;
    }
    EXPECT_EQ(forms.size(), 3);
    EXPECT_TRUE(shares_rows_among_lanes);
}

TEST_P(ProductKernels, MultiplyInPlace) {
    if (!executor().traits().multiplies_in_place) {
        GTEST_SKIP() << "this device multiplies only in slices";
    }
    int in_blocks = 0;
    for (const CsrMatrix& matrix : std::span(samples()).subspan(1)) {
        const auto csr = linalg::DeviceCsr::upload(executor(), matrix.view());
        const bool blocks =
            matrix.rows() % 3 == 0 &&
            executor().reduce(matrix.rows(), CountPartialBlocks{{}, csr.view()}) == 0;
        in_blocks += blocks ? 1 : 0;
        expect_product(matrix, Sliced<float>::borrow(csr.view(), blocks));
    }
    EXPECT_EQ(in_blocks, 1);
}

TEST_P(ProductKernels, TakeTheStepsOfACycle) {
    for (const CsrMatrix& matrix : samples()) {
        expect_cycle_steps<float>(matrix, 1e-5);
        expect_cycle_steps<double>(matrix, 1e-14);
    }
}

TEST_P(ProductKernels, ApplyADenseInverse) {
    for (const Index n : {0, 1, 37}) {
        expect_dense_solve<float>(n);
        expect_dense_solve<double>(n);
    }
}

TEST_P(ProductKernels, SubstituteWithKlusFactors) {
    for (const Index n : {1, 37, 331}) {
        // Several diagonal blocks, rows out of order, and rows of very different sizes.
        Rows rows = random_network(n, 8, 200);
        for (Index i = 0; i < n; ++i) {
            std::erase_if(rows[i], [&](const auto& entry) { return entry.first < i / 20 * 20; });
            rows[i][i] += 1;
            for (auto& entry : rows[i]) {
                entry.second *= std::exp2(i % 30);
            }
        }
        std::reverse(rows.begin(), rows.end());
        const CsrMatrix matrix = to_csr(rows);
        const Vector x = random_vector(n, 9);
        const auto inverse =
            direct::analyse_with_klu(matrix.view())
                ->invert(context(), matrix.view(), 1, direct::VanishingPivots::kept);
        const auto solution = put(Vector(n));
        inverse->apply(put(multiply(matrix, x)).data(), solution.data());
        EXPECT_LE(deviation(get(solution), x), 1e-11) << n;

        // The unknowns of the transpose have the rows' sizes, so only its residual is that small.
        inverse->transposed()->apply(put(x).data(), solution.data());
        EXPECT_LE(relative_residual(to_csr(transposed(rows)), x, get(solution)), 1e-11) << n;
    }
}

}  // namespace
}  // namespace wavelane::test
