#pragma once

// The prolongator for a near-null space B of several modes (Vaněk, Mandel and Brezina, 1996).
// On each aggregate B = QR: Q is the tentative prolongator and R the next level's B.

#include <array>
#include <cmath>

#include "kernels/amg/prolongator.hpp"

namespace wavelane::kernels {

inline constexpr int max_modes = max_block_size;

/// Modes stored one after the other.
struct Modes {
    const double* values;
    Offset rows;

    [[nodiscard]] HOST_DEVICE double at(Offset row, int mode) const {
        return values[mode * rows + row];
    }
};

/// A square block for each aggregate, stored as the modes of the next level are.
struct AggregateBlocks {
    double* values;
    Offset coarse_rows;
    int modes;

    [[nodiscard]] HOST_DEVICE double& at(Index aggregate, int row, int column) const {
        return values[column * coarse_rows + Offset{aggregate} * modes + row];
    }
};

/// A row of an aggregate's BᵀB, from the diagonal on.
struct MultiplyModes {
    static constexpr const char* name = "multiply-modes";
    static constexpr Shape shape = Shape::index;
    Restriction restriction;
    const Index* aggregates;
    Modes fine;
    AggregateBlocks products;

    HOST_DEVICE void operator()(Index coarse_row) const {
        const Restriction::Row support = restriction.row(coarse_row);
        const int block = support.p.block;
        std::array<double, max_modes> sums{};
        for (Index k = 0; k < support.length / block; ++k) {
            const Index node = support.nodes[k];
            for (int r = 0; r < block && aggregates[node] == support.aggregate; ++r) {
                const Offset row = Offset{node} * block + r;
                const double own = fine.at(row, support.mode);
                for (int mode = support.mode; mode < products.modes; ++mode) {
                    sums[mode] += own * fine.at(row, mode);
                }
            }
        }
        for (int mode = 0; mode < products.modes; ++mode) {
            products.at(support.aggregate, support.mode, mode) = sums[mode];
        }
    }
    [[nodiscard]] Cost cost(Index /*n*/) const {
        const int modes = products.modes;
        return per_item(static_cast<Index>(fine.rows), 8.0 * modes, 1.0 * modes * (modes + 1));
    }
};

/// Turns an aggregate's BᵀB into R, its Cholesky factor. A mode that depends on the earlier ones
/// there gets a zero row.
struct OrthonormalizeModes {
    static constexpr const char* name = "orthonormalize-modes";
    static constexpr Shape shape = Shape::index;
    AggregateBlocks factors;

    HOST_DEVICE void operator()(Index aggregate) const {
        for (int row = 0; row < factors.modes; ++row) {
            double pivot = 0;
            for (int column = row; column < factors.modes; ++column) {
                const double whole = factors.at(aggregate, row, column);
                double rest = whole;
                for (int above = 0; above < row; ++above) {
                    rest -=
                        factors.at(aggregate, above, row) * factors.at(aggregate, above, column);
                }
                if (column == row && rest > 1e-11 * whole) {
                    pivot = std::sqrt(rest);
                }
                factors.at(aggregate, row, column) = pivot > 0 ? rest / pivot : 0;
            }
        }
    }
    [[nodiscard]] Cost cost(Index n) const {
        const double entries = 1.0 * factors.modes * factors.modes;
        return per_item(n, 16 * entries, entries * factors.modes / 3);
    }
};

/// Smooths B's pieces with a row of A, on the sources that the node graph chose. What falls on
/// other aggregates is shared among the sources, so that P still reproduces the smoothed B.
struct SmoothBlockProlongator {
    static constexpr const char* name = "smooth-block-prolongator";
    static constexpr Shape shape = Shape::index;
    Csr matrix;
    const Index* aggregates;
    Prolongator node_graph;
    int block;
    int modes;
    double omega;
    Modes fine;
    Modes coarse;
    float* weights;

    using Piece = std::array<double, max_modes>;

    HOST_DEVICE void operator()(Index i) const {
        const Index node = i / block;
        const Sources sources = node_graph.sources[node];
        std::array<Piece, prolongator_width + 1> pieces{};
        if (aggregates[node] != left_out) {
            smooth(i, sources, pieces);
        }
        const float* shares = node_graph.row_weights(node);
        double total = 0;
        for (int place = 0; place < prolongator_width; ++place) {
            total += std::fabs(shares[place]);
        }
        for (int place = 0; place < prolongator_width; ++place) {
            Piece& piece = pieces[place];
            if (sources.aggregates[place] != left_out && total > 0) {
                for (int mode = 0; mode < modes; ++mode) {
                    piece[mode] += pieces.back()[mode] * std::fabs(shares[place]) / total;
                }
                divide_by_factor(sources.aggregates[place], piece);
            }
            for (int mode = 0; mode < modes; ++mode) {
                weights[(Offset{i} * prolongator_width + place) * modes + mode] =
                    static_cast<float>(piece[mode]);
            }
        }
    }

    HOST_DEVICE void smooth(Index i, const Sources& sources,
                            std::array<Piece, prolongator_width + 1>& pieces) const {
        const Csr::Row row = matrix.row(i);
        double diagonal = 0;
        for (Index k = 0; k < row.length; ++k) {
            diagonal = row.column(k) == i ? row.value(k) : diagonal;
        }
        const double factor = diagonal > 0 ? -omega / diagonal : 0;
        Index node_end = 0;
        Piece* piece = nullptr;
        for (Index k = 0; k < row.length; ++k) {
            const Index j = row.column(k);
            if (j >= node_end) {
                const Index node = j / block;
                node_end = (node + 1) * block;
                const Index aggregate = aggregates[node];
                piece = aggregate == left_out ? nullptr : &pieces[sources.find(aggregate)];
            }
            const double weight = factor * row.value(k) + (j == i ? 1 : 0);
            for (int mode = 0; mode < modes && piece != nullptr; ++mode) {
                (*piece)[mode] += weight * fine.at(j, mode);
            }
        }
    }

    /// piece = piece × R⁻¹.
    HOST_DEVICE void divide_by_factor(Index aggregate, Piece& piece) const {
        const Offset first = Offset{aggregate} * modes;
        for (int mode = 0; mode < modes; ++mode) {
            double rest = piece[mode];
            for (int earlier = 0; earlier < mode; ++earlier) {
                rest -= piece[earlier] * coarse.at(first + earlier, mode);
            }
            const double pivot = coarse.at(first + mode, mode);
            piece[mode] = pivot > 0 ? rest / pivot : 0;
        }
    }
    [[nodiscard]] Cost cost(Index n) const {
        return matrix.pass(12, 2.0 * modes) + per_item(n, 24.0 * modes);
    }
};

}  // namespace wavelane::kernels
