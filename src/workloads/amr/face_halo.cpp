// Faces travel in quarters, at the coarser of their two levels. The buffer holds those that are
// sent, those that a rank keeps for itself, and those that arrive. It keeps a quarter when other
// ranks have the remaining blocks across a face, so that all four are read in the same way.

#include "workloads/amr/face_halo.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include "kernels/amr/list.hpp"
#include "wavelane/error.hpp"

namespace wavelane::amr {

using kernels::amr::Across;
using kernels::amr::faces;
using kernels::amr::Given;
using kernels::amr::PackFaces;
using kernels::amr::Sweep;

/// A quarter that is sent or received.
struct FaceHalo::Trade {
    int rank;  ///< At the other end.
    Index reader;
    int face;   ///< The reader's.
    int entry;  ///< Of the reader's link.
    kernels::amr::Quarter source;
};

struct FaceHalo::Trades {
    std::vector<Trade> sent;
    std::vector<Trade> kept;
    std::vector<Trade> received;
};

FaceHalo::FaceHalo(const Device& device, const Mesh& mesh, const Placement& placement,
                   const AmrOptions& options, int variables)
    : device_(device::executor_of(device)),
      comm_(comm::communicator_of(device.processes())),
      links_(mesh.links()) {
    if (placement.size() == mesh.size()) {
        return;
    }
    for (const Index block : placement.blocks()) {
        for (Link link : mesh.links_of(block)) {
            for (Index& other : link.blocks) {
                other = placement.slot(other);
            }
            own_links_.push_back(link);
        }
    }
    links_ = own_links_;
    if (options.stencil == 7) {
        add_round(mesh, placement, kernels::amr::all_axes);
    } else {
        for (int axis = 0; axis < 3; ++axis) {
            add_round(mesh, placement, kernels::amr::bit_of(axis));
        }
    }

    if (options.host_copies) {
        host_buffer_.resize(cells_ * variables);
    } else if (!empty()) {
        device_quarters_ = {device_, std::span<const kernels::amr::Quarter>(quarters_)};
        buffer_ = device::Buffer<double>::zeros(device_, cells_ * variables);
        for (const Round& round : rounds_) {
            exchanges_.emplace_back(device_, comm_, round.sends, round.receives);
        }
    }
}

void FaceHalo::trade_across(const Placement& placement, Index block, int face, const Link& link,
                            Trades& trades) {
    auto& [sent, kept, received] = trades;
    const auto quarter_of = [&](Index source, int side, int quarter, bool summed) {
        return kernels::amr::Quarter{placement.slot(source), 0, static_cast<std::uint8_t>(side),
                                     static_cast<std::uint8_t>(quarter), summed};
    };
    const bool coarser = link.across == Across::coarser;
    const bool finer = link.across == Across::finer;
    for (int quarter = 0; quarter < (coarser ? 1 : 4); ++quarter) {
        const Index other = link.blocks[finer ? quarter : 0];
        const int rank = placement.owners()[other];
        if (placement.is_own(other)) {
            kept.push_back({rank, block, face, quarter, quarter_of(other, face ^ 1, 0, true)});
            continue;
        }
        const int entry = coarser ? link.quarter : (finer ? 0 : quarter);
        sent.push_back({rank, other, face ^ 1, entry, quarter_of(block, face, quarter, coarser)});
        received.push_back({rank, block, face, quarter, {}});
    }
    own_links_[Offset{placement.slot(block)} * faces + face].across =
        coarser ? Across::given_coarser : Across::given;
}

void FaceHalo::add_round(const Mesh& mesh, const Placement& placement, int axes) {
    Trades trades;
    auto& [sent, kept, received] = trades;
    const auto is_own = [&](Index block) { return placement.is_own(block); };
    for (const Index block : placement.blocks().subspan(placement.interior())) {
        for (int face = 0; face < faces; ++face) {
            const Link& link = mesh.links_of(block)[face];
            if ((axes & kernels::amr::bit_of(face / 2)) != 0 &&
                !std::ranges::all_of(neighbours(link), is_own)) {
                trade_across(placement, block, face, link, trades);
            }
        }
    }

    Round& round = rounds_.emplace_back(
        Round{static_cast<Index>(quarters_.size()), static_cast<Index>(sent.size() + kept.size())});
    round.sends = lay_out(sent, mesh.shape());
    lay_out(kept, mesh.shape());
    round.receives = lay_out(received, mesh.shape());
    for (const auto* packed : {&sent, &kept}) {
        for (const Trade& trade : *packed) {
            quarters_.push_back(trade.source);
        }
    }
    for (const auto* read : {&kept, &received}) {
        for (const Trade& trade : *read) {
            own_links_[Offset{placement.slot(trade.reader)} * faces + trade.face]
                .blocks[trade.entry] = trade.source.start;
        }
    }
}

std::vector<comm::Run> FaceHalo::lay_out(std::vector<Trade>& trades, const BlockShape& shape) {
    std::ranges::sort(trades, {}, [](const Trade& trade) {
        return std::tuple(trade.rank, trade.reader, trade.face, trade.entry);
    });
    std::vector<comm::Run> runs;
    for (Trade& trade : trades) {
        if (runs.empty() || runs.back().rank != trade.rank) {
            runs.push_back({trade.rank, cells_, 0});
        }
        trade.source.start = static_cast<Index>(cells_);
        runs.back().count += shape.quarter_cells(trade.face / 2);
        cells_ += shape.quarter_cells(trade.face / 2);
    }
    if (cells_ > std::numeric_limits<Index>::max()) {
        throw DeviceError("a rank has 2^31 ghosts or more for each variable. Use more ranks.");
    }
    return runs;
}

std::size_t FaceHalo::round_of(const Sweep& sweep) {
    return sweep.stencil.uses(0) ? 0 : (sweep.stencil.uses(1) ? 1 : 2);
}

Given FaceHalo::start(const Sweep& sweep, int variables) {
    in_flight_ = round_of(sweep);
    const Round& round = rounds_[in_flight_];
    if (round.quarters > 0) {
        device_.launch(
            round.quarters * variables,
            PackFaces{sweep.block, device_quarters_.data() + round.first_quarter, round.quarters,
                      variables, sweep.from, sweep.variable_stride, buffer_.data()});
    }
    exchanges_[in_flight_].start(buffer_.data(), buffer_.data(), variables);
    return {buffer_.data(), variables};
}

void FaceHalo::finish() {
    exchanges_[in_flight_].finish();
}

Given FaceHalo::swap_on_host(const Sweep& sweep, int variables) {
    const Round& round = rounds_[round_of(sweep)];
    const PackFaces pack{sweep.block,        quarters_.data() + round.first_quarter,
                         round.quarters,     variables,
                         sweep.from,         sweep.variable_stride,
                         host_buffer_.data()};
    for (Index item = 0; item < round.quarters * variables; ++item) {
        pack.fill(item, 0, 1);
    }
    const auto messages = [&](const std::vector<comm::Run>& runs) {
        std::vector<comm::Message> list(runs.size());
        std::ranges::transform(runs, list.begin(), [&](const comm::Run& run) {
            return comm::Communicator::message(
                run.rank,
                std::span(host_buffer_).subspan(run.first * variables, run.count * variables));
        });
        return list;
    };
    comm_.finish(comm_.start(messages(round.sends), messages(round.receives)));
    return {host_buffer_.data(), variables};
}

}  // namespace wavelane::amr
