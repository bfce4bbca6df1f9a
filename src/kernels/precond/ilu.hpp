#pragma once

// ILU(0) (Meijerink and van der Vorst, 1977) in square blocks, which may be of one entry: A ≈ L U
// on the pattern of A. The factors' rows are stored by place, and their entries in the order of
// elimination. L has a unit diagonal, and that of U is stored as its inverse.

#include <array>
#include <cmath>
#include <type_traits>

#include "kernels/precond/colouring.hpp"

namespace wavelane::kernels {

inline constexpr int largest_ilu_block = 12;

template <class T>
struct Triangle {
    Offset* offsets;
    Index* columns;  ///< Nodes; during the set-up, their places.
    T* values;       ///< Block after block, each row by row.
};

template <class T>
struct IluFactors {
    Triangle<T> lower;
    Triangle<T> upper;
    T* inverse_pivots;
    const Index* order;  ///< The node at each place. Null for the natural order.
    int block;
    float entries_per_row;  ///< Of one triangle.

    [[nodiscard]] HOST_DEVICE Index node_at(Index place) const {
        return order != nullptr ? order[place] : place;
    }
    [[nodiscard]] Cost pass(Index nodes, double times = 1) const {
        const double values = entries_per_row * block * block;
        return per_item(nodes, times * (4 * entries_per_row + (values + 3 * block) * sizeof(T) + 8),
                        times * 2 * values);
    }
};

/// Copies a node's blocks into the factors. Until they have room, it only counts them. A coupling
/// between two parts of one colour is left out, since neither comes first.
template <class T>
struct GatherBlocks : Nodes {
    static constexpr const char* name = "gather-blocks";
    static constexpr Shape shape = Shape::index;
    IluFactors<T> factors;
    const Index* places;  ///< These two are null for the natural order.
    const Index* colours;
    Index part_nodes;
    /// For a scalar smoother: couplings under this part of their row's largest are left out, and
    /// positive ones go to the diagonal. The factors of that M-matrix are stable (Axelsson and
    /// Kolotilina, 1994). Zero keeps the matrix as it is.
    double least_coupling;

    /// Returns −1 for a coupling that is left out.
    [[nodiscard]] HOST_DEVICE Index place_of(Index other, Index node) const {
        if (places == nullptr) {
            return other;
        }
        return colours[other] != colours[node] || other / part_nodes == node / part_nodes
                   ? places[other]
                   : -1;
    }

    /// Calls `visit(other, cursors)` for each neighbour in ascending order. The cursors point at
    /// the first entry of each row that can lie in its block.
    template <class Visit>
    HOST_DEVICE void for_each_block(Index node, Visit visit) const {
        if (block == 1) {
            for (Offset entry = matrix.offsets[node];
                 entry < matrix.ends[node] && matrix.columns[entry] < matrix.rows; ++entry) {
                visit(matrix.columns[entry], &entry);
            }
            return;
        }
        std::array<Offset, largest_ilu_block> cursors{};
        for (int r = 0; r < block; ++r) {
            cursors[r] = matrix.offsets[node * block + r];
        }
        for (Index passed = 0;;) {
            Index column = matrix.rows;
            for (int r = 0; r < block; ++r) {
                const Offset end = matrix.ends[node * block + r];
                while (cursors[r] < end && matrix.columns[cursors[r]] < passed) {
                    ++cursors[r];
                }
                column = cursors[r] < end ? smaller(column, matrix.columns[cursors[r]]) : column;
            }
            if (column == matrix.rows) {
                return;
            }
            visit(column / block, cursors.data());
            passed = (column / block + 1) * block;
        }
    }

    HOST_DEVICE void copy_block(Index node, Index other, const Offset* cursors, T* to) const {
        if (block == 1) {
            *to = static_cast<T>(matrix.scale * matrix.values[*cursors]);
            return;
        }
        for (int r = 0; r < block; ++r) {
            Offset entry = cursors[r];
            for (int c = 0; c < block; ++c) {
                const bool stored = entry < matrix.ends[node * block + r] &&
                                    matrix.columns[entry] == other * block + c;
                to[r * block + c] =
                    stored ? static_cast<T>(matrix.scale * matrix.values[entry++]) : 0;
            }
        }
    }

    struct Filter {
        double bar = 0;           ///< What a negative coupling must exceed.
        double compensation = 0;  ///< The sum of the positive ones.
    };
    [[nodiscard]] HOST_DEVICE Filter filter_of(Index node) const {
        Filter filter;
        const Csr::Row row = least_coupling > 0 ? matrix.row(node) : Csr::Row{};
        for (Index k = 0; k < row.length; ++k) {
            const double coupling = row.column(k) != node ? row.value(k) : 0;
            filter.bar = larger(filter.bar, -least_coupling * coupling);
            filter.compensation += larger(0.0, coupling);
        }
        return filter;
    }

    /// Makes room for a column in a row that so far ends at `entry`. Returns its block.
    HOST_DEVICE T* insert(const Triangle<T>& side, Index place, Offset entry, Index column) const {
        const int area = block * block;
        for (; entry > side.offsets[place] && side.columns[entry - 1] > column; --entry) {
            side.columns[entry] = side.columns[entry - 1];
            for (int k = 0; k < area; ++k) {
                side.values[entry * area + k] = side.values[(entry - 1) * area + k];
            }
        }
        side.columns[entry] = column;
        return side.values + entry * area;
    }

    HOST_DEVICE void operator()(Index node) const {
        const Index place = places != nullptr ? places[node] : node;
        const int area = block * block;
        const bool counts = factors.inverse_pivots == nullptr;
        Offset below = counts ? 0 : factors.lower.offsets[place];
        Offset above = counts ? 0 : factors.upper.offsets[place];
        for (int k = 0; !counts && k < area; ++k) {
            factors.inverse_pivots[Offset{place} * area + k] = 0;
        }
        const Filter filter = filter_of(node);
        for_each_block(node, [&](Index other, const Offset* cursors) {
            if (least_coupling > 0 && other != node &&
                -matrix.scale * matrix.values[*cursors] <= filter.bar) {
                return;
            }
            const Index there = place_of(other, node);
            if (there == place && !counts) {
                copy_block(node, other, cursors, factors.inverse_pivots + Offset{place} * area);
            }
            if (there == place || there < 0) {
                return;
            }
            const Triangle<T>& side = there < place ? factors.lower : factors.upper;
            const Offset entry = there < place ? below++ : above++;
            if (!counts) {
                copy_block(node, other, cursors, insert(side, place, entry, there));
            }
        });
        if (counts) {
            factors.lower.offsets[place] = below;
            factors.upper.offsets[place] = above;
        } else {
            factors.inverse_pivots[Offset{place} * area] += static_cast<T>(filter.compensation);
        }
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return matrix.pass(20); }
};

/// `Blocks` is false where the block has one entry, which the compiler then knows.
template <class T, bool Blocks>
struct IluStep {
    static constexpr Shape shape = Shape::index;
    static constexpr int room = Blocks ? largest_ilu_block : 1;
    IluFactors<T> factors;
    Runs runs;

    [[nodiscard]] HOST_DEVICE int size() const { return Blocks ? factors.block : 1; }

    /// sums −= the triangle's row × x.
    HOST_DEVICE void subtract_row(const Triangle<T>& side, Index place, const T* x,
                                  std::array<T, room>& sums) const {
        for (Offset entry = side.offsets[place]; entry < side.offsets[place + 1]; ++entry) {
            const T* values = side.values + entry * size() * size();
            const T* known = x + Offset{side.columns[entry]} * size();
            for (int r = 0; r < size(); ++r) {
                for (int c = 0; c < size(); ++c) {
                    sums[r] -= values[r * size() + c] * known[c];
                }
            }
        }
    }
};

template <class T, bool Blocks>
struct IluEliminate : IluStep<T, Blocks> {
    static constexpr const char* name = "ilu-eliminate";
    /// Under this part of the matrix's own entry, a pivot is taken for rounding.
    static constexpr T vanishing = std::is_same_v<T, float> ? 1e-5 : 1e-12;
    using IluStep<T, Blocks>::factors;
    using IluStep<T, Blocks>::runs;
    using IluStep<T, Blocks>::size;

    HOST_DEVICE void operator()(Index item) const {
        for (Index place = runs.begin(item); place < runs.begin(item + 1); ++place) {
            eliminate(place);
        }
    }

    HOST_DEVICE void eliminate(Index place) const {
        const int area = size() * size();
        const Triangle<T>& lower = factors.lower;
        const Triangle<T>& upper = factors.upper;
        T* pivot = factors.inverse_pivots + Offset{place} * area;
        const T given = *pivot;
        T scale = 0;
        for (int k = 0; k < area; ++k) {
            scale = larger(scale, std::fabs(pivot[k]));
        }
        const Offset end = lower.offsets[place + 1];
        for (Offset entry = lower.offsets[place]; entry < end; ++entry) {
            const Index earlier = lower.columns[entry];
            T* multiplier = lower.values + entry * area;
            times(multiplier, factors.inverse_pivots + Offset{earlier} * area);
            Offset left = entry + 1;
            Offset right = upper.offsets[place];
            for (Offset term = upper.offsets[earlier]; term < upper.offsets[earlier + 1]; ++term) {
                const Index column = upper.columns[term];
                T* target = pivot;
                if (column != place) {
                    target = column < place ? find(lower, left, end, column)
                                            : find(upper, right, upper.offsets[place + 1], column);
                }
                if (target != nullptr) {
                    subtract_product(target, multiplier, upper.values + term * area);
                }
            }
        }
        // A pivot that has changed its sign would make a definite matrix's factors indefinite.
        if (!Blocks && given != 0 && !(*pivot / given > vanishing)) {
            *pivot = given;
        }
        invert(pivot, scale);
    }

    /// Moves the cursor on to a column, by bisection in a long row. Null if it is not stored.
    HOST_DEVICE T* find(const Triangle<T>& side, Offset& cursor, Offset end, Index column) const {
        constexpr Offset short_walk = 16;
        for (Offset leap = (end - cursor) / 2; leap > short_walk; leap /= 2) {
            cursor += cursor + leap < end && side.columns[cursor + leap] <= column ? leap : 0;
        }
        while (cursor < end && side.columns[cursor] < column) {
            ++cursor;
        }
        return cursor < end && side.columns[cursor] == column
                   ? side.values + cursor * size() * size()
                   : nullptr;
    }

    /// a = a b.
    HOST_DEVICE void times(T* a, const T* b) const {
        for (int r = 0; r < size(); ++r) {
            std::array<T, IluStep<T, Blocks>::room> row{};
            for (int k = 0; k < size(); ++k) {
                for (int c = 0; c < size(); ++c) {
                    row[c] += a[r * size() + k] * b[k * size() + c];
                }
            }
            for (int c = 0; c < size(); ++c) {
                a[r * size() + c] = row[c];
            }
        }
    }

    HOST_DEVICE void subtract_product(T* target, const T* a, const T* b) const {
        for (int r = 0; r < size(); ++r) {
            for (int k = 0; k < size(); ++k) {
                for (int c = 0; c < size(); ++c) {
                    target[r * size() + c] -= a[r * size() + k] * b[k * size() + c];
                }
            }
        }
    }

    /// Gauss-Jordan in place, with row exchanges. A zero pivot is replaced by `scale`, or by one.
    HOST_DEVICE void invert(T* a, T scale) const {
        const int n = size();
        const auto exchange = [a](int first, int second) {
            const T kept = a[first];
            a[first] = a[second];
            a[second] = kept;
        };
        std::array<int, IluStep<T, Blocks>::room> chosen{};
        for (int k = 0; k < n; ++k) {
            chosen[k] = k;
            for (int r = k + 1; r < n; ++r) {
                chosen[k] =
                    std::fabs(a[r * n + k]) > std::fabs(a[chosen[k] * n + k]) ? r : chosen[k];
            }
            for (int c = 0; c < n; ++c) {
                exchange(k * n + c, chosen[k] * n + c);
            }
            const T stand_in = scale > 0 ? scale : 1;
            const T inverse = 1 / (a[k * n + k] != 0 ? a[k * n + k] : stand_in);
            a[k * n + k] = 1;
            for (int c = 0; c < n; ++c) {
                a[k * n + c] *= inverse;
            }
            for (int r = 0; r < n; ++r) {
                const T factor = r != k ? a[r * n + k] : 0;
                a[r * n + k] -= factor;
                for (int c = 0; c < n; ++c) {
                    a[r * n + c] -= factor * a[k * n + c];
                }
            }
        }
        for (int k = n - 1; k >= 0; --k) {
            for (int r = 0; r < n; ++r) {
                exchange(r * n + k, r * n + chosen[k]);
            }
        }
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return factors.pass(runs.count, 4); }
};

/// Replaces the places in a triangle's columns by their nodes.
struct PlacesToNodes {
    static constexpr const char* name = "places-to-nodes";
    static constexpr Shape shape = Shape::index;
    const Offset* offsets;
    const Index* order;
    Index* columns;

    HOST_DEVICE void operator()(Index place) const {
        for (Offset entry = offsets[place]; entry < offsets[place + 1]; ++entry) {
            columns[entry] = order[columns[entry]];
        }
    }
    static Cost cost(Index n) { return per_item(n, 48); }
};

/// y = L⁻¹r. They may be one vector.
template <class T, bool Blocks>
struct IluForward : IluStep<T, Blocks> {
    static constexpr const char* name = "ilu-forward";
    const T* r;
    T* y;

    HOST_DEVICE void operator()(Index item) const {
        const Index end = this->runs.begin(item + 1);
        for (Index place = this->runs.begin(item); place < end; ++place) {
            const Offset first = Offset{this->factors.node_at(place)} * this->size();
            std::array<T, IluStep<T, Blocks>::room> sums{};
            for (int k = 0; k < this->size(); ++k) {
                sums[k] = r[first + k];
            }
            this->subtract_row(this->factors.lower, place, y, sums);
            for (int k = 0; k < this->size(); ++k) {
                y[first + k] = sums[k];
            }
        }
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return this->factors.pass(this->runs.count); }
};

/// y = U⁻¹y, which is also added to x if there is one.
template <class T, bool Blocks>
struct IluBackward : IluStep<T, Blocks> {
    static constexpr const char* name = "ilu-backward";
    T* y;
    T* x;

    HOST_DEVICE void operator()(Index item) const {
        const int n = this->size();
        const Index begin = this->runs.begin(item);
        for (Index place = this->runs.begin(item + 1) - 1; place >= begin; --place) {
            const Offset first = Offset{this->factors.node_at(place)} * n;
            std::array<T, IluStep<T, Blocks>::room> sums{};
            for (int k = 0; k < n; ++k) {
                sums[k] = y[first + k];
            }
            this->subtract_row(this->factors.upper, place, y, sums);
            const T* inverse = this->factors.inverse_pivots + Offset{place} * n * n;
            for (int r = 0; r < n; ++r) {
                T value = inverse[r * n] * sums[0];
                for (int c = 1; c < n; ++c) {
                    value += inverse[r * n + c] * sums[c];
                }
                y[first + r] = value;
                if (x != nullptr) {
                    x[first + r] += value;
                }
            }
        }
    }
    [[nodiscard]] Cost cost(Index /*n*/) const { return this->factors.pass(this->runs.count); }
};

}  // namespace wavelane::kernels
