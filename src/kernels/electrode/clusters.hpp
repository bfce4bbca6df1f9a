#pragma once

// Sparse matrices in which the rows of a cluster share their columns (Páll and Hess, 2013), and the
// approximate inverse that is one of them.

#include "kernels/electrode/math.hpp"

namespace wavelane::kernels::electrode {

template <class Stored>
struct ClusterMatrix {
    const Offset* starts;  ///< Each cluster's first entry.
    const Index* columns;
    const Stored* values;  ///< One for each row of the cluster, entry by entry.
    Offset entries;

    [[nodiscard]] Cost product(Index rows) const {
        const auto count = static_cast<double>(entries);
        return {count * (4 + cluster * sizeof(Stored)) + 16.0 * rows, 2 * cluster * count};
    }
};

/// y = A x
template <class Stored>
struct ClusterProduct {
    static constexpr const char* name = sizeof(Stored) == 8 ? "near-product" : "inverse-factor";
    static constexpr Shape shape = Shape::index;
    static constexpr int width = cluster;
    ClusterMatrix<Stored> matrix;
    Rounding narrow;
    const double* x;
    double* y;

    /// Adds every `step`th entry of the rows, from the `skipped`th on.
    template <int Width>
    HOST_DEVICE void add_entries(Index first, int skipped, int step, double* sums) const {
        const Stored* values = matrix.values + first % cluster;
        const Offset end = matrix.starts[first / cluster + 1];
        for (Offset entry = matrix.starts[first / cluster] + skipped; entry < end; entry += step) {
            const double factor = x[matrix.columns[entry]];
            EACH_LANE for (int k = 0; k < Width; ++k) {
                sums[k] += narrow(values[entry * cluster + k]) * factor;
            }
        }
    }
    template <int Width>
    HOST_DEVICE void run(Index first) const {
        double sums[Width]{};
        add_entries<Width>(first, 0, 1, sums);
        for (int k = 0; k < Width; ++k) {
            y[first + k] = sums[k];
        }
    }
    HOST_DEVICE void operator()(Index i) const { run<1>(i); }
    [[nodiscard]] Cost cost(Index n) const { return matrix.product(n); }
};

/// The atoms that a cluster of the inverse's factor spans: its neighbours, and last its own.
inline constexpr int stencil = 64;

/// y = Uᵀ x, through each atom's list of the entries that lie in its column.
struct TransposedFactor {
    static constexpr const char* name = "inverse-factor-transposed";
    static constexpr Shape shape = Shape::index;
    ClusterMatrix<float> factor;
    const Index* starts;
    const Index* entries;
    const double* x;
    double* y;

    template <int Width>
    HOST_DEVICE void add_entries(Index i, int first_row, double* sums) const {
        for (Index place = starts[i]; place < starts[i + 1]; ++place) {
            const float* values = factor.values + Offset{entries[place]} * cluster + first_row;
            const double* rows = x + entries[place] / stencil * cluster + first_row;
            EACH_LANE for (int k = 0; k < Width; ++k) {
                sums[k] += values[k] * rows[k];
            }
        }
    }
    HOST_DEVICE void operator()(Index i) const {
        double sums[cluster]{};
        add_entries<cluster>(i, 0, sums);
        y[i] = ((sums[0] + sums[1]) + (sums[2] + sums[3])) +
               ((sums[4] + sums[5]) + (sums[6] + sums[7]));
    }
    [[nodiscard]] Cost cost(Index n) const { return factor.product(n); }
};

/// A cluster's rows of U, where UᵀU is near the inverse of the Coulomb matrix (Vecchia, 1988; in
/// clusters as by Schäfer, Katzfuss and Owhadi, 2021). They are the last rows of the inverse
/// Cholesky factor of the stencil's own matrix in open space, which is always positive definite.
struct FactorStencils {
    static constexpr const char* name = "factor-stencils";
    static constexpr Shape shape = Shape::group;
    static constexpr int lanes = stencil;
    static constexpr int width = cluster;
    Sites atoms;
    Periods periods;
    const double* screening;  ///< Thomas-Fermi terms of the diagonal.
    Index* columns;           ///< −1 marks a gap in a stencil, and is replaced by 0.
    float* values;

    struct Scratch {
        double lower[stencil][stencil];  ///< Column j of L D, from the diagonal down.
        double rows[stencil][cluster];
        double x[stencil];
        double y[stencil];
        double z[stencil];
        double spread[stencil];
        double present[stencil];
        double pivot[stencil];  ///< What the diagonal has in addition, and later 1 / D.
    };
    static std::size_t scratch_bytes() { return sizeof(Scratch); }

    HOST_DEVICE static double nearest_image(double difference, double period) {
        return difference - period * std::floor(difference / period + 0.5);
    }

    template <class Group>
    HOST_DEVICE void gather(const Group& group, const Index* members, Scratch& s) const {
        constexpr double ridge = 1e-10;
        const Site centre = atoms[members[stencil - cluster]];
        for (int k = group.lane(); k < stencil; k += group.size()) {
            const Index atom = larger(members[k], 0);
            s.x[k] = nearest_image(atoms.x[atom] - centre.x, periods.x);
            s.y[k] = nearest_image(atoms.y[atom] - centre.y, periods.y);
            s.z[k] = nearest_image(atoms.z[atom] - centre.z, periods.z);
            s.spread[k] = atoms.spread[atom];
            s.present[k] = members[k] >= 0 ? 1 : 0;
            s.pivot[k] = members[k] >= 0 ? screening[atom] + ridge : 1;
        }
    }

    /// `Width` entries of column j, left-looking.
    template <int Width>
    HOST_DEVICE static void eliminate(Scratch& s, int j, int first) {
        double sums[Width];
        EACH_LANE for (int k = 0; k < Width; ++k) {
            const int i = first + k;
            const double dx = s.x[i] - s.x[j];
            const double dy = s.y[i] - s.y[j];
            const double dz = s.z[i] - s.z[j];
            const double spread = s.spread[i] + s.spread[j];
            const double square = larger(dx * dx + dy * dy + dz * dz, 1e-10 * spread);
            const double overlap = 1 - gaussian_tail(std::sqrt(square / spread));
            sums[k] = s.present[i] * s.present[j] * overlap / std::sqrt(square);
        }
        for (int earlier = 0; earlier < j; ++earlier) {
            const double factor = s.lower[earlier][j] * s.pivot[earlier];
            EACH_LANE for (int k = 0; k < Width; ++k) {
                sums[k] -= factor * s.lower[earlier][first + k];
            }
        }
        EACH_LANE for (int k = 0; k < Width; ++k) {
            s.lower[j][first + k] = sums[k];
        }
        if (j >= first && j < first + Width) {
            s.pivot[j] = 1 / larger(s.lower[j][j] + s.pivot[j], 1e-12);
        }
    }

    /// `Width` of the cluster's rows, by back substitution.
    template <int Width>
    HOST_DEVICE static void substitute(Scratch& s, int first, float* out) {
        for (int j = stencil - 1; j >= 0; --j) {
            double sums[Width]{};
            for (int i = stencil - 1; i > j; --i) {
                EACH_LANE for (int k = 0; k < Width; ++k) {
                    sums[k] -= s.lower[j][i] * s.rows[i][first + k];
                }
            }
            EACH_LANE for (int k = 0; k < Width; ++k) {
                s.rows[j][first + k] = sums[k] * s.pivot[j];
            }
            if (const int own = j - (stencil - cluster); own >= first && own < first + Width) {
                s.rows[j][own] = s.present[j] * std::sqrt(s.pivot[j]);
            }
            EACH_LANE for (int k = 0; k < Width; ++k) {
                out[j * cluster + first + k] = static_cast<float>(s.rows[j][first + k]);
            }
        }
    }

    template <int Width, class Group>
    HOST_DEVICE void run(const Group& group, Index number) const {
        Scratch& s = *static_cast<Scratch*>(group.scratch());
        Index* members = columns + Offset{number} * stencil;
        gather(group, members, s);
        group.sync();
        for (int j = 0; j < stencil; ++j) {
            for (int first = (j / Width + group.lane()) * Width; first < stencil;
                 first += group.size() * Width) {
                eliminate<Width>(s, j, first);
            }
            group.sync();
        }
        for (int first = group.lane() * Width; first < cluster; first += group.size() * Width) {
            substitute<Width>(s, first, values + Offset{number} * stencil * cluster);
        }
        for (int k = group.lane(); k < stencil; k += group.size()) {
            members[k] = larger(members[k], 0);
        }
    }
    template <class Group>
    HOST_DEVICE void operator()(const Group& group, Index number) const {
        run<1>(group, number);
    }
    static Cost cost(Index n) { return per_item(n, stencil * (44 + 4 * cluster), 3e5); }
};

}  // namespace wavelane::kernels::electrode
