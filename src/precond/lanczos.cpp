#include "precond/lanczos.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>

#include "kernels/precond/list.hpp"

namespace wavelane::precond {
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
double estimate_largest_eigenvalue(const linalg::Matrix<T>& matrix, const T* inverse_diagonal) {
    const linalg::Context& context = matrix.context();
    device::Executor& device = context.device;
    const device::Buffer<T> one_vector(device, matrix.rows());
    const device::Buffer<T> other_vector(device, matrix.rows());
    T* first = one_vector.data();
    T* second = other_vector.data();
    const device::Buffer<double> scalars(device, 2 * lanczos_steps);
    double* norms = scalars.data();
    double* energies = norms + lanczos_steps;
    device.launch(matrix.rows(),
                  kernels::LanczosStart<T>{{}, inverse_diagonal, first, second, norms});
    for (int step = 0; step < lanczos_steps; ++step) {
        context.sum(norms + step);
        matrix.launch(kernels::LanczosMultiply<T>{matrix.rounded(), first, inverse_diagonal, norms,
                                                  step, second, energies + step});
        context.sum(energies + step);
        if (step + 1 < lanczos_steps) {
            device.launch(matrix.rows(), kernels::LanczosOrthogonalize<T>{{},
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

template double estimate_largest_eigenvalue(const linalg::Matrix<float>&, const float*);
template double estimate_largest_eigenvalue(const linalg::Matrix<double>&, const double*);

}  // namespace wavelane::precond
