#pragma once

#include <vector>

#include "kernels/precond/list.hpp"
#include "linalg/context.hpp"

namespace wavelane::precond {

/// An order of a rank's nodes that keeps a device busy, as kernels/precond/colouring.hpp describes.
/// A CPU gets a part for each thread, and any other device a part for each node. The arrays are on
/// the builder, and are empty for the natural order.
struct Colouring {
    Colouring(device::Executor& device, const kernels::Nodes& nodes);

    struct Colour {
        Index first;
        Index count;
    };

    /// The launch for a colour, and its number of items.
    [[nodiscard]] kernels::Runs runs(std::size_t colour) const {
        return {parts > 0 ? starts.data() + colour * parts : nullptr, colours[colour].first,
                colours[colour].count};
    }
    [[nodiscard]] Index items(std::size_t colour) const {
        return parts > 0 ? parts : colours[colour].count;
    }

    Index parts = 0;  ///< 0 where each node is a part.
    Index part_nodes = 1;
    std::vector<Colour> colours;
    linalg::Buffer<Index> colour_of;
    linalg::Buffer<Index> order;
    linalg::Buffer<Index> places;
    linalg::Buffer<Index> starts;
};

}  // namespace wavelane::precond
