#include <Eigen/Cholesky>

#include "device/capacity.hpp"
#include "workloads/electrode/corrector.hpp"

namespace wavelane::electrode {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// cos(n × phase) for each n, by rotation.
void fill_cosines(Eigen::Ref<VectorXd> cosines, double phase) {
    const kernels::electrode::Complex turn{std::cos(phase), std::sin(phase)};
    kernels::electrode::Complex power{1, 0};
    for (double& cosine : cosines) {
        cosine = power.re;
        power = power * turn;
    }
}

/// The entries of the direct sums. The sum over kz depends only on two atoms' heights, so it is
/// done once for each pair of planes.
class Assembler {
public:
    Assembler(const Cell& cell, const Ewald& ewald)
        : cell_(cell),
          ewald_(ewald),
          atoms_(all_wrapped(cell.atoms, cell.periods)),
          weights_(MatrixXd::Zero(ewald.lines[0] * ewald.lines[1], ewald.lines[2])),
          x_(ewald.lines[0]),
          y_(ewald.lines[1]) {
        const auto [nx, ny, nz] = ewald.lines;
        for (const kernels::electrode::Mode& mode : ewald.modes) {
            weights_(mode.x + (mode.y - nx) * nx, mode.z - nx - ny) = mode.weight;
        }
        std::vector<Index> order(cell.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {}, [&](Index atom) { return atoms_[atom].z; });
        for (const Index atom : order) {
            if (planes_.empty() || height(planes_.size() - 1) != atoms_[atom].z) {
                planes_.emplace_back();
            }
            planes_.back().push_back(atom);
        }
    }

    MatrixXd assemble() {
        MatrixXd matrix(cell_.size(), cell_.size());
        for (Index upper = 0; upper < std::ssize(planes_); ++upper) {
            MatrixXd cosines(ewald_.lines[2], upper + 1);
            for (Index lower = 0; lower <= upper; ++lower) {
                fill_cosines(cosines.col(lower), phase(2, height(upper) - height(lower)));
            }
            const MatrixXd couplings = weights_ * cosines;
            for (Index lower = 0; lower <= upper; ++lower) {
                const Eigen::Map<const MatrixXd> coupling(&couplings(0, lower), x_.size(),
                                                          y_.size());
                fill_block(matrix, planes_[upper], planes_[lower], coupling);
            }
        }
        return matrix;
    }

private:
    [[nodiscard]] double height(std::size_t plane) const {
        return atoms_[planes_[plane].front()].z;
    }
    [[nodiscard]] double phase(int axis, double distance) const {
        return 2 * pi * distance / ewald_.edges[axis];
    }

    void fill_block(MatrixXd& matrix, const std::vector<Index>& rows,
                    const std::vector<Index>& columns, const Eigen::Map<const MatrixXd>& coupling) {
        const Periods periods = cell_.periods;
        const double z = atoms_[rows.front()].z - atoms_[columns.front()].z;
        const double zero_wave = periods.slab()
                                     ? -2 * pi / (periods.x * periods.y) *
                                           kernels::electrode::smoothed_distance(z, ewald_.alpha)
                                     : 0;
        for (const Index i : rows) {
            for (const Index j : columns) {
                if (&rows == &columns && j > i) {
                    break;
                }
                fill_cosines(x_, phase(0, atoms_[i].x - atoms_[j].x));
                fill_cosines(y_, phase(1, atoms_[i].y - atoms_[j].y));
                double entry = zero_wave + (i == j ? cell_.screening[i] : 0);
                for (Index m = 0; m < y_.size(); ++m) {
                    entry += y_[m] * coupling.col(m).dot(x_);
                }
                if (const double square = periods.square_distance(atoms_[i], atoms_[j]);
                    square < ewald_.cutoff * ewald_.cutoff) {
                    entry += kernels::electrode::screened_potential(
                        square, ewald_.alpha, atoms_[i].spread + atoms_[j].spread);
                }
                matrix(i, j) = matrix(j, i) = entry;
            }
        }
    }

    const Cell& cell_;
    const Ewald& ewald_;
    std::vector<Site> atoms_;
    MatrixXd weights_;
    std::vector<std::vector<Index>> planes_;
    VectorXd x_;
    VectorXd y_;
};

/// Keeps A above the diagonal, and below it the Cholesky factor of P A P + 1 1ᵀ / N, where P
/// removes the mean.
class Dense final : public Corrector {
public:
    explicit Dense(MatrixXd matrix) : packed_(std::move(matrix)), diagonal_(packed_.diagonal()) {
        const VectorXd means = packed_.colwise().mean();
        const double offset = means.mean() + 1.0 / static_cast<double>(means.size());
        for (Index j = 0; j < means.size(); ++j) {
            const auto below = means.size() - j;
            packed_.col(j).tail(below).array() += offset - means[j] - means.tail(below).array();
        }
        if (Eigen::LLT<Eigen::Ref<MatrixXd>>(packed_).info() != Eigen::Success) {
            throw ElectrodeError(
                "the electrodes' matrix is not positive definite, as Ewald sums that are far from "
                "converged can make it. Tighten the tolerances, or use the fast method",
                ElectrodeError::Part::tolerances);
        }
    }

    Vector product(const Vector& charges) override {
        const Eigen::Map<const VectorXd> x(charges.data(), diagonal_.size());
        Vector potentials(charges.size());
        Eigen::Map<VectorXd> y(potentials.data(), x.size());
        for (Index j = 0; j < x.size(); ++j) {
            const auto above = packed_.col(j).head(j);
            y[j] = diagonal_[j] * x[j] + above.dot(x.head(j));
            y.head(j) += x[j] * above;
        }
        return potentials;
    }
    krylov::PassResult correct(const krylov::Pass& /*pass*/, Vector& residual) override {
        Eigen::Map<VectorXd> x(residual.data(), diagonal_.size());
        packed_.triangularView<Eigen::Lower>().solveInPlace(x);
        packed_.triangularView<Eigen::Lower>().adjoint().solveInPlace(x);
        return {.stop = kernels::Stop::reached, .iterations = 1};
    }
    void subtract_outer_product(const Vector& /*coupling*/, double /*weight*/) override {}
    [[nodiscard]] bool is_factored() const override { return true; }

private:
    MatrixXd packed_;
    VectorXd diagonal_;
};

}  // namespace

std::unique_ptr<Corrector> make_dense(const Cell& cell, const Ewald& ewald) {
    const double waves = static_cast<double>(ewald.lines[0]) * ewald.lines[1];
    device::require_host_memory(8 * (cell.size() * (cell.size() + waves) + waves * ewald.lines[2]),
                                "the matrix method", "Use the fast method.");
    return std::make_unique<Dense>(Assembler(cell, ewald).assemble());
}

}  // namespace wavelane::electrode
