#pragma once

// Vectors whose entries belong to different fields.

#include <cmath>

#include "kernels/linalg/csr.hpp"
#include "kernels/linalg/vector.hpp"

namespace wavelane::kernels {

/// As LargestMagnitude, among the entries of one field.
struct LargestInField : Maximizing {
    static constexpr const char* name = "largest-in-field";
    const Index* labels;
    Index field;
    AnyVector x;
    const double* weights;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        const double value = weights != nullptr ? weights[i] * x[i] : x[i];
        return labels[i] == field ? smaller<double>(HUGE_VAL, std::fabs(value)) : 0;
    }
    [[nodiscard]] Cost cost(Index n) const {
        return per_item(n, 4 + x.item_bytes() + (weights != nullptr ? 8 : 0));
    }
};

struct FillByField {
    static constexpr const char* name = "fill-by-field";
    static constexpr Shape shape = Shape::index;
    const Index* labels;
    const double* values;
    double* y;

    HOST_DEVICE void operator()(Index i) const { y[i] = values[labels[i]]; }
    static Cost cost(Index n) { return per_item(n, 12); }
};

struct FieldSums {
    double rows = 0;
    double scaled_rows = 0;  ///< Those that the next two count.
    double by_units = 0;
    double by_weights = 0;
};

/// Counts a field's rows, and adds up the logarithms of their diagonals over their unknowns' units.
/// Where the diagonal says nothing of an unknown's effect, the row's magnitudes stand in for it.
struct MeasureField {
    static constexpr const char* name = "measure-field";
    static constexpr Shape shape = Shape::reduction;
    using Value = FieldSums;
    /// A mean needs few of the logarithms, which cost more than the rest.
    static constexpr Index sampled_rows = 4096;
    Csr matrix;
    const Index* labels;
    Index field;
    Index stride;
    bool whole_rows;
    const double* weights;  ///< Null stands for ones in these two.
    const double* units;
    Value* result;

    HOST_DEVICE static Value join(const Value& a, const Value& b) {
        return {a.rows + b.rows, a.scaled_rows + b.scaled_rows, a.by_units + b.by_units,
                a.by_weights + b.by_weights};
    }
    HOST_DEVICE Value operator()(Index i) const {
        if (labels[i] != field) {
            return {};
        }
        const double unit = units != nullptr ? std::fabs(units[i]) : 1;
        const double weight = weights != nullptr ? std::fabs(weights[i]) : 1;
        const Csr::Row row = scramble(i) % stride == 0 ? matrix.row(i) : Csr::Row{};
        double diagonal = 0;
        double magnitudes = 0;
        for (Index k = 0; k < row.length; ++k) {
            diagonal = row.column(k) == i ? std::fabs(row.values[k]) : diagonal;
            magnitudes += std::fabs(row.values[k]);
        }
        const double size = whole_rows || diagonal == 0 ? magnitudes : diagonal;
        if (size == 0 || unit == 0 || weight == 0) {
            return {.rows = 1};
        }
        return {1, 1, std::log(size) - std::log(unit), std::log(size) - std::log(weight)};
    }
    static Cost cost(Index n) { return per_item(n, 4); }
};

/// y = first_scale × first + second_scale × second + shift × *amount. Null leaves a term out.
struct Combine {
    static constexpr const char* name = "combine";
    static constexpr Shape shape = Shape::index;
    double first_scale;
    const double* first;
    double second_scale;
    const double* second;
    double shift;
    const double* amount;
    double* y;

    HOST_DEVICE void operator()(Index i) const {
        y[i] = first_scale * first[i] + (second != nullptr ? second_scale * second[i] : 0) +
               (amount != nullptr ? shift * *amount : 0);
    }
    [[nodiscard]] Cost cost(Index n) const { return per_item(n, second != nullptr ? 24 : 16, 4); }
};

/// y = scale × units × x, where null stands for units of one. A row with a unit of zero fixes a
/// value, and is solved for its right-hand side b.
struct UndoPreparation {
    static constexpr const char* name = "undo-preparation";
    static constexpr Shape shape = Shape::index;
    AnyVector x;
    double scale;
    const double* units;
    const double* inverse_diagonal;
    const double* b;
    double* y;

    HOST_DEVICE void operator()(Index i) const {
        const double unit = units != nullptr ? units[i] : 1;
        y[i] = unit != 0 ? scale * unit * x[i] : inverse_diagonal[i] * b[i];
    }
    [[nodiscard]] Cost cost(Index n) const {
        return per_item(n, x.item_bytes() + (units != nullptr ? 16 : 8), 2);
    }
};

/// y −= columns × amounts, for a dense matrix of few columns that is stored column by column.
struct SubtractColumns {
    static constexpr const char* name = "subtract-columns";
    static constexpr Shape shape = Shape::index;
    const double* columns;
    Index rows;
    Index count;
    const double* amounts;
    double* y;

    HOST_DEVICE void operator()(Index i) const {
        double sum = y[i];
        for (Index k = 0; k < count; ++k) {
            sum -= amounts[k] * columns[Offset{k} * rows + i];
        }
        y[i] = sum;
    }
    [[nodiscard]] Cost cost(Index n) const { return per_item(n, 16 + 8.0 * count, 2.0 * count); }
};

struct FillNoise {
    static constexpr const char* name = "fill-noise";
    static constexpr Shape shape = Shape::index;
    std::uint32_t seed;
    double* y;

    HOST_DEVICE void operator()(Index i) const { y[i] = noise(scramble(seed + i + 1)); }
    static Cost cost(Index n) { return per_item(n, 8); }
};

/// y = mask × (one value on the rows of a label, and another on the rest). Null stands for a mask
/// of ones, and of any other only the zeros count.
struct FillByLabel {
    static constexpr const char* name = "fill-by-label";
    static constexpr Shape shape = Shape::index;
    const Index* labels;
    const double* mask;
    double unlabelled;
    double labelled;
    double* y;

    HOST_DEVICE void operator()(Index i) const {
        const double value = labels[i] != 0 ? labelled : unlabelled;
        y[i] = mask == nullptr || mask[i] != 0 ? value : 0;
    }
    static Cost cost(Index n) { return per_item(n, 20); }
};

}  // namespace wavelane::kernels
