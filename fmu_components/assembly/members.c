/* Calls the kernels of the members that the build has linked in. */
#include <stddef.h>

#include "kernels.h"

MEMBERS(DECLARE_COMPONENT)

#define INITIALIZE(prefix) {BASELINE(prefix, initialize), TUNED(prefix, initialize)},
#define STEP(prefix) {BASELINE(prefix, step), TUNED(prefix, step)},

static Evaluate *const initializers[][2] = {MEMBERS(INITIALIZE){NULL}};
static Advance *const steps[][2] = {MEMBERS(STEP){NULL}};

int64_t initialize_member(int64_t kind, double *state, const double *model) {
    int64_t status;
    void *exception;
    return initializers[kind][runs_tuned()](&status, &exception, state, model) ? -1 : status;
}

int64_t step_member(int64_t kind, double *state, const double *model, double dt) {
    int64_t status;
    void *exception;
    return steps[kind][runs_tuned()](&status, &exception, state, model, dt) ? -1 : status;
}

#ifndef HAS_SUPPLIERS /* and so no member leads to these two of suppliers.c */
int64_t exchange_with_supplier(int64_t address, int64_t number, int64_t stage, const double *parameters,
                               const double *inputs, double time, double length, int64_t substeps) {
    return -1;
}

int64_t read_supplier(int64_t address, int64_t number, double *bus, int64_t first) { return -1; }
#endif
