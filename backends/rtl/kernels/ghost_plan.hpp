#pragma once

#include <map>
#include <span>
#include <vector>

#include "kernels/amr/sweep.hpp"
#include "rtl/driver/interface.hpp"

namespace wavelane::rtl {

/// Where the ghosts of one sweep lie on the board, and which blocks make them. They are stored by
/// variable, block and face, for the axes that the stencil uses. A face is a quad for each place in
/// a quarter, padded to whole lines.
class GhostPlan {
public:
    /// The sweep's links must be on the host.
    explicit GhostPlan(const kernels::amr::Sweep& sweep);

    [[nodiscard]] Offset lines_of_variable() const { return lines_of_block_ * sweep_.blocks; }

    struct Run {
        Index first_block;
        Index blocks;
    };
    /// Blocks that make all ghosts but the given ones.
    [[nodiscard]] std::vector<Run> sources() const;
    [[nodiscard]] std::vector<GhostJob> jobs_of(Run run) const;

    [[nodiscard]] bool has_given() const { return !given_.empty(); }
    /// Puts those in their places, from values that are on the host.
    void copy_given(int variables, double* ghosts) const;

private:
    struct Face {
        Index block;  ///< Counted from the sweep's first.
        int face;
        std::uint32_t line;
    };
    void plan(const Face& face);

    kernels::amr::Sweep sweep_;
    Offset lines_of_block_ = 0;
    std::multimap<Index, GhostJob> jobs_;  ///< By the block that does them.
    std::vector<Face> given_;
};

}  // namespace wavelane::rtl
