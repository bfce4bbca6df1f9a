#pragma once

#include <complex>

#include "support/model_problems.hpp"

namespace wavelane::test {

using Complex = std::complex<double>;
using ComplexVector = std::vector<Complex>;

enum class ComplexKind : std::uint8_t { symmetric, hermitian, general, imaginary_diagonal };
inline constexpr std::array complex_kinds{ComplexKind::symmetric, ComplexKind::hermitian,
                                          ComplexKind::general, ComplexKind::imaginary_diagonal};

/// A grid whose couplings have phases.
struct ComplexGrid {
    ComplexGrid(Index side, ComplexKind kind) : pattern(to_csr(flow_grid(side, 0))) {
        for (Index i = 0; i < pattern.rows(); ++i) {
            for (Offset k = pattern.row_offsets[i]; k < pattern.row_offsets[i + 1]; ++k) {
                values.push_back(entry(i, pattern.columns[k], kind));
            }
        }
        const Vector parts = random_vector(2 * Offset{pattern.rows()}, 3);
        for (std::size_t k = 0; k < parts.size(); k += 2) {
            exact.emplace_back(parts[k], parts[k + 1]);
        }
    }

    static Complex entry(Index i, Index j, ComplexKind kind) {
        const double phase = 0.1 * ((i + j) % 4);
        switch (kind) {
            case ComplexKind::symmetric:
                return i == j ? Complex(3.7, -0.2) : -1.0;
            case ComplexKind::hermitian:
                return i == j ? 4.0 : -std::polar(1.0, i < j ? phase : -phase);
            case ComplexKind::general:
                return i == j ? Complex(4, 1) : -std::polar(i < j ? 0.7 : 1.2, phase);
            case ComplexKind::imaginary_diagonal:
                break;
        }
        return i == j ? Complex(0, 4) : Complex(0.1, i < j ? -1 : -0.9);
    }

    [[nodiscard]] ComplexCsrView view() const {
        return {pattern.row_offsets, pattern.columns, values};
    }

    /// The right-hand side for `exact`.
    [[nodiscard]] ComplexVector rhs(bool transposed = false) const {
        ComplexVector b(exact.size());
        for (Index i = 0; i < pattern.rows(); ++i) {
            for (Offset k = pattern.row_offsets[i]; k < pattern.row_offsets[i + 1]; ++k) {
                const Index j = pattern.columns[k];
                b[transposed ? j : i] += values[k] * exact[transposed ? i : j];
            }
        }
        return b;
    }

    [[nodiscard]] double error_of(const ComplexVector& x) const {
        double error = 0;
        for (std::size_t i = 0; i < x.size(); ++i) {
            error =
                std::isnan(std::abs(x[i])) ? HUGE_VAL : std::max(error, std::abs(x[i] - exact[i]));
        }
        return error;
    }

    CsrMatrix pattern;
    ComplexVector values;
    ComplexVector exact;
};

}  // namespace wavelane::test
