#include "workloads/electrode/slabs.hpp"

namespace wavelane::electrode {

using namespace kernels::electrode;

namespace {

/// Calls `visit(strip of the slab, strip of the band)` for what one rank's slab and another's band
/// have in common, in the order of their message.
template <class Visit>
void visit_common(MeshShape mesh, const MeshPart& with_slab, Share band, bool by_y,
                  const Visit& visit) {
    for (Index outer = 0; outer < (by_y ? with_slab.slab_rows : band.count); ++outer) {
        for (Index inner = 0; inner < (by_y ? band.count : with_slab.slab_rows); inner += strip) {
            const Index x = by_y ? inner : outer;
            const Index y = by_y ? outer : inner;
            const Index whole_x = band.first + x;
            const Index whole_y = (with_slab.slab.first + y) % mesh.ny;
            visit((by_y ? y * mesh.nx + whole_x : whole_x * with_slab.slab_rows + y) / strip,
                  (by_y ? whole_y * band.count + x : x * mesh.ny + whole_y) / strip);
        }
    }
}

}  // namespace

MeshPart MeshPart::of(MeshShape mesh, int rank, int ranks) {
    const Share slab = Share::of(mesh.ny, rank, ranks, strip);
    const bool has_neighbour = slab.count > 0 && slab.count < mesh.ny;
    return {slab, slab.count + (has_neighbour ? strip : 0), Share::of(mesh.nx, rank, ranks, strip)};
}

Redistribution::Redistribution(const Context& context, MeshShape mesh, Into into)
    : device_(context.device) {
    const comm::Communicator& comm = context.comm;
    const bool into_bands = into == Into::bands;
    const MeshPart own = MeshPart::of(mesh, comm.rank(), comm.size());
    std::vector<Slots> of_slab(own.slab_rows / strip * mesh.nx);
    std::vector<Slots> of_band(own.band.count / strip * mesh.ny);
    std::vector<comm::Run> slab_runs;
    std::vector<comm::Run> band_runs;
    Index end = 0;
    for (int rank = 0; rank < comm.size(); ++rank) {
        const MeshPart other = MeshPart::of(mesh, rank, comm.size());
        Slot for_slab{end, own.slab_rows / strip * other.band.count};
        // What a rank keeps is packed and unpacked in one place, and never sent.
        Slot for_band{rank == comm.rank() ? end : end + for_slab.size,
                      other.slab_rows / strip * own.band.count};
        end = for_band.start + for_band.size;
        if (rank != comm.rank()) {
            slab_runs.push_back({rank, for_slab.start, for_slab.size});
            band_runs.push_back({rank, for_band.start, for_band.size});
        }
        const auto add = [](Slots& slots, Slot& next) {
            slots.each[slots.each[0].size > 0 ? 1 : 0] = next;
            ++next.place;
        };
        visit_common(mesh, own, other.band, into_bands,
                     [&](Index in_slab, Index /*in_band*/) { add(of_slab[in_slab], for_slab); });
        visit_common(mesh, other, own.band, into_bands,
                     [&](Index /*in_slab*/, Index in_band) { add(of_band[in_band], for_band); });
    }
    room_ = Offset{end} * strip;
    outgoing_ = upload(device_, into_bands ? of_slab : of_band);
    incoming_ = upload(device_, into_bands ? of_band : of_slab);
    exchange_.emplace(device_, comm, into_bands ? slab_runs : band_runs,
                      into_bands ? band_runs : slab_runs);
}

void Redistribution::move(const Buffer<Slots>& slots, bool packs, Index levels, double* mesh,
                          double* messages) const {
    const auto strips = static_cast<Index>(slots.size());
    device_.launch(levels * strips * strip,
                   MoveStrips{slots.data(), strips, levels, MeshShape{strips, strip}.pitch(), packs,
                              mesh, messages});
}

void Redistribution::apply(Index levels, double* mesh, double* messages) {
    move(outgoing_, true, levels, mesh, messages);
    exchange_->start(messages, messages, levels * strip);
    exchange_->finish();
    move(incoming_, false, levels, mesh, messages);
}

}  // namespace wavelane::electrode
