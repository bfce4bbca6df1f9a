// A matrix with a border of a few rows and columns, which may be dense.

#include <Eigen/LU>
#include <utility>

#include "precond/block_vectors.hpp"

namespace wavelane::precond {
namespace {

using linalg::Buffer;
using linalg::Operator;

class Bordered final : public Operator {
public:
    Bordered(const linalg::Context& context, Index size, Border border)
        : Operator(context, size),
          border_(std::move(border)),
          first_(context.device, border_.first.rows),
          second_(context.device, border_.rows),
          owners_(comm::Ownership::gathered(context.comm, second_.size())),
          columns_(context.device, owners_.total() * first_.size()),
          amounts_(context.device, owners_.total()) {
        Eigen::MatrixXd schur(count(), count());
        for (Index k = 0; k < count(); ++k) {
            double* column = columns_.data() + Offset{k} * first_.size();
            set_own_part(Eigen::VectorXd::Unit(count(), k));
            border_.upper->multiply(second_.out(), first_.in());
            border_.first.inverse->apply(first_.in(), column);
            border_.corner->multiply(second_.out(), second_.in());
            subtract_product(border_.lower, column, second_.in());
            schur.col(k) = gather();
        }
        // Full pivoting copes with constraints that repeat each other.
        schur_.compute(schur);
    }

    void apply(const double* in, double* out) override {
        first_.take(in);
        second_.take(in);
        border_.first.inverse->apply(first_.in(), first_.out());
        subtract_product(border_.lower, first_.out(), second_.in());
        const Eigen::VectorXd multipliers = schur_.solve(gather());
        set_own_part(multipliers);
        context().device.copy(amounts_.data(), multipliers.data(), count());
        context().device.launch(first_.size(),
                                kernels::SubtractColumns{columns_.data(), first_.size(), count(),
                                                         amounts_.data(), first_.out()});
        first_.put(out);
        second_.put(out);
    }

    [[nodiscard]] bool recordable() const override { return false; }

    [[nodiscard]] std::unique_ptr<Operator> transposed() const override {
        Border border{{border_.first.rows, border_.first.inverse->transposed()},
                      border_.rows,
                      border_.lower->transposed(),
                      border_.upper->transposed(),
                      border_.corner->transposed()};
        return border.first.inverse ? make_bordered(context(), size(), std::move(border)) : nullptr;
    }

private:
    [[nodiscard]] Index count() const { return static_cast<Index>(owners_.total()); }

    /// All ranks' parts of the border's right-hand side.
    [[nodiscard]] Eigen::VectorXd gather() const {
        const std::vector<double> all = context().comm.concatenate<double>(
            device::to_host(context().device, second_.in(), second_.size()));
        return Eigen::Map<const Eigen::VectorXd>(all.data(), count());
    }
    void set_own_part(const Eigen::VectorXd& whole) const {
        context().device.copy(second_.out(), whole.data() + owners_.first(context().comm.rank()),
                              second_.size());
    }

    Border border_;
    BlockVectors first_;
    BlockVectors second_;
    comm::Ownership owners_;
    Buffer<double> columns_;  ///< Of A⁻¹U.
    Buffer<double> amounts_;
    Eigen::FullPivLU<Eigen::MatrixXd> schur_;
};

}  // namespace

std::unique_ptr<Operator> make_bordered(const linalg::Context& context, Index size, Border border) {
    return std::make_unique<Bordered>(context, size, std::move(border));
}

}  // namespace wavelane::precond
