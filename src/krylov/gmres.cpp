// GMRES (Saad and Schultz, 1986), preconditioned from the right. A run is one restart cycle. A
// preconditioner that rounds to float or iterates is not quite linear, and needs the flexible form
// (Saad, 1993), which takes twice the memory.

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "kernels/krylov/list.hpp"
#include "krylov/method.hpp"

namespace wavelane::krylov {
namespace {

using kernels::dots_per_pass;
using kernels::gmres_restart;

/// The harmonic Ritz values (Morgan, 1991) of H = Q R are the reciprocals of the eigenvalues of
/// R⁻¹ Qᵀ, with Q cut to a square. The largest of those shows in the norm of a high power.
double smallest_harmonic_ritz_value(const kernels::GmresScalars& scalars, int steps) {
    Eigen::MatrixXd rotations = Eigen::MatrixXd::Identity(steps + 1, steps);
    Eigen::MatrixXd triangle = Eigen::MatrixXd::Zero(steps, steps);
    for (int k = 0; k < steps; ++k) {
        const Eigen::RowVectorXd upper = rotations.row(k);
        rotations.row(k) = scalars.cosines[k] * upper + scalars.sines[k] * rotations.row(k + 1);
        rotations.row(k + 1) = scalars.cosines[k] * rotations.row(k + 1) - scalars.sines[k] * upper;
        for (int row = 0; row <= k; ++row) {
            triangle(row, k) = scalars.triangle[k][row];
        }
    }
    Eigen::MatrixXd power = triangle.triangularView<Eigen::Upper>().solve(rotations.topRows(steps));
    constexpr int squarings = 6;
    double radius = 1;
    for (int k = 0; k <= squarings && power.norm() > 0; ++k) {
        radius *= std::pow(power.norm(), std::ldexp(1.0, -k));
        power.normalize();
        power *= power;
    }
    return 1 / radius;
}

class Gmres final : public KrylovMethod {
public:
    Gmres(Operator& matrix, Operator& preconditioner, bool flexible)
        : KrylovMethod(matrix, preconditioner),
          basis_(context().device, stride() * gmres_restart),
          preconditioned_(context().device, flexible ? basis_.size() : 0),
          scalars_(context().device, 1) {}

    PassResult run(const Pass& whole_pass) override {
        device::Executor& device = context().device;
        kernels::GmresScalars start;
        start.norm_squared = whole_pass.start * whole_pass.start;
        start.rotated_rhs[0] = whole_pass.start;
        device.write(scalars_.data(), start);

        Pass cycle = whole_pass;
        cycle.max_iterations = std::min(cycle.max_iterations, gmres_restart);
        PassResult result = drive(cycle, [this](int step) { extend_basis(step); });

        device.launch(1, kernels::GmresCoefficients{scalars_.data(), result.iterations});
        if (flexible()) {
            device.launch(
                size(), kernels::GmresCombine{{preconditioned_.data(), stride(), result.iterations},
                                              scalars_.data(),
                                              correction()});
        } else {
            device.launch(size(), kernels::GmresCombine{vectors(0, result.iterations),
                                                        scalars_.data(), residual()});
            preconditioner().apply(residual(), correction());
        }
        return result;
    }
    [[nodiscard]] double smallest_eigenvalue(const PassResult& last) const override {
        return smallest_harmonic_ritz_value(context().device.read(scalars_.data()),
                                            last.iterations);
    }

private:
    /// The padding keeps the vectors of a power-of-two problem out of each other's cache sets.
    [[nodiscard]] Offset stride() const { return (Offset{size()} + 511) / 512 * 512 + 16; }

    [[nodiscard]] kernels::Basis vectors(int first, int count) const {
        return {basis_.data() + first * stride(), stride(), count};
    }

    [[nodiscard]] bool flexible() const { return preconditioned_.size() > 0; }

    /// The next basis vector waits, unnormalised, in residual().
    void extend_basis(int step) {
        device::Executor& device = context().device;
        kernels::GmresScalars* scalars = scalars_.data();
        double* newest = basis_.data() + step * stride();
        const int count = step + 1;

        device.launch(size(), kernels::GmresNormalize{&scalars->norm_squared, residual(), newest});
        double* z = flexible() ? preconditioned_.data() + step * stride() : correction();
        preconditioner().apply(newest, z);
        double* w = residual();
        matrix().apply(z, w);

        Offset passes = 0;
        for (int first = 0; first < count; first += dots_per_pass) {
            device.launch(size(),
                          kernels::GmresDots{vectors(first, std::min(dots_per_pass, count - first)),
                                             w, newest, &scalars->dots[passes++]});
        }
        context().sum(scalars->dots[0].with_next.data(), passes * 2 * dots_per_pass);
        device.launch(1, kernels::GmresProject{scalars, count});
        device.launch(size(), kernels::GmresSubtract{
                                  {}, vectors(0, count), scalars, w, &scalars->norm_squared});
        context().sum(&scalars->norm_squared);
        device.launch(1, kernels::GmresAdvance{progress(), scalars});
    }

    Buffer<double> basis_;
    Buffer<double> preconditioned_;
    Buffer<kernels::GmresScalars> scalars_;
};

}  // namespace

std::unique_ptr<KrylovMethod> make_gmres(Operator& matrix, Operator& preconditioner) {
    return std::make_unique<Gmres>(matrix, preconditioner, false);
}

std::unique_ptr<KrylovMethod> make_flexible_gmres(Operator& matrix, Operator& preconditioner) {
    return std::make_unique<Gmres>(matrix, preconditioner, true);
}

}  // namespace wavelane::krylov
