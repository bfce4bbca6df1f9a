#pragma once

// Each unknown's estimated error beside its own size. That holds every field to its own size,
// whether or not the matrix shows which unknowns belong to it.

#include <cmath>

#include "kernels/refinement/matrix_free.hpp"

namespace wavelane::kernels {

/// Of values that are the small difference of their equations' terms: how many are too small for
/// their error, and how many pass by less than a factor of two.
struct CancelledValues {
    double too_small = 0;
    double narrow = 0;

    HOST_DEVICE CancelledValues operator+(const CancelledValues& other) const {
        return {too_small + other.too_small, narrow + other.narrow};
    }
};

struct ComponentwiseSums {
    /// The largest error over size. It is exact only where it is above the allowance.
    double error = 0;
    double all_errors = 0;  ///< Their sum.
    CancelledValues by_rhs{};
    CancelledValues by_neighbours{};
};

/// A value that crosses zero has no digits of its own to ask for. So an unknown's size is at least
/// the mean of the values in its equation, weighted by their coefficients.
struct ComponentwiseTest {
    static constexpr Shape shape = Shape::reduction;
    using Value = ComponentwiseSums;
    /// With this share of an equation's terms, b takes part in their cancelling.
    static constexpr double telling_share_of_rhs = 0.1;

    const double* b;
    const double* x;
    AnyVector correction;
    const double* units;  ///< Of the correction. Zero in the rows that fix a value; may be null.
    double factor;        ///< Turns a correction into an error.
    double least_error;   ///< What underflow may hide of any correction.
    double least_size;
    double allowance;

    HOST_DEVICE static Value join(const Value& first, const Value& second) {
        return {larger(first.error, second.error), first.all_errors + second.all_errors,
                first.by_rhs + second.by_rhs, first.by_neighbours + second.by_neighbours};
    }

    [[nodiscard]] HOST_DEVICE bool is_fixed(Index i) const {
        return units != nullptr && units[i] == 0;
    }
    [[nodiscard]] HOST_DEVICE double error_of(Index i) const {
        const double change = std::fabs((units != nullptr ? units[i] : 1) * correction[i]);
        return is_fixed(i) ? 0 : larger(change * factor, least_error);
    }
    [[nodiscard]] HOST_DEVICE double error_over(Index i, double size) const {
        return error_of(i) / larger(larger(std::fabs(x[i]), size), least_size);
    }
    [[nodiscard]] HOST_DEVICE bool is_clearly_right(double error) const {
        return 2 * error <= allowance;
    }

    /// For an unknown that is not clearly right. The terms are |A||x| + |b|.
    [[nodiscard]] HOST_DEVICE Value finish(Index i, double terms, double size) const {
        // Nothing has reached this zero. If anything will, an unknown on the way shows it.
        if (terms == 0 && x[i] == 0) {
            return {};
        }
        const double error = error_over(i, size);
        const double too_small = error_over(i, 0) > allowance ? 1 : 0;
        const CancelledValues value{too_small, 1 - too_small};
        return std::fabs(b[i]) > telling_share_of_rhs * terms ? Value{error, error, value, {}}
                                                              : Value{error, error, {}, value};
    }
};

/// x goes on over the ghosts.
struct TestComponents : ComponentwiseTest {
    static constexpr const char* name = "test-components";
    /// A species that does not move has so few, and may be nonzero in only one place. So each such
    /// value is held to its own magnitude.
    static constexpr Index most_couplings_at_rest = 2;
    Csr matrix;
    /// They bring the known fields to one size, and go on over the ghosts. Null stands for ones.
    const double* weights;
    Value* result;

    /// A row that fixes a value has no correction. But if it holds the product of a very slow
    /// reaction, it has the errors of its sources on this rank.
    [[nodiscard]] HOST_DEVICE double error_of_slow_product(Index i) const {
        const Csr::Row row = matrix.row(i);
        if (row.length > most_couplings_at_rest + 1) {
            return 0;
        }
        double error = 0;
        for (Index k = 0; k < row.length && row.column(k) < matrix.rows; ++k) {
            error += std::fabs(row.values[k]) * error_of(row.column(k));
        }
        return error / std::fabs(matrix.at(i, i)) / larger(std::fabs(x[i]), least_size);
    }

    HOST_DEVICE Value operator()(Index i) const {
        if (is_fixed(i)) {
            return {.error = error_of_slow_product(i)};
        }
        if (const double error = error_over(i, 0); is_clearly_right(error)) {
            return {.all_errors = error};
        }
        const Csr::Row row = matrix.row(i);
        double terms = std::fabs(b[i]);
        double coefficients = 0;
        Index couplings = 0;
        for (Index k = 0; k < row.length; ++k) {
            const Index j = row.column(k);
            const double coefficient = std::fabs(row.values[k]);
            couplings += j != i && coefficient != 0 ? 1 : 0;
            terms += coefficient * std::fabs(x[j]);
            coefficients +=
                weights != nullptr ? coefficient * (weights[i] / weights[j]) : coefficient;
        }
        // A constraint says nothing of its multiplier's size, so only many of them together count.
        if (weights != nullptr && matrix.at(i, i) == 0) {
            return finish(i, terms, HUGE_VAL);
        }
        return finish(i, terms, couplings > most_couplings_at_rest ? terms / coefficients : 0);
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
        if (const double error = error_over(i, 0); is_clearly_right(error)) {
            return {.all_errors = error};
        }
        const double coefficients = terms_per_size * std::fabs(sizes[i]);
        return finish(i, terms[i], coefficients > 0 ? terms[i] / coefficients : 0);
    }
    static Cost cost(Index n) { return per_item(n, 24, 4); }
};

}  // namespace wavelane::kernels
