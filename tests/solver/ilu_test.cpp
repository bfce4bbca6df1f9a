#include "precond/ilu.hpp"
#include "linalg/system_matrix.hpp"
#include "precond/colouring.hpp"
#include "solver/fixture.hpp"

namespace wavelane::test {
namespace {

class Ilu : public SolverTest {
protected:
    /// (L U)⁻¹r, or the same with the transpose.
    static Vector apply(const Rows& rows, int block, const Vector& r, bool transposed = false,
                        bool in_float = false) {
        const CsrMatrix matrix = to_csr(rows);
        const auto csr = linalg::DeviceCsr::upload(executor().builder(), matrix.view());
        const linalg::IndexMap map(matrix.rows());
        const linalg::Operand operand(context(), {csr.view(), map}, {.suits_float = in_float});
        const auto ilu = precond::make_ilu(operand, block);
        const device::Buffer<double> in(executor(), r);
        const device::Buffer<double> out(executor(), matrix.rows());
        if (transposed) {
            ilu->transposed()->apply(in.data(), out.data());
        } else {
            ilu->apply(in.data(), out.data());
        }
        return device::to_host(executor(), out.data(), out.size());
    }

    /// The textbook's ILU(0) (Saad, 2003, algorithm 10.4), in the order that the device takes.
    static Vector by_the_book(const Rows& given, const Vector& r) {
        const CsrMatrix matrix = to_csr(given);
        device::Executor& builder = executor().builder();
        const auto csr = linalg::DeviceCsr::upload(builder, matrix.view());
        const precond::Colouring colouring(executor(), {csr.view(), 1});
        const auto places =
            device::to_host(builder, colouring.places.data(), colouring.places.size());
        const auto place = [&](Index i) { return places.empty() ? i : places[i]; };
        const Index size = matrix.rows();
        Rows rows(size);
        Vector x(size);
        for (Index i = 0; i < size; ++i) {
            x[place(i)] = r[i];
            for (const auto& [j, value] : given[i]) {
                rows[place(i)][place(j)] = value;
            }
        }
        for (Index i = 0; i < size; ++i) {
            for (auto entry = rows[i].begin(); entry->first < i; ++entry) {
                const Index k = entry->first;
                entry->second /= rows[k][k];
                x[i] -= entry->second * x[k];
                for (auto later = std::next(entry); later != rows[i].end(); ++later) {
                    later->second -=
                        rows[k].contains(later->first) ? entry->second * rows[k][later->first] : 0;
                }
            }
        }
        for (Index i = size - 1; i >= 0; --i) {
            for (auto entry = rows[i].upper_bound(i); entry != rows[i].end(); ++entry) {
                x[i] -= entry->second * x[entry->first];
            }
            x[i] /= rows[i][i];
        }
        return tabulate(size, [&](Index i) { return x[place(i)]; });
    }
};
WAVELANE_TEST_ON_EVERY_DEVICE(Ilu);

TEST_P(Ilu, IsTheTextbooksAndSoIsItsTranspose) {
    // The larger grid is cut into parts for a CPU's threads.
    for (const Rows& rows :
         {flow_grid(9, 3), flow_grid(100, 3), shifted(random_network(300, 4), 1)}) {
        const Vector r = random_vector(std::ssize(rows), 1);
        const Vector z = apply(rows, 1, r);
        EXPECT_LE(deviation(z, by_the_book(rows, r)), 1e-12);
        const Vector s = random_vector(std::ssize(rows), 2);
        EXPECT_NEAR(dot(s, z), dot(apply(rows, 1, s, true), r),
                    1e-10 * std::sqrt(dot(z, z) * dot(s, s)));
    }
}

TEST_P(Ilu, IsTheTextbooksAroundHubs) {
    Rows rows = shifted(random_network(600, 5), 1);
    for (const Index hub : {0, 7, 300}) {
        for (Index i = hub + 1; i < std::ssize(rows); i += 1 + i % 3) {
            connect(rows, hub, i, 0.5);
        }
    }
    const Vector r = random_vector(std::ssize(rows), 1);
    EXPECT_LE(deviation(apply(rows, 1, r), by_the_book(rows, r)), 1e-12);
}

TEST_P(Ilu, StaysLinearWithFactorsInFloat) {
    const Rows rows = flow_grid(12, 3);
    const Vector r = random_vector(std::ssize(rows), 1);
    const Vector tripled = tabulate(std::ssize(rows), [&](Index i) { return 3 * r[i]; });
    for (const int block : {1, 2, 3, 4}) {
        const Vector z = apply(rows, block, r, false, true);
        EXPECT_LE(deviation(z, apply(rows, block, r)), 1e-5);
        EXPECT_LE(deviation(apply(rows, block, tripled, false, true),
                            tabulate(std::ssize(rows), [&](Index i) { return 3 * z[i]; })),
                  1e-14);
    }
}

TEST_P(Ilu, IsExactInBlocksWhereNothingFillsIn) {
    for (const int block : {2, 3, 7, 12}) {
        // Groups of three nodes are fully coupled. The zero diagonal needs pivoting within a block.
        const Index group = 3 * block;
        Rows rows(Offset{4} * group);
        const Vector values = random_vector(std::ssize(rows) * group, block);
        for (Index i = 0; i < std::ssize(rows); ++i) {
            for (Index k = 0; k < group; ++k) {
                rows[i][i / group * group + k] = values[i * group + k];
            }
            rows[i].erase(i);
            rows[i][i / block * block + (i + 1) % block] += 2 * group;
        }
        const Vector x = random_vector(std::ssize(rows), 1);
        EXPECT_LE(deviation(apply(rows, block, multiply(to_csr(rows), x)), x), 1e-12) << block;
    }
}

TEST_P(Ilu, PreconditionsAndSmoothsEveryMethod) {
    for (const Method method : {Method::cg, Method::gmres, Method::bicgstab, Method::minres}) {
        const Rows rows = flow_grid(24, method == Method::cg || method == Method::minres ? 0 : 5);
        const int by_jacobi =
            expect_finds(rows, {method, Preconditioner::jacobi}).report.iterations;
        for (const int block : {1, 2}) {
            const Solved alone = expect_finds(rows, {.method = method,
                                                     .preconditioner = Preconditioner::ilu,
                                                     .multigrid = {.block_size = block}});
            EXPECT_LT(alone.report.iterations, by_jacobi);
            const Solved smoothed = expect_finds(
                rows,
                {.method = method, .multigrid = {.smoother = Smoother::ilu, .block_size = block}});
            EXPECT_THAT(smoothed.setup.specification, HasSubstr("ilu"));
            EXPECT_LT(smoothed.report.iterations, alone.report.iterations);
        }
    }
}

}  // namespace
}  // namespace wavelane::test
