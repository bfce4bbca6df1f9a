#include "studies/studies/capacitor.hpp"

#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "studies/checks.hpp"

namespace wavelane::tools::studies {
namespace {

constexpr int atoms_along_edge = 6;
constexpr double atom_spacing = 4.5;
constexpr double cell_edge = atoms_along_edge * atom_spacing;
constexpr double carbon_eta = 0.955234657;

/// The potential between two charges in a square slab, whose Gaussians overlap as erf(γ r) / r
/// (Parry, 1975). With this α, the images and waves that are left out are below 1e-16.
double slab_potential(const Position& from, const Position& to, double gamma) {
    using std::numbers::inv_sqrtpi;
    using std::numbers::pi;
    constexpr double alpha = 4 / cell_edge;
    constexpr int wave_numbers = 8;
    const double x = std::remainder(to[0] - from[0], cell_edge);
    const double y = std::remainder(to[1] - from[1], cell_edge);
    const double z = to[2] - from[2];

    double near = 0;
    for (const double image_x : {x - cell_edge, x, x + cell_edge}) {
        for (const double image_y : {y - cell_edge, y, y + cell_edge}) {
            const double r = std::sqrt(image_x * image_x + image_y * image_y + z * z);
            near += r == 0 ? 2 * inv_sqrtpi * (gamma - alpha)
                           : (std::erf(gamma * r) - std::erf(alpha * r)) / r;
        }
    }
    double far =
        -2 * (z * std::erf(alpha * z) + inv_sqrtpi / alpha * std::exp(-alpha * alpha * z * z));
    constexpr double step = 2 * pi / cell_edge;
    for (int l = 0; l < wave_numbers; ++l) {
        for (int m = l == 0 ? 1 : 0; l * l + m * m < wave_numbers * wave_numbers; ++m) {
            const double h = step * std::sqrt(l * l + m * m);
            const double along_z = std::exp(h * z) * std::erfc(h / (2 * alpha) + alpha * z) +
                                   std::exp(-h * z) * std::erfc(h / (2 * alpha) - alpha * z);
            const int mirrored = l > 0 && m > 0 ? 4 : 2;
            far += mirrored * std::cos(step * l * x) * std::cos(step * m * y) * along_z / h;
        }
    }
    return near + pi / (cell_edge * cell_edge) * far;
}

/// Solves a positive definite system by elimination, which then needs no exchange of rows.
std::vector<double> solve_dense(std::vector<std::vector<double>> matrix, std::vector<double> rhs) {
    const std::size_t n = rhs.size();
    for (std::size_t pivot = 0; pivot < n; ++pivot) {
        for (std::size_t row = pivot + 1; row < n; ++row) {
            const double multiple = matrix[row][pivot] / matrix[pivot][pivot];
            for (std::size_t column = pivot; column < n; ++column) {
                matrix[row][column] -= multiple * matrix[pivot][column];
            }
            rhs[row] -= multiple * rhs[pivot];
        }
    }
    for (std::size_t row = n; row-- > 0;) {
        for (std::size_t column = row + 1; column < n; ++column) {
            rhs[row] -= matrix[row][column] * rhs[column];
        }
        rhs[row] /= matrix[row][row];
    }
    return rhs;
}

}  // namespace

ElectrodeSystem capacitor(int ions) {
    constexpr double gap = 24;
    // Squares of the places, since values at even distances would line the atoms up.
    auto next = [count = std::uint64_t{0}]() mutable {
        ++count;
        return input_value(count * count) - 1;
    };
    ElectrodeSystem cell{.box = {cell_edge, cell_edge, gap + 3 * atom_spacing},
                         .electrodes = {{"bottom", 0}, {"top", hartrees_per_electronvolt}}};
    for (const double z : {0.0, atom_spacing, atom_spacing + gap, 2 * atom_spacing + gap}) {
        for (int row = 0; row < atoms_along_edge; ++row) {
            for (int column = 0; column < atoms_along_edge; ++column) {
                const Position place{row * atom_spacing + next(), column * atom_spacing + next(),
                                     z + next()};
                cell.atoms.push_back({place, z > gap ? 1 : 0, carbon_eta});
            }
        }
    }
    for (int ion = 0; ion < ions; ++ion) {
        cell.electrolyte.push_back({cell_edge * next(), cell_edge * next(),
                                    2 * atom_spacing + (gap - 2 * atom_spacing) * next()});
        cell.electrolyte_charges.push_back(ion % 2 == 0 ? 1 : -1);
    }
    return cell;
}

std::vector<double> exact_charges(const ElectrodeSystem& cell) {
    const std::size_t n = cell.atoms.size();
    std::vector<std::vector<double>> matrix(n, std::vector<double>(n));
    std::vector<double> rhs(n);
    for (std::size_t i = 0; i < n; ++i) {
        const Position& atom = cell.atoms[i].position;
        for (std::size_t j = i; j < n; ++j) {
            matrix[i][j] = matrix[j][i] =
                slab_potential(atom, cell.atoms[j].position, carbon_eta / std::numbers::sqrt2);
        }
        rhs[i] = cell.electrodes[cell.atoms[i].electrode].potential;
        for (std::size_t ion = 0; ion < cell.electrolyte.size(); ++ion) {
            rhs[i] -= cell.electrolyte_charges[ion] *
                      slab_potential(atom, cell.electrolyte[ion], carbon_eta);
        }
    }
    // The last charge is minus the sum of the others. On those the matrix is positive definite.
    const std::vector<double> last_row = matrix.back();
    const double last_rhs = rhs.back();
    matrix.pop_back();
    rhs.pop_back();
    for (std::size_t i = 0; i + 1 < n; ++i) {
        for (std::size_t j = 0; j + 1 < n; ++j) {
            matrix[i][j] += last_row.back() - last_row[i] - last_row[j];
        }
        rhs[i] -= last_rhs;
    }
    std::vector<double> charges = solve_dense(std::move(matrix), std::move(rhs));
    charges.push_back(-std::accumulate(charges.begin(), charges.end(), 0.0));
    return charges;
}

}  // namespace wavelane::tools::studies
