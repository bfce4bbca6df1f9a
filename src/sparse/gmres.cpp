#include "kernels/sparse/gmres.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "sparse/iteration.hpp"

namespace wavelane::sparse {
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

class Gmres final : public Iteration {
public:
    Gmres(const Context& context, Index rows, Operator& matrix, Operator& preconditioner,
          bool flexible)
        : Iteration(context, rows),
          matrix_(matrix),
          preconditioner_(preconditioner),
          basis_(context.device, stride() * gmres_restart),
          preconditioned_(context.device, flexible ? basis_.size() : 0),
          scalars_(context.device, 1),
          unused_dot_(context.device, 1) {}

    PassResult run(const Pass& whole_pass) override {
        device::Executor& device = context().device;
        kernels::GmresScalars start;
        start.norm_squared = whole_pass.start * whole_pass.start;
        start.rotated_rhs[0] = whole_pass.start;
        device.write(scalars_.data(), start);

        Pass cycle = whole_pass;
        cycle.max_iterations = std::min(cycle.max_iterations, gmres_restart);
        const PassResult result = drive(cycle, [this](int step) { extend_basis(step); });

        device.launch(1, kernels::GmresCoefficients{scalars_.data(), result.iterations});
        if (flexible()) {
            device.launch(
                rows(), kernels::GmresCombine{{preconditioned_.data(), stride(), result.iterations},
                                              scalars_.data(),
                                              correction()});
        } else {
            device.launch(rows(), kernels::GmresCombine{vectors(0, result.iterations),
                                                        scalars_.data(), residual()});
            precondition(residual(), correction());
        }
        return result;
    }
    [[nodiscard]] double smallest_eigenvalue(const PassResult& last) const override {
        return smallest_harmonic_ritz_value(context().device.read(scalars_.data()),
                                            last.iterations);
    }

private:
    /// The padding keeps the vectors of a power-of-two problem out of each other's cache sets.
    [[nodiscard]] Offset stride() const { return (Offset{rows()} + 511) / 512 * 512 + 16; }

    [[nodiscard]] kernels::Basis vectors(int first, int count) const {
        return {basis_.data() + first * stride(), stride(), count};
    }

    [[nodiscard]] bool flexible() const { return preconditioned_.size() > 0; }

    void precondition(const double* x, double* result) {
        const kernels::AnyVector z = preconditioner_.apply(x, unused_dot_.data());
        context().device.launch(rows(), kernels::Convert<double>{z, result});
    }

    /// The next basis vector waits, unnormalised, in residual().
    void extend_basis(int step) {
        device::Executor& device = context().device;
        kernels::GmresScalars* scalars = scalars_.data();
        double* newest = basis_.data() + step * stride();
        const int count = step + 1;

        device.launch(rows(), kernels::GmresNormalize{&scalars->norm_squared, residual(), newest});
        double* z = flexible() ? preconditioned_.data() + step * stride() : correction();
        precondition(newest, z);
        kernels::AnyVector w = matrix_.apply(z, unused_dot_.data());
        for (kernels::Projections& projections : scalars->projections) {
            for (int first = 0; first < count; first += dots_per_pass) {
                device.launch(rows(), kernels::GmresProject{
                                          vectors(first, std::min(dots_per_pass, count - first)), w,
                                          &projections[first / dots_per_pass]});
            }
            context().sum(projections[0].data(), count);
            device.launch(
                rows(),
                kernels::GmresSubtract{
                    {}, vectors(0, count), &projections, w, residual(), &scalars->norm_squared});
            w = residual();
        }
        context().sum(&scalars->norm_squared);
        device.launch(1, kernels::GmresAdvance{progress(), scalars});
    }

    Operator& matrix_;
    Operator& preconditioner_;
    Buffer<double> basis_;
    Buffer<double> preconditioned_;
    Buffer<kernels::GmresScalars> scalars_;
    Buffer<double> unused_dot_;
};

}  // namespace

std::unique_ptr<Iteration> make_gmres(const Context& context, Index rows, Operator& matrix,
                                      Operator& preconditioner, bool flexible) {
    return std::make_unique<Gmres>(context, rows, matrix, preconditioner, flexible);
}

}  // namespace wavelane::sparse
