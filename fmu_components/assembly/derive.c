/* Calls the derive kernels of the members, for model exchange. members.c calls their others. */
#include <stddef.h>

#include "kernels.h"

MEMBERS(DECLARE_COMPONENT)

#define DERIVE(prefix) {BASELINE(prefix, derive), TUNED(prefix, derive)},

static Evaluate *const derivers[][2] = {MEMBERS(DERIVE){NULL}};

int64_t derive_member(int64_t kind, double *state, const double *model) {
    int64_t status;
    void *exception;
    return derivers[kind][runs_tuned()](&status, &exception, state, model) ? -1 : status;
}
