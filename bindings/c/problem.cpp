#include "wavelane/problem.hpp"

#include <memory>

#include "c/names.hpp"

struct wavelane_problem {
    wavelane::CsrMatrix matrix;
    wavelane::c::Results results;
};

using wavelane::c::guarded;
using wavelane::c::required;

wavelane_status wavelane_problem_load(wavelane_problem** problem, const char* source) {
    return wavelane::c::create(problem, [&] {
        wavelane::Problem loaded =
            wavelane::load_problem(std::string(wavelane::c::text_of(source, "the source")));
        if (loaded.matrix.rows() != loaded.matrix.column_count) {
            throw wavelane::InputError(
                fmt::format("{} is {} × {}; only a square matrix can be solved", source,
                            loaded.matrix.rows(), loaded.matrix.column_count));
        }
        auto made = std::make_unique<wavelane_problem>();
        made->matrix = std::move(loaded.matrix);
        made->results.texts["warnings"] = wavelane::c::as_lines(loaded.warnings);
        made->results.arrays["rhs"] = std::move(loaded.rhs.values);
        made->results.arrays["near-nullspace"] = std::move(loaded.near_nullspace.values);
        return made;
    });
}

void wavelane_problem_destroy(wavelane_problem* problem) {
    delete problem;
}

wavelane_status wavelane_problem_get_matrix(const wavelane_problem* problem, int64_t* rows,
                                            int64_t* nonzeros, const int64_t** row_offsets,
                                            const int32_t** columns, const double** values) {
    return guarded([&] {
        const wavelane::CsrMatrix& matrix = required(problem, "the problem").matrix;
        required(rows, "the place for the rows") = matrix.rows();
        required(nonzeros, "the place for the nonzeros") = matrix.nonzeros();
        required(row_offsets, "the place for the row offsets") = matrix.row_offsets.data();
        required(columns, "the place for the columns") = matrix.columns.data();
        required(values, "the place for the values") = matrix.values.data();
    });
}

wavelane_status wavelane_problem_get_text(const wavelane_problem* problem, const char* name,
                                          const char** value) {
    return guarded([&] { required(problem, "the problem").results.get(name, value); });
}

wavelane_status wavelane_problem_get_array(const wavelane_problem* problem, const char* name,
                                           int64_t* count, const double** values) {
    return guarded([&] { required(problem, "the problem").results.get(name, count, values); });
}
