#include "amg/multigrid.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "amg/cycle.hpp"

namespace wavelane::amg {
namespace {

using device::Buffer;

/// Coarse levels are kept if no row has grown by more than this times another's growth. The coarse
/// correction is then right to a factor of two, which a cycle tolerates.
constexpr double widest_spread = 4;

template <class T>
class Multigrid final : public Cycle<T> {
public:
    /// Without an operand, it cannot take new values.
    Multigrid(linalg::Operand* operand, const std::shared_ptr<Hierarchy<T>>& levels)
        : Cycle<T>(levels),
          operand_(operand),
          levels_(levels),
          constant_energy_(operand != nullptr ? operand->properties().constant_energy : 0) {}

    [[nodiscard]] std::unique_ptr<linalg::Operator> transposed() const override {
        const auto levels = std::make_shared<Hierarchy<T>>(transpose(*levels_));
        return levels->empty() ? nullptr : std::make_unique<Multigrid>(nullptr, levels);
    }

    [[nodiscard]] std::unique_ptr<linalg::Operator> batched(
        [[maybe_unused]] int width) const override {
        if constexpr (std::is_same_v<T, float>) {
            const Level<T>& last = levels_->back();
            if (all_ranks(is_polynomial_cycle() && !levels_->front().transfer.implicit &&
                          (!last.solver || last.solver->is_dense()))) {
                if (width == kernels::widest_batch) {
                    return std::make_unique<Cycle<T, kernels::widest_batch>>(levels_);
                }
                return std::make_unique<Cycle<T, kernels::narrow_batch>>(levels_);
            }
        }
        return nullptr;
    }

    /// The coarse levels still serve if the diagonal, and the energy of the smoothest vector, have
    /// all grown by about one factor. The coarse correction is divided by that factor.
    bool take_new_values() override {
        if (operand_ == nullptr || !all_ranks(is_polynomial_cycle())) {
            return false;
        }
        const kernels::Range growth = take_new_diagonal();
        if (!(growth.low > 0 && growth.high <= widest_spread * growth.low)) {
            return false;
        }
        Level<T>& finest = levels_->front();
        finest.correction_gain = 1 / std::sqrt(growth.low * growth.high);
        return operand_->matrix<T>() == finest.matrix;
    }

private:
    [[nodiscard]] bool all_ranks(bool holds) const { return this->context().comm.smallest(holds); }

    [[nodiscard]] bool is_polynomial_cycle() const {
        return this->context().device.traits().runs_setup &&
               levels_->front().transfer.prolongator &&
               std::ranges::all_of(*levels_, [](const Level<T>& level) {
                   return level.smoothers_are(&precond::Smoother<T>::is_polynomial);
               });
    }

    /// Returns the range of the growth since the coarse levels were built.
    kernels::Range take_new_diagonal() {
        device::Executor& device = this->context().device;
        const kernels::Csr csr = operand_->rows().matrix;
        Buffer<T>& inverse = *levels_->front().inverse_diagonal;
        if (first_inverse_diagonal_.size() == 0) {
            first_inverse_diagonal_ = std::exchange(inverse, {device, csr.rows});
        }
        device.reduce(csr.rows, kernels::InvertDiagonal<T>{{}, csr, 0, inverse.data()});
        const kernels::Range growth = this->context().reduce(
            csr.rows,
            kernels::DiagonalGrowth<T>{{}, first_inverse_diagonal_.data(), inverse.data()});
        const linalg::Properties& now = operand_->properties();
        const double of_energy = now.constant_energy / constant_energy_;
        return now.annihilates_constants ? growth
                                         : kernels::Ranging::join(growth, {of_energy, of_energy});
    }

    linalg::Operand* operand_;
    std::shared_ptr<Hierarchy<T>> levels_;
    /// As the coarse levels saw them. The first is empty until there are new values.
    Buffer<T> first_inverse_diagonal_;
    double constant_energy_;
};

}  // namespace

template <class T>
Summary summarize(const Hierarchy<T>& levels) {
    const comm::Communicator& comm = levels.front().matrix->context().comm;
    constexpr std::size_t fields = 4;
    std::vector<std::int64_t> sums;
    for (const Level<T>& level : levels) {
        sums.insert(sums.end(), {level.matrix->rows(), level.matrix->nonzeros(), level.bytes(), 1});
    }
    sums.resize(comm.largest(sums.size()));
    comm.reduce(sums);
    Summary summary{.nearly_singular =
                        comm.largest(std::ranges::any_of(levels, &Level<T>::nearly_singular))};
    for (std::size_t k = 0; k < sums.size(); k += fields) {
        summary.levels.push_back(
            {sums[k], sums[k + 1], sums[k + 2], static_cast<int>(sums[k + 3])});
    }
    return summary;
}

template <class T>
std::unique_ptr<linalg::Operator> make_multigrid(linalg::Operand& operand, Hierarchy<T> levels) {
    return std::make_unique<Multigrid<T>>(&operand,
                                          std::make_shared<Hierarchy<T>>(std::move(levels)));
}

template Summary summarize(const Hierarchy<float>&);
template Summary summarize(const Hierarchy<double>&);
template std::unique_ptr<linalg::Operator> make_multigrid(linalg::Operand&, Hierarchy<float>);
template std::unique_ptr<linalg::Operator> make_multigrid(linalg::Operand&, Hierarchy<double>);

}  // namespace wavelane::amg
