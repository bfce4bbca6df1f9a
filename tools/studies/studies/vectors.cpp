// The kernels of Jacobi-PCG, after Isotton (OPTIMA deliverable D3.2, 2022).

#include "studies/checks.hpp"
#include "studies/kernel_log.hpp"
#include "studies/studies.hpp"
#include "support/text_output.hpp"
#include "wavelane/blas.hpp"
#include "wavelane/problem.hpp"

namespace wavelane::tools::studies {
namespace {

/// y = A x on one device.
struct Product {
    Product(const Device& device, const CsrMatrix& matrix)
        : a(device, matrix.view()), x(device, input_values(matrix.rows())), y(device, x.size()) {}

    void run() { blas::spmv(a, x, y); }

    DeviceMatrix a;
    DeviceVector x;
    DeviceVector y;
};

void measure_spmv(const std::string& source, Session& session, Result& result) {
    const CsrMatrix matrix = load_problem(source).matrix;
    {
        Product counted(session.profiled_device(), matrix);
        set_cost(kernels_of(session.profiled_device(), [&] { counted.run(); }), result);
    }
    const auto row_sum = [&matrix](std::size_t row) {
        double sum = 0;
        for (Offset k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
            sum += matrix.values[k] * input_value(matrix.columns[k]);
        }
        return sum;
    };
    Product product(session.device(), matrix);
    session.measure(
        {[&] { product.run(); },
         [&] { require_all_near("row", product.y.to_host(), matrix.rows(), row_sum, 1e-12); }},
        result);
}

/// Two vectors, whose entries the host can work out.
struct Operands {
    Operands(Session& session, Index size)
        : n(size), x(session.device(), input_values(n)), y(session.device(), input_values(n, n)) {}

    [[nodiscard]] static double x_at(std::size_t i) { return input_value(i); }
    [[nodiscard]] double first_y_at(std::size_t i) const { return input_value(n + i); }

    template <class Term>
    [[nodiscard]] double sum_of(const Term& term) const {
        long double sum = 0;
        for (Index i = 0; i < n; ++i) {
            sum += term(i);
        }
        return static_cast<double>(sum);
    }

    Index n;
    DeviceVector x;
    DeviceVector y;
};

void measure_jacobi(Operands& v, Session& session, Result& result) {
    DeviceVector z(session.device(), v.n);
    const auto product = [&v](std::size_t i) { return v.x_at(i) * v.first_y_at(i); };
    session.measure({[&] { blas::apply_jacobi(v.x, v.y, z); },
                     [&] { require_all_near("entry", z.to_host(), v.n, product, 1e-14); }},
                    result);
}

// The next two work in place, so their checks also count the runs.

void measure_daxpy(Operands& v, Session& session, Result& result) {
    constexpr double alpha = 1e-3;
    double runs = 0;
    const auto run = [&] {
        blas::daxpy(v.n, alpha, v.x, 1, v.y, 1);
        ++runs;
    };
    const auto sum = [&](std::size_t i) { return v.first_y_at(i) + runs * alpha * v.x_at(i); };
    const auto check = [&] {
        require_all_near("entry", v.y.to_host(), v.n, sum, 1e-14 * runs * (1 + runs * alpha));
    };
    session.measure({run, check}, result);
}

void measure_dxpay(Operands& v, Session& session, Result& result) {
    constexpr double alpha = -0.9999;
    double decay = 1;
    const auto run = [&] {
        blas::dxpay(v.n, alpha, v.x, 1, v.y, 1);
        decay *= alpha;
    };
    const auto sum = [&](std::size_t i) {
        return decay * v.first_y_at(i) + v.x_at(i) * (1 - decay) / (1 - alpha);
    };
    session.measure({run, [&] { require_all_near("entry", v.y.to_host(), v.n, sum, 1e-10); }},
                    result);
}

// One entry that is left out changes these sums by far more than their tolerance.

void measure_ddot(Operands& v, Session& session, Result& result) {
    const double sum = v.sum_of([&v](Index i) { return v.x_at(i) * v.first_y_at(i); });
    double found = 0;
    session.measure({[&] { found = blas::ddot(v.n, v.x, 1, v.y, 1); },
                     [&] { require_near("the dot product", found, sum, 1e-10 * sum); }},
                    result);
}

void measure_dnrm2(Operands& v, Session& session, Result& result) {
    const double norm = std::sqrt(v.sum_of([&v](Index i) { return v.x_at(i) * v.x_at(i); }));
    double found = 0;
    session.measure({[&] { found = blas::dnrm2(v.n, v.x, 1); },
                     [&] { require_near("the norm", found, norm, 1e-10 * norm); }},
                    result);
}

struct VectorKernel {
    const char* name;
    double bytes;  ///< For each entry.
    double flops;
    void (*measure)(Operands&, Session&, Result&);
};

constexpr std::array<VectorKernel, 5> vector_kernels{{{"jacobi", 24, 1, measure_jacobi},
                                                      {"daxpy", 24, 2, measure_daxpy},
                                                      {"dxpay", 24, 2, measure_dxpay},
                                                      {"ddot", 16, 2, measure_ddot},
                                                      {"dnrm2", 8, 2, measure_dnrm2}}};

}  // namespace

void plan_vectors(Plan& plan) {
    const bool small = plan.size() == Size::small || plan.is_simulation();
    // The report's matrices are of three-dimensional elasticity too.
    const std::string source = small ? "elasticity3d:16" : "elasticity3d:48";
    Case& product = plan.add("spmv", source, {}, std::bind_front(measure_spmv, source));
    product.leads = true;
    product.suits_simulation = true;

    const Index n = small ? 1 << 20 : 1 << 24;
    for (const VectorKernel& kernel : vector_kernels) {
        plan.add(kernel.name, format_count(n, "double"), {},
                 [n, kernel](Session& session, Result& result) {
                     Operands operands(session, n);
                     kernel.measure(operands, session, result);
                     result.figures = {{"bytes", kernel.bytes * n}, {"flops", kernel.flops * n}};
                 })
            .suits_simulation = true;
    }
}

}  // namespace wavelane::tools::studies
