#pragma once

// The true residual, from the caller's own arrays.

#include <cmath>

#include "kernels/sparse/csr.hpp"
#include "kernels/sparse/vector.hpp"

namespace wavelane::kernels {

struct ResidualSquares {
    double residual = 0;  ///< ‖r‖²
    double terms = 0;     ///< ‖|A||x|‖², which sets the size of the rounding errors in r
};

/// r = scale × (b − A x) in plain double.
struct TrueResidual {
    static constexpr const char* name = "true-residual";
    static constexpr Shape shape = Shape::reduction;
    using Value = ResidualSquares;
    Csr matrix;
    const double* b;
    const double* x;
    double scale;
    double* r;
    Value* result;

    HOST_DEVICE static Value join(const Value& a, const Value& b) {
        return {a.residual + b.residual, a.terms + b.terms};
    }
    HOST_DEVICE Value operator()(Index i) const {
        const Csr::Row row = matrix.row(i);
        double sum = 0;
        double terms = 0;
        for (Index k = 0; k < row.length; ++k) {
            const double term = row.values[k] * x[row.column(k)];
            sum += term;
            terms += std::fabs(term);
        }
        // The errors of a long sum add up.
        terms *= larger(1.0, row.length / 32.0);
        const double value = scale * (b[i] - sum);
        r[i] = value;
        return {value * value, (scale * terms) * (scale * terms)};
    }
    [[nodiscard]] Cost cost(Index n) const { return matrix.pass(12, 3) + per_item(n, 24, 6); }
};

/// The same as if in twice the precision, and r·r: Dot2 of Ogita, Rump and Oishi (2005).
struct CompensatedResidual : Summing {
    static constexpr const char* name = "compensated-residual";
    Csr matrix;
    const double* b;
    const double* x;
    double scale;
    double* r;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        const Csr::Row row = matrix.row(i);
        double sum = b[i];
        double error = 0;
        for (Index k = 0; k < row.length; ++k) {
            const double factor = x[row.column(k)];
            // Written as an fma so that no compiler fuses the product into the sum below.
            const double term = std::fma(-row.values[k], factor, 0.0);
            const double next = sum + term;
            const double absorbed = next - sum;
            error += (sum - (next - absorbed)) + (term - absorbed) +
                     std::fma(-row.values[k], factor, -term);
            sum = next;
        }
        const double value = scale * (sum + error);
        r[i] = value;
        return value * value;
    }
    [[nodiscard]] Cost cost(Index n) const { return matrix.pass(12, 11) + per_item(n, 24, 4); }
};

}  // namespace wavelane::kernels
