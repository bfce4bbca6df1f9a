#pragma once

// What a few rows show of a matrix that is not symmetric. It needs a diagonal without zeros, and
// leaves other ranks' columns out.

#include <cmath>

#include "kernels/linalg/scaling.hpp"

namespace wavelane::kernels {

struct FlowSample {
    double broken_cycles = 0;       ///< Each proves that no weights make the matrix symmetric.
    double imbalance = 0;           ///< As in MeasureImbalance, of the constant.
    double lopsided = 0;            ///< As in Asymmetry.
    double lopsided_if_scaled = 0;  ///< The same with each row divided by its diagonal.
};

struct SampleFlow {
    static constexpr const char* name = "sample-flow";
    static constexpr Shape shape = Shape::reduction;
    using Value = FlowSample;
    /// Only so many entries of a row are searched for cycles.
    static constexpr Index most_entries = 12;
    Csr matrix;
    Value* result;

    HOST_DEVICE static Value join(const Value& a, const Value& b) {
        return {a.broken_cycles + b.broken_cycles, a.imbalance + b.imbalance,
                a.lopsided + b.lopsided, a.lopsided_if_scaled + b.lopsided_if_scaled};
    }

    /// a_ij / a_ji, or zero where either may be noise.
    [[nodiscard]] HOST_DEVICE double ratio(Index i, Index j) const {
        constexpr double least_entry = 1e-6;
        const double forth = j < matrix.rows ? matrix.at(i, j) : 0;
        if (forth == 0) {
            return 0;
        }
        const double back = matrix.at(j, i);
        const double least = smaller(std::fabs(forth), std::fabs(back));
        return least > least_entry * std::fabs(matrix.at(i, i)) ? forth / back : 0;
    }

    /// Weights exist only if the ratios multiply to one around every cycle (Kolmogorov's criterion;
    /// Kelly, 1979). This tries those of three or four links that leave i for j.
    [[nodiscard]] HOST_DEVICE bool has_broken_cycle(Index i, Index j) const {
        constexpr double beyond_rounding = 20 * CountAsymmetry::rounding;
        const Csr::Row homeward = matrix.row(i);
        const Csr::Row onward = matrix.row(j);
        const double first = ratio(i, j);
        for (Index k = 0; k < smaller(onward.length, most_entries); ++k) {
            const double out = first * ratio(j, onward.column(k));
            for (Index l = 0; out != 0 && l < smaller(homeward.length, most_entries); ++l) {
                const double across = ratio(onward.column(k), homeward.column(l));
                const double around = across != 0 ? out * across * ratio(homeward.column(l), i) : 0;
                if (around != 0 && std::fabs(around - 1) > beyond_rounding) {
                    return true;
                }
            }
        }
        return false;
    }

    HOST_DEVICE static double count_lopsided(double ratio) {
        constexpr double limit = 1 + CountAsymmetry::lopsided_ratio;
        return std::fabs(ratio) > limit || limit * std::fabs(ratio) < 1 ? 1 : 0;
    }

    HOST_DEVICE Value operator()(Index sample) const {
        const auto i = static_cast<Index>(scramble(sample + 1) % matrix.rows);
        const Csr::Row row = matrix.row(i);
        Value found;
        double sum = 0;
        double magnitudes = 0;
        Index neighbour = i;
        for (Index k = 0; k < row.length; ++k) {
            const Index j = row.column(k);
            sum += row.values[k];
            magnitudes += std::fabs(row.values[k]);
            if (const double pair = j != i ? ratio(i, j) : 0; pair != 0) {
                neighbour = j;
                found.lopsided += count_lopsided(pair);
                found.lopsided_if_scaled +=
                    count_lopsided(pair * (matrix.at(j, j) / matrix.at(i, i)));
            }
        }
        found.imbalance = std::fabs(sum) / magnitudes;
        found.broken_cycles = neighbour != i && has_broken_cycle(i, neighbour) ? 1 : 0;
        return found;
    }
    static Cost cost(Index n) { return per_item(n, 2000); }
};

}  // namespace wavelane::kernels
