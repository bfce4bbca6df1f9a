#include "multigrid/smoother.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>
#include <numbers>

#include "kernels/sparse/lanczos.hpp"
#include "sparse/operator.hpp"

namespace wavelane::multigrid {
namespace {

constexpr int lanczos_steps = 6;

/// The top eigenvalue of the Lanczos tridiagonal, cut where the Krylov space ran out.
double top_ritz_value(const double* norms, const double* energies) {
    Eigen::VectorXd diagonal(lanczos_steps);
    Eigen::VectorXd below(lanczos_steps);
    int size = 0;
    for (; size < lanczos_steps && norms[size] > (size > 0 ? 1e-8 * norms[size - 1] : 0); ++size) {
        diagonal[size] = energies[size] / norms[size];
        below[size] = size > 0 ? std::sqrt(norms[size] / norms[size - 1]) : 0;
    }
    if (size == 0) {
        return 0;
    }
    Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
    solver.computeFromTridiagonal(diagonal.head(size), below.segment(1, size - 1),
                                  Eigen::EigenvaluesOnly);
    return solver.eigenvalues()[size - 1];
}

}  // namespace

template <class T>
double estimate_largest_eigenvalue(const sparse::Context& context, const kernels::Sliced<T>& matrix,
                                   sparse::GhostBlock* ghosts, const T* inverse_diagonal, T* first,
                                   T* second) {
    device::Executor& device = context.device;
    const device::Buffer<double> scalars(device, 2 * lanczos_steps);
    double* norms = scalars.data();
    double* energies = norms + lanczos_steps;
    device.launch(matrix.rows,
                  kernels::LanczosStart<T>{{}, inverse_diagonal, first, second, norms});
    for (int step = 0; step < lanczos_steps; ++step) {
        context.sum(norms + step);
        sparse::launch_product(context,
                               kernels::LanczosMultiply<T>{matrix, first, inverse_diagonal, norms,
                                                           step, second, energies + step},
                               ghosts);
        context.sum(energies + step);
        if (step + 1 < lanczos_steps) {
            device.launch(matrix.rows, kernels::LanczosOrthogonalize<T>{{},
                                                                        first,
                                                                        inverse_diagonal,
                                                                        energies + step,
                                                                        norms + step,
                                                                        second,
                                                                        norms + step + 1});
            std::swap(first, second);
        }
    }
    const std::vector<double> host = device::to_host(device, scalars.data(), scalars.size());
    return top_ritz_value(host.data(), host.data() + lanczos_steps);
}

template double estimate_largest_eigenvalue(const sparse::Context&, const kernels::Sliced<float>&,
                                            sparse::GhostBlock*, const float*, float*, float*);
template double estimate_largest_eigenvalue(const sparse::Context&, const kernels::Sliced<double>&,
                                            sparse::GhostBlock*, const double*, double*, double*);

/// The weights are the reciprocal roots of the smoother's polynomial, taken from the two ends in
/// turn so that no run of steps amplifies rounding errors.
std::vector<double> smoothing_weights(const MultigridOptions& options, int degree, double bound) {
    constexpr double muelu_ratio = 20;
    std::vector<double> weights;
    for (int step = 0; step < degree; ++step) {
        const int root = step % 2 == 0 ? degree - step / 2 : (step + 1) / 2;
        if (options.smoother == Smoother::sgs) {
            weights.push_back(0);
        } else if (options.smoother == Smoother::jacobi) {
            weights.push_back(4 / (3 * bound));
        } else if (uses_first_kind(options)) {
            // Adams, Brezina, Hu and Tuminaro (2003).
            const double ratio =
                options.eigenvalue_ratio > 0 ? options.eigenvalue_ratio : muelu_ratio;
            const double low = bound / eigenvalue_margin / ratio;
            const double cosine = std::cos(std::numbers::pi * (root - 0.5) / degree);
            weights.push_back(2 / (bound + low - (bound - low) * cosine));
        } else {
            // The fourth kind (Lottes, 2023); for one step, with his optimised weight.
            const double sine = std::sin(std::numbers::pi * root / (2 * degree + 1));
            weights.push_back((degree == 1 ? 9.0 / 8 : 1) / (bound * sine * sine));
        }
    }
    return weights;
}

}  // namespace wavelane::multigrid
