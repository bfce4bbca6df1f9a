#include "amg/coarsening/given.hpp"

namespace wavelane::amg {
namespace {

class Given final : public Coarsening {
public:
    explicit Given(std::span<const CoarseLevel> levels) : levels_(levels) {}

    [[nodiscard]] int fixed_levels() const override { return static_cast<int>(levels_.size()) + 1; }

    Coarsened coarsen(const FineLevel& level) override {
        scale_ = level.depth == 0 ? level.rows.matrix.scale : scale_;
        const auto upload = [&](const CsrMatrix& matrix, double scale) -> linalg::DistributedCsr {
            return {linalg::DeviceCsr::upload(level.context.device.builder(), matrix.view()),
                    linalg::IndexMap(matrix.column_count), scale};
        };
        const auto if_given = [&](const CsrMatrix& matrix, double scale) {
            return matrix.rows() > 0 ? std::optional(upload(matrix, scale)) : std::nullopt;
        };
        const CoarseLevel& given = levels_[level.depth];
        return from_transfers(level, upload(given.prolongator, 1), if_given(given.restriction, 1),
                              if_given(given.matrix, scale_));
    }

private:
    std::span<const CoarseLevel> levels_;
    double scale_ = 1;  ///< Of the finest matrix, which the given ones must share.
};

}  // namespace

std::unique_ptr<Coarsening> make_given(std::span<const CoarseLevel> levels) {
    return std::make_unique<Given>(levels);
}

}  // namespace wavelane::amg
