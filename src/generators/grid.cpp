#include "generators/grid.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <numeric>

#include "io/allocation.hpp"

namespace wavelane::generators {

void require_memory(Index rows, Offset nonzeros) {
    // Linux may grant each array and then kill the process while it fills them.
    const auto bytes =
        static_cast<Offset>(nonzeros * (sizeof(Index) + sizeof(double)) + rows * sizeof(Offset));
    if (bytes / sysconf(_SC_PAGESIZE) > sysconf(_SC_PHYS_PAGES)) {
        throw std::bad_alloc();
    }
}

CsrMatrix allocate_matrix(Grid grid, std::span<const Point> stencil, int block_size) {
    const Index rows = grid.size() * block_size;
    Offset nonzeros = 0;
    for (const Point step : stencil) {
        nonzeros += Offset{block_size} * block_size * (grid.nx - std::abs(step.x)) *
                    (grid.ny - std::abs(step.y)) * (grid.nz - std::abs(step.z));
    }
    require_memory(rows, nonzeros);

    CsrMatrix matrix{.column_count = rows};
    io::reserve_large(matrix.values, nonzeros);
    io::reserve_large(matrix.columns, nonzeros);
    io::resize_large(matrix.row_offsets, rows + 1);
    matrix.values.resize(nonzeros);
    matrix.columns.resize(nonzeros);

    grid.for_each_point([&](Point point) {
        const Offset blocks =
            std::ranges::count_if(stencil, [&](Point step) { return grid.contains(point + step); });
        const Index first_row = grid.number(point) * block_size;
        std::fill_n(&matrix.row_offsets[first_row + 1], block_size, blocks * block_size);
    });
    std::partial_sum(matrix.row_offsets.begin(), matrix.row_offsets.end(),
                     matrix.row_offsets.begin());
    return matrix;
}

}  // namespace wavelane::generators
