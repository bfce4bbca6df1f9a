#ifndef WAVELANE_PETSC_CONTEXT_H
#define WAVELANE_PETSC_CONTEXT_H

#include <petsc/private/pcimpl.h>

#include "wavelane/wavelane.h"

enum { option_count = 12, longest_value = 64 };

typedef struct {
    const char* flag;
    const char* name; /* In wavelane.h. */
    const char* help;
} Option;

extern const Option options[option_count];

/* A copy of this rank's row offsets and columns. */
typedef struct {
    PetscInt rows;
    PetscInt* offsets;
    PetscInt* columns;
} Pattern;

typedef struct {
    char values[option_count][longest_value]; /* Empty where none was given. */
    PetscBool solves;                         /* An application is a whole solve. */
    PetscInt axes, nodes;
    PetscReal* coordinates;
    wavelane_solver* solver; /* Null without a valid set-up. */
    Pattern pattern;         /* What the solver was set up with. */
    char failure[256];       /* Why the last set-up or application failed, if it did. */
} Context;

/* Turns a status into a PETSc error. */
PetscErrorCode check(PC pc, wavelane_status status);
/* For a failure that a nonlinear solver or a time stepper may recover from. */
PetscErrorCode note_failure(PC pc, PCFailedReason reason);

PetscErrorCode set_up(PC pc);
void drop_solver(Context* context);

#endif
