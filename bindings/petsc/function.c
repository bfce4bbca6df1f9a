/* A PC's operator as the solver's function. */

#include "context.h"

PetscErrorCode is_matrix_free(Mat matrix, PetscBool* answer) {
    PetscFunctionBegin;
    PetscCall(PetscObjectTypeCompareAny((PetscObject)matrix, answer, MATMFFD, MATSCHURCOMPLEMENT,
                                        MATPYTHON, ""));
    if (!*answer) {
        PetscCall(MatIsShell(matrix, answer));
    }
    PetscFunctionReturn(0);
}

PetscErrorCode needs_function(PC pc, PetscBool* answer) {
    const Context* context = pc->data;
    PetscBool has_no_entries = PETSC_FALSE;
    PetscFunctionBegin;
    PetscCall(is_matrix_free(pc->pmat, &has_no_entries));
    *answer = context->solves && (has_no_entries || (pc->useAmat && pc->mat != pc->pmat));
    PetscFunctionReturn(0);
}

static Mat operator_of(PC pc) {
    return pc->useAmat ? pc->mat : pc->pmat;
}

static PetscErrorCode product(PC pc, PetscErrorCode (*multiply_by)(Mat, Vec, Vec), const double* x,
                              double* y) {
    const Context* context = pc->data;
    PetscFunctionBegin;
    PetscCall(VecPlaceArray(context->input, x));
    PetscCall(VecPlaceArray(context->output, y));
    const PetscErrorCode outcome = multiply_by(operator_of(pc), context->input, context->output);
    PetscCall(VecResetArray(context->input));
    PetscCall(VecResetArray(context->output));
    PetscFunctionReturn(outcome);
}

static int multiply(void* pc, int64_t rows, const double* x, double* y) {
    (void)rows;
    return product(pc, MatMult, x, y);
}

static int multiply_transposed(void* pc, int64_t rows, const double* x, double* y) {
    (void)rows;
    return product(pc, MatMultTranspose, x, y);
}

PetscErrorCode give_function(PC pc, wavelane_status* status) {
    Context* context = pc->data;
    PetscInt rows = 0;
    PetscFunctionBegin;
    PetscCall(VecDestroy(&context->input));
    PetscCall(VecDestroy(&context->output));
    PetscCall(MatCreateVecs(operator_of(pc), &context->input, &context->output));
    PetscCall(MatGetLocalSize(pc->pmat, &rows, NULL));
    *status =
        wavelane_solver_setup_function(context->solver, rows, multiply, multiply_transposed, pc);
    PetscFunctionReturn(0);
}
