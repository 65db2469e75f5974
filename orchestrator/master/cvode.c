/* SUNDIALS CVode on one model-exchange FMU. cvode.py declares and describes these functions.
 *
 * FMPy ships the library without its headers, so the few types are spelt out here. CVode counts time from its last restart,
 * which keeps steps of a picosecond apart however late in the run they come.
 */
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

enum { OK, WARNING, DISCARD, NO_SOLUTION = 12 }; /* as in calls.py */
enum { CV_BDF = 2, CV_ONE_STEP = 2, SUCCESS = 0, RECOVERABLE = 1, UNRECOVERABLE = -1 };
enum { MAX_FAILURES = 30 }; /* of one step, each of which shortens it. A kink that is no event takes many */

typedef void *Vector;
typedef int RightHandSide(double, Vector, Vector, void *);
typedef int RootFunction(double, Vector, double *, void *);

/* In the order of _SUNDIALS in cvode.py. */
typedef struct {
    int (*SUNContext_Create)(int, void **);
    int (*SUNContext_ClearErrHandlers)(void *);
    int (*SUNContext_Free)(void **);
    double *(*N_VGetArrayPointer)(Vector);
    void (*N_VDestroy)(Vector);
    void (*SUNMatDestroy)(void *);
    int (*SUNLinSolFree)(void *);
    Vector (*N_VNew_Serial)(int64_t, void *);
    void *(*SUNDenseMatrix)(int64_t, int64_t, void *);
    void *(*SUNLinSol_Dense)(Vector, void *, void *);
    void *(*CVodeCreate)(int, void *);
    int (*CVodeInit)(void *, RightHandSide *, double, Vector);
    int (*CVodeRootInit)(void *, int, RootFunction *);
    int (*CVodeSetUserData)(void *, void *);
    int (*CVodeSetLinearSolver)(void *, void *, void *);
    int (*CVodeSetMaxHnilWarns)(void *, int);
    int (*CVodeSetMaxErrTestFails)(void *, int);
    int (*CVodeSetMaxConvFails)(void *, int);
    int (*CVodeReInit)(void *, double, Vector);
    int (*CVodeSVtolerances)(void *, double, Vector);
    int (*CVodeSetStopTime)(void *, double);
    int (*CVode)(void *, double, Vector, double *, int);
    void (*CVodeFree)(void **);
} Sundials;

/* These have the same signatures in FMI 2.0 and 3.0. */
typedef struct {
    int (*set_time)(void *, double);
    int (*set_states)(void *, const double *, size_t);
    int (*get_derivatives)(void *, double *, size_t);
    int (*get_indicators)(void *, double *, size_t);
} Fmi;

typedef struct {
    Sundials sundials;
    Fmi fmi;
    size_t state_count, indicator_count;
    void *context, *memory, *matrix, *linear_solver;
    Vector states, absolute_tolerances;
    void *instance;
    double origin, end;
    int fmi_status; /* with which the FMU has stopped the solver */
} Solver;

static double *numbers(const Solver *solver, Vector vector) { return solver->sundials.N_VGetArrayPointer(vector); }

/* The end exactly, which adding the origin again may miss by a bit. */
static double model_time(const Solver *solver, double elapsed) {
    return elapsed >= solver->end - solver->origin ? solver->end : solver->origin + elapsed;
}

static int move_to(const Solver *solver, double elapsed, Vector states) {
    const int status = solver->fmi.set_time(solver->instance, model_time(solver, elapsed));
    if (status > WARNING) return status;
    return solver->fmi.set_states(solver->instance, numbers(solver, states), solver->state_count);
}

static int stop(Solver *solver, int fmi_status) {
    solver->fmi_status = fmi_status;
    return UNRECOVERABLE;
}

/* CVode tries a shorter step if the FMU discards a trial state, or has no finite derivatives there. */
static int right_hand_side(double elapsed, Vector states, Vector derivatives, void *data) {
    Solver *solver = data;
    double *rates = numbers(solver, derivatives);
    int status = move_to(solver, elapsed, states);
    if (status <= WARNING) status = solver->fmi.get_derivatives(solver->instance, rates, solver->state_count);
    if (status == DISCARD) return RECOVERABLE;
    if (status > DISCARD) return stop(solver, status);
    for (size_t index = 0; index < solver->state_count; index++)
        if (!isfinite(rates[index])) return RECOVERABLE;
    return SUCCESS;
}

/* In FMI an event is a change between z > 0 and z <= 0, while CVode sets 0 apart. So it never gets a 0. */
static int root_function(double elapsed, Vector states, double *indicators, void *data) {
    const double least = 1e-150; /* its square is not 0 */
    Solver *solver = data;
    int status = move_to(solver, elapsed, states);
    if (status <= WARNING) status = solver->fmi.get_indicators(solver->instance, indicators, solver->indicator_count);
    if (status > WARNING) return stop(solver, status);
    for (size_t index = 0; index < solver->indicator_count; index++) {
        const double size = fmin(fmax(fabs(indicators[index]), least), 1.0 / least);
        indicators[index] = indicators[index] > 0.0 ? size : -size;
    }
    return SUCCESS;
}

EXPORT void cvode_free(Solver *solver) {
    const Sundials *s = &solver->sundials;
    s->CVodeFree(&solver->memory);
    s->SUNLinSolFree(solver->linear_solver);
    s->SUNMatDestroy(solver->matrix);
    s->N_VDestroy(solver->states);
    s->N_VDestroy(solver->absolute_tolerances);
    s->SUNContext_Free(&solver->context);
    free(solver);
}

static int set_up(Solver *solver) {
    const Sundials *s = &solver->sundials;
    const int64_t count = (int64_t)solver->state_count;
    if (s->SUNContext_Create(0, &solver->context)) return 0;
    s->SUNContext_ClearErrHandlers(solver->context); /* the one that it has prints */
    solver->states = s->N_VNew_Serial(count, solver->context);
    solver->absolute_tolerances = s->N_VNew_Serial(count, solver->context);
    solver->matrix = s->SUNDenseMatrix(count, count, solver->context);
    void *memory = solver->memory = s->CVodeCreate(CV_BDF, solver->context);
    if (!solver->states || !solver->absolute_tolerances || !solver->matrix || !memory) return 0;
    memset(numbers(solver, solver->states), 0, solver->state_count * sizeof(double));
    solver->linear_solver = s->SUNLinSol_Dense(solver->states, solver->matrix, solver->context);
    return !(s->CVodeInit(memory, right_hand_side, 0.0, solver->states) ||
             s->CVodeRootInit(memory, (int)solver->indicator_count, root_function) ||
             s->CVodeSetUserData(memory, solver) ||
             s->CVodeSetLinearSolver(memory, solver->linear_solver, solver->matrix) ||
             s->CVodeSetMaxHnilWarns(memory, -1) ||
             s->CVodeSetMaxErrTestFails(memory, MAX_FAILURES) ||
             s->CVodeSetMaxConvFails(memory, MAX_FAILURES));
}

/* NULL if memory is lacking. */
EXPORT Solver *cvode_create(const Sundials *sundials, const Fmi *fmi, size_t state_count, size_t indicator_count) {
    Solver *solver = malloc(sizeof *solver);
    if (!solver) return NULL;
    *solver = (Solver){*sundials, *fmi, state_count, indicator_count};
    if (set_up(solver)) return solver;
    cvode_free(solver);
    return NULL;
}

int64_t cvode_restart(int64_t address, int64_t instance, double time, double *states, double *floors, double tolerance) {
    Solver *solver = (Solver *)address;
    const Sundials *s = &solver->sundials;
    double *absolute = numbers(solver, solver->absolute_tolerances);
    solver->instance = (void *)instance, solver->origin = time;
    memcpy(numbers(solver, solver->states), states, solver->state_count * sizeof(double));
    for (size_t index = 0; index < solver->state_count; index++) absolute[index] = tolerance * floors[index];
    if (s->CVodeReInit(solver->memory, 0.0, solver->states)) return NO_SOLUTION;
    return s->CVodeSVtolerances(solver->memory, tolerance, solver->absolute_tolerances) ? NO_SOLUTION : OK;
}

int64_t cvode_step(int64_t address, double end, double *states, double *reached) {
    Solver *solver = (Solver *)address;
    const Sundials *s = &solver->sundials;
    const double stop_time = end - solver->origin;
    double elapsed;
    solver->end = end, solver->fmi_status = NO_SOLUTION;
    if (s->CVodeSetStopTime(solver->memory, stop_time)) return NO_SOLUTION;
    if (s->CVode(solver->memory, stop_time, solver->states, &elapsed, CV_ONE_STEP) < 0) return solver->fmi_status;
    memcpy(states, numbers(solver, solver->states), solver->state_count * sizeof(double));
    *reached = model_time(solver, elapsed);
    return OK;
}
