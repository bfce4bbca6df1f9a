#pragma once

// Made-up cells, in atomic units.

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "wavelane/electrode.hpp"

namespace wavelane::test {

inline constexpr double volt = hartrees_per_electronvolt;
inline constexpr double carbon_eta = 0.955234657;

/// Two electrodes of square lattices, one volt apart, with ions between them.
struct Plates {
    int nx = 4;
    int ny = 4;
    int layers = 1;
    double spacing = 4;
    double gap = 20;
    double displacement = 0;  ///< The most by which an atom is moved along each axis.
    double porosity = 0;      ///< The share of the lattice that is left empty.
    int ions = 0;
    unsigned seed = 1;

    [[nodiscard]] ElectrodeSystem build() const {
        std::mt19937 engine(seed);
        const auto random = [&] { return std::ldexp(engine(), -32); };
        const auto shift = [&] { return displacement * (2 * random() - 1); };
        const double thickness = (layers - 1) * spacing;
        ElectrodeSystem system{.box = {nx * spacing, ny * spacing, 2 * (thickness + spacing) + gap},
                               .electrodes = {{"bottom", 0}, {"top", volt}}};
        for (int layer = 0; layer < 2 * layers; ++layer) {
            const double z = layer * spacing + (layer < layers ? 0 : gap - spacing);
            for (int site = 0; site < nx * ny; ++site) {
                const int column = site / ny;
                const Position position{column * spacing + shift(), site % ny * spacing + shift(),
                                        z + shift()};
                if (site == 0 || random() >= porosity) {
                    system.atoms.push_back({position, layer / layers, carbon_eta});
                }
            }
        }
        for (int ion = 0; ion < ions; ++ion) {
            system.electrolyte.push_back({system.box[0] * random(), system.box[1] * random(),
                                          thickness + gap * (0.1 + 0.8 * random())});
            system.electrolyte_charges.push_back(ion % 2 == 0 ? 1 : -1);
        }
        return system;
    }
};

/// A rough cubic lattice that is long along one axis, and whose halves are one volt apart.
struct Rod {
    int axis = 2;
    int length = 100;  ///< In atoms.
    int across = 4;
    bool periodic_z = true;

    [[nodiscard]] ElectrodeSystem build() const {
        constexpr double spacing = 4.5;
        std::array counts{across, across, across};
        counts[axis] = length;
        ElectrodeSystem system = Plates{.nx = counts[0],
                                        .ny = counts[1],
                                        .layers = counts[2] / 2,
                                        .spacing = spacing,
                                        .gap = spacing,
                                        .displacement = 0.5}
                                     .build();
        system.box[2] = counts[2] * spacing;
        system.periodic_z = periodic_z;
        for (ElectrodeAtom& atom : system.atoms) {
            atom.electrode = atom.position[axis] > (length - 1) * spacing / 2 ? 1 : 0;
        }
        return system;
    }
};

/// `expected` is repeated, as for a tiled cell. NaN counts as infinite.
inline double largest_error(const std::vector<double>& found, const std::vector<double>& expected) {
    double largest = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
        const double error = std::fabs(found[i] - expected[i % expected.size()]);
        largest = std::isnan(error) ? HUGE_VAL : std::max(largest, error);
    }
    return largest;
}

inline std::vector<Position> positions_of(const ElectrodeSystem& system) {
    std::vector<Position> positions(system.atoms.size());
    std::ranges::transform(system.atoms, positions.begin(), &ElectrodeAtom::position);
    return positions;
}

}  // namespace wavelane::test
