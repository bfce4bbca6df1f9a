#pragma once

// Extended+i interpolation (De Sterck, Falgout, Nolting and Yang, 2008), in the two steps of Li,
// Sjögreen and Yang (2021): each fine point first lists its strong coarse neighbours, and then
// takes over the lists of its strong fine ones.

#include <array>
#include <cmath>

#include "kernels/amg/splitting.hpp"

namespace wavelane::kernels {

/// Longer rows make the coarse levels denser, and save few iterations (as in that paper).
inline constexpr int interpolation_width = 4;
/// Weights under this part of their row's largest are dropped, as Stüben (2001) advises.
inline constexpr double least_weight = 0.2;

/// A row of weights, whose columns are global ones of the next level.
struct Weights {
    std::array<GlobalIndex, interpolation_width> columns;
    std::array<float, interpolation_width> values;
    Index length;
    float share;  ///< In the first step: the coarse neighbours' couplings, over the threshold.

    [[nodiscard]] HOST_DEVICE GlobalIndex column(Index k) const { return columns[k]; }
    [[nodiscard]] HOST_DEVICE double value(Index k) const { return values[k]; }
};

/// Adds up a row's positive terms by column. When it is full, the smallest gives way.
class WeightSums {
public:
    HOST_DEVICE void add(GlobalIndex column, double term) {
        total_ += term;
        for (int k = 0; k < length_; ++k) {
            if (columns_[k] == column) {
                sums_[k] += term;
                return;
            }
        }
        int place = length_;
        if (length_ < capacity) {
            ++length_;
        } else if (place = smallest(); sums_[place] >= term) {
            return;
        }
        columns_[place] = column;
        sums_[place] = term;
    }

    [[nodiscard]] HOST_DEVICE double total() const { return total_; }

    /// The largest sums, scaled to add up to `row_sum`. They ascend from the column `first`, and
    /// those before it come last.
    HOST_DEVICE Weights truncated(double row_sum, GlobalIndex first) {
        Weights row{};
        std::array<double, interpolation_width> kept{};
        double sum = 0;
        double largest = 0;
        for (; row.length < smaller(length_, interpolation_width); ++row.length) {
            int best = 0;
            for (int k = 1; k < length_; ++k) {
                best = sums_[k] > sums_[best] ? k : best;
            }
            if (sums_[best] < least_weight * largest) {
                break;
            }
            largest = larger(largest, sums_[best]);
            const auto rank = [first](GlobalIndex column) {
                return static_cast<std::uint64_t>(column - first);
            };
            int place = row.length;
            for (; place > 0 && rank(row.columns[place - 1]) > rank(columns_[best]); --place) {
                row.columns[place] = row.columns[place - 1];
                kept[place] = kept[place - 1];
            }
            row.columns[place] = columns_[best];
            kept[place] = sums_[best];
            sum += sums_[best];
            sums_[best] = -1;
        }
        for (int k = 0; k < row.length; ++k) {
            row.values[k] = static_cast<float>(kept[k] * (row_sum / sum));
        }
        return row;
    }

private:
    static constexpr int capacity = 20;

    [[nodiscard]] HOST_DEVICE int smallest() const {
        int place = 0;
        for (int k = 1; k < capacity; ++k) {
            place = sums_[k] < sums_[place] ? k : place;
        }
        return place;
    }

    std::array<GlobalIndex, capacity> columns_;
    std::array<double, capacity> sums_;
    int length_ = 0;
    double total_ = 0;
};

struct Interpolating : Dependencies {
    static constexpr Shape shape = Shape::index;
    const GlobalIndex* numbers;  ///< On the next level; negative for a fine point.
    GlobalIndex first;           ///< This rank's first column there.
    Weights* neighbours;
};

struct ListCoarseNeighbours : Interpolating {
    static constexpr const char* name = "list-coarse-neighbours";

    HOST_DEVICE void operator()(Index i) const {
        if (numbers[i] >= 0) {
            return;
        }
        WeightSums sums;
        for_each(i, [&](Index j, double value) {
            if (numbers[j] >= 0) {
                sums.add(numbers[j], -value);
            }
        });
        neighbours[i] = sums.truncated(1, first);
        neighbours[i].share = static_cast<float>(sums.total() / thresholds[i]);
    }
    [[nodiscard]] Cost cost(Index n) const { return matrix.pass(20, 4) + per_item(n, 64); }
};

struct Interpolate : Interpolating {
    static constexpr const char* name = "interpolate";
    Weights* rows;

    HOST_DEVICE void operator()(Index i) const {
        if (numbers[i] >= 0) {
            rows[i] = {{numbers[i]}, {1}, 1, 0};
            return;
        }
        WeightSums sums;
        for_each(i, [&](Index j, double value) {
            if (numbers[j] >= 0) {
                sums.add(numbers[j], -value);
                return;
            }
            const Weights& list = neighbours[j];
            const double onward =
                list.length > 0 ? -value * list.share / (list.share + back(j, i)) : 0;
            for (int k = 0; k < list.length; ++k) {
                sums.add(list.columns[k], onward * list.values[k]);
            }
        });
        // All that is not interpolated goes to the diagonal. A row that adds up to less than zero
        // would amplify the constant, so it keeps that instead.
        const Csr::Row row = matrix.row(i);
        double surplus = 0;
        for (Index k = 0; k < row.length; ++k) {
            surplus += row.value(k);
        }
        rows[i] = sums.truncated(sums.total() / (sums.total() + larger(surplus, 0.0)), first);
    }

    /// How strongly j depends on i in turn, over its threshold. Another rank's row is not known.
    [[nodiscard]] HOST_DEVICE double back(Index j, Index i) const {
        return j < matrix.rows ? larger(0.0, -matrix.scale * matrix.at(j, i)) / thresholds[j] : 0;
    }
    [[nodiscard]] Cost cost(Index n) const { return matrix.pass(40, 20) + per_item(n, 120); }
};

/// The weights as a source of rows.
struct WeightRows {
    const Weights* rows;
    Index count;

    [[nodiscard]] HOST_DEVICE const Weights& row(Index i) const { return rows[i]; }
    [[nodiscard]] Cost pass(double /*bytes*/) const { return per_item(count, sizeof(Weights)); }
};

/// Copies the weights in a rank's own columns. Without `columns`, it only counts them.
struct StoreOwnWeights {
    static constexpr const char* name = "store-own-weights";
    static constexpr Shape shape = Shape::index;
    const Weights* rows;
    GlobalIndex first;
    GlobalIndex end;
    Offset* offsets;
    Index* columns;
    double* values;

    HOST_DEVICE void operator()(Index i) const {
        const Weights& row = rows[i];
        Index k = 0;
        for (; k < row.length && row.columns[k] >= first && row.columns[k] < end; ++k) {
            if (columns != nullptr) {
                columns[offsets[i] + k] = static_cast<Index>(row.columns[k] - first);
                values[offsets[i] + k] = row.values[k];
            }
        }
        if (columns == nullptr) {
            offsets[i] = k;
        }
    }
    static Cost cost(Index n) { return per_item(n, sizeof(Weights) + 32); }
};

}  // namespace wavelane::kernels
