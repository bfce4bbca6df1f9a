/* The C interface on three ranks, as C99. The middle rank has no rows. */
#include <math.h>
#include <mpi.h>
#include <string.h>

#include "expect.h"
#include "wavelane/wavelane.h"

enum { half = 6000, whole = 2 * half };

static int rank, first, rows, nonzeros;
static int32_t offsets[half + 1], columns[4 * half];
static double values[4 * half], b[half], x[half];

static double answer_at(int row) {
    return row >= 1 && row <= whole ? sin(row) : 0;
}

/* From 1: (-1, 2 + shift, -1) in descending columns, with the diagonal in two parts. */
static void assemble(double shift) {
    nonzeros = 0;
    offsets[0] = 1;
    for (int i = 0; i < rows; ++i) {
        const int row = first + i;
        const int places[] = {row + 1, row, row - 1, row};
        const double entries[] = {-1, 2, -1, shift};
        b[i] = x[i] = 0;
        for (int k = 0; k < 4; ++k) {
            if (places[k] >= 1 && places[k] <= whole) {
                columns[nonzeros] = places[k];
                values[nonzeros++] = entries[k];
                b[i] += entries[k] * answer_at(places[k]);
            }
        }
        offsets[i + 1] = nonzeros + 1;
    }
}

static int refused(wavelane_status status, const char* words) {
    return status == WAVELANE_BAD_INPUT && strstr(wavelane_last_error(), words) != NULL;
}

static wavelane_status set_up(wavelane_solver* solver, const double* numbers) {
    return wavelane_solver_setup_i32(solver, rows, nonzeros, offsets, columns, numbers, 1);
}

static int solves(wavelane_solver* solver) {
    int right = wavelane_solver_solve(solver, rows, b, x) == WAVELANE_OK;
    for (int i = 0; i < rows; ++i) {
        right &= fabs(x[i] - answer_at(first + i)) < 1e-4;
    }
    return right;
}

static void test_solver(void) {
    const int last = rank == 2;
    wavelane_solver* solver = NULL;
    EXPECT(wavelane_solver_create_mpi(&solver, MPI_Comm_c2f(MPI_COMM_WORLD)) == WAVELANE_OK);

    assemble(0.1);
    EXPECT(refused(set_up(solver, last ? NULL : values), "null pointer"));
    columns[0] = last ? whole + 1 : columns[0];
    EXPECT(refused(set_up(solver, values),
                   "row 6001 of the matrix, counted from 1, has column 12001"));
    assemble(0.1);
    offsets[1] = last ? -3 : offsets[1];
    EXPECT(refused(set_up(solver, values), "row 6001 of the matrix, counted from 1, runs"));
    assemble(0.1);
    wavelane_solver_set_text(solver, "device", last ? "cpu" : "auto");
    EXPECT(refused(set_up(solver, values), "differ"));
    wavelane_solver_set_text(solver, "device", "cpu");

    EXPECT(set_up(solver, values) == WAVELANE_OK);
    EXPECT(refused(wavelane_solver_solve(solver, rows, last ? NULL : b, x), "b is a null"));
    EXPECT(refused(wavelane_solver_solve(solver, rows - last, b, x), "both need 6000"));
    EXPECT(refused(wavelane_solver_update_values(solver, nonzeros - last, values), "pattern of"));
    values[4] = last ? NAN : values[4];
    EXPECT(refused(wavelane_solver_update_values(solver, nonzeros, values),
                   "value 5, counted from 1"));
    EXPECT(solves(solver));

    assemble(0.05);
    EXPECT(wavelane_solver_update_values(solver, nonzeros, values) == WAVELANE_OK);
    EXPECT(solves(solver));

    if (last) {
        wavelane_solver_set_number(solver, "tol", 1e-3);
    }
    EXPECT(refused(wavelane_solver_solve(solver, rows, b, x), "the solve's options"));
    if (last) {
        wavelane_solver_set_number(solver, "degree", 3);
    }
    EXPECT(refused(wavelane_solver_solve(solver, rows, b, x), "set up again"));
    wavelane_solver_destroy(solver);
}

static double charge_of_first_atom(wavelane_electrodes* cell, int shared) {
    const double box[] = {6, 6, 12};
    const double potentials[] = {0, 0.1};
    const double atoms[] = {0, 0, 0, 3, 3, 0, 0, 0, 12, 3, 3, 12};
    const int32_t owners[] = {0, 0, 1, 1};
    const double eta[] = {1, 1, 1, 1};
    double charges[4] = {0};
    EXPECT(wavelane_electrodes_set_atoms(cell, 4, atoms, owners, eta, 0) == WAVELANE_OK);
    EXPECT(wavelane_electrodes_setup(cell, box, 2, potentials) == WAVELANE_OK);
    if (shared) {
        EXPECT(refused(wavelane_electrodes_solve(cell, 0, NULL, 4 - (rank == 1), charges),
                       "3 charges"));
    }
    EXPECT(wavelane_electrodes_solve(cell, 0, NULL, 4, charges) == WAVELANE_OK);
    wavelane_electrodes_destroy(cell);
    return charges[0];
}

static void test_electrodes(void) {
    wavelane_electrodes* alone = NULL;
    wavelane_electrodes* shared = NULL;
    wavelane_electrodes_create(&alone);
    wavelane_electrodes_create_mpi(&shared, MPI_Comm_c2f(MPI_COMM_WORLD));
    const double expected = charge_of_first_atom(alone, 0);
    EXPECT(expected < -1e-3);
    EXPECT(fabs(charge_of_first_atom(shared, 1) - expected) < 1e-7);
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    first = rank == 0 ? 1 : half + 1;
    rows = rank == 1 ? 0 : half;
    test_solver();
    test_electrodes();
    MPI_Finalize();
    return failures > 0;
}
