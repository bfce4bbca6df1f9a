#pragma once

#include <memory>

#include "kernels/heat/list.hpp"
#include "workloads/heat/slab.hpp"

namespace wavelane::heat {

/// How a rank's rows meet those of its neighbours.
struct HaloPlan {
    int depth = 1;
    /// The rows beside a neighbour are advanced apart, so that the rest need not wait for messages.
    /// It takes a structured grid, and twice `depth` rows on every rank.
    bool overlaps = false;
};

/// Explicit steps on a rank's rows of a grid, of which it must have some. Its fields stay on the
/// device.
class GridRun {
public:
    GridRun(const linalg::Context& context, const HeatGrid& problem, double r, bool reorder,
            HaloPlan plan);
    GridRun(const GridRun&) = delete;
    GridRun& operator=(const GridRun&) = delete;
    ~GridRun();

    void advance(int steps);

    /// Ends the run. The error is against `amplitude` times the sine mode.
    kernels::FieldSummary finish(double amplitude);
    /// The rank's rows, after `finish`.
    [[nodiscard]] std::vector<double> field() const;

private:
    class Edges;
    template <class T>
    using Buffer = device::Buffer<T>;

    void make_tables(const HeatGrid& problem, bool reorder);
    void move_cells(bool to_cells);

    void fetch_ghost_cells();
    void advance_field(int steps);
    template <class Distance>
    void advance_cells(const Buffer<kernels::Neighbours<Distance>>& table, int steps);
    [[nodiscard]] double* own_rows() const;
    [[nodiscard]] const double* own_profile() const;

    device::Executor& device_;
    Slab slab_;
    kernels::HeatRule rule_;
    std::unique_ptr<Edges> edges_;
    kernels::PaddedGrid grid_;  ///< Has the ghost rows, unless the edges do.
    comm::Exchange exchange_;
    Buffer<double> field_;
    Buffer<double> spare_;
    Buffer<double> profile_;
    Buffer<Index> points_;
    Buffer<kernels::Neighbours<std::int16_t>> near_;
    Buffer<kernels::Neighbours<Index>> far_;
    Buffer<Index> edge_cells_;  ///< The cells of the rows that are sent or received, row by row.
    Buffer<double> edge_values_;
};

}  // namespace wavelane::heat
