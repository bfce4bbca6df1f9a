#pragma once

#include <span>
#include <vector>

#include "device/buffer.hpp"
#include "kernels/amr/pack.hpp"
#include "kernels/amr/sweep.hpp"
#include "workloads/amr/placement.hpp"

namespace wavelane::amr {

/// The faces at which this rank's blocks meet other ranks'. A sweep sends one message to each of
/// those ranks, for all its variables, and reads its ghosts where they arrive.
class FaceHalo {
public:
    /// For sweeps of up to that many variables.
    FaceHalo(const Device& device, const Mesh& mesh, const Placement& placement,
             const AmrOptions& options, int variables);

    [[nodiscard]] bool empty() const { return quarters_.empty(); }
    /// Six for each of this rank's blocks, in terms of slots and given ghosts.
    [[nodiscard]] std::span<const Link> links() const { return links_; }

    /// Sends the faces that a sweep needs. Its border blocks can run after `finish`.
    [[nodiscard]] kernels::amr::Given start(const kernels::amr::Sweep& sweep, int variables);
    void finish();
    /// Both steps, for a sweep of fields that are on the host.
    [[nodiscard]] kernels::amr::Given swap_on_host(const kernels::amr::Sweep& sweep, int variables);

private:
    /// What one sweep of a stage exchanges.
    struct Round {
        Index first_quarter;
        Index quarters;
        std::vector<comm::Run> sends;
        std::vector<comm::Run> receives;
    };
    struct Trade;
    struct Trades;

    void trade_across(const Placement& placement, Index block, int face, const Link& link,
                      Trades& trades);
    void add_round(const Mesh& mesh, const Placement& placement, int axes);
    /// Gives each quarter its place in the buffer, in the order that both ends agree on.
    std::vector<comm::Run> lay_out(std::vector<Trade>& trades, const BlockShape& shape);
    [[nodiscard]] static std::size_t round_of(const kernels::amr::Sweep& sweep);

    device::Executor& device_;
    comm::Communicator comm_;
    std::vector<Link> own_links_;
    std::span<const Link> links_;
    std::vector<kernels::amr::Quarter> quarters_;
    std::vector<Round> rounds_;
    Offset cells_ = 0;  ///< In the buffer, for each variable.

    device::Buffer<kernels::amr::Quarter> device_quarters_;
    device::Buffer<double> buffer_;
    std::vector<comm::Exchange> exchanges_;
    std::size_t in_flight_ = 0;
    std::vector<double> host_buffer_;
};

}  // namespace wavelane::amr
