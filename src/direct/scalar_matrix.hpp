#pragma once

#include <complex>
#include <cstdint>
#include <span>
#include <vector>

#include "wavelane/matrix.hpp"

namespace wavelane::direct {

using Complex = std::complex<double>;

/// Within √2 of the modulus, which is slow to find.
inline double magnitude(double value) {
    return std::fabs(value);
}
inline double magnitude(Complex value) {
    return std::fabs(value.real()) + std::fabs(value.imag());
}

/// The rows of a square matrix. Their columns need not ascend.
template <class Scalar>
struct ScalarRows {
    std::span<const Offset> offsets;
    std::span<const Index> columns;
    const Scalar* values = nullptr;

    [[nodiscard]] Index size() const { return static_cast<Index>(offsets.size()) - 1; }
    [[nodiscard]] std::span<const Index> columns_of(Index row) const {
        return columns.subspan(offsets[row], offsets[row + 1] - offsets[row]);
    }
};

template <class Scalar>
struct OwnedRows {
    std::vector<Offset> offsets;
    std::vector<Index> columns;
    std::vector<Scalar> values;

    [[nodiscard]] ScalarRows<Scalar> view() const { return {offsets, columns, values.data()}; }
};

template <class Scalar>
OwnedRows<Scalar> transpose_of(const ScalarRows<Scalar>& matrix);

/// Mirrored `values` agree to rounding, where one that is not stored is zero. Assembly may keep the
/// rounding of a sum on one side and drop its zero on the other. With `entries`, both are stored.
enum class Symmetry : std::uint8_t { none, values, entries };

/// A matrix in the numbers that it is factored in. One that is made of blocks [a −b; b a] becomes
/// the matrix of the numbers a + ib. Any other is not copied, and must outlive this.
class ScalarMatrix {
public:
    explicit ScalarMatrix(const CsrView& matrix);

    [[nodiscard]] bool is_complex() const { return !complex_.offsets.empty(); }
    [[nodiscard]] Symmetry symmetry() const { return symmetry_; }
    [[nodiscard]] bool is_symmetric() const { return symmetry_ != Symmetry::none; }

    /// Calls `work` with the ScalarRows.
    template <class Work>
    auto visit(const Work& work) const {
        return is_complex() ? work(complex_.view()) : work(real_);
    }

    [[nodiscard]] Index size() const {
        return visit([](const auto& rows) { return rows.size(); });
    }
    [[nodiscard]] Offset entries() const {
        return is_complex() ? std::ssize(complex_.columns) : std::ssize(real_.columns);
    }
    /// The magnitudes of the entries there.
    [[nodiscard]] const std::vector<double>& diagonal() const { return diagonal_; }
    /// Whether no entry of the diagonal is zero or missing.
    [[nodiscard]] bool has_full_diagonal() const;
    /// Whether a row or a column holds nothing but zeros.
    [[nodiscard]] bool has_zero_line() const;

private:
    ScalarRows<double> real_;
    OwnedRows<Complex> complex_;
    std::vector<double> diagonal_;
    Symmetry symmetry_;
};

}  // namespace wavelane::direct
