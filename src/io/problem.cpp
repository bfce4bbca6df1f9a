#include "wavelane/problem.hpp"

#include <fmt/core.h>

#include <system_error>
#include <utility>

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

Problem read_any_problem(io::InputStream& input) {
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

Vectors read_any_vectors(io::InputStream& input, std::optional<Index> rows) {
    switch (io::detect_format(input)) {
        case io::Format::matrix_market:
            return io::read_matrix_market_vectors(input, rows);
        case io::Format::petsc:
            return io::read_petsc_vectors(input);
        case io::Format::npy:
            return io::read_npy(input);
        case io::Format::other_text:
            return io::read_plain_columns(input);
        case io::Format::harwell_boeing:
            break;
    }
    input.fail_file("this is a Harwell-Boeing matrix, not vectors",
                    "give Matrix Market, .npy or plain columns");
}

/// The ending that names the format, in lower case and without a final .gz.
std::string format_ending(const std::filesystem::path& path) {
    return io::lower_case((path.extension() == ".gz" ? path.stem() : path).extension().string());
}

template <typename Data>
void write_whole(const std::filesystem::path& path, const Data& data,
                 void (*write)(io::OutputFile&, const Data&)) {
    io::OutputFile output(path);
    write(output, data);
    output.commit();
}

[[noreturn]] void fail_ending(const std::filesystem::path& path, std::string_view known) {
    throw InputError(
        fmt::format("{}: the ending names no format for this; use {}", path.string(), known));
}

}  // namespace

Problem load_problem(const std::string& source) {
    std::error_code ignored;
    const std::filesystem::file_status status = std::filesystem::status(source, ignored);
    const bool is_file = exists(status) && !is_directory(status);
    if (!is_file && generators::looks_like_generator(source)) {
        return generators::generate(source);
    }
    if (is_directory(status) && source != "-") {
        return io::read_muelu_export(source);
    }
    io::InputStream input(source);
    Problem problem = read_any_problem(input);
    input.verify_checksum();
    problem.warnings = input.warnings();
    return problem;
}

Vectors read_vectors(const std::string& source, std::optional<Index> rows) {
    io::InputStream input(source);
    Vectors vectors = read_any_vectors(input, rows);
    io::check_vector_length(input, vectors.rows, vectors.count, rows);
    if (rows && vectors.rows != rows) {
        std::swap(vectors.rows, vectors.count);  // One vector, saved as a row.
    }
    return vectors;
}

void write_matrix(const std::filesystem::path& path, const CsrMatrix& matrix) {
    const std::string ending = format_ending(path);
    if (ending == ".mtx") {
        write_whole(path, matrix, io::write_matrix_market);
    } else if (ending == ".petsc") {
        write_whole(path, matrix, io::write_petsc);
    } else {
        fail_ending(path, ".mtx, .mtx.gz or .petsc");
    }
}

void write_vectors(const std::filesystem::path& path, const Vectors& vectors) {
    const std::string ending = format_ending(path);
    if (ending == ".mtx") {
        write_whole(path, vectors, io::write_matrix_market);
    } else if (ending == ".npy") {
        write_whole(path, vectors, io::write_npy);
    } else if (ending == ".txt") {
        write_whole(path, vectors, io::write_plain_columns);
    } else {
        fail_ending(path, ".mtx, .npy or .txt");
    }
}

}  // namespace wavelane
