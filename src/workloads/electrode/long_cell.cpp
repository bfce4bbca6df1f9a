#include "workloads/electrode/long_cell.hpp"

#include <array>
#include <complex>

namespace wavelane::electrode {
namespace {

using kernels::electrode::FactorStencils;
using kernels::electrode::stencil;
using Triple = std::array<double, 3>;
using StencilMatrix = std::array<std::array<double, stencil>, stencil>;

/// How far the atoms can be apart along each axis.
Triple spans_of(const Cell& cell) {
    return {cell.periods.x, cell.periods.y,
            cell.periods.slab() ? Extent{}.with(cell.atoms).length() : cell.periods.z};
}

/// A smooth model of the potential of a charge's images: a line's logarithm and a sheet's distance,
/// rounded off over a period. Both are conditionally positive definite (Micchelli, 1986), so with a
/// large enough constant a stencil's matrix stays positive definite.
class Images {
public:
    /// A site's coordinates along the two longer periods, each bent into a circle, so that the
    /// distances between places are periodic.
    struct Place {
        std::complex<double> middle;
        std::complex<double> longest;
    };

    explicit Images(const Cell& cell) : periods_{cell.periods.x, cell.periods.y, cell.periods.z} {
        std::ranges::sort(axes_, {}, [&](int axis) { return periods_[axis]; });
        const Triple spans = spans_of(cell);
        constant_ = 2 * drop({}, {spans[axes_[1]], spans[axes_[2]]});
    }

    [[nodiscard]] Place place_of(const Site& site) const {
        const Triple position{site.x, site.y, site.z};
        const auto bent = [&](int axis) {
            const double radius = periods_[axis] / (2 * pi);
            return periods_[axis] == Periods::none ? std::complex(position[axis])
                                                   : std::polar(radius, position[axis] / radius);
        };
        return {bent(axes_[1]), bent(axes_[2])};
    }

    [[nodiscard]] double potential(const Place& a, const Place& b) const {
        return constant_ - drop(a, b);
    }

private:
    [[nodiscard]] double drop(const Place& a, const Place& b) const {
        const double first = periods_[axes_[0]];
        const double second = periods_[axes_[1]];
        const double from_sheet = std::norm(a.longest - b.longest);
        const double from_line = from_sheet + std::norm(a.middle - b.middle);
        return (std::log(1 + from_line / (first * first)) +
                2 * pi * (std::sqrt(1 + from_sheet / (second * second)) - 1)) /
               first;
    }

    Triple periods_;
    std::array<int, 3> axes_{0, 1, 2};  ///< From the shortest period to the longest.
    double constant_ = 0;
};

/// The upper triangle of a stencil's matrix. A gap gets a row of the identity.
void fill_stencil(const Cell& cell, const Images& images, std::span<const Index> members,
                  StencilMatrix& matrix) {
    constexpr double ridge = 1e-10;
    constexpr double no_overlap = 36;
    const Site& centre = cell.atoms[members[stencil - cluster]];
    std::array<Site, stencil> sites{};
    std::array<Images::Place, stencil> places{};
    for (int i = 0; i < stencil; ++i) {
        const Site& site = cell.atoms[std::max(members[i], 0)];
        sites[i] = {FactorStencils::nearest_image(site.x - centre.x, cell.periods.x),
                    FactorStencils::nearest_image(site.y - centre.y, cell.periods.y),
                    FactorStencils::nearest_image(site.z - centre.z, cell.periods.z), site.spread};
        places[i] = images.place_of(sites[i]);
    }
    for (int i = 0; i < stencil; ++i) {
        for (int j = i; j < stencil; ++j) {
            const Triple apart{sites[i].x - sites[j].x, sites[i].y - sites[j].y,
                               sites[i].z - sites[j].z};
            const double spread = sites[i].spread + sites[j].spread;
            const double square = std::max(
                apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2], 1e-10 * spread);
            const double share =
                square > no_overlap * spread ? 1 : std::erf(std::sqrt(square / spread));
            matrix[i][j] = members[i] >= 0 && members[j] >= 0
                               ? share / std::sqrt(square) + images.potential(places[i], places[j])
                               : 0;
        }
        matrix[i][i] += members[i] >= 0 ? cell.screening[members[i]] + ridge : 1;
    }
}

/// Cholesky's RᵀR, in place.
void factor_stencil(StencilMatrix& matrix) {
    for (int i = 0; i < stencil; ++i) {
        std::array<double, stencil> row = matrix[i];
        for (int earlier = 0; earlier < i; ++earlier) {
            for (int j = i; j < stencil; ++j) {
                row[j] -= matrix[earlier][i] * matrix[earlier][j];
            }
        }
        row[i] = std::max(row[i], 1e-12);
        const double scale = 1 / std::sqrt(row[i]);
        for (int j = i; j < stencil; ++j) {
            matrix[i][j] = scale * row[j];
        }
    }
}

/// The last columns of R⁻¹, by back substitution. They are the cluster's rows.
void invert_last(const StencilMatrix& upper, std::span<const Index> members, float* rows) {
    std::array<std::array<double, cluster>, stencil> inverse{};
    for (int i = stencil - 1; i >= 0; --i) {
        std::array<double, cluster> sums{};
        if (i >= stencil - cluster && members[i] >= 0) {
            sums[i - (stencil - cluster)] = 1;
        }
        for (int j = i + 1; j < stencil; ++j) {
            for (int k = 0; k < cluster; ++k) {
                sums[k] -= upper[i][j] * inverse[j][k];
            }
        }
        for (int k = 0; k < cluster; ++k) {
            inverse[i][k] = sums[k] / upper[i][i];
            rows[k * stencil + i] = static_cast<float>(inverse[i][k]);
        }
    }
}

}  // namespace

bool is_long(const Cell& cell) {
    // Below this ratio, the iterations that the images save do not pay for the slower set-up.
    constexpr double ratio = 8;
    return std::ranges::max(spans_of(cell)) >
           ratio * std::min({cell.periods.x, cell.periods.y, cell.periods.z});
}

std::vector<float> factor_with_images(const Cell& cell, std::span<Index> columns) {
    const Images images(cell);
    std::vector<float> values(columns.size() * cluster);
    StencilMatrix matrix{};
    for (std::size_t first = 0; first < columns.size(); first += stencil) {
        const std::span<Index> members = columns.subspan(first, stencil);
        fill_stencil(cell, images, members, matrix);
        factor_stencil(matrix);
        invert_last(matrix, members, &values[first * cluster]);
        std::ranges::replace(members, -1, 0);
    }
    return values;
}

}  // namespace wavelane::electrode
