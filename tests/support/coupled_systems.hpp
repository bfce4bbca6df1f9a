#pragma once

// Small systems of several fields, with solutions whose fields differ in size.

#include <random>

#include "support/model_problems.hpp"
#include "wavelane/problem.hpp"

namespace wavelane::test {

struct CoupledSystem {
    Rows rows;
    std::vector<int> fields;
    Vectors points;  ///< Of each unknown, for a solid.

    [[nodiscard]] Index size() const { return static_cast<Index>(rows.size()); }
    Index add_row(int field) {
        rows.emplace_back();
        fields.push_back(field);
        return size() - 1;
    }
    void add_constraint(const std::map<Index, double>& entries, int field = 1) {
        const Index row = add_row(field);
        rows[row] = entries;
        for (const auto& [column, value] : entries) {
            rows[column][row] = value;
        }
    }

    /// Rough on top of smooth. Each later field is so many times the size of the one before.
    [[nodiscard]] Vector solution(double growth = 1) const {
        const Vector noise = random_vector(size(), 7);
        return tabulate(size(), [&](Index i) {
            return std::pow(growth, fields[i]) * (noise[i] + std::sin(9.0 * i / size()));
        });
    }
    /// The largest error of any field, over that field's largest value.
    [[nodiscard]] double error(const Vector& x, const Vector& exact) const {
        std::map<int, std::pair<Vector, Vector>> parts;
        for (Index i = 0; i < size(); ++i) {
            parts[fields[i]].first.push_back(x[i]);
            parts[fields[i]].second.push_back(exact[i]);
        }
        double worst = 0;
        for (const auto& [field, part] : parts) {
            worst = std::max(worst, deviation(part.first, part.second));
        }
        return worst;
    }

    /// The unknowns that are listed, in that order.
    [[nodiscard]] CoupledSystem selected(const std::vector<Index>& order) const {
        std::vector<Index> places(size(), -1);
        for (Index place = 0; place < std::ssize(order); ++place) {
            places[order[place]] = place;
        }
        CoupledSystem result{.points = {static_cast<Index>(order.size()), points.count, {}}};
        for (const Index old : order) {
            const Index row = result.add_row(fields[old]);
            for (const auto& [column, value] : rows[old]) {
                if (places[column] >= 0) {
                    result.rows[row][places[column]] = value;
                }
            }
        }
        for (Index axis = 0; axis < points.count; ++axis) {
            for (const Index old : order) {
                result.points.values.push_back(points.column(axis)[old]);
            }
        }
        return result;
    }
    template <class Keep>
    [[nodiscard]] std::vector<Index> rows_where(Keep keep) const {
        std::vector<Index> order(size());
        std::iota(order.begin(), order.end(), 0);
        std::erase_if(order, [&](Index i) { return !keep(i); });
        return order;
    }
    [[nodiscard]] CoupledSystem shuffled(unsigned seed) const {
        std::vector<Index> order = rows_where([](Index /*i*/) { return true; });
        std::shuffle(order.begin(), order.end(), std::mt19937(seed));
        return selected(order);
    }
    [[nodiscard]] CoupledSystem by_component(int block) const {
        std::vector<Index> order = rows_where([](Index /*i*/) { return true; });
        std::ranges::stable_sort(order, {}, [block](Index i) { return i % block; });
        return selected(order);
    }
    /// Multiplies the later fields' equations by a weight, and measures their unknowns in a unit.
    [[nodiscard]] CoupledSystem in_units(double weight, double unit) const {
        CoupledSystem result = *this;
        for (Index i = 0; i < size(); ++i) {
            for (auto& [column, value] : result.rows[i]) {
                value *= (fields[i] > 0 ? weight : 1) * (fields[column] > 0 ? unit : 1);
            }
        }
        return result;
    }
};

/// Flow in a closed box, on a staggered grid of unit cells.
struct BoxFlow {
    Index nx = 24;
    Index ny = 24;
    double viscosity = 1;
    double contrast = 1;  ///< Of the viscosity, across the box.
    double inertia = 0;   ///< Or Darcy's drag.
    double wind = 0;
    double permeability = 0;  ///< Of a poroelastic solid, which is drained along one side.
    bool pins_pressure = true;

    [[nodiscard]] CoupledSystem system() const {
        CoupledSystem result;
        const Index faces = add_velocities(result, nx - 1, ny);
        add_velocities(result, nx, ny - 1);
        const Index first = result.size();
        for (Index cell = 0; cell < nx * ny; ++cell) {
            const Index x = cell % nx;
            const Index y = cell / nx;
            std::map<Index, double> outflow;
            for (const auto& [exists, face, sign] :
                 {std::tuple(x + 1 < nx, cell - y, 1), std::tuple(x > 0, cell - y - 1, -1),
                  std::tuple(y + 1 < ny, faces + cell, 1),
                  std::tuple(y > 0, faces + cell - nx, -1)}) {
                if (exists) {
                    outflow[face] = -sign;
                }
            }
            result.add_constraint(outflow);
            if (permeability > 0) {
                result.rows[first + cell][first + cell] -= y == 0 ? permeability : 0;
                for (const Index other : {x > 0 ? cell - 1 : -1, cell - nx}) {
                    if (other >= 0) {
                        connect(result.rows, first + cell, first + other, -permeability);
                    }
                }
            }
        }
        return result.selected(result.rows_where(
            [&](Index i) { return i != first || !pins_pressure || permeability > 0; }));
    }

private:
    Index add_velocities(CoupledSystem& system, Index width, Index height) const {
        const Index first = system.size();
        for (Index k = 0; k < width * height; ++k) {
            const Index i = system.add_row(0);
            system.rows[i][i] = inertia;
            for (const auto& [dx, dy] : {std::pair(1, 0), {-1, 0}, {0, 1}, {0, -1}}) {
                const Index x = k % width + dx;
                const Index y = k / width + dy;
                const double along = (x - 0.5 * dx) / nx;
                const double across = (y - 0.5 * dy) / ny;
                const double link = viscosity * std::pow(contrast, along * across);
                const double drift = wind * (dx * (across - 0.5) - dy * (along - 0.5));
                system.rows[i][i] += link;
                if (x >= 0 && x < width && y >= 0 && y < height && link > 0) {
                    system.rows[i][first + x + y * width] = drift - link;
                }
            }
        }
        return width * height;
    }
};

/// A time step of two species. The second is made from the first at a low rate.
struct TraceSpecies {
    double back = 0;  ///< The rate at which the second makes the first.
    double wind = 0;
    double mobility = 1;  ///< Of the second.
    Index side = 30;

    [[nodiscard]] CoupledSystem system(double rate) const {
        CoupledSystem result;
        for (const std::map<Index, double>& scalar : flow_grid(side, wind)) {
            const Index first = result.add_row(0);
            const Index second = result.add_row(1);
            for (const auto& [cell, value] : scalar) {
                result.rows[first][2 * cell] = 0.01 * value;
                result.rows[second][2 * cell + 1] = mobility * value;
            }
            result.rows[first][first] += 1;
            result.rows[second][second] += 1;
            result.rows[first][second] = -back;
            result.rows[second][first] = -rate;
        }
        for (auto& row : result.rows) {
            std::erase_if(row, [](const auto& entry) { return entry.second == 0; });
        }
        return result;
    }
};

/// Jacobi's own iteration keeps the digits of every field of a dominant M-matrix.
inline Vector by_jacobi(const CoupledSystem& system, const Vector& b, int sweeps = 300) {
    const CsrMatrix matrix = to_csr(system.rows);
    const Vector diagonal = tabulate(system.size(), [&](Index i) { return system.rows[i].at(i); });
    Vector exact(b.size());
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        const Vector product = multiply(matrix, exact);
        for (Index i = 0; i < system.size(); ++i) {
            exact[i] += (b[i] - product[i]) / diagonal[i];
        }
    }
    return exact;
}

/// A species that enters at one wall, and makes another by a fast reaction beside the opposite one,
/// where it has decayed to 1e-9. The product continues that decay without a jump.
struct RemoteProduct {
    double back = 0;  ///< The rate of the reverse reaction. With −1 the coupling is a rotation.
    double wind = 0;
    double mobility = 1;  ///< Of the product.
    Index lines = 24;     ///< Of cells, from wall to wall.

    [[nodiscard]] CoupledSystem system() const {
        CoupledSystem result;
        for (const std::map<Index, double>& scalar : flow_grid(lines, wind)) {
            const Index parent = result.add_row(0);
            const Index product = result.add_row(1);
            for (const auto& [cell, value] : scalar) {
                result.rows[parent][2 * cell] = value;
                result.rows[product][2 * cell + 1] = mobility * value;
            }
            const Index line = parent / 2 / lines;
            const double in_zone = line >= lines - 2 ? 1 : 0;
            result.rows[parent][parent] += (line == 0 ? inlet : 1) + in_zone;
            result.rows[product][parent] = -in_zone;
            result.rows[product][product] += 1 + in_zone * std::abs(back);
            result.rows[parent][product] = -in_zone * back;
        }
        for (auto& row : result.rows) {
            std::erase_if(row, [](const auto& entry) { return entry.second == 0; });
        }
        return result;
    }
    /// For such a system in any numbering.
    static Vector source(const CoupledSystem& of) {
        return tabulate(of.size(), [&](Index i) { return of.rows[i].at(i) > inlet ? inlet : 0; });
    }

    static constexpr double inlet = 20;
};

/// A time step of species on one grid, each of which turns into the next. The first enters at one
/// wall.
struct SpeciesChain {
    /// So many bring the smallest values of these systems to rounding.
    static constexpr int jacobi_sweeps = 1200;

    int species = 2;
    Index lines = 12;          ///< Of cells, from wall to wall.
    Index reacting_lines = 1;  ///< They lie at the wall opposite the inlet.
    double step = 1;
    double rate = 1;
    double back = 0;      ///< The reverse rate over the forward one.
    double mobility = 1;  ///< Of every second species.

    static SpeciesChain random(unsigned seed) {
        std::mt19937 engine(seed);
        const auto one_of = [&]<class T>(std::initializer_list<T> values) {
            return values.begin()[engine() % values.size()];
        };
        const int species = one_of({2, 3, 8, 20});
        const Index lines = 120 / species;
        return {.species = species,
                .lines = lines,
                .reacting_lines = one_of({1, 2, lines}),
                .step = one_of({1e-3, 0.1, 1.0}),
                .rate = one_of({1e-4, 0.03, 1.0}),
                .back = one_of({0.0, 0.3, 1.0}),
                .mobility = one_of({0.0, 0.2, 1.0})};
    }

    /// Numbered by species.
    [[nodiscard]] CoupledSystem system() const {
        CoupledSystem result;
        const Index cells = lines * width;
        const auto transfer = [&](Index from, Index to, double share) {
            if (share > 0) {
                result.rows[from][from] += step * share;
                result.rows[to][from] -= step * share;
            }
        };
        for (Index i = 0; i < species * cells; ++i) {
            const int kind = i / cells;
            const Index line = i % cells / width;
            result.rows[result.add_row(kind)][i] = kind == 0 && line == 0 ? inlet : 1;
            for (const Index stride : {i % width > 0 ? 1 : 0, line > 0 ? width : 0}) {
                const double link = stride == 0 ? 0 : kind % 2 == 0 ? 1 : mobility;
                transfer(i, i - stride, link);
                transfer(i - stride, i, link);
            }
            if (kind > 0 && line >= lines - reacting_lines) {
                transfer(i - cells, i, rate);
                transfer(i, i - cells, back * rate);
            }
        }
        return result;
    }
    static Vector source(const CoupledSystem& of) { return RemoteProduct::source(of); }

    static constexpr Index width = 6;
    static constexpr double inlet = RemoteProduct::inlet;
};

/// A makes B and B makes C, in a step so short that every coupling is weak.
inline CoupledSystem short_step_of_species(Index side, double reverse_rate) {
    CoupledSystem system;
    for (int species = 0; species < 3; ++species) {
        const Index first = system.size();
        for (const std::map<Index, double>& scalar : flow_grid(side, 0)) {
            const Index i = system.add_row(species);
            for (const auto& [cell, value] : scalar) {
                system.rows[i][first + cell] = 1e-4 * value;
            }
            system.rows[i][i] += 1;
            if (species > 0) {
                system.rows[i][i - side * side] = -1e-5;
                system.rows[i - side * side][i] = -reverse_rate;
            }
        }
    }
    return system;
}

/// The generated cube of so many elements a side, which stands on its base.
inline CoupledSystem solid_cube(Index side) {
    CoupledSystem cube{to_rows(load_problem("elasticity3d:" + std::to_string(side)).matrix)};
    cube.fields.resize(cube.size());
    cube.points = {cube.size(), 3, Vector(3 * Offset{cube.size()})};
    for (Index i = 0; i < cube.size(); ++i) {
        const Index line = i / 3 / (side + 1);
        const Index layer = line / (side + 1);
        cube.points.column(0)[i] = i / 3 % (side + 1);
        cube.points.column(1)[i] = line % (side + 1);
        cube.points.column(2)[i] = layer + 1;
    }
    return cube;
}

inline CoupledSystem generated(const std::string& source, int block) {
    CoupledSystem system{to_rows(load_problem(source).matrix)};
    for (Index i = 0; i < system.size(); ++i) {
        system.fields.push_back(block == 2 ? i % 2 : i % block / (block - 1));
    }
    return system;
}

/// Three species that drift and diffuse on a grid, and turn into each other in a ring.
inline CoupledSystem reacting_flow(Index side) {
    CoupledSystem system;
    for (const std::map<Index, double>& scalar : flow_grid(side, 1)) {
        const Index first = system.size();
        for (int species = 0; species < 3; ++species) {
            std::map<Index, double>& row = system.rows[system.add_row(species)];
            for (const auto& [cell, value] : scalar) {
                row[3 * cell + species] = (1 + species) * value;
            }
            row[first + species] += 50;
            row[first + (species + 1) % 3] = -50;
        }
    }
    return system;
}

}  // namespace wavelane::test
