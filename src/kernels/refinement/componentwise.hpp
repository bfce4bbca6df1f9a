#pragma once

// Each unknown's estimated error beside its own size. That holds every field to its own size,
// whether or not the matrix shows which unknowns belong to it.

#include <cmath>

#include "kernels/refinement/matrix_free.hpp"

namespace wavelane::kernels {

struct ComponentwiseSums {
    /// The largest error over size. It is exact only where it is above the allowance.
    double error = 0;
    /// Of the values that may have cancelled: those that are too small for their error, and those
    /// that pass by less than a factor of two.
    double too_small = 0;
    double narrow = 0;
    /// Over all values, each one's error over its magnitude, up to the allowance.
    double relative_errors = 0;
};

/// A value that crosses zero has no digits of its own to ask for. So an unknown's size is at least
/// the mean of the values in its equation, weighted by their coefficients.
struct ComponentwiseTest {
    static constexpr Shape shape = Shape::reduction;
    using Value = ComponentwiseSums;
    /// In a symmetric matrix, neighbours cancel on a plane of symmetry, which is no field. There a
    /// value counts as cancelled only if b has this share of its equation's terms.
    static constexpr double telling_share_of_rhs = 0.1;

    const double* b;
    const double* x;
    AnyVector correction;
    const double* units;  ///< Of the correction. Zero in the rows that fix a value; may be null.
    double factor;        ///< Turns a correction into an error.
    double least_error;   ///< What underflow may hide of any correction.
    double least_size;
    double allowance;
    bool symmetric;

    HOST_DEVICE static Value join(const Value& first, const Value& second) {
        return {larger(first.error, second.error), first.too_small + second.too_small,
                first.narrow + second.narrow, first.relative_errors + second.relative_errors};
    }

    [[nodiscard]] HOST_DEVICE double error(Index i) const {
        const double unit = units != nullptr ? units[i] : 1;
        return unit == 0 ? 0 : larger(std::fabs(unit * correction[i]) * factor, least_error);
    }
    [[nodiscard]] HOST_DEVICE double relative_error(Index i) const {
        return error(i) / larger(std::fabs(x[i]), least_size);
    }
    [[nodiscard]] HOST_DEVICE bool is_clearly_right(double relative) const {
        return 2 * relative <= allowance;
    }

    /// For an unknown that is not clearly right. The terms are |A||x| + |b|.
    [[nodiscard]] HOST_DEVICE Value finish(Index i, double terms, double mean_value) const {
        // Nothing has reached this zero. If anything will, an unknown on the way shows it.
        if (terms == 0 && x[i] == 0) {
            return {};
        }
        const double size = larger(larger(std::fabs(x[i]), mean_value), least_size);
        const double relative = relative_error(i);
        const bool counts = !symmetric || std::fabs(b[i]) > telling_share_of_rhs * terms;
        return {error(i) / size, counts && relative > allowance ? 1.0 : 0,
                counts && relative <= allowance ? 1.0 : 0, smaller(relative, allowance)};
    }
};

/// x goes on over the ghosts.
struct TestComponents : ComponentwiseTest {
    static constexpr const char* name = "test-components";
    Csr matrix;
    /// They bring the known fields to one size, and go on over the ghosts. Null stands for ones.
    const double* weights;
    Value* result;

    HOST_DEVICE Value operator()(Index i) const {
        if (const double relative = relative_error(i); is_clearly_right(relative)) {
            return {.relative_errors = relative};
        }
        // A constraint's equation says nothing of its multiplier's size. Multipliers are a known
        // field.
        if (symmetric && weights != nullptr && matrix.at(i, i) == 0) {
            return {};
        }
        const Csr::Row row = matrix.row(i);
        double terms = std::fabs(b[i]);
        double coefficients = 0;
        for (Index k = 0; k < row.length; ++k) {
            const Index j = row.column(k);
            const double coefficient = std::fabs(row.values[k]);
            terms += coefficient * std::fabs(x[j]);
            coefficients +=
                weights != nullptr ? coefficient * (weights[i] / weights[j]) : coefficient;
        }
        return finish(i, terms, coefficients > 0 ? terms / coefficients : 0);
    }
    static Cost cost(Index n) { return per_item(n, 24, 4); }
};

/// The same for a function, whose terms and rows' sizes are estimates.
struct TestComponentsBySizes : ComponentwiseTest {
    static constexpr const char* name = "test-components";
    const double* terms;
    const double* sizes;
    Value* result;

    HOST_DEVICE Value operator()(Index i) const {
        if (const double relative = relative_error(i); is_clearly_right(relative)) {
            return {.relative_errors = relative};
        }
        const double coefficients = terms_per_size * std::fabs(sizes[i]);
        return finish(i, terms[i], coefficients > 0 ? terms[i] / coefficients : 0);
    }
    static Cost cost(Index n) { return per_item(n, 24, 4); }
};

}  // namespace wavelane::kernels
