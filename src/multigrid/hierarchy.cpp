#include "multigrid/hierarchy.hpp"

#include <algorithm>
#include <optional>

#include "multigrid/given_levels.hpp"
#include "multigrid/smoother.hpp"

namespace wavelane::multigrid {
namespace {

constexpr int most_levels = 32;

/// What factoring a last level may take, if the options made it the last.
constexpr double asked_for_flops = 1e11;

template <class T>
class Builder {
public:
    Builder(const sparse::Context& context, const kernels::Csr& matrix, sparse::Sharing sharing,
            const Settings& settings)
        : target_(context.device),
          device_(context.device.builder()),
          settings_(settings),
          options_(settings.options),
          fine_nonzeros_(context.comm.sum(static_cast<double>(matrix.nonzeros))),
          matrix_(matrix),
          sharing_(std::move(sharing)),
          near_nullspace_(settings.near_nullspace) {}

    std::vector<Level<T>> build(Level<T> finest) {
        levels_.push_back(std::move(finest));
        while (add_coarser_level()) {
            Level<T>& level = levels_.emplace_back();
            const sparse::SplitRows split(device_, matrix_, matrix_.rows);
            level.storage = sparse::to_sliced<T>(device_, split.own, matrix_.rows, matrix_.rows);
            level.matrix = level.storage.view();
            level.ghosts = sparse::GhostBlock::of(device_, sharing_, split.ghost_entries);
        }
        coarse_matrix_ = {};
        for (Level<T>& level : levels_) {
            level.install(target_);
        }
        return std::move(levels_);
    }

private:
    /// The ranks that have the present level.
    [[nodiscard]] sparse::Context context() const { return {target_, sharing_.comm}; }
    [[nodiscard]] GlobalIndex total_rows() const { return sharing_.ownership.total(); }
    [[nodiscard]] int depth() const { return static_cast<int>(levels_.size()) - 1; }
    [[nodiscard]] bool levels_are_given() const { return !options_.coarse_levels.empty(); }

    [[nodiscard]] bool at_last_level() const {
        const bool last = levels_are_given() ? depth() == std::ssize(options_.coarse_levels)
                                             : total_rows() <= dense_rows;
        return last || depth() + 1 == options_.max_levels;
    }

    /// Completes the last level. Returns whether it left rows of a coarser one in `matrix_`.
    bool add_coarser_level() {
        const bool last = at_last_level();
        if (last) {
            // Levels that the user fixed end in KLU's factors, as MueLu's do.
            const bool dense = total_rows() <= dense_rows && sharing_.comm.alone() &&
                               !levels_are_given() && options_.max_levels == 0;
            add_solver(dense, asked_for_flops);
        }
        const double bound = prepare_smoother(levels_.back());
        levels_.back().nearly_singular = is_nearly_singular(levels_.back());
        if (last) {
            return false;
        }
        if (levels_are_given()) {
            take_given_level(options_.coarse_levels[depth()]);
            return true;
        }
        std::optional<Transfer> transfer = make_transfer(bound);
        if (!transfer) {
            return false;
        }
        Level<T>& level = levels_.back();
        const Index rows = matrix_.rows;
        SharedMatrix coarse = transfer->coarsen(matrix_);
        coarse_matrix_ = {};
        matrix_ = coarse.matrix.view();
        level.transfer_ghosts = transfer->split_off_ghosts(target_);
        store_restriction(transfer->restriction(), rows);
        transfer->drop_restriction();
        store_prolongator(transfer->prolongator(), rows);
        coarse_modes_ = transfer->take_coarse_modes();
        transfer.reset();

        level.handover = Handover::if_needed(coarse.sharing);
        if (level.handover) {
            auto moved =
                level.handover->move(device_, coarse, coarse_modes_, near_nullspace_.modes);
            if (!moved) {
                return false;
            }
            coarse = std::move(*moved);
        }
        coarse_matrix_ = std::move(coarse.matrix);
        sharing_ = std::move(coarse.sharing);
        matrix_ = coarse_matrix_.view();
        near_nullspace_ = {near_nullspace_.modes, near_nullspace_.modes, coarse_modes_.data()};
        return true;
    }

    [[nodiscard]] bool is_nearly_singular(const Level<T>& level) const {
        return (level.solver && level.solver->mended()) ||
               (depth() > 0 &&
                device_.reduce(matrix_.rows, kernels::CountVanishedRows{{}, matrix_}) > 0);
    }

    void add_solver(bool dense, double flop_budget) {
        levels_.back().solver =
            dense ? CoarseSolver<T>::dense(context(), matrix_, settings_.symmetric)
                  : CoarseSolver<T>::factored(context(), matrix_, sharing_, flop_budget);
    }

    void take_given_level(const CoarseLevel& given) {
        const Index rows = matrix_.rows;
        const bool stored =
            options_.restriction == Restriction::stored && given.restriction.rows() > 0;
        const auto prolongator = sparse::DeviceCsr::upload(device_, given.prolongator.view());
        const auto restriction = sparse::DeviceCsr::upload(
            device_, stored ? given.restriction.view() : transpose(given.prolongator).view());
        coarse_matrix_ = sparse::DeviceCsr::upload(device_, given.matrix.view());
        matrix_ = coarse_matrix_.view(matrix_.scale);
        sharing_ = sparse::Sharing{matrix_.rows};
        store_restriction(restriction.view(), rows);
        store_prolongator(prolongator.view(), rows);
    }

    template <class P>
    void store_prolongator(const P& prolongator, Index rows) {
        levels_.back().prolongator =
            sparse::to_sliced<float>(device_, prolongator, rows, matrix_.rows);
    }

    template <class R>
    void store_restriction(const R& restriction, Index rows) {
        Level<T>& level = levels_.back();
        const Index coarse_rows = matrix_.rows;

        if (options_.restriction == Restriction::stored) {
            level.restriction = sparse::to_sliced<float>(device_, restriction, coarse_rows, rows);
        } else {
            level.transposed = {
                Buffer<std::int64_t>::zeros(target_, coarse_rows),
                {target_, 1},
                device_.reduce(coarse_rows, kernels::LargestRowSum<R>{{}, restriction})};
        }
    }

    /// Returns the bound that it used for the eigenvalues of D⁻¹A.
    double prepare_smoother(Level<T>& level) {
        const Index rows = matrix_.rows;
        level.inverse_diagonal = {device_, rows};
        T* inverse = level.inverse_diagonal.data();
        double bound =
            context().builder().reduce(rows, kernels::InvertDiagonal<T>{{}, matrix_, 0, inverse});
        if (depth() < std::ssize(options_.largest_eigenvalues) && !settings_.careful) {
            bound = eigenvalue_margin * options_.largest_eigenvalues[depth()];
        } else if (settings_.symmetric && !settings_.careful && !level.solver) {
            const Buffer<T> first(device_, rows);
            const Buffer<T> second(device_, rows);
            const double estimate =
                estimate_largest_eigenvalue(context().builder(), level.matrix, level.ghosts.get(),
                                            inverse, first.data(), second.data());
            bound = estimate > 0 ? std::min(bound, eigenvalue_margin * estimate) : bound;
        }
        bound = bound > 0 ? bound : 1;
        level.weights = smoothing_weights(options_, degree(), bound);
        if (options_.smoother == Smoother::sgs && !level.solver) {
            level.gauss_seidel = std::make_unique<sparse::GaussSeidel<T>>(
                context(),
                sparse::download(device_, sparse::SplitRows(device_, matrix_, rows).own).view());
        }
        return bound;
    }

    /// A step pays where it is cheap beside the rest of an iteration: on short rows and small
    /// levels.
    [[nodiscard]] int degree() const {
        if (options_.degree > 0) {
            return options_.degree;
        }
        if (options_.smoother == Smoother::sgs || levels_are_given() || uses_first_kind(options_)) {
            return 1;
        }
        constexpr int long_row = 20;
        if (depth() == 0) {
            return fine_nonzeros_ > static_cast<double>(long_row * total_rows()) ? 1 : 2;
        }
        return depth() == 1 ? 2 : 3;
    }

    /// Nothing if the level does not coarsen. It then gets a direct solver, if it needs one and
    /// one is cheap.
    std::optional<Transfer> make_transfer(double bound) {
        // On stretched bilinear elements, couplings of a quarter must count as weak. A Galerkin
        // product spreads each coupling over many entries, which calls for a lower bar.
        const double strong_fraction = depth() == 0 ? 0.27 : 0.1;
        NodeGraph graph(device_, matrix_, near_nullspace_.block, strong_fraction);
        const Aggregates aggregates = graph.aggregate();
        const GlobalIndex coarse_rows =
            sharing_.comm.sum(GlobalIndex{aggregates.count}) * near_nullspace_.modes;
        if (coarse_rows > 0 && 5 * coarse_rows < 4 * total_rows() && depth() + 1 < most_levels) {
            const bool smoothed = settings_.symmetric || !settings_.careful;
            return Transfer(device_, matrix_, sharing_, graph, aggregates, near_nullspace_,
                            smoothed ? 4.0 / 3 / bound : 0);
        }
        if (coarse_rows > 0) {
            add_solver(false, 1e8 + 100 * fine_nonzeros_);
        }
        return std::nullopt;
    }

    device::Executor& target_;
    device::Executor& device_;  ///< The builder.
    const Settings& settings_;
    const MultigridOptions& options_;
    double fine_nonzeros_;
    std::vector<Level<T>> levels_;
    kernels::Csr matrix_;
    sparse::Sharing sharing_;
    NearNullspace near_nullspace_;
    sparse::DeviceCsr coarse_matrix_;
    Buffer<double> coarse_modes_;
};

}  // namespace

template <class T>
std::vector<Level<T>> build_hierarchy(const sparse::Context& context, const kernels::Csr& matrix,
                                      const sparse::Sharing& sharing, Level<T> finest,
                                      const Settings& settings) {
    return Builder<T>(context, matrix, sharing, settings).build(std::move(finest));
}

template std::vector<Level<float>> build_hierarchy(const sparse::Context&, const kernels::Csr&,
                                                   const sparse::Sharing&, Level<float>,
                                                   const Settings&);
template std::vector<Level<double>> build_hierarchy(const sparse::Context&, const kernels::Csr&,
                                                    const sparse::Sharing&, Level<double>,
                                                    const Settings&);

}  // namespace wavelane::multigrid
