#pragma once

#include <cmath>

#include "kernels/sparse/batch.hpp"
#include "kernels/sparse/ghost_product.hpp"
#include "kernels/sparse/sliced.hpp"

namespace wavelane::kernels {

/// A vector of either precision, so that a float result is read without a converted copy.
class AnyVector {
public:
    AnyVector(const float* values) : single_(values) {}  // NOLINT(google-explicit-constructor)
    AnyVector(const double* values) : full_(values) {}   // NOLINT(google-explicit-constructor)

    HOST_DEVICE double operator[](Index i) const {
        return single_ != nullptr ? single_[i] : full_[i];
    }
    [[nodiscard]] double item_bytes() const { return single_ != nullptr ? 4 : 8; }

private:
    const float* single_ = nullptr;
    const double* full_ = nullptr;
};

/// Base of the reductions that add up one number.
struct Summing {
    static constexpr Shape shape = Shape::reduction;
    using Value = double;
    HOST_DEVICE static double join(double a, double b) { return a + b; }
};

/// Base of the reductions that find the largest of numbers that are not negative.
struct Maximizing {
    static constexpr Shape shape = Shape::reduction;
    using Value = double;
    HOST_DEVICE static double join(double a, double b) { return larger(a, b); }
};

/// y = A x, and x·y.
template <class Stored, int Width = 1>
struct Multiply {
    static constexpr const char* name = "spmv";
    static constexpr Shape shape = Shape::rows;
    using Real = double;
    using Vectors = Batch<double, Width>;
    Sliced<Stored> matrix;
    const double* x;
    double* y;
    double* result;

    [[nodiscard]] HOST_DEVICE double finish(Index row, typename Vectors::Part sum,
                                            int part = 0) const {
        const double share = inner(Vectors::at(x, row, part), sum);
        Vectors::at(y, row, part) = sum;
        return share;
    }
    [[nodiscard]] GhostTarget<double> ghost_target() const {
        return {.plain = y, .dot_with_sum = x};
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.template product<double>(1, 2); }
};

template <class T>
struct Convert {
    static constexpr const char* name = "convert";
    static constexpr Shape shape = Shape::index;
    AnyVector from;
    T* to;

    HOST_DEVICE void operator()(Index i) const { to[i] = static_cast<T>(from[i]); }
    [[nodiscard]] Cost cost(Index n) const { return per_item(n, from.item_bytes() + sizeof(T)); }
};

struct Dot : Summing {
    static constexpr const char* name = "dot";
    const double* x;
    AnyVector y;
    double* result;

    HOST_DEVICE double operator()(Index i) const { return x[i] * y[i]; }
    [[nodiscard]] Cost cost(Index n) const { return per_item(n, 8 + y.item_bytes(), 2); }
};

struct Sum : Summing {
    static constexpr const char* name = "sum";
    const double* x;
    double* result;

    HOST_DEVICE double operator()(Index i) const { return x[i]; }
    static Cost cost(Index n) { return per_item(n, 8, 1); }
};

/// max |x|, with NaN counted as infinite. Unless `weights` is null, each entry is first multiplied
/// by its weight.
struct LargestMagnitude : Maximizing {
    static constexpr const char* name = "largest-magnitude";
    AnyVector x;
    double* result;
    const double* weights = nullptr;

    HOST_DEVICE double operator()(Index i) const {
        const double value = weights != nullptr ? weights[i] * x[i] : x[i];
        return smaller<double>(HUGE_VAL, std::fabs(value));
    }
    [[nodiscard]] Cost cost(Index n) const {
        return per_item(n, x.item_bytes() + (weights != nullptr ? 8 : 0));
    }
};

/// y = scale × x + shift, and y·y.
struct Shift : Summing {
    static constexpr const char* name = "scale-and-shift";
    const double* x;
    double scale;
    double shift;
    double* y;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        const double value = scale * x[i] + shift;
        y[i] = value;
        return value * value;
    }
    static Cost cost(Index n) { return per_item(n, 16, 4); }
};

/// y = x + first × second × units × y, where null stands for units of one. The factors stay apart
/// because their product may overflow.
struct AddScaled {
    static constexpr const char* name = "add-correction";
    static constexpr Shape shape = Shape::index;
    const double* x;
    double first;
    double second;
    double* y;
    const double* units = nullptr;

    HOST_DEVICE void operator()(Index i) const {
        y[i] = x[i] + ((units != nullptr ? units[i] * y[i] : y[i]) * first) * second;
    }
    [[nodiscard]] Cost cost(Index n) const { return per_item(n, units != nullptr ? 32 : 24, 3); }
};

/// z = D⁻¹ r, and r·z.
struct ScaleByDiagonal : Summing {
    static constexpr const char* name = "jacobi";
    const double* inverse_diagonal;
    const double* r;
    double* z;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        const double value = inverse_diagonal[i] * r[i];
        z[i] = value;
        return r[i] * value;
    }
    static Cost cost(Index n) { return per_item(n, 24, 3); }
};

}  // namespace wavelane::kernels
