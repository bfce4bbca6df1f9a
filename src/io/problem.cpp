#include "wavelane/problem.hpp"

#include "generators/generators.hpp"
#include "io/matrix_market.hpp"

namespace wavelane {

Problem load_problem(const std::string& source) {
    std::error_code ignored;
    if (!std::filesystem::exists(source, ignored) && generators::looks_like_generator(source)) {
        return generators::generate(source);
    }
    io::InputStream input(source);
    input.begin_text();
    if (!io::is_matrix_market(input.peek(1024))) {
        input.fail_file("the format is unknown", "give a Matrix Market file");
    }
    Problem problem = io::read_matrix_market(input);
    problem.warnings = input.warnings();
    return problem;
}

Vectors read_vectors(const std::string& source, std::optional<Index> rows) {
    io::InputStream input(source);
    input.begin_text();
    return io::read_matrix_market_vectors(input, rows);
}

void write_matrix(const std::filesystem::path& path, const CsrMatrix& matrix) {
    io::OutputFile output(path);
    io::write_matrix_market(output, matrix);
    output.commit();
}

void write_vectors(const std::filesystem::path& path, const Vectors& vectors) {
    io::OutputFile output(path);
    io::write_matrix_market(output, vectors);
    output.commit();
}

}  // namespace wavelane
