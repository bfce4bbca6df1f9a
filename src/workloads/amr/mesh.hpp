#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kernels/amr/transfer.hpp"
#include "wavelane/amr.hpp"
#include "workloads/amr/objects.hpp"

namespace wavelane::amr {

using kernels::amr::BlockShape;
using kernels::amr::Link;

/// For each block of a mesh, where its values were in the mesh before.
using Pass = std::vector<kernels::amr::Origin>;

std::vector<AmrBlock> blocks_after(std::span<const AmrBlock> before, const Pass& pass);

/// The blocks across a face. At the boundary that is the block itself.
inline std::span<const Index> neighbours(const Link& link) {
    return {link.blocks, link.across == kernels::amr::Across::finer ? 4U : 1U};
}

/// Is told how many blocks a mesh is about to have, and throws if they are too many.
using Admission = std::function<void(double blocks)>;

/// The leaves of a forest of octrees, in which blocks that share a face differ by at most a level.
/// The roots come by rank, then z, y and x. Within a root the leaves are in Morton order.
class Mesh {
public:
    /// The roots.
    Mesh(const AmrOptions& options, Admission admit);

    [[nodiscard]] std::span<const AmrBlock> blocks() const { return blocks_; }
    [[nodiscard]] Index size() const { return static_cast<Index>(blocks_.size()); }
    /// Six for each block.
    [[nodiscard]] std::span<const Link> links() const { return links_; }
    [[nodiscard]] std::span<const Link> links_of(Offset block) const {
        return links().subspan(block * kernels::amr::faces, kernels::amr::faces);
    }
    [[nodiscard]] const BlockShape& shape() const { return shape_; }
    /// A block's extent, widened by some of its own cells.
    [[nodiscard]] Box box(const AmrBlock& block, int margin = 0) const;
    [[nodiscard]] AmrRegrid summary(int step) const;

    /// Splits and merges until nothing changes, at most `passes` times.
    std::vector<Pass> regrid(std::span<const AmrObject> objects, int passes);

private:
    enum class Wish : std::uint8_t { merge, stay, split };

    [[nodiscard]] Wish wish_of(const AmrBlock& block, std::span<const AmrObject> objects) const;
    void balance(std::vector<Wish>& wishes) const;
    [[nodiscard]] bool family_merges(Index first, std::span<const Wish> wishes) const;
    /// Empty if nothing changes.
    Pass apply(std::span<const Wish> wishes);
    void find_links();

    BlockShape shape_;
    std::array<int, 3> roots_{};
    int finest_level_;
    bool uniform_;
    bool with_ghosts_;
    Admission admit_;
    std::vector<AmrBlock> blocks_;
    std::vector<Link> links_;
};

/// Throws InputError if the options' max_blocks does not allow that many on so many ranks.
void require_within_limit(const AmrOptions& options, double blocks, int ranks);

}  // namespace wavelane::amr
