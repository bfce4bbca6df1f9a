#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "direct/fronts/dense.hpp"

namespace wavelane::direct {

/// Adds a child's update matrices to the rows and columns that they have in its parent's front.
template <class Scalar>
class ExtendAdd {
public:
    /// Nothing is allocated later, for fronts of so many strips.
    ExtendAdd(Index most_strips, int vector_width);

    /// The child's `border` is at the rows `local_rows[border[i]]` of the parent.
    void aim(const FrontShape& parent, std::span<const Index> border, const Index* local_rows);

    /// These take the columns of the parent's pivots, and of its border.
    void add_to_panels(const Front<Scalar>& child, const Front<Scalar>& parent, int threads) const;
    void add_to_updates(const Front<Scalar>& child, const Front<Scalar>& parent, int threads) const;

    /// The child's rows that go to one strip of the parent.
    struct Run {
        Offset panel_start;
        Index strip;
        Index first_row;
        std::uint8_t doubles;  ///< A bit for each double of a line that they go to.
    };

private:
    template <bool ToPanels>
    void add(const Front<Scalar>& child, const Front<Scalar>& parent, int threads) const;

    int vector_width_;
    std::vector<Index> rows_;     ///< In the parent.
    std::vector<Index> runs_of_;  ///< Of each row.
    std::vector<Run> runs_;
    Index run_count_ = 0;
    Index pivot_rows_ = 0;
};

}  // namespace wavelane::direct
