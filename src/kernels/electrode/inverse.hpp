#pragma once

// A sparse factor U, where UᵀU is near the inverse of the Coulomb matrix (Vecchia, 1988). Its rows
// come in clusters that share their columns (Schäfer, Katzfuss and Owhadi, 2021).

#include "kernels/electrode/vector.hpp"

namespace wavelane::kernels::electrode {

/// The atoms that a cluster's rows span: its neighbours, and last its own.
inline constexpr int stencil = 64;

/// A cluster's share of UᵀU x, for each atom of its stencil. The factor is read only once.
struct ApplyStencils {
    static constexpr const char* name = "apply-stencils";
    static constexpr Shape shape = Shape::group;
    static constexpr int lanes = stencil;
    const Index* columns;
    const float* values;  ///< By cluster, then by row.
    const double* x;
    double* shares;

    struct Scratch {
        double x[stencil];
        double parts[cluster][cluster];
    };
    static std::size_t scratch_bytes() { return sizeof(Scratch); }

    template <int Width, class Group>
    HOST_DEVICE void run(const Group& group, Index number) const {
        Scratch& s = *static_cast<Scratch*>(group.scratch());
        const Offset entries = Offset{number} * stencil;
        const float* rows = values + entries * cluster;
        for (int k = group.lane(); k < stencil; k += group.size()) {
            s.x[k] = x[columns[entries + k]];
        }
        group.sync();
        for (int item = group.lane() * Width; item < cluster * cluster;
             item += group.size() * Width) {
            const float* row = rows + item / cluster * stencil;
            EACH_LANE for (int k = 0; k < Width; ++k) {
                double sum = 0;
                UNROLLED for (int column = 0; column < stencil; column += cluster) {
                    sum += row[column + item % cluster + k] * s.x[column + item % cluster + k];
                }
                s.parts[item / cluster][item % cluster + k] = sum;
            }
        }
        group.sync();
        double products[cluster];
        UNROLLED for (int row = 0; row < cluster; ++row) {
            products[row] = add_cluster(s.parts[row]);
        }
        for (int first = group.lane() * Width; first < stencil; first += group.size() * Width) {
            EACH_LANE for (int k = 0; k < Width; ++k) {
                double sum = 0;
                UNROLLED for (int row = 0; row < cluster; ++row) {
                    sum += rows[row * stencil + first + k] * products[row];
                }
                shares[entries + first + k] = sum;
            }
        }
    }
    template <class Group>
    HOST_DEVICE void operator()(const Group& group, Index number) const {
        run<1>(group, number);
    }
    static Cost cost(Index n) {
        return per_item(n, stencil * (12 + 4 * cluster), 4 * stencil * cluster);
    }
};

/// y = each atom's shares, and Σ y.
struct CollectShares : AddingMoments {
    static constexpr const char* name = "collect-shares";
    const Index* starts;
    const Index* entries;
    const double* shares;
    double* y;
    Moments* result;

    HOST_DEVICE Moments operator()(Index i) const {
        double sum = 0;
        for (Index place = starts[i]; place < starts[i + 1]; ++place) {
            sum += shares[entries[place]];
        }
        y[i] = sum;
        return {sum, 0};
    }
    static Cost cost(Index n) {
        return per_item(n, 12 + 12.0 * stencil / cluster, 1.0 * stencil / cluster);
    }
};

/// A cluster's rows are the last of the inverse Cholesky factor of its stencil's own matrix. That
/// is taken in open space, where it is always positive definite.
struct FactorStencils {
    static constexpr const char* name = "factor-stencils";
    static constexpr Shape shape = Shape::group;
    static constexpr int lanes = stencil;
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
                out[(first + k) * stencil + j] = static_cast<float>(s.rows[j][first + k]);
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
