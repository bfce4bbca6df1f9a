#include "amg/coarsening/coarsening.hpp"

#include <utility>

namespace wavelane::amg {

Coarsened from_transfers(const FineLevel& level, const linalg::DistributedCsr& prolongator,
                         std::optional<linalg::DistributedCsr> restriction,
                         std::optional<linalg::DistributedCsr> coarse) {
    device::Executor& builder = level.context.device.builder();
    Transfer transfer{.is_symmetric = !restriction || level.restriction != Restriction::stored};
    if (transfer.is_symmetric) {
        restriction = linalg::transpose(builder, prolongator.view());
    }
    const linalg::DistributedRows r = restriction->view();
    if (!coarse) {
        coarse = linalg::multiply(builder, r,
                                  linalg::multiply(builder, level.rows, prolongator.view()).view());
    }
    const linalg::SplitRows split(builder, r.matrix, r.map.own());
    transfer.set_restriction(
        level.context, level.restriction, split.own, r.matrix.rows, r.map.own(),
        linalg::GhostBlock::of(level.context.device, r.map, split.ghost_entries));
    transfer.prolongator =
        std::make_shared<linalg::Matrix<float>>(level.context, prolongator.view());
    return {std::move(transfer), std::move(coarse)};
}

}  // namespace wavelane::amg
