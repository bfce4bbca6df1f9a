#pragma once

// Filling, moving and measuring the field of a grid.

#include "kernels/heat/window.hpp"

namespace wavelane::kernels {

/// The product of a profile along x and one along y. An item is a stored place.
struct FillMode {
    static constexpr const char* name = "heat-mode";
    static constexpr Shape shape = Shape::index;
    PaddedGrid grid;
    const double* along_x;
    const double* along_y;
    double* field;

    HOST_DEVICE void operator()(Index i) const {
        const Index x = i % grid.pitch();
        field[i] = x < grid.columns ? along_x[x] * along_y[i / grid.pitch()] : 0;
    }
    static Cost cost(Index n) { return per_item(n, 8, 1); }
};

/// An item is a stored place.
struct PadRows {
    static constexpr const char* name = "heat-pad";
    static constexpr Shape shape = Shape::index;
    PaddedGrid grid;
    const double* dense;
    double* field;

    HOST_DEVICE void operator()(Index i) const {
        const Index x = i % grid.pitch();
        field[i] = x < grid.columns ? dense[i / grid.pitch() * grid.columns + x] : 0;
    }
    static Cost cost(Index n) { return per_item(n, 16); }
};

/// Between a grid's field and the cells of a table, each of which stands for one of its `points`.
struct MoveCells {
    static constexpr const char* name = "heat-move";
    static constexpr Shape shape = Shape::index;
    PaddedGrid grid;
    const Index* points;
    double* field;
    double* cells;
    bool to_cells;

    HOST_DEVICE void operator()(Index i) const {
        if (to_cells) {
            cells[i] = field[grid.place(points[i])];
        } else {
            field[grid.place(points[i])] = cells[i];
        }
    }
    static Cost cost(Index n) { return per_item(n, 20); }
};

/// Between some cells of a table and a list of their values.
struct ListCells {
    static constexpr const char* name = "heat-list";
    static constexpr Shape shape = Shape::index;
    const Index* listed;
    double* cells;
    double* list;
    bool to_cells;

    HOST_DEVICE void operator()(Index i) const {
        if (to_cells) {
            cells[listed[i]] = list[i];
        } else {
            list[i] = cells[listed[i]];
        }
    }
    static Cost cost(Index n) { return per_item(n, 20); }
};

struct FieldSummary {
    double lowest = 0x1.fffffffffffffp1023;
    double highest = -0x1.fffffffffffffp1023;
    double squared_error = 0;
    double not_finite = 0;  ///< NaN if any value is infinite or NaN.
};

/// A field's range and, given profiles, its distance from `amplitude` times that mode.
struct SummariseField {
    static constexpr const char* name = "heat-summary";
    static constexpr Shape shape = Shape::reduction;
    using Value = FieldSummary;
    PaddedGrid grid;
    const double* field;
    const double* along_x;
    const double* along_y;
    double amplitude;
    Value* result;

    HOST_DEVICE static Value join(const Value& a, const Value& b) {
        return {smaller(a.lowest, b.lowest), larger(a.highest, b.highest),
                a.squared_error + b.squared_error, a.not_finite + b.not_finite};
    }
    HOST_DEVICE Value operator()(Index i) const {
        const double value = field[grid.place(i)];
        const double error =
            along_x != nullptr
                ? value - amplitude * (along_x[i % grid.columns] * along_y[i / grid.columns])
                : 0;
        return {value, value, error * error, 0 * value};
    }
    static Cost cost(Index n) { return per_item(n, 8, 5); }
};

}  // namespace wavelane::kernels
