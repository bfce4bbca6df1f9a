#pragma once

// Diffusion problems as simulation codes write them, and an elimination to judge answers by.

#include <array>
#include <functional>
#include <numeric>

#include "support/matrices.hpp"

namespace wavelane::test {

/// Dense LU with partial pivoting, on rows that are scaled to a largest entry of one.
template <class Real>
class DenseLu {
public:
    explicit DenseLu(const Rows& rows) : size_(static_cast<Index>(rows.size())) {
        for (Index i = 0; i < size_; ++i) {
            double largest = 0;
            for (const auto& [column, value] : rows[i]) {
                largest = std::max(largest, std::fabs(value));
            }
            rows_.push_back({i, std::ldexp(1.0, -std::ilogb(largest)), std::vector<Real>(size_)});
            for (const auto& [column, value] : rows[i]) {
                rows_[i].entries[column] = rows_[i].scale * value;
            }
        }
        for (Index k = 0; k < size_; ++k) {
            const auto size = [k](const Row& row) { return std::fabs(row.entries[k]); };
            std::swap(rows_[k],
                      *std::ranges::max_element(rows_.begin() + k, rows_.end(), {}, size));
            const Real* pivot_row = rows_[k].entries.data();
            for (Index i = k + 1; i < size_; ++i) {
                Real* row = rows_[i].entries.data();
                row[k] /= pivot_row[k];
                for (Index j = k + 1; row[k] != 0 && j < size_; ++j) {
                    row[j] -= row[k] * pivot_row[j];
                }
            }
        }
    }

    [[nodiscard]] Vector solve(const Vector& b) const {
        std::vector<Real> x(size_);
        for (Index i = 0; i < size_; ++i) {
            const Real* row = rows_[i].entries.data();
            x[i] = rows_[i].scale * b[rows_[i].number] -
                   std::inner_product(row, row + i, x.data(), Real{0});
        }
        for (Index i = size_ - 1; i >= 0; --i) {
            const Real* row = rows_[i].entries.data();
            x[i] =
                (x[i] - std::inner_product(row + i + 1, row + size_, x.data() + i + 1, Real{0})) /
                row[i];
        }
        return {x.begin(), x.end()};
    }

private:
    struct Row {
        Index number;
        Real scale;
        std::vector<Real> entries;
    };
    Index size_;
    std::vector<Row> rows_;
};

/// b − A x, with each product split exactly in two and the sum compensated in long double.
inline Vector exact_residual(const Rows& rows, const Vector& b, const Vector& x) {
    return tabulate(static_cast<Index>(rows.size()), [&](Index i) {
        long double sum = b[i];
        long double lost = 0;
        for (const auto& [column, value] : rows[i]) {
            const double product = value * x[column];
            const long double next = sum - product;
            lost += std::fabs(sum) >= std::fabs(product) ? (sum - next) - product
                                                         : sum - (next + product);
            lost -= std::fma(value, x[column], -product);
            sum = next;
        }
        return static_cast<double>(sum + lost);
    });
}

/// The solution by refined LU. `last_step` receives the last correction's relative size.
inline Vector refined_lu(const Rows& rows, const Vector& b, double* last_step = nullptr) {
    const DenseLu<long double> factors(rows);
    Vector x = factors.solve(b);
    for (int step = 0; step < 3; ++step) {
        const Vector before = x;
        const Vector correction = factors.solve(exact_residual(rows, b, x));
        std::ranges::transform(x, correction, x.begin(), std::plus());
        if (last_step != nullptr) {
            *last_step = deviation(before, x);
        }
    }
    return x;
}

/// Conduction through a box of cells, x slowest, between a hot end and a cold one.
class Box {
public:
    explicit Box(std::array<Index, 3> sides)
        : rows(sides[0] * sides[1] * sides[2]), b(rows.size()), sides_(sides) {}

    [[nodiscard]] Index size() const { return static_cast<Index>(rows.size()); }
    [[nodiscard]] Index layer(Index cell) const { return cell / (sides_[1] * sides_[2]); }
    [[nodiscard]] Index layers() const { return sides_[0]; }

    /// `conductance(i, j)` is that of the face between two cells, of which i comes first.
    template <class Conductance>
    void conduct(Conductance conductance) {
        for (Index cell = 0; cell < size(); ++cell) {
            Index stride = 1;
            for (int axis = 2; axis >= 0; stride *= sides_[axis--]) {
                if (cell / stride % sides_[axis] > 0) {
                    connect(rows, cell - stride, cell, conductance(cell - stride, cell));
                }
            }
        }
    }
    /// Holds the ends at 300 and 280 by this on the diagonal, or by rows of the identity for zero.
    void hold_ends(double penalty) {
        for (Index cell = 0; cell < size(); ++cell) {
            if (layer(cell) > 0 && layer(cell) < layers() - 1) {
                continue;
            }
            const double value = layer(cell) == 0 ? 300 : 280;
            if (penalty == 0) {
                rows[cell] = {{cell, 1}};
                b[cell] = value;
            } else {
                rows[cell][cell] += penalty;
                b[cell] += penalty * value;
            }
        }
    }
    void scale(const Vector& of_rows, const Vector& of_columns) {
        for (Index i = 0; i < size(); ++i) {
            b[i] *= of_rows[i];
            for (auto& [column, value] : rows[i]) {
                value *= of_rows[i] * of_columns[column];
            }
        }
    }

    Rows rows;
    Vector b;

private:
    std::array<Index, 3> sides_;
};

/// A box with materials, ties, a flow, boundary values and units, all drawn by the seed.
class AwkwardSystem {
public:
    explicit AwkwardSystem(unsigned seed)
        : engine_(seed),
          box_(below(2) == 0 ? std::array{10 + below(14), 8 + below(10), 1}
                             : std::array{6 + below(6), 4 + below(4), 4 + below(3)}) {
        const double unit = below(2) == 0 ? 1 : decades(-12, 11);
        add_materials(unit);
        add_coupling(unit);
        for (Index cell = 0; cell < box_.size(); ++cell) {
            box_.b[cell] = cell % 37 == 5 ? unit * decades(-9, 0) : 0;
        }
        const double penalty = below(3) == 0 ? 0 : decades(5, 30);
        box_.hold_ends(unit * penalty);
        const Vector ones(box_.size(), 1);
        const Vector first = units();
        const Vector second = units();
        const std::array<std::pair<const Vector*, const Vector*>, 7> scalings{{{&ones, &ones},
                                                                               {&ones, &ones},
                                                                               {&ones, &ones},
                                                                               {&first, &ones},
                                                                               {&ones, &first},
                                                                               {&first, &first},
                                                                               {&first, &second}}};
        const auto [of_rows, of_columns] = scalings[below(scalings.size())];
        box_.scale(*of_rows, *of_columns);
        const bool flips = below(4) == 0;
        box_.scale(tabulate(box_.size(), [&](Index) { return flips && below(3) > 0 ? -1 : 1; }),
                   ones);
        exact = refined_lu(box_.rows, box_.b, &uncertainty);
        error_of_plain_lu = deviation(DenseLu<double>(box_.rows).solve(box_.b), exact);
    }

    [[nodiscard]] CsrMatrix matrix() const { return to_csr(box_.rows); }
    [[nodiscard]] const Vector& rhs() const { return box_.b; }

    Vector exact;
    double uncertainty = 0;  ///< Of `exact`.
    double error_of_plain_lu = 0;

private:
    Index below(std::size_t end) { return static_cast<Index>(engine_() % end); }
    double decades(double low, double high) {
        return std::pow(10.0, low + (high - low) * engine_() * 0x1p-32);
    }

    /// One material, clay layers, or two sealing faults.
    void add_materials(double unit) {
        const int kind = below(3);
        const double weak = decades(-9, -3);
        const Vector clay =
            tabulate(box_.layers(), [&](Index) { return below(3) == 0 ? weak : 1; });
        box_.conduct([&](Index i, Index j) {
            const auto [from, to] = std::pair(box_.layer(i), box_.layer(j));
            const bool fault = from != to && (from == 1 || to == box_.layers() - 2);
            if (kind == 1) {
                return unit * 2 / (1 / clay[from] + 1 / clay[to]);
            }
            return kind == 2 && fault ? unit * weak : unit;
        });
    }

    /// Stiff ties between three cells, an upwind flow, or neither.
    void add_coupling(double unit) {
        const int kind = below(5);
        const double stiffness = unit * decades(3, 9);
        for (int tie = 0; kind == 0 && tie < 5; ++tie) {
            const std::array cells{below(box_.size()), below(box_.size()), below(box_.size())};
            const std::array shares{1.0, -0.5, -0.5};
            for (int k = 0; k < 9; ++k) {
                box_.rows[cells[k / 3]][cells[k % 3]] += stiffness * shares[k / 3] * shares[k % 3];
            }
        }
        for (Index cell = 1; kind == 1 && cell < box_.size(); ++cell) {
            if (const auto upwind = box_.rows[cell].find(cell - 1);
                upwind != box_.rows[cell].end()) {
                const double flow = -upwind->second * (cell % 5);
                upwind->second -= flow;
                box_.rows[cell][cell] += flow;
            }
        }
    }

    /// Over twelve decades: one for each unknown, or for each third of them.
    Vector units() {
        const bool by_field = below(2) == 0;
        const std::array fields{decades(-6, 6), decades(-6, 6), decades(-6, 6)};
        return tabulate(box_.size(), [&](Index i) {
            return by_field ? fields[3 * i / box_.size()] : decades(-6, 6);
        });
    }

    std::mt19937 engine_;
    Box box_;
};

/// Neumann grids that do not touch, one after the other.
inline Rows separate_grids(std::initializer_list<Index> sides) {
    Rows rows;
    for (const Index side : sides) {
        const auto first = static_cast<Index>(rows.size());
        for (const auto& row : neumann_grid(side)) {
            auto& shifted = rows.emplace_back();
            for (const auto& [column, value] : row) {
                shifted[first + column] = value;
            }
        }
    }
    return rows;
}

/// A pseudo-random vector whose mean is zero on each of those grids.
inline Vector without_means(std::initializer_list<Index> sides) {
    Vector x;
    for (const Index side : sides) {
        const Vector part = random_vector(side * side, side);
        const double mean = std::reduce(part.begin(), part.end()) / (side * side);
        for (const double value : part) {
            x.push_back(value - mean);
        }
    }
    return x;
}

}  // namespace wavelane::test
