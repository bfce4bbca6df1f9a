#include "solver/distribution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <exception>

#include "amg/handover.hpp"
#include "amg/modes.hpp"
#include "comm/agreement.hpp"
#include "kernels/amg/list.hpp"
#include "linalg/repartition.hpp"
#include "wavelane/error.hpp"

namespace wavelane::solver {
namespace {

void require_same_options(const comm::Communicator& comm, const SolverOptions& options) {
    const MultigridOptions& multigrid = options.multigrid;
    const std::vector<double>& eigenvalues = multigrid.largest_eigenvalues;
    comm::require_same(
        comm, "the solver's options",
        comm::as_numbers(options.method, options.preconditioner, options.tolerance,
                         options.transpose, options.one_field, options.max_iterations,
                         multigrid.smoother, multigrid.coarsening, multigrid.degree,
                         multigrid.max_levels, multigrid.precision, multigrid.block_size,
                         multigrid.restriction, multigrid.eigenvalue_ratio,
                         std::reduce(eigenvalues.begin(), eigenvalues.end()),
                         options.preconditioner_matrix.index()));
}

void check_offsets(const LocalRowsView& rows, int rank) {
    const std::span<const Offset> offsets = rows.row_offsets;
    if (offsets.size() > std::size_t{max_rows} + 1) {
        throw InputError(fmt::format("rank {} has more than the limit of {} rows", rank, max_rows));
    }
    if (rows.columns.size() != rows.values.size()) {
        throw InputError(fmt::format("rank {} has {} columns for its {} values; give one each",
                                     rank, rows.columns.size(), rows.values.size()));
    }
    const bool ends_fit = offsets.empty()
                              ? rows.values.empty()
                              : offsets.front() == 0 && offsets.back() == rows.nonzeros();
    if (!ends_fit || !std::is_sorted(offsets.begin(), offsets.end())) {
        throw InputError(
            fmt::format("the row offsets of rank {} must ascend from 0 to its {} values", rank,
                        rows.nonzeros()));
    }
}

/// For rows that are about to lose their numbers. Others are checked on the device.
void check_entries(const LocalRowsView& rows, GlobalIndex first, GlobalIndex total) {
    for (Index row = 0; row < rows.rows(); ++row) {
        for (Offset entry = rows.row_offsets[row]; entry < rows.row_offsets[row + 1]; ++entry) {
            const GlobalIndex column = rows.columns[entry];
            if (column < 0 || column >= total || !std::isfinite(rows.values[entry])) {
                throw InputError(fmt::format(
                    "row {} of the matrix, counted from 0, has {} in column {}; values must be "
                    "finite, and columns from 0 to {}",
                    first + row, rows.values[entry], column, total - 1));
            }
        }
    }
}

/// The unknowns to a node, after a check that every rank has whole nodes and vectors to match.
int settle_nodes(const comm::Communicator& comm, SolverOptions& all_options, Index rows,
                 GlobalIndex total) {
    MultigridOptions& options = all_options.multigrid;
    const Index null_vectors = comm.largest(all_options.nullspace.count);
    const bool has_fields = comm.largest(!all_options.fields.empty());
    amg::check_block_size(options.block_size, total);
    const Index modes = comm.largest(options.near_nullspace.count);
    const Index axes = comm.largest(options.coordinates.count);
    const GlobalIndex nodes = comm.sum(GlobalIndex{options.coordinates.rows});
    if (options.block_size == 0 && (modes > 0 || axes > 0)) {
        options.block_size =
            modes > 0 ? amg::block_for_modes(modes, total)
                      : static_cast<int>(std::clamp<GlobalIndex>(
                            total / std::max<GlobalIndex>(nodes, 1), 1, kernels::max_block_size));
    }
    const int block = std::max(options.block_size, 1);
    comm.together([&] {
        const auto fit = [&](Vectors& vectors, Index count, Index length, std::string_view what) {
            vectors.count = length == 0 ? count : vectors.count;
            if (count > 0 && (vectors.count != count || vectors.rows != length ||
                              std::ssize(vectors.values) != Offset{length} * count)) {
                throw InputError(fmt::format(
                    "rank {} has {} of {} × {}; for its {} rows, {} to a node, give {} × {}",
                    comm.rank(), what, vectors.rows, vectors.count, rows, block, length, count));
            }
        };
        if (rows % block != 0) {
            throw InputError(fmt::format("rank {} has {} rows; give each rank whole nodes of {}",
                                         comm.rank(), rows, block));
        }
        if (has_fields && std::ssize(all_options.fields) != rows) {
            throw InputError(fmt::format("rank {} has {} fields for its {} rows; give one for each",
                                         comm.rank(), all_options.fields.size(), rows));
        }
        fit(all_options.nullspace, null_vectors, rows, "a null space");
        fit(options.near_nullspace, modes, rows, "a near-null space");
        fit(options.coordinates, axes, rows / block, "coordinates");
    });
    return block;
}

Index rows_of(const LocalRowsView& rows) {
    return rows.rows();
}

Index rows_of(const MatrixFunction& function) {
    return function.rows;
}

template <class Variant>
std::optional<LocalRowsView> optional_rows(const Variant& matrix) {
    const auto* rows = std::get_if<LocalRowsView>(&matrix);
    return rows != nullptr ? std::optional(*rows) : std::nullopt;
}

int count_workers(const comm::Communicator& comm, const SolverOptions& options, GlobalIndex total) {
    if (comm.largest(options.method == Method::direct ||
                     !options.multigrid.coarse_levels.empty())) {
        return 1;
    }
    return static_cast<int>(
        std::clamp<GlobalIndex>(total / amg::fewest_rows_for_a_rank, 1, comm.size()));
}

bool is_even(const comm::Ownership& rows, int ranks) {
    constexpr double slack = 1.25;
    const double mean = static_cast<double>(rows.total()) / ranks;
    for (int rank = 0; rank < ranks; ++rank) {
        const auto count = static_cast<double>(rows.count(rank));
        if (count > slack * mean || 2 * count < mean) {
            return false;
        }
    }
    return true;
}

/// Cubes of side m cut 1/m to 2/m of a mesh's entries. Partitioning costs as much as several
/// solves, so it must promise far better than that.
/// A cut that prefers the strong couplings costs iterations sooner.
bool cuts_badly(const linalg::Cut& cut, double nodes_of_a_rank) {
    return cut.entries > std::max(0.1, 3 / std::cbrt(nodes_of_a_rank)) ||
           cut.strength > std::max(0.05, 2 * cut.entries);
}

}  // namespace

void share_input_errors(const comm::Communicator& comm, const std::function<void()>& work) {
    std::exception_ptr error;
    try {
        work();
    } catch (const InputError&) {
        error = std::current_exception();
    }
    comm.together([&] {
        if (error) {
            std::rethrow_exception(error);
        }
    });
}

Distribution::Distribution(const linalg::Context& callers,
                           const std::variant<LocalRowsView, MatrixFunction>& matrix,
                           SolverOptions& options)
    : comm_(callers.comm),
      given_rows_(std::visit([](const auto& given) { return rows_of(given); }, matrix)) {
    require_same_options(comm_, options);
    std::array given{optional_rows(matrix), optional_rows(options.preconditioner_matrix)};
    auto& [own, separate] = given;
    comm_.together([&] {
        for (const auto& rows : given) {
            if (rows) {
                check_offsets(*rows, comm_.rank());
            }
        }
    });
    const GlobalIndex total = comm_.sum(GlobalIndex{given_rows_});
    if (total == 0) {
        throw InputError("the matrix has no rows on any rank");
    }
    const int block = settle_nodes(comm_, options, given_rows_, total);
    for (std::size_t role = 0; role < given.size(); ++role) {
        stored_[role].given_nonzeros =
            given[role] ? std::optional(given[role]->nonzeros()) : std::nullopt;
    }
    LocalRows moved;
    if (own && !separate) {
        own = balance(*own, moved, options, block);
        move_vectors(options, block);
    } else if (!comm_.alone() && comm_.largest(!options.multigrid.coarse_levels.empty())) {
        throw InputError("on several ranks, given coarse levels need a single stored matrix");
    }

    works_ = (own ? own->rows() : given_rows_) > 0;
    some_sit_out_ = !comm_.smallest(works_);
    first_worker_ = comm_.smallest(works_ ? comm_.rank() : comm_.size());
    team_ = some_sit_out_ ? comm_.split(works_ ? 1 : 0) : comm_;
    share_input_errors(comm_, [&] {
        for (std::size_t role = 0; role < given.size(); ++role) {
            if (const auto& rows = given[role]; works_ && rows) {
                upload_seconds_ +=
                    stored_[role]
                        .rows
                        .emplace(linalg::Context{callers.device.builder(), team_}, *rows, block)
                        .upload_seconds();
            }
        }
    });
}

LocalRowsView Distribution::balance(LocalRowsView rows, LocalRows& moved,
                                    const SolverOptions& options, int block) {
    const auto ownership = comm::Ownership::gathered(comm_, rows.rows());
    const GlobalIndex total = ownership.total();
    const int workers = count_workers(comm_, options, total);
    if (total > GlobalIndex{max_rows} * workers) {
        throw InputError(
            fmt::format("the matrix has {} rows, and one rank's limit is {}", total, max_rows));
    }

    const auto follow = [&](comm::Migration migration, LocalRows arrived) {
        moves_.push_back(
            {std::move(migration), {rows.row_offsets.begin(), rows.row_offsets.end()}});
        moved = std::move(arrived);
        rows = moved.view();
    };
    if (workers < comm_.size() || !is_even(ownership, workers)) {
        const auto even = comm::Migration::between(comm_, ownership,
                                                   comm::Ownership::even(total, workers, block));
        follow(even, even.forward(rows));
    }
    const linalg::Cut cut = workers > 1 ? linalg::measure_cut(comm_, rows) : linalg::Cut{};
    if (cuts_badly(cut, static_cast<double>(total) / block / workers)) {
        const GlobalIndex first = comm::Ownership::gathered(comm_, rows.rows()).first(comm_.rank());
        comm_.together([&] { check_entries(rows, first, total); });
        linalg::Repartition better = linalg::repartition(comm_, rows, block, workers);
        follow(std::move(better.migration), std::move(better.rows));
        warnings_.push_back(fmt::format(
            "the given order puts {:.0f} % of the couplings between ranks, so the rows were "
            "repartitioned",
            100 * cut.strength));
    }
    return rows;
}

void Distribution::move_vectors(SolverOptions& all_options, int block) const {
    if (moves_.empty()) {
        return;
    }
    MultigridOptions& options = all_options.multigrid;
    if (!all_options.nullspace.empty()) {
        all_options.nullspace = to_workers(std::move(all_options.nullspace));
    }
    if (std::vector<int>& fields = all_options.fields; comm_.largest(!fields.empty())) {
        const Vectors moved = to_workers({given_rows_, 1, {fields.begin(), fields.end()}});
        fields.assign(moved.values.begin(), moved.values.end());
    }
    if (!options.near_nullspace.empty()) {
        options.near_nullspace = to_workers(std::move(options.near_nullspace));
    }
    if (Vectors& nodes = options.coordinates; !nodes.empty()) {
        Vectors of_rows{given_rows_, nodes.count, {}};
        for (const double value : nodes.values) {
            of_rows.values.insert(of_rows.values.end(), block, value);
        }
        of_rows = to_workers(std::move(of_rows));
        nodes = {of_rows.rows / block, of_rows.count, {}};
        for (std::size_t place = 0; place < of_rows.values.size(); place += block) {
            nodes.values.push_back(of_rows.values[place]);
        }
    }
}

void Distribution::update_values(std::span<const double> values, Role role) {
    Stored& stored = stored_[static_cast<int>(role)];
    comm_.together([&] {
        if (std::ssize(values) != stored.given_nonzeros) {
            throw InputError(
                fmt::format("rank {} has {} new values for a pattern of {}; give one each",
                            comm_.rank(), values.size(), stored.given_nonzeros.value_or(0)));
        }
        // One sum bounds every row's, and is infinite or NaN if any value is.
        const double magnitudes =
            std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(),
                                  [](double value) { return std::fabs(value); });
        if (!std::isfinite(magnitudes)) {
            throw InputError(fmt::format(
                "the new values of rank {} must be finite, and so must the sum of their magnitudes",
                comm_.rank()));
        }
    });
    std::vector<double> moved;
    for (const Move& move : moves_) {
        moved = move.migration.forward(values, [&](Offset row) { return move.row_offsets[row]; });
        values = moved;
    }
    if (stored.rows) {
        stored.rows->update_values(values);
        upload_seconds_ = stored.rows->upload_seconds();
    }
}

Vectors Distribution::to_workers(Vectors vectors) const {
    for (const Move& move : moves_) {
        vectors = move.migration.forward(vectors);
    }
    return vectors;
}

Vectors Distribution::to_callers(Vectors vectors) const {
    std::for_each(moves_.rbegin(), moves_.rend(),
                  [&](const Move& move) { vectors = move.migration.back(vectors); });
    return vectors;
}

}  // namespace wavelane::solver
