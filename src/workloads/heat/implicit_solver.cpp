#include "workloads/heat/implicit_solver.hpp"

#include <algorithm>
#include <utility>

#include "comm/halo.hpp"

namespace wavelane::heat {
namespace {

CsrMatrix implicit_matrix(const comm::Communicator& comm, const LumpedSystem& system,
                          double mass_weight, double weight) {
    const CsrMatrix& stiffness = system.stiffness;
    const std::vector<double>& mass = system.mass;
    // A kept node's equation is 'no change', whatever its scale; this one suits its company.
    const double kept_diagonal = std::max(mass_weight * largest_magnitude(comm, mass),
                                          weight * largest_magnitude(comm, stiffness.values));
    const auto diagonal = [&](Index row, double value) {
        const Load load = system.load(row);
        return mass[row] > 0
                   ? mass_weight * mass[row] + weight * ((load.pinned ? 2 : 1) * value + load.film)
                   : kept_diagonal;
    };
    CsrMatrix matrix{.column_count = stiffness.column_count};
    matrix.row_offsets.resize(stiffness.row_offsets.size());
    for_each_entry(stiffness, [&](Index row, Index column, double value) {
        if (row == column || (mass[row] > 0 && mass[column] > 0)) {
            matrix.columns.push_back(column);
            matrix.values.push_back(row == column ? diagonal(row, value) : weight * value);
            matrix.row_offsets[row + 1] = std::ssize(matrix.values);
        }
    });
    return matrix;
}

/// The same rows with global columns, in ascending order.
LocalRows with_global_columns(const comm::Communicator& comm, CsrMatrix matrix,
                              std::span<const GlobalIndex> ghosts) {
    const Index own = matrix.rows();
    const GlobalIndex first = comm::Ownership::gathered(comm, own).first(comm.rank());
    LocalRows rows{std::move(matrix.row_offsets), {}, std::move(matrix.values)};
    rows.columns.reserve(matrix.columns.size());
    std::vector<std::pair<GlobalIndex, double>> entries;
    for (Index row = 0; row < own; ++row) {
        entries.clear();
        for (Offset k = rows.row_offsets[row]; k < rows.row_offsets[row + 1]; ++k) {
            const Index column = matrix.columns[k];
            entries.emplace_back(column < own ? first + column : ghosts[column - own],
                                 rows.values[k]);
        }
        std::ranges::sort(entries);
        for (const auto& [column, value] : entries) {
            rows.values[rows.columns.size()] = value;
            rows.columns.push_back(column);
        }
    }
    return rows;
}

Solver multigrid_for(const Device& device, CsrMatrix& matrix, std::span<const GlobalIndex> ghosts) {
    const comm::Communicator& comm = comm::communicator_of(device.processes());
    const SolverOptions method{
        .method = Method::cg, .preconditioner = Preconditioner::amg, .one_field = true};
    if (comm.alone()) {
        return {matrix.view(), method, device};
    }
    return {with_global_columns(comm, std::exchange(matrix, {}), ghosts).view(), method, device};
}

}  // namespace

ImplicitSolver::ImplicitSolver(const Device& device, const LumpedSystem& system, double mass_weight,
                               double weight)
    : matrix_(
          implicit_matrix(comm::communicator_of(device.processes()), system, mass_weight, weight)),
      solver_(multigrid_for(device, matrix_, system.ghosts)) {}

}  // namespace wavelane::heat
