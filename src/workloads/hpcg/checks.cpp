#include "workloads/hpcg/checks.hpp"

#include <cmath>
#include <limits>
#include <vector>

namespace wavelane::hpcg {
namespace {

/// Multiplies the first nine rows of the natural order by 2e6 to 10e6, and all others by 1e6.
void inflate(const linalg::Context& context, const ColouredLevel& level, const double* from,
             double* to) {
    device::Executor& device = context.device;
    const int outliers = context.comm.rank() == 0 ? 9 : 0;
    device.reduce(level.rows(), kernels::ScaleAndShift{{}, from, 1e6, 0, to});
    const std::vector<Index> places = device::to_host(device, level.places(), outliers);
    for (int i = 0; i < outliers; ++i) {
        device.write(to + places[i], (i + 2) * device.read(to + places[i]));
    }
}

Buffer<double> random_vector(const linalg::Context& context, Index rows, std::uint32_t stream) {
    const std::uint32_t first = static_cast<std::uint32_t>(rows) * context.comm.rank();
    std::vector<double> values(rows);
    for (Index i = 0; i < rows; ++i) {
        values[i] = 1.5 + 0.5 * kernels::noise(2 * (first + i) + stream);
    }
    return {context.device, values};
}

}  // namespace

double iterations_needed(const Convergence& course) {
    return course.reached ? course.iterations() : HUGE_VAL;
}

std::array<HpcgCheck, 2> check_spectrum(const linalg::Context& context, const ColouredLevel& level,
                                        linalg::Operator& matrix, linalg::Operator& cycle) {
    device::Executor& device = context.device;
    const Index rows = level.rows();
    const Buffer<double> b(device, rows);
    const Buffer<double> kept_diagonal(device, rows);
    device.launch(rows, kernels::Convert<double>{level.diagonal(), kept_diagonal.data()});
    inflate(context, level, kept_diagonal.data(), level.diagonal());
    inflate(context, level, level.b(), b.data());

    const auto iterations_with = [&](linalg::Operator& preconditioner) {
        constexpr double tolerance = 1e-12;
        constexpr int give_up_after = 50;
        Solver solver(matrix, preconditioner);
        return iterations_needed(solver.solve(b.data(), tolerance, give_up_after));
    };
    linalg::Identity nothing(context, rows);
    std::array checks{HpcgCheck{"spectral_iterations", iterations_with(nothing), 12},
                      HpcgCheck{"preconditioned_spectral_iterations", iterations_with(cycle), 2}};

    device.launch(rows, kernels::Convert<double>{kept_diagonal.data(), level.diagonal()});
    return checks;
}

double departure_from_symmetry(const linalg::Context& context, Index rows, linalg::Operator& map) {
    device::Executor& device = context.device;
    const Buffer<double> x = random_vector(context, rows, 0);
    const Buffer<double> y = random_vector(context, rows, 1);
    const Buffer<double> image(device, rows);
    const auto dot = [&](const Buffer<double>& left, kernels::AnyVector right) {
        return context.reduce(rows, kernels::Dot{{}, left.data(), right});
    };
    map.apply(y.data(), image.data());
    const double x_map_y = dot(x, image.data());
    map.apply(x.data(), image.data());
    const double y_map_x = dot(y, image.data());
    constexpr double twice_matrix_norm = 104;
    return std::fabs(x_map_y - y_map_x) / (twice_matrix_norm * dot(x, x.data()) * dot(y, y.data()) *
                                           std::numeric_limits<double>::epsilon());
}

}  // namespace wavelane::hpcg
