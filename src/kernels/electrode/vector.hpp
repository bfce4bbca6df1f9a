#pragma once

// What turns the sums into an operator on charges that add up to zero.

#include "kernels/electrode/math.hpp"
#include "kernels/linalg/vector.hpp"

namespace wavelane::kernels::electrode {

struct RoundVector {
    static constexpr const char* name = "round-vector";
    static constexpr Shape shape = Shape::index;
    Rounding narrow;
    const double* x;
    double* y;

    HOST_DEVICE void operator()(Index i) const { y[i] = narrow(x[i]); }
    static Cost cost(Index n) { return per_item(n, 16); }
};

/// Vectors to be added, and a diagonal matrix. All but the first may be null.
struct Terms {
    const double* first = nullptr;
    const double* second = nullptr;
    const double* third = nullptr;
    const double* diagonal = nullptr;
};

struct Moments {
    double total = 0;    ///< Σ y
    double coupled = 0;  ///< coupling · x
};

struct AddingMoments {
    static constexpr Shape shape = Shape::reduction;
    using Value = Moments;
    HOST_DEVICE static Moments join(const Moments& a, const Moments& b) {
        return {a.total + b.total, a.coupled + b.coupled};
    }
};

/// y = the terms, with the diagonal applied to x.
struct AddTerms : AddingMoments {
    static constexpr const char* name = "add-terms";
    Terms terms;
    const double* x;
    const double* coupling;  ///< May be null.
    double* y;
    Moments* result;

    HOST_DEVICE Moments operator()(Index i) const {
        double sum = terms.first[i];
        sum += terms.second != nullptr ? terms.second[i] : 0;
        sum += terms.third != nullptr ? terms.third[i] : 0;
        sum += terms.diagonal != nullptr ? terms.diagonal[i] * x[i] : 0;
        y[i] = sum;
        return {sum, coupling != nullptr ? coupling[i] * x[i] : 0};
    }
    static Cost cost(Index n) { return per_item(n, 48, 7); }
};

/// y −= total × shares + coupled × response, and x·y. The shares add up to 1 and the response to 0.
struct Project : Summing {
    static constexpr const char* name = "project";
    const Moments* moments;
    const double* shares;
    const double* response;  ///< May be null.
    const double* x;
    double* y;
    double* result;
    Moments known{};

    HOST_DEVICE bool prepare() {
        known = *moments;
        return true;
    }
    HOST_DEVICE double operator()(Index i) const {
        const double value = y[i] - known.total * shares[i] -
                             (response != nullptr ? known.coupled * response[i] : 0);
        y[i] = value;
        return x[i] * value;
    }
    static Cost cost(Index n) { return per_item(n, 32, 6); }
};

}  // namespace wavelane::kernels::electrode
