#pragma once

#include "kernels/amg/list.hpp"
#include "linalg/device_csr.hpp"

namespace wavelane::amg {

using device::Buffer;

struct Aggregates {
    Buffer<Index> of_node;  ///< An aggregate's number, or kernels::left_out, as for all ghosts.
    Index count = 0;
};

/// The strong couplings between the nodes of a matrix, which must outlive this.
class NodeGraph {
public:
    /// A coupling is strong if it reaches `fraction` of the strongest in its row. Among
    /// `stretched` elements, it must also stand out from the row's positive couplings.
    NodeGraph(device::Executor& device, const kernels::Csr& matrix, int block, double fraction,
              bool stretched = false);

    [[nodiscard]] kernels::StrongGraph view() const { return {graph_, links_.data()}; }

    /// Groups the nodes. Call it at most once.
    Aggregates aggregate();

private:
    void elect_roots();

    device::Executor& device_;
    linalg::DeviceCsr condensed_;
    kernels::Csr graph_;
    Buffer<kernels::Link> links_;
    Buffer<std::uint32_t> keys_;
    Buffer<std::uint32_t> nearby_keys_;
    Buffer<Index> owners_;
};

}  // namespace wavelane::amg
