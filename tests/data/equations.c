/* Small model-exchange FMUs that are hard to integrate. The GUID chooses the model, and test_integrator.py describes them.
 *
 * All are strict about modes, and about time: it may not go back behind the last completed step.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fmi2Functions.h"

enum { X0, X1, X2, D0, D1, D2, U, A, B, EVENTS, EVENT_TIME, CALLS, SCALE, VARIABLES };

typedef struct {
    char model[16];
    int in_event, side;
    double time, completed, r[VARIABLES];
} State;

typedef struct {
    State s;
    fmi2CallbackFunctions callbacks;
} Model;

#define STATE State *s = c; double *r = s->r; (void)r
#define IS(name) !strcmp(s->model, name)

static fmi2Status say(fmi2Component c, fmi2Status status, const char *text) {
    Model *m = c;
    m->callbacks.logger(m->callbacks.componentEnvironment, m->s.model, status, "", "%s", text);
    return status;
}

fmi2Status fmi2GetDerivatives(fmi2Component c, fmi2Real d[], size_t n) {
    STATE;
    const double *x = r;
    r[CALLS]++;
    if (IS("lags")) { /* with the time constants A and B in series, and an integrator */
        if (x[0] < -0.01 * r[SCALE]) return say(c, fmi2Error, "the pressure is negative");
        d[0] = (r[U] - x[0]) / r[A], d[1] = (x[0] - x[1]) / r[B], d[2] = x[1];
    }
    if (IS("spring")) d[0] = x[1], d[1] = r[B] * (x[2] - x[0]), d[2] = (r[U] - x[2]) / r[A]; /* its foot lags */
    if (IS("robertson")) {
        d[0] = -0.04 * x[0] + 1e4 * x[1] * x[2], d[2] = 3e7 * x[1] * x[1];
        d[1] = -d[0] - d[2];
    }
    if (IS("van_der_pol")) d[0] = x[1], d[1] = r[A] * (1.0 - x[0] * x[0]) * x[1] - x[0];
    if (IS("ball")) d[0] = x[1], d[1] = s->side ? 0.0 : -9.81;
    if (IS("switch")) d[0] = -s->side;
    if (IS("ripple")) d[0] = 1.0 + 0.1 * cos(r[A] * s->time);
    if (IS("square")) d[0] = x[0] * x[0];
    if (IS("root")) { /* settles at A squared, close to where it has no derivative */
        if (x[0] < 0.0 && r[B]) return say(c, fmi2Discard, "the level is negative");
        d[0] = 1e3 * (r[A] - sqrt(x[0]));
    }
    if (IS("wrap")) d[0] = (1.0 - x[0]) / r[A], d[1] = 100.0 * x[0];
    return fmi2OK;
}

fmi2Status fmi2GetEventIndicators(fmi2Component c, fmi2Real z[], size_t n) {
    STATE;
    z[0] = IS("alarm") ? s->time - r[A] : r[X0];
    return fmi2OK;
}

static void count_event(State *s) { s->r[EVENTS]++, s->r[EVENT_TIME] = s->time; }

fmi2Status fmi2NewDiscreteStates(fmi2Component c, fmi2EventInfo *info) {
    STATE;
    if (!s->in_event) return say(c, fmi2Error, "not in event mode");
    *info = (fmi2EventInfo){.valuesOfContinuousStatesChanged = fmi2True};
    if (IS("ball") && r[X0] <= 0.0 && r[X1] < 0.0) { /* it keeps the share A of its speed, and rests below the speed B */
        count_event(s);
        r[X0] = 1e-300, r[X1] *= -r[A];
        if (r[X1] < r[B]) r[X1] = 0.0, s->side = 1;
    }
    if (IS("switch")) s->side = r[X0] > 0.0 ? 1 : -1;
    if (IS("alarm") && s->time > r[A] && !r[EVENTS]) count_event(s);
    if (IS("wrap") && r[X1] > 1.0) count_event(s), r[X1] -= 1.0;
    return fmi2OK;
}

fmi2Status fmi2CompletedIntegratorStep(fmi2Component c, fmi2Boolean final, fmi2Boolean *event, fmi2Boolean *end) {
    STATE;
    s->completed = s->time, *event = IS("wrap") && r[X1] > 1.0, *end = fmi2False;
    return fmi2OK;
}

fmi2Status fmi2SetTime(fmi2Component c, fmi2Real time) {
    STATE;
    s->time = time;
    return time < s->completed ? say(c, fmi2Error, "the time goes back") : fmi2OK;
}

fmi2Status fmi2SetContinuousStates(fmi2Component c, const fmi2Real x[], size_t n) {
    STATE;
    memcpy(r, x, n * sizeof *x);
    return s->in_event ? say(c, fmi2Error, "states set in event mode") : fmi2OK;
}

fmi2Status fmi2GetContinuousStates(fmi2Component c, fmi2Real x[], size_t n) {
    return memcpy(x, ((State *)c)->r, n * sizeof *x), fmi2OK;
}

fmi2Status fmi2GetNominalsOfContinuousStates(fmi2Component c, fmi2Real x[], size_t n) {
    for (size_t i = 0; i < n; i++) x[i] = ((State *)c)->r[SCALE];
    return fmi2OK;
}

fmi2Component fmi2Instantiate(fmi2String name, fmi2Type type, fmi2String guid, fmi2String resources,
                              const fmi2CallbackFunctions *callbacks, fmi2Boolean visible, fmi2Boolean logging) {
    Model *m = calloc(1, sizeof *m);
    strcpy(m->s.model, guid);
    m->callbacks = *callbacks, m->s.r[SCALE] = 1.0;
    return m;
}

fmi2Status fmi2SetReal(fmi2Component c, const fmi2ValueReference r[], size_t n, const fmi2Real v[]) {
    for (size_t i = 0; i < n; i++) ((State *)c)->r[r[i]] = v[i];
    return fmi2OK;
}

fmi2Status fmi2GetReal(fmi2Component c, const fmi2ValueReference r[], size_t n, fmi2Real v[]) {
    for (size_t i = 0; i < n; i++) v[i] = ((State *)c)->r[r[i]];
    return fmi2OK;
}

void fmi2FreeInstance(fmi2Component c) { free(c); }
fmi2Status fmi2ExitInitializationMode(fmi2Component c) { return ((State *)c)->in_event = 1, fmi2OK; }
fmi2Status fmi2EnterEventMode(fmi2Component c) { return ((State *)c)->in_event++ ? fmi2Error : fmi2OK; }
fmi2Status fmi2EnterContinuousTimeMode(fmi2Component c) { return ((State *)c)->in_event = 0, fmi2OK; }

static void *copy_of(const void *state) { return memcpy(malloc(sizeof(State)), state, sizeof(State)); }

fmi2Status fmi2GetFMUstate(fmi2Component c, fmi2FMUstate *state) { return *state = copy_of(c), fmi2OK; }
fmi2Status fmi2SetFMUstate(fmi2Component c, fmi2FMUstate state) { return memcpy(c, state, sizeof(State)), fmi2OK; }
fmi2Status fmi2FreeFMUstate(fmi2Component c, fmi2FMUstate *state) { return free(*state), fmi2OK; }
fmi2Status fmi2SerializedFMUstateSize(fmi2Component c, fmi2FMUstate state, size_t *n) { return *n = sizeof(State), fmi2OK; }

fmi2Status fmi2SerializeFMUstate(fmi2Component c, fmi2FMUstate state, fmi2Byte bytes[], size_t n) {
    return memcpy(bytes, state, n), fmi2OK;
}

fmi2Status fmi2DeSerializeFMUstate(fmi2Component c, const fmi2Byte bytes[], size_t n, fmi2FMUstate *state) {
    return *state = copy_of(bytes), fmi2OK;
}

/* Importers insist on finding these. The assembler names keep them apart from the header's prototypes. */

#define ONLY(status, name)                                  \
    FMI2_Export int only##name(void) __asm__("fmi2" #name); \
    int only##name(void) { return status; }

ONLY(fmi2OK, SetDebugLogging) ONLY(fmi2OK, SetupExperiment) ONLY(fmi2OK, EnterInitializationMode) ONLY(fmi2OK, Terminate)
ONLY(fmi2Error, Reset) ONLY(fmi2Error, GetDirectionalDerivative) ONLY(fmi2Error, GetInteger) ONLY(fmi2Error, SetInteger)
ONLY(fmi2Error, GetBoolean) ONLY(fmi2Error, SetBoolean) ONLY(fmi2Error, GetString) ONLY(fmi2Error, SetString)

const char *fmi2GetTypesPlatform(void) { return fmi2TypesPlatform; }
const char *fmi2GetVersion(void) { return fmi2Version; }
