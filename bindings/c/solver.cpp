#include "c/sparse_handle.hpp"

struct wavelane_solver : wavelane::c::SparseHandle {
    using SparseHandle::SparseHandle;
};

using wavelane::Processes;
using wavelane::c::Complex;
using wavelane::c::given_matrix;
using wavelane::c::guarded;

namespace {

template <class Solver>
Solver& solver_at(Solver* solver) {
    return wavelane::c::required(solver, "the solver");
}

}  // namespace

wavelane_status wavelane_solver_create(wavelane_solver** solver) {
    return wavelane::c::create(solver,
                               [] { return std::make_unique<wavelane_solver>(Processes()); });
}

wavelane_status wavelane_solver_create_mpi(wavelane_solver** solver, int fortran_communicator) {
    return wavelane::c::create(solver, [&] {
        return std::make_unique<wavelane_solver>(Processes::of_mpi(fortran_communicator));
    });
}

void wavelane_solver_destroy(wavelane_solver* solver) {
    delete solver;
}

wavelane_status wavelane_solver_set_number(wavelane_solver* solver, const char* name,
                                           double value) {
    return guarded([&] { solver_at(solver).set({name, value}); });
}

wavelane_status wavelane_solver_set_text(wavelane_solver* solver, const char* name,
                                         const char* value) {
    return guarded([&] { solver_at(solver).set({name, value}); });
}

wavelane_status wavelane_solver_set_near_nullspace(wavelane_solver* solver, int64_t count,
                                                   int64_t rows, const double* vectors) {
    return guarded([&] { solver_at(solver).set_near_nullspace(count, rows, vectors); });
}

wavelane_status wavelane_solver_set_coordinates(wavelane_solver* solver, int64_t nodes, int axes,
                                                const double* coordinates) {
    return guarded([&] { solver_at(solver).set_coordinates(nodes, axes, coordinates); });
}

wavelane_status wavelane_solver_set_nullspace(wavelane_solver* solver, int64_t count, int64_t rows,
                                              const double* vectors) {
    return guarded([&] { solver_at(solver).set_nullspace(count, rows, vectors); });
}

wavelane_status wavelane_solver_set_fields(wavelane_solver* solver, int64_t rows,
                                           const int32_t* fields) {
    return guarded([&] { solver_at(solver).set_fields(rows, fields); });
}

wavelane_status wavelane_solver_set_preconditioner_matrix_i32(wavelane_solver* solver, int64_t rows,
                                                              int64_t nonzeros,
                                                              const int32_t* row_offsets,
                                                              const int32_t* columns,
                                                              const double* values, int base) {
    return guarded([&] {
        solver_at(solver).set_preconditioner_matrix(
            given_matrix(rows, nonzeros, row_offsets, columns, values, base));
    });
}

wavelane_status wavelane_solver_set_preconditioner_matrix_i64(wavelane_solver* solver, int64_t rows,
                                                              int64_t nonzeros,
                                                              const int64_t* row_offsets,
                                                              const int64_t* columns,
                                                              const double* values, int base) {
    return guarded([&] {
        solver_at(solver).set_preconditioner_matrix(
            given_matrix(rows, nonzeros, row_offsets, columns, values, base));
    });
}

wavelane_status wavelane_solver_set_preconditioner_matrix_i64_i32(wavelane_solver* solver,
                                                                  int64_t rows, int64_t nonzeros,
                                                                  const int64_t* row_offsets,
                                                                  const int32_t* columns,
                                                                  const double* values, int base) {
    return guarded([&] {
        solver_at(solver).set_preconditioner_matrix(
            given_matrix(rows, nonzeros, row_offsets, columns, values, base));
    });
}

wavelane_status wavelane_solver_option(int number, const char** name, const char** help) {
    return guarded([&] {
        const std::span options = wavelane::solver_options();
        if (number < 0 || number >= std::ssize(options)) {
            throw wavelane::InputError(
                fmt::format("there is no option {}; there are {}", number, options.size()));
        }
        wavelane::c::required(name, "the place for the name") = options[number].name.c_str();
        wavelane::c::required(help, "the place for the help") = options[number].help.c_str();
    });
}

wavelane_status wavelane_solver_setup_i32(wavelane_solver* solver, int64_t rows, int64_t nonzeros,
                                          const int32_t* row_offsets, const int32_t* columns,
                                          const double* values, int base) {
    return guarded(
        [&] { solver_at(solver).set_up(rows, nonzeros, row_offsets, columns, values, base); });
}

wavelane_status wavelane_solver_setup_i64(wavelane_solver* solver, int64_t rows, int64_t nonzeros,
                                          const int64_t* row_offsets, const int64_t* columns,
                                          const double* values, int base) {
    return guarded(
        [&] { solver_at(solver).set_up(rows, nonzeros, row_offsets, columns, values, base); });
}

wavelane_status wavelane_solver_setup_i64_i32(wavelane_solver* solver, int64_t rows,
                                              int64_t nonzeros, const int64_t* row_offsets,
                                              const int32_t* columns, const double* values,
                                              int base) {
    return guarded(
        [&] { solver_at(solver).set_up(rows, nonzeros, row_offsets, columns, values, base); });
}

wavelane_status wavelane_solver_setup_function(wavelane_solver* solver, int64_t rows,
                                               wavelane_product multiply,
                                               wavelane_product multiply_transposed,
                                               void* context) {
    return guarded(
        [&] { solver_at(solver).set_up_function(rows, multiply, multiply_transposed, context); });
}

wavelane_status wavelane_solver_update_preconditioner_values(wavelane_solver* solver,
                                                             int64_t nonzeros,
                                                             const double* values) {
    return guarded([&] { solver_at(solver).update_preconditioner_values(nonzeros, values); });
}

wavelane_status wavelane_solver_update_values(wavelane_solver* solver, int64_t nonzeros,
                                              const double* values) {
    return guarded([&] { solver_at(solver).update_values(nonzeros, values); });
}

wavelane_status wavelane_solver_solve(wavelane_solver* solver, int64_t rows, const double* b,
                                      double* x) {
    return guarded([&] { solver_at(solver).solve(rows, b, x); });
}

wavelane_status wavelane_solver_setup_complex_i32(wavelane_solver* solver, int64_t rows,
                                                  int64_t nonzeros, const int32_t* row_offsets,
                                                  const int32_t* columns, const double* values,
                                                  int base) {
    return guarded([&] {
        solver_at(solver).set_up_complex(rows, nonzeros, row_offsets, columns, values, base);
    });
}

wavelane_status wavelane_solver_setup_complex_i64(wavelane_solver* solver, int64_t rows,
                                                  int64_t nonzeros, const int64_t* row_offsets,
                                                  const int64_t* columns, const double* values,
                                                  int base) {
    return guarded([&] {
        solver_at(solver).set_up_complex(rows, nonzeros, row_offsets, columns, values, base);
    });
}

wavelane_status wavelane_solver_update_complex_values(wavelane_solver* solver, int64_t nonzeros,
                                                      const double* values) {
    return guarded([&] {
        solver_at(solver).update_complex_values(nonzeros, reinterpret_cast<const Complex*>(values));
    });
}

wavelane_status wavelane_solver_solve_complex(wavelane_solver* solver, int64_t rows,
                                              const double* b, double* x) {
    return guarded([&] {
        solver_at(solver).solve(rows, reinterpret_cast<const Complex*>(b),
                                reinterpret_cast<Complex*>(x));
    });
}

wavelane_status wavelane_solver_precondition(wavelane_solver* solver, int64_t rows, const double* r,
                                             double* z) {
    return guarded([&] { solver_at(solver).precondition(rows, r, z); });
}

wavelane_status wavelane_solver_get_number(const wavelane_solver* solver, const char* name,
                                           double* value) {
    return guarded([&] { solver_at(solver).results().get(name, value); });
}

wavelane_status wavelane_solver_get_text(const wavelane_solver* solver, const char* name,
                                         const char** value) {
    return guarded([&] { solver_at(solver).get_text(name, value); });
}

wavelane_status wavelane_solver_get_array(const wavelane_solver* solver, const char* name,
                                          int64_t* count, const double** values) {
    return guarded([&] { solver_at(solver).results().get(name, count, values); });
}
