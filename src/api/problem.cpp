#include "wavelane/problem.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "comm/agreement.hpp"
#include "generators/generators.hpp"
#include "io/entries.hpp"
#include "io/format.hpp"
#include "io/harwell_boeing.hpp"
#include "io/matrix_market.hpp"
#include "io/muelu.hpp"
#include "io/npy.hpp"
#include "io/petsc.hpp"
#include "io/plain_columns.hpp"
#include "io/text.hpp"
#include "wavelane/error.hpp"

namespace wavelane {
namespace {

io::Part read_any_problem(io::InputStream& input) {
    switch (io::detect_format(input)) {
        case io::Format::matrix_market:
            return io::read_matrix_market(input);
        case io::Format::harwell_boeing:
            return io::read_harwell_boeing(input);
        case io::Format::petsc:
            return io::read_petsc(input);
        case io::Format::npy:
            input.fail_file("this is a NumPy array, which is read only as vectors",
                            "write the matrix with scipy.io.mmwrite");
        case io::Format::other_text:
            break;
    }
    input.fail_at_line(
        1,
        fmt::format("{} begins no Matrix Market, Harwell-Boeing or PETSc file",
                    io::quote(io::trimmed(input.next_line().value_or("")))),
        "a list of entries needs the line '%%MatrixMarket matrix coordinate real general' and "
        "then a line with the numbers of rows, columns and entries");
}

/// The ending that names the format, in lower case and without a final .gz.
std::string format_ending(const std::filesystem::path& path) {
    return io::lower_case((path.extension() == ".gz" ? path.stem() : path).extension().string());
}

[[noreturn]] void fail_ending(const std::filesystem::path& path, std::string_view known) {
    throw InputError(
        fmt::format("{}: the ending names no format for this; use {}", path.string(), known));
}

enum class Origin : char { file, generator, muelu_export };

/// Rank 0 decides, since the other ranks need not see its files.
Origin origin_of(const std::string& source, const comm::Communicator& comm) {
    std::error_code ignored;
    const std::filesystem::file_status status = std::filesystem::status(source, ignored);
    const bool is_file = exists(status) && !is_directory(status);
    std::vector origin{Origin::file};
    if (!is_file && generators::looks_like_generator(source)) {
        origin.front() = Origin::generator;
    } else if (is_directory(status) && source != "-") {
        origin.front() = Origin::muelu_export;
    }
    comm.broadcast(origin);
    return origin.front();
}

struct Loaded {
    io::Part part;
    std::vector<std::string> warnings;
    std::vector<CoarseLevel> coarse_levels;
};

Loaded read_file(const std::string& source, const io::RowSplit& split) {
    io::InputStream input(source, split);
    io::Part part = read_any_problem(input);
    input.verify_checksum();
    return {std::move(part), input.warnings()};
}

Loaded read_muelu_export(const std::string& folder, const io::RowSplit& split) {
    const auto on_first_rank = [&](const auto& work) {
        split.comm.together([&] {
            if (split.comm.rank() == 0) {
                work();
            }
        });
    };
    std::string finest;
    on_first_rank([&] { finest = io::finest_muelu_matrix(folder); });
    split.comm.broadcast(finest);
    Loaded loaded = read_file(finest, split);
    on_first_rank([&] {
        if (loaded.part.row_count > max_rows) {
            throw InputError(fmt::format(
                "{}: an export may have at most {} rows; name this file in place of its folder",
                finest, max_rows));
        }
        loaded.coarse_levels = io::read_muelu_levels(
            folder, static_cast<Index>(loaded.part.row_count), [&](const std::string& path) {
                Problem part = load_problem(path);
                loaded.warnings.insert(loaded.warnings.end(), part.warnings.begin(),
                                       part.warnings.end());
                return std::move(part.matrix);
            });
    });
    loaded.warnings.resize(split.comm.largest(std::ssize(loaded.warnings)));
    for (std::string& warning : loaded.warnings) {
        split.comm.broadcast(warning);
    }
    return loaded;
}

Loaded load(const std::string& source, const io::RowSplit& split) {
    switch (origin_of(source, split.comm)) {
        case Origin::generator:
            comm::require_same(split.comm, "their generators",
                               comm::as_numbers(std::hash<std::string>()(source)));
            return {generators::generate(source, split)};
        case Origin::muelu_export:
            return read_muelu_export(source, split);
        case Origin::file:
            break;
    }
    return read_file(source, split);
}

void report_warnings(const io::InputStream& input, const VectorOptions& options) {
    if (options.on_warning) {
        std::ranges::for_each(input.warnings(), options.on_warning);
    }
}

void check_assumptions(io::InputStream& input, const io::Table& table,
                       const VectorOptions& options) {
    if (options.suspect_row_numbers) {
        io::check_row_numbers(input, table);
    }
    report_warnings(input, options);
}

Vectors read_rows(const std::string& source, const comm::Communicator& comm, Index rows,
                  const VectorOptions& options) {
    const auto owners = comm::Ownership::gathered(comm, rows);
    io::InputStream input(source, {comm});
    io::Table table = io::read_table(input, owners.total(), owners.total());
    io::check_vector_length(input, table.rows, table.count, owners.total());
    check_assumptions(input, table, options);
    const io::Window window = input.split().mine(owners);
    const auto take = table.rows == owners.total() ? io::take_rows : io::take_from_row;
    return take(std::move(table), window);
}

template <typename Column>
void write_rows(const std::filesystem::path& path, const io::WrittenRows<Column>& matrix,
                const comm::Communicator& comm) {
    const std::string ending = format_ending(path);
    if (ending != ".mtx" && ending != ".petsc") {
        fail_ending(path, ".mtx, .mtx.gz or .petsc");
    }
    io::OutputFile output(path, comm);
    if (ending == ".mtx") {
        io::write_matrix_market(output, matrix);
    } else {
        io::write_petsc(output, matrix);
    }
    output.commit();
}

}  // namespace

Problem load_problem(const std::string& source) {
    Loaded loaded = load(source, {});
    Problem problem = std::move(loaded.part).whole();
    problem.warnings = std::move(loaded.warnings);
    problem.coarse_levels = std::move(loaded.coarse_levels);
    return problem;
}

LocalProblem load_problem(const std::string& source, const Processes& processes, int multiple) {
    if (multiple < 1) {
        throw InputError(
            fmt::format("rows cannot be shared in multiples of {}; give 1 or more", multiple));
    }
    const comm::Communicator& comm = comm::communicator_of(processes);
    auto [part, warnings, coarse_levels] = load(source, {comm, multiple});
    const Offset nonzeros = comm.sum(std::ssize(part.values));
    return {.matrix = {std::move(part.row_offsets), std::move(part.columns).wide(),
                       std::move(part.values)},
            .first_row = part.window.first,
            .size = {part.row_count, part.column_count, nonzeros},
            .rhs = std::move(part.rhs),
            .near_nullspace = std::move(part.near_nullspace),
            .block_size = part.block_size,
            .warnings = std::move(warnings),
            .coarse_levels = std::move(coarse_levels)};
}

Vectors read_vectors(const std::string& source, std::optional<Index> rows,
                     const VectorOptions& options) {
    if (rows) {
        return read_rows(source, {}, *rows, options);
    }
    io::InputStream input(source);
    io::Table table = io::read_table(input, max_rows);
    check_assumptions(input, table, options);
    const io::Window all{0, table.rows};
    return io::take_rows(std::move(table), all);
}

Vectors read_vectors(const std::string& source, Index rows, const Processes& processes,
                     const VectorOptions& options) {
    return read_rows(source, comm::communicator_of(processes), rows, options);
}

Vectors read_coordinates(const std::string& source, Index rows, const Processes& processes,
                         const VectorOptions& options) {
    const comm::Communicator& comm = comm::communicator_of(processes);
    const auto owners = comm::Ownership::gathered(comm, rows);
    io::InputStream input(source, {comm});
    io::Table table = io::read_table(input, owners.total());
    report_warnings(input, options);
    // A count that does not fit the matrix is for the solver to explain.
    io::Window nodes = input.split().slice(table.rows);
    if (owners.total() > 0 && owners.total() % table.rows == 0) {
        const GlobalIndex block_size = owners.total() / table.rows;
        nodes = {owners.first(comm.rank()) / block_size, owners.end(comm.rank()) / block_size};
    }
    return io::take_rows(std::move(table), nodes);
}

void write_matrix(const std::filesystem::path& path, const CsrMatrix& matrix) {
    write_rows<Index>(path, {matrix, matrix.column_count, {}}, {});
}

void write_matrix(const std::filesystem::path& path, const LocalRowsView& rows,
                  GlobalIndex column_count, const Processes& processes) {
    const comm::Communicator& comm = comm::communicator_of(processes);
    write_rows<GlobalIndex>(path, {rows, column_count, comm}, comm);
}

void write_vectors(const std::filesystem::path& path, const Vectors& vectors,
                   const Processes& processes) {
    const comm::Communicator& comm = comm::communicator_of(processes);
    const std::string ending = format_ending(path);
    if (ending != ".mtx" && ending != ".npy" && ending != ".txt") {
        fail_ending(path, ".mtx, .npy or .txt");
    }
    if (const Index fewest = comm.smallest(vectors.count); fewest != comm.largest(vectors.count)) {
        throw InputError(
            fmt::format("{}: the ranks give different numbers of vectors; set the "
                        "count on those without rows too",
                        path.string()));
    }
    io::OutputFile output(path, comm);
    if (ending == ".mtx") {
        io::write_matrix_market(output, vectors);
    } else if (ending == ".npy") {
        io::write_npy(output, vectors);
    } else {
        io::write_plain_columns(output, vectors);
    }
    output.commit();
}

}  // namespace wavelane
