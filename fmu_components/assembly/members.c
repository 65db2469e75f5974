/* Calls the kernels of the members that the build has linked in. */
#include <stddef.h>

#include "kernels.h"

MEMBERS(DECLARE_COMPONENT)

#define INITIALIZE(prefix) KERNEL(prefix, initialize),
#define STEP(prefix) KERNEL(prefix, step),

static Evaluate *const initializers[] = {MEMBERS(INITIALIZE) NULL};
static Advance *const steps[] = {MEMBERS(STEP) NULL};

int64_t initialize_member(int64_t kind, double *state, const double *model) {
    int64_t status;
    void *exception;
    return initializers[kind](&status, &exception, state, model) ? -1 : status;
}

int64_t step_member(int64_t kind, double *state, const double *model, double dt) {
    int64_t status;
    void *exception;
    return steps[kind](&status, &exception, state, model, dt) ? -1 : status;
}
