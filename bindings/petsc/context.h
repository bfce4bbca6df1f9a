#ifndef WAVELANE_PETSC_CONTEXT_H
#define WAVELANE_PETSC_CONTEXT_H

#include <petsc/private/pcimpl.h>

#include "wavelane/wavelane.h"

enum { most_options = 64, longest_value = 256 };

typedef struct {
    const char* name; /* In wavelane.h. */
    const char* help;
    char value[longest_value]; /* Empty where none was given. */
} Option;

/* A copy of this rank's row offsets and columns. */
typedef struct {
    PetscInt rows;
    PetscInt* offsets;
    PetscInt* columns;
} Pattern;

typedef struct {
    Option options[most_options]; /* They end with one that has no name. */
    PetscBool solves;             /* An application is a whole solve. */
    PetscInt axes, nodes;
    PetscReal* coordinates;
    wavelane_solver* solver; /* Null without a valid set-up. */
    PetscBool multiplies;    /* The solver has the operator as a function. */
    PetscObjectId id;        /* Of the Pmat at the last set-up. */
    PetscObjectState state;
    Vec input, output; /* For that function. They take its arrays. */
    Pattern pattern;   /* What the solver was set up with. */
    char failure[256]; /* Why the last set-up or application failed, if it did. */
} Context;

/* Turns a status into a PETSc error. */
PetscErrorCode check(PC pc, wavelane_status status);
/* For a failure that a nonlinear solver or a time stepper may recover from. */
PetscErrorCode note_failure(PC pc, PCFailedReason reason);

PetscErrorCode set_up(PC pc);
void drop_solver(Context* context);

/* Whether the matrix is known only by its products. */
PetscErrorCode is_matrix_free(Mat matrix, PetscBool* answer);
/* Whether a whole solve must reach the operator through MatMult. */
PetscErrorCode needs_function(PC pc, PetscBool* answer);
/* Sets the solver up for that. */
PetscErrorCode give_function(PC pc, wavelane_status* status);

#endif
