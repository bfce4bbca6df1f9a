#include "amg/coarsening/aggregation.hpp"

#include <algorithm>
#include <utility>

#include "amg/coarsening/smoothed_prolongator.hpp"

namespace wavelane::amg {
namespace {

/// On stretched bilinear elements, couplings of a quarter must count as weak. A Galerkin product
/// spreads each coupling over many entries, which calls for a lower bar.
constexpr double strong_on_finest = 0.27;
constexpr double strong_on_coarse = 0.1;
/// A level that keeps more than this share of its rows costs more than it helps.
constexpr double slowest_coarsening = 0.8;
/// Over the largest eigenvalue, this is the weight that Vaněk, Mandel and Brezina derive.
constexpr double prolongator_damping = 4.0 / 3;

/// On an even mesh, up to these shares of the rows look stretched: hardly any in 2D, where rows are
/// short, and more among tetrahedra.
constexpr double entries_in_short_row = 12;
constexpr double chance_share_of_short_rows = 0.01;
constexpr double chance_share_of_long_rows = 0.12;

bool has_stretched_elements(const FineLevel& level) {
    constexpr Index most_samples = 2000;
    const auto& [matrix, map] = level.rows;
    const Index samples = std::min(matrix.rows, most_samples);
    const bool short_rows = map.comm.sum(static_cast<double>(matrix.nonzeros)) <=
                            entries_in_short_row * static_cast<double>(map.ownership.total());
    return level.context.builder().reduce(samples, kernels::CountStretchedRows{{}, matrix}) >
           (short_rows ? chance_share_of_short_rows : chance_share_of_long_rows) *
               map.comm.sum(samples);
}

class Aggregation final : public Coarsening {
public:
    Aggregation(device::Executor& builder, const HostModes& modes, ProlongatorKind kind)
        : finest_modes_(builder, modes.modes.values), kind_(kind) {
        if (!modes.modes.empty()) {
            near_nullspace_ = {modes.block, modes.modes.count, finest_modes_.data()};
        }
    }

    Coarsened coarsen(const FineLevel& level) override {
        if (level.depth == 0) {
            stretched_ = near_nullspace_.block == 1 && has_stretched_elements(level);
        }
        std::optional<SmoothedProlongator> prolongator;
        if (const GlobalIndex coarse_rows = aggregate(level, prolongator); !prolongator) {
            return {.smoothing_suffices = coarse_rows == 0};
        }
        Coarsened result{.matrix = prolongator->coarsen(level.rows.matrix)};
        const Index rows = level.rows.matrix.rows;
        const Index coarse_rows = result.matrix->map.own();
        TransferGhosts ghosts = prolongator->split_off_ghosts(level.context.device);
        result.transfer.set_restriction(level.context, level.restriction,
                                        prolongator->restriction(), coarse_rows, rows,
                                        std::move(ghosts.restriction));
        prolongator->drop_restriction();
        result.transfer.prolongator =
            std::make_shared<linalg::Matrix<float>>(level.context, prolongator->prolongator(), rows,
                                                    coarse_rows, std::move(ghosts.prolongator));
        coarse_modes_ = prolongator->take_coarse_modes();
        near_nullspace_ = {near_nullspace_.modes, near_nullspace_.modes, coarse_modes_.data()};
        return result;
    }

    [[nodiscard]] int block_size() const override { return near_nullspace_.block; }

    void follow(device::Executor& builder, const Handover& handover) override {
        if (near_nullspace_.values != nullptr) {
            handover.move(builder, coarse_modes_, near_nullspace_.modes);
            near_nullspace_.values = coarse_modes_.data();
        }
    }

private:
    /// Returns the rows of the next level, and makes the prolongator if they are worth having.
    GlobalIndex aggregate(const FineLevel& level,
                          std::optional<SmoothedProlongator>& prolongator) const {
        device::Executor& builder = level.context.device.builder();
        const auto& [matrix, map] = level.rows;
        NodeGraph graph(builder, matrix, near_nullspace_.block,
                        level.depth == 0 ? strong_on_finest : strong_on_coarse, stretched_);
        const Aggregates aggregates = graph.aggregate();
        const GlobalIndex coarse_rows =
            map.comm.sum(GlobalIndex{aggregates.count}) * near_nullspace_.modes;
        if (coarse_rows > 0 &&
            static_cast<double>(coarse_rows) <
                slowest_coarsening * static_cast<double>(map.ownership.total())) {
            prolongator.emplace(builder, matrix, map, graph, aggregates, near_nullspace_,
                                kind_ == ProlongatorKind::smoothed
                                    ? prolongator_damping / level.eigenvalue_bound
                                    : 0);
        }
        return coarse_rows;
    }

    device::Mirror<const double> finest_modes_;
    ProlongatorKind kind_;
    /// As the finest level shows. A Galerkin product makes positive couplings of its own.
    bool stretched_ = false;
    NearNullspace near_nullspace_;
    Buffer<double> coarse_modes_;
};

}  // namespace

std::unique_ptr<Coarsening> make_aggregation(device::Executor& builder, const HostModes& modes,
                                             ProlongatorKind kind) {
    return std::make_unique<Aggregation>(builder, modes, kind);
}

}  // namespace wavelane::amg
