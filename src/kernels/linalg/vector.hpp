#pragma once

#include <cmath>

#include "kernels/linalg/rules.hpp"

namespace wavelane::kernels {

/// A vector of either precision, so that a float result is read without a converted copy.
class AnyVector {
public:
    AnyVector(const float* values) : single_(values) {}  // NOLINT(google-explicit-constructor)
    AnyVector(const double* values) : full_(values) {}   // NOLINT(google-explicit-constructor)

    HOST_DEVICE double operator[](Index i) const {
        return single_ != nullptr ? single_[i] : full_[i];
    }
    [[nodiscard]] bool is(const double* values) const { return full_ == values; }
    /// Null for floats.
    [[nodiscard]] const double* doubles() const { return full_; }
    /// Null for doubles.
    [[nodiscard]] const float* floats() const { return single_; }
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
struct ScaleAndShift : Summing {
    static constexpr const char* name = "scale-and-shift";
    const double* x;
    double scale;
    double shift;
    double* y;
    double* result;

    HOST_DEVICE double operator()(Index i) const {
        const double value = rules::axpy(scale, x[i], shift);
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
        y[i] = rules::add_scaled(x[i], units != nullptr ? units[i] : 1, y[i], first, second);
    }
    [[nodiscard]] Cost cost(Index n) const { return per_item(n, units != nullptr ? 32 : 24, 3); }
};

/// y = scale × factors × x, entry by entry, where null stands for factors of one.
struct ScaleEntries {
    static constexpr const char* name = "scale-entries";
    static constexpr Shape shape = Shape::index;
    const double* factors;
    double scale;
    const double* x;
    double* y;

    HOST_DEVICE void operator()(Index i) const {
        y[i] = rules::scale_entry(scale, factors != nullptr ? factors[i] : 1, x[i]);
    }
    [[nodiscard]] Cost cost(Index n) const { return per_item(n, factors != nullptr ? 24 : 16, 2); }
};

/// y += alpha × x.
struct Axpy {
    static constexpr const char* name = "axpy";
    static constexpr Shape shape = Shape::index;
    double alpha;
    const double* x;
    double* y;

    HOST_DEVICE void operator()(Index i) const { y[i] = rules::axpy(alpha, x[i], y[i]); }
    static Cost cost(Index n) { return per_item(n, 24, 2); }
};

struct FlagLabel {
    static constexpr const char* name = "flag-label";
    static constexpr Shape shape = Shape::index;
    const Index* labels;
    Index wanted;
    Offset* flags;

    HOST_DEVICE void operator()(Index i) const { flags[i] = labels[i] == wanted ? 1 : 0; }
    static Cost cost(Index n) { return per_item(n, 12); }
};

}  // namespace wavelane::kernels
