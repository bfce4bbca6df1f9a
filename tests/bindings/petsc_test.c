/* The plugin, which -dll_append loads, under PETSc's own Krylov methods and on any count of ranks.
 */
#include <petscksp.h>

#include "expect.h"

#define CALL(call) PetscCallAbort(PETSC_COMM_WORLD, call)

enum { side = GRID_SIDE, node_count = side * side };

typedef struct {
    int block;     /* With 2, springs along the edges and the diagonals of a grid. */
    double wind;   /* Makes it unsymmetric. */
    double anchor; /* Ties one edge down; without it, the matrix is singular. */
} Model;

static void add_spring(Mat matrix, Model model, PetscInt node, int dx, int dy) {
    const PetscInt x = node % side + dx;
    const PetscInt y = node / side + dy;
    if ((dx == 0 && dy == 0) || x < 0 || x >= side || y < 0 || y >= side) {
        return;
    }
    const double along[] = {dx, dy};
    for (int i = 0; i < model.block; ++i) {
        for (int j = 0; j < model.block; ++j) {
            const double weight = model.block == 1 ? 1 + model.wind * dx : along[i] * along[j];
            const PetscInt row = node * model.block + i;
            CALL(MatSetValue(matrix, row, node * model.block + j, weight, ADD_VALUES));
            CALL(MatSetValue(matrix, row, (y * side + x) * model.block + j, -weight, ADD_VALUES));
        }
    }
}

static void finish_assembly(Mat matrix) {
    CALL(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
    CALL(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
}

static Mat make_matrix(Model model) {
    Mat matrix = NULL;
    PetscInt first = 0;
    PetscInt end = 0;
    CALL(MatCreate(PETSC_COMM_WORLD, &matrix));
    CALL(MatSetSizes(matrix, PETSC_DECIDE, PETSC_DECIDE, node_count * model.block,
                     node_count * model.block));
    CALL(MatSetBlockSize(matrix, model.block));
    CALL(MatSetType(matrix, MATAIJ));
    CALL(MatSeqAIJSetPreallocation(matrix, 20, NULL));
    CALL(MatMPIAIJSetPreallocation(matrix, 20, NULL, 20, NULL));
    CALL(MatGetOwnershipRange(matrix, &first, &end));
    for (PetscInt node = first / model.block; node < end / model.block; ++node) {
        for (int k = 0; k < 9; ++k) {
            add_spring(matrix, model, node, k % 3 - 1, k / 3 - 1);
        }
        for (PetscInt row = node * model.block; node < side && row < (node + 1) * model.block;
             ++row) {
            CALL(MatSetValue(matrix, row, row, model.anchor, ADD_VALUES));
        }
    }
    finish_assembly(matrix);
    return matrix;
}

static KSP make_ksp(Mat matrix, const char* options) {
    KSP ksp = NULL;
    CALL(PetscOptionsClear(NULL));
    CALL(PetscOptionsInsertString(NULL, "-pc_type wavelane -ksp_rtol 1e-11 -ksp_max_it 200"));
    CALL(PetscOptionsInsertString(NULL, options));
    CALL(KSPCreate(PETSC_COMM_WORLD, &ksp));
    CALL(KSPSetOperators(ksp, matrix, matrix));
    CALL(KSPSetFromOptions(ksp));
    return ksp;
}

typedef struct {
    KSPConvergedReason reason;
    PetscInt iterations;
    PetscReal residual; /* True and relative. */
} Outcome;

static Outcome solve(KSP ksp, double scale) {
    Mat matrix = NULL;
    Vec x = NULL;
    Vec b = NULL;
    Vec r = NULL;
    PetscReal norm = 0;
    Outcome outcome = {0};
    CALL(KSPGetOperators(ksp, &matrix, NULL));
    CALL(MatCreateVecs(matrix, &x, &b));
    CALL(VecDuplicate(b, &r));
    CALL(VecSetRandom(x, NULL));
    CALL(MatMult(matrix, x, b));
    CALL(VecScale(b, scale));
    CALL(KSPSolve(ksp, b, x));
    CALL(KSPGetConvergedReason(ksp, &outcome.reason));
    CALL(KSPGetIterationNumber(ksp, &outcome.iterations));
    CALL(MatResidual(matrix, b, x, r));
    CALL(VecNorm(r, NORM_2, &outcome.residual));
    CALL(VecNorm(b, NORM_2, &norm));
    outcome.residual /= norm;
    CALL(VecDestroy(&x));
    CALL(VecDestroy(&b));
    CALL(VecDestroy(&r));
    return outcome;
}

/* The iterations of a solve that is truly converged; else more than any limit. */
static PetscInt iterations_of(KSP ksp) {
    const Outcome outcome = solve(ksp, 1);
    return outcome.reason > 0 && outcome.residual < 1e-9 ? outcome.iterations : 1000;
}

static PetscInt iterations_with(Mat matrix, const char* options) {
    KSP ksp = make_ksp(matrix, options);
    const PetscInt iterations = iterations_of(ksp);
    CALL(KSPDestroy(&ksp));
    return iterations;
}

static void test_methods_and_formats(void) {
    Mat matrix = make_matrix((Model){1, 0, 1});
    EXPECT(iterations_with(matrix, "") < 25);
    EXPECT(iterations_with(matrix, "-ksp_type cg -pc_wavelane_precision mixed") < 25);
    EXPECT(iterations_with(matrix, "-ksp_type bicg") < 25);
    EXPECT(iterations_with(matrix, "-ksp_type preonly -pc_wavelane_solve -pc_wavelane_tol 1e-10") ==
           1);
    EXPECT(iterations_with(matrix, "-pc_type bjacobi -sub_pc_type wavelane -ksp_type cg") < 200);
    EXPECT(iterations_with(matrix, "-pc_wavelane_precond jacobi -ksp_type cg") > side);
    CALL(MatSetOption(matrix, MAT_SYMMETRIC, PETSC_TRUE));
    CALL(MatConvert(matrix, MATSBAIJ, MAT_INPLACE_MATRIX, &matrix));
    EXPECT(iterations_with(matrix, "-ksp_type cg") < 25);
    CALL(MatDestroy(&matrix));

    matrix = make_matrix((Model){1, 0.02, 1});
    EXPECT(iterations_with(matrix, "") < 40);
    EXPECT(iterations_with(matrix, "-ksp_type bicg") < 40);
    EXPECT(iterations_with(matrix,
                           "-ksp_type preonly -pc_wavelane_solve -pc_wavelane_tol 1e-10 "
                           "-pc_wavelane_solver bicgstab -pc_wavelane_time_limit 1000") == 1);
    CALL(MatDestroy(&matrix));
}

static void test_changes_and_failures(void) {
    Mat matrix = make_matrix((Model){1, 0, 1});
    KSP ksp = make_ksp(matrix, "-ksp_type preonly -pc_wavelane_solve -pc_wavelane_tol 1e-10");
    EXPECT(iterations_of(ksp) == 1);
    CALL(MatShift(matrix, 0.01));
    EXPECT(iterations_of(ksp) == 1);
    CALL(MatSetOption(matrix, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    CALL(MatSetValue(matrix, 0, node_count - 1, -0.001, INSERT_VALUES));
    finish_assembly(matrix);
    EXPECT(iterations_of(ksp) == 1);

    CALL(PetscOptionsInsertString(NULL, "-pc_wavelane_max_iters 1 -pc_wavelane_precond amg"));
    CALL(KSPSetFromOptions(ksp));
    EXPECT(solve(ksp, 1).reason == KSP_DIVERGED_PC_FAILED);
    CALL(KSPDestroy(&ksp));

    ksp = make_ksp(matrix, "");
    EXPECT(solve(ksp, NAN).reason < 0);
    EXPECT(iterations_of(ksp) < 25);
    CALL(KSPDestroy(&ksp));

    ksp = make_ksp(matrix, "-pc_wavelane_smoother spai");
    CALL(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
    EXPECT(KSPSetUp(ksp) == PETSC_ERR_ARG_WRONG);
    CALL(PetscPopErrorHandler());
    CALL(KSPDestroy(&ksp));
    CALL(MatDestroy(&matrix));
}

/* Each row has one entry beside the diagonal, so the transpose has as many in other columns. */
static Mat make_cycle(PetscInt shift, PetscInt coupled_rows) {
    Mat matrix = NULL;
    PetscInt first = 0;
    PetscInt end = 0;
    CALL(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, node_count, node_count, 2, NULL,
                      1, NULL, &matrix));
    CALL(MatGetOwnershipRange(matrix, &first, &end));
    for (PetscInt row = first; row < end; ++row) {
        CALL(MatSetValue(matrix, row, row, 3 + row % 5, INSERT_VALUES));
        if (row < coupled_rows) {
            CALL(MatSetValue(matrix, row, (row + shift) % node_count, -1, INSERT_VALUES));
        }
    }
    finish_assembly(matrix);
    return matrix;
}

/* With LU factors, one application solves the system only if it has the present matrix. */
static void test_new_patterns(const char* options) {
    Mat matrix = make_cycle(1, node_count);
    KSP ksp = make_ksp(matrix, options);
    EXPECT(iterations_of(ksp) == 1);
    for (int turn = 0; turn < 2; ++turn) {
        CALL(MatTranspose(matrix, MAT_INPLACE_MATRIX, &matrix));
        EXPECT(iterations_of(ksp) == 1);
    }
    /* The first sum changes the pattern of only one rank. */
    const PetscInt coupled_rows[] = {1, node_count};
    for (int k = 0; k < 2; ++k) {
        Mat addend = make_cycle(2 + k, coupled_rows[k]);
        CALL(MatAXPY(matrix, 0.5, addend, DIFFERENT_NONZERO_PATTERN));
        CALL(MatDestroy(&addend));
        EXPECT(iterations_of(ksp) == 1);
    }
    if (strstr(options, "-pc_wavelane_solve ") != NULL) {
        CALL(KSPSetReusePreconditioner(ksp, PETSC_TRUE));
        CALL(MatScale(matrix, 2));
        EXPECT(iterations_of(ksp) == 1);
    }
    CALL(KSPDestroy(&ksp));
    CALL(MatDestroy(&matrix));
}

/* The matrix changes in place, and the KSP is not told. */
static void test_recovery(const char* options, KSPConvergedReason failure) {
    Mat matrix = make_matrix((Model){1, 0, 1});
    KSP ksp = make_ksp(matrix, options);
    const PetscScalar corners[] = {NAN, 4, INFINITY, 5};
    for (int k = 0; k < 4; ++k) {
        CALL(MatSetValue(matrix, 0, 0, corners[k], INSERT_VALUES));
        finish_assembly(matrix);
        EXPECT(k % 2 == 0 ? solve(ksp, 1).reason == failure : iterations_of(ksp) < 200);
    }
    CALL(KSPDestroy(&ksp));
    CALL(MatDestroy(&matrix));
}

static PetscErrorCode set_up_with_modes(PetscInt count, PetscBool has_constant) {
    Mat matrix = make_matrix((Model){1, 0, 1});
    Vec model = NULL;
    Vec* modes = NULL;
    MatNullSpace space = NULL;
    CALL(MatCreateVecs(matrix, &model, NULL));
    CALL(VecDuplicateVecs(model, count, &modes));
    for (PetscInt k = 0; k < count; ++k) {
        CALL(VecSetValue(modes[k], 2 * k, sqrt(0.5), INSERT_VALUES));
        CALL(VecSetValue(modes[k], 2 * k + 1, -sqrt(0.5), INSERT_VALUES));
        CALL(VecAssemblyBegin(modes[k]));
        CALL(VecAssemblyEnd(modes[k]));
    }
    CALL(MatNullSpaceCreate(PETSC_COMM_WORLD, has_constant, count, modes, &space));
    CALL(MatSetNearNullSpace(matrix, space));
    KSP ksp = make_ksp(matrix, "-pc_wavelane_precond jacobi");
    CALL(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
    const PetscErrorCode outcome = KSPSetUp(ksp);
    CALL(PetscPopErrorHandler());
    CALL(KSPDestroy(&ksp));
    CALL(MatNullSpaceDestroy(&space));
    CALL(VecDestroyVecs(count, &modes));
    CALL(VecDestroy(&model));
    CALL(MatDestroy(&matrix));
    return outcome;
}

static void test_null_spaces(void) {
    EXPECT(set_up_with_modes(12, PETSC_FALSE) == 0);
    EXPECT(set_up_with_modes(12, PETSC_TRUE) == PETSC_ERR_ARG_WRONG);
    EXPECT(set_up_with_modes(13, PETSC_FALSE) == PETSC_ERR_ARG_WRONG);

    Mat matrix = make_matrix((Model){1, 0, 0});
    MatNullSpace space = NULL;
    CALL(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &space));
    CALL(MatSetNullSpace(matrix, space));
    EXPECT(iterations_with(matrix, "") < 25);
    EXPECT(iterations_with(matrix, "-ksp_type preonly -pc_wavelane_solve -pc_wavelane_tol 1e-10") ==
           1);
    CALL(MatNullSpaceDestroy(&space));
    CALL(MatDestroy(&matrix));

    Vec coordinates = NULL;
    PetscScalar* xy = NULL;
    PetscInt first = 0;
    PetscInt end = 0;
    PC pc = NULL;
    matrix = make_matrix((Model){2, 0, 1});
    const char* multigrid = "-ksp_type cg -pc_wavelane_precond amg";
    const PetscInt plain = iterations_with(matrix, multigrid);
    KSP ksp = make_ksp(matrix, multigrid);
    CALL(MatCreateVecs(matrix, &coordinates, NULL));
    CALL(VecGetOwnershipRange(coordinates, &first, &end));
    CALL(VecGetArray(coordinates, &xy));
    for (PetscInt row = first; row < end; ++row) {
        const PetscInt place = row % 2 == 0 ? row / 2 % side : row / 2 / side;
        xy[row - first] = place;
    }
    CALL(KSPGetPC(ksp, &pc));
    CALL(PCSetCoordinates(pc, 2, (end - first) / 2, xy));
    CALL(VecRestoreArray(coordinates, &xy));
    EXPECT(iterations_of(ksp) < plain);
    CALL(KSPDestroy(&ksp));

    CALL(MatNullSpaceCreateRigidBody(coordinates, &space));
    CALL(MatSetNearNullSpace(matrix, space));
    EXPECT(iterations_with(matrix, multigrid) < plain);
    CALL(MatDestroy(&matrix));

    matrix = make_matrix((Model){2, 0, 0});
    CALL(MatSetNullSpace(matrix, space));
    EXPECT(iterations_with(matrix, multigrid) < plain);
    CALL(MatNullSpaceDestroy(&space));
    CALL(VecDestroy(&coordinates));
    CALL(MatDestroy(&matrix));
}

static int shell_products = 0;

static PetscErrorCode multiply_shell(Mat shell, Vec x, Vec y) {
    Mat matrix = NULL;
    CALL(MatShellGetContext(shell, &matrix));
    ++shell_products;
    return MatMult(matrix, x, y);
}

static void test_shells_and_transposes(void) {
    const char* whole = "-ksp_type preonly -pc_wavelane_solve -pc_wavelane_tol 1e-10";
    Mat matrix = make_matrix((Model){1, 0.002, 1});
    Mat likeness = make_matrix((Model){1, 0, 1});
    Mat shell = NULL;
    PetscInt rows = 0;
    CALL(MatGetLocalSize(matrix, &rows, NULL));
    CALL(MatCreateShell(PETSC_COMM_WORLD, rows, rows, node_count, node_count, matrix, &shell));
    CALL(MatShellSetOperation(shell, MATOP_MULT, (void (*)(void))multiply_shell));

    /* The Amat alone is replaced, and then changed. */
    KSP ksp = make_ksp(likeness, whole);
    EXPECT(iterations_of(ksp) == 1);
    CALL(KSPSetOperators(ksp, shell, likeness));
    EXPECT(iterations_of(ksp) == 1);
    EXPECT(shell_products < 150);
    CALL(MatShift(matrix, 1));
    CALL(MatShift(likeness, 1));
    EXPECT(iterations_of(ksp) == 1);
    CALL(KSPDestroy(&ksp));

    shell_products = 0;
    EXPECT(iterations_with(shell, whole) == 1);
    EXPECT(shell_products < 300);
    ksp = make_ksp(shell, "");
    CALL(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
    EXPECT(KSPSetUp(ksp) == (node_count > 2000 ? PETSC_ERR_SUP : 0));
    CALL(PetscPopErrorHandler());
    CALL(KSPDestroy(&ksp));

    Vec exact = NULL;
    Vec b = NULL;
    Vec x = NULL;
    PetscReal error = 1;
    ksp = make_ksp(matrix, whole);
    CALL(MatCreateVecs(matrix, &exact, &b));
    CALL(VecDuplicate(b, &x));
    CALL(VecSetRandom(exact, NULL));
    CALL(MatMultTranspose(matrix, exact, b));
    CALL(KSPSolveTranspose(ksp, b, x));
    CALL(VecAXPY(x, -1, exact));
    CALL(VecNorm(x, NORM_INFINITY, &error));
    EXPECT(error < 1e-8);
    CALL(KSPDestroy(&ksp));
    CALL(VecDestroy(&exact));
    CALL(VecDestroy(&b));
    CALL(VecDestroy(&x));
    CALL(MatDestroy(&shell));
    CALL(MatDestroy(&likeness));
    CALL(MatDestroy(&matrix));
}

static PetscBool view_has(KSP ksp, const char* words) {
    char text[4096] = "";
    PetscViewer viewer = NULL;
    PetscMPIInt rank = 0;
    FILE* file = fmemopen(text, sizeof(text) - 1, "w");
    CALL(PetscViewerASCIIOpenWithFILE(PETSC_COMM_WORLD, file, &viewer));
    CALL(KSPView(ksp, viewer));
    CALL(PetscViewerDestroy(&viewer));
    fclose(file);
    MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
    return rank > 0 || strstr(text, words) != NULL;
}

/* Each third unknown of the first field is tied to the next by a multiplier of the second. */
static void test_nested_fields(void) {
    Mat blocks[4] = {make_matrix((Model){1, 0, 1}), NULL, NULL, NULL};
    Mat nested = NULL;
    PetscInt own = 0;
    PetscInt first = 0;
    PetscInt first_tie = 0;
    CALL(MatGetLocalSize(blocks[0], &own, NULL));
    CALL(MatGetOwnershipRange(blocks[0], &first, NULL));
    CALL(MatCreateAIJ(PETSC_COMM_WORLD, own / 3, own, PETSC_DETERMINE, node_count, 2, NULL, 0, NULL,
                      &blocks[2]));
    CALL(MatGetOwnershipRange(blocks[2], &first_tie, NULL));
    for (PetscInt tie = 0; tie < own / 3; ++tie) {
        CALL(MatSetValue(blocks[2], first_tie + tie, first + 3 * tie, 1, INSERT_VALUES));
        CALL(MatSetValue(blocks[2], first_tie + tie, first + 3 * tie + 1, -1, INSERT_VALUES));
    }
    finish_assembly(blocks[2]);
    CALL(MatTranspose(blocks[2], MAT_INITIAL_MATRIX, &blocks[1]));
    CALL(MatCreateNest(PETSC_COMM_WORLD, 2, NULL, 2, NULL, blocks, &nested));

    KSP ksp = make_ksp(nested, "-ksp_type fgmres -pc_wavelane_precond schur");
    EXPECT(iterations_of(ksp) < 40);
    EXPECT(view_has(ksp, "structure: 2 given fields"));
    CALL(KSPDestroy(&ksp));
    CALL(MatDestroy(&nested));
    for (int k = 0; k < 3; ++k) {
        CALL(MatDestroy(&blocks[k]));
    }
}

static void test_view(void) {
    Mat matrix = make_matrix((Model){1, 0, 1});
    KSP ksp = make_ksp(matrix, "-pc_wavelane_precond amg");
    CALL(KSPSetUp(ksp));
    EXPECT(view_has(ksp, "precision: double"));
    EXPECT(view_has(ksp, "level 0: "));
    CALL(KSPDestroy(&ksp));
    CALL(MatDestroy(&matrix));
}

int main(int argc, char** argv) {
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    test_methods_and_formats();
    test_changes_and_failures();
    test_new_patterns("-ksp_type preonly -pc_wavelane_solve -pc_wavelane_tol 1e-10");
    test_new_patterns("-ksp_type preonly -pc_wavelane_solver direct");
    test_recovery("", KSP_DIVERGED_NANORINF);
    test_recovery("-ksp_type cg -pc_type bjacobi -sub_pc_type wavelane", KSP_DIVERGED_NANORINF);
    test_recovery("-ksp_type fgmres -pc_wavelane_solve", KSP_DIVERGED_PC_FAILED);
    test_recovery("-ksp_type preonly -pc_wavelane_solve -pc_wavelane_tol 1e-10",
                  KSP_DIVERGED_PC_FAILED);
    test_null_spaces();
    test_shells_and_transposes();
    test_nested_fields();
    test_view();
    PetscCall(PetscFinalize());
    return failures > 0;
}
