#include "multigrid/hierarchy.hpp"

#include <algorithm>
#include <optional>

#include "multigrid/smoother.hpp"

namespace wavelane::multigrid {
namespace {

constexpr int most_levels = 32;

/// Lanczos sees the largest eigenvalue from below.
constexpr double eigenvalue_margin = 1.1;

template <class T>
class Builder {
public:
    Builder(sparse::Context context, const kernels::Csr& matrix, const Settings& settings,
            std::vector<Aggregates>& aggregates)
        : context_(context),
          device_(context.device.builder()),
          settings_(settings),
          aggregates_(aggregates),
          fine_nonzeros_(static_cast<double>(matrix.nonzeros)),
          matrix_(matrix),
          near_nullspace_(settings.near_nullspace) {}

    std::vector<Level<T>> build(sparse::SlicedMatrix<T>& finest) {
        levels_.emplace_back().matrix = finest.view();
        while (add_coarser_level()) {
            Level<T>& level = levels_.emplace_back();
            level.storage = sparse::to_sliced<T>(device_, matrix_, matrix_.rows, matrix_.rows);
            level.matrix = level.storage.view();
        }
        coarse_matrix_ = {};
        for (Level<T>& level : levels_) {
            sparse::SlicedMatrix<T>& storage = &level == levels_.data() ? finest : level.storage;
            storage.move_to(context_.device);
            level.install(context_.device, storage.view());
        }
        return std::move(levels_);
    }

private:
    [[nodiscard]] int depth() const { return static_cast<int>(levels_.size()) - 1; }

    /// Completes the last level. Returns whether it left a coarser matrix in `matrix_`.
    bool add_coarser_level() {
        Level<T>& level = levels_.back();
        const double bound = prepare_smoother(level);
        if (matrix_.rows <= dense_rows || depth() + 1 == settings_.max_levels) {
            constexpr double asked_for_flops = 1e11;
            level.solver =
                CoarseSolver<T>::make(context_, matrix_, settings_.symmetric, asked_for_flops);
            return false;
        }
        std::optional<Transfer> transfer = make_transfer(bound);
        if (!transfer) {
            return false;
        }
        const Index rows = matrix_.rows;
        const Index coarse_rows = transfer->coarse_rows();
        coarse_matrix_ = transfer->coarsen(matrix_);
        matrix_ = coarse_matrix_.view();
        level.prolongator =
            sparse::to_sliced<float>(device_, transfer->prolongator(), rows, coarse_rows);
        level.restriction =
            sparse::to_sliced<float>(device_, transfer->restriction(), coarse_rows, rows);
        coarse_modes_ = transfer->take_coarse_modes();
        near_nullspace_ = {near_nullspace_.modes, near_nullspace_.modes, coarse_modes_.data()};
        return true;
    }

    /// Returns the bound that it used for the eigenvalues of D⁻¹A.
    double prepare_smoother(Level<T>& level) {
        const Index rows = matrix_.rows;
        level.inverse_diagonal = {device_, rows};
        const T* inverse = level.inverse_diagonal.data();
        double bound = device_.reduce(
            rows, kernels::InvertDiagonal<T>{{}, matrix_, 0, level.inverse_diagonal.data()});
        if (settings_.symmetric && !settings_.careful && rows > dense_rows) {
            const Buffer<T> first(device_, rows);
            const Buffer<T> second(device_, rows);
            const double estimate = estimate_largest_eigenvalue(
                context_.builder(), level.matrix, inverse, first.data(), second.data());
            bound = estimate > 0 ? std::min(bound, eigenvalue_margin * estimate) : bound;
        }
        bound = std::max(bound, 1.0);
        const int degree = settings_.degree > 0 ? settings_.degree
                           : depth() == 0       ? 1
                           : depth() == 1       ? 2
                                                : 2;
        level.weights = smoothing_weights(settings_.smoother, degree, bound);
        return bound;
    }

    /// Nothing if the level does not coarsen. It then gets a direct solver, if it needs one and
    /// one is cheap.
    std::optional<Transfer> make_transfer(double bound) {
        const double strong_fraction = depth() == 0 ? 0.25 : 0.1;
        NodeGraph graph(device_, matrix_, near_nullspace_.block, strong_fraction);
        if (depth() == std::ssize(aggregates_)) {
            aggregates_.push_back(graph.aggregate());
        }
        const Aggregates& aggregates = aggregates_[depth()];
        const double coarse_rows = 1.0 * aggregates.count * near_nullspace_.modes;
        if (coarse_rows > 0 && coarse_rows < 0.8 * matrix_.rows && depth() + 1 < most_levels) {
            const bool smoothed = settings_.symmetric || !settings_.careful;
            return Transfer(device_, matrix_, graph, aggregates, near_nullspace_,
                            smoothed ? (depth() == 0 ? 4.0 / 3 : 4.0 / 3) / bound : 0);
        }
        if (coarse_rows > 0) {
            levels_.back().solver = CoarseSolver<T>::make(context_, matrix_, settings_.symmetric,
                                                          1e8 + 100 * fine_nonzeros_);
        }
        return std::nullopt;
    }

    sparse::Context context_;
    device::Executor& device_;
    const Settings& settings_;
    std::vector<Aggregates>& aggregates_;
    double fine_nonzeros_;
    std::vector<Level<T>> levels_;
    kernels::Csr matrix_;
    NearNullspace near_nullspace_;
    sparse::DeviceCsr coarse_matrix_;
    Buffer<double> coarse_modes_;
};

}  // namespace

template <class T>
std::vector<Level<T>> build_hierarchy(sparse::Context context, const kernels::Csr& matrix,
                                      sparse::SlicedMatrix<T>& sliced, const Settings& settings,
                                      std::vector<Aggregates>& aggregates) {
    return Builder<T>(context, matrix, settings, aggregates).build(sliced);
}

template std::vector<Level<float>> build_hierarchy(sparse::Context, const kernels::Csr&,
                                                   sparse::SlicedMatrix<float>&, const Settings&,
                                                   std::vector<Aggregates>&);
template std::vector<Level<double>> build_hierarchy(sparse::Context, const kernels::Csr&,
                                                    sparse::SlicedMatrix<double>&, const Settings&,
                                                    std::vector<Aggregates>&);

}  // namespace wavelane::multigrid
