/* An FMU of FMI 3.0 that owes nothing to Jounce, for co-simulation and model exchange. other_versions.py describes it.
 *
 * It echoes an input and a parameter of each type, and is the system der(x) = A x + B u with n states.
 * It is strict: it refuses a wrong type, a wrong count of values, and a call in the wrong mode.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fmi3Functions.h"

enum { INSTANTIATED, CONFIGURATION, INITIALIZATION, STEP, EVENT, CONTINUOUS, ENDED };
enum { FLOAT64, FLOAT32, INT8, UINT8, INT16, UINT16, INT32, UINT32, INT64, UINT64, BOOLEAN };
enum { INPUT = 1, OUTPUT, PARAMETER, ECHO }; /* plus ten times the type */
enum { N = 110, A, B, U, X, RATE, CUBE, CUBE_OUT, END_AT, EARLY, LETTERS, RESOURCE, WRAPS, NEGATED_X, MODE, MODE_OUT,
       WARN_AT, INDICATOR, TICKS, WORDS, COUNT };

typedef struct {
    int mode, exchange, was_set, side;
    double time, next;
    long double v[COUNT][16];
} State;

typedef struct {
    State s;
    void *environment;
    fmi3LogMessageCallback log;
} Model;

static fmi3Status say(Model *m, fmi3Status status, const char *text) {
    m->log(m->environment, status, "", text);
    return status;
}

#define REQUIRE(condition, cause) if (!(condition)) return say(m, fmi3Error, cause)
#define OPEN Model *m = c; State *s = &m->s

static int type_of(unsigned r) { return r < N ? (int)r / 10 : r == N ? UINT64 : r == MODE || r == MODE_OUT ? INT64 : FLOAT64; }

static size_t size_of(const State *s, unsigned r) {
    const size_t n = (size_t)s->v[N][0];
    if (r == A) return n * n;
    if (r == B) return 2 * n;
    if (r == X || r == RATE || r == NEGATED_X) return n;
    return r == U ? 2 : r == CUBE || r == CUBE_OUT ? 12 : 1;
}

static void evaluate(State *s) {
    const int n = (int)s->v[N][0];
    for (int first = 0; first < N; first += 10)
        s->v[first + OUTPUT][0] = s->v[first + INPUT][0], s->v[first + ECHO][0] = s->v[first + PARAMETER][0];
    for (int row = 0; row < n; row++) {
        long double rate = s->v[B][2 * row] * s->v[U][0] + s->v[B][2 * row + 1] * s->v[U][1];
        for (int column = 0; column < n; column++) rate += s->v[A][n * row + column] * s->v[X][column];
        s->v[RATE][row] = rate, s->v[NEGATED_X][row] = -s->v[X][row];
    }
    memcpy(s->v[CUBE_OUT], s->v[CUBE], sizeof s->v[CUBE]);
    s->v[MODE_OUT][0] = s->v[MODE][0], s->v[INDICATOR][0] = s->v[X][0] - 0.5;
}

static fmi3Instance instantiate(fmi3String resources, void *environment, fmi3LogMessageCallback log, int exchange) {
    Model *m = calloc(1, sizeof *m);
    State *s = &m->s;
    char path[4096];
    double number = 0.0;
    snprintf(path, sizeof path, "%snumber.txt", resources);
    FILE *file = fopen(path, "r");
    if (file && fscanf(file, "%lf", &number) == 1) fclose(file);
    m->environment = environment, m->log = log, s->exchange = exchange;
    s->v[RESOURCE][0] = number, s->v[N][0] = 2, s->v[END_AT][0] = s->v[WARN_AT][0] = 1e9, s->v[MODE][0] = 1;
    s->v[A][0] = -1, s->v[A][3] = -2, s->v[U][0] = 3, s->v[U][1] = 4;
    for (int index = 0; index < 16; index++) s->v[B][index] = 1, s->v[CUBE][index] = index + 1;
    return m;
}

fmi3Instance fmi3InstantiateCoSimulation(fmi3String name, fmi3String token, fmi3String resources, fmi3Boolean visible,
                                         fmi3Boolean logging, fmi3Boolean event_mode, fmi3Boolean early,
                                         const fmi3ValueReference required[], size_t count, void *environment,
                                         fmi3LogMessageCallback log, fmi3IntermediateUpdateCallback update) {
    return event_mode || strcmp(token, "three") ? NULL : instantiate(resources, environment, log, 0);
}

fmi3Instance fmi3InstantiateModelExchange(fmi3String name, fmi3String token, fmi3String resources, fmi3Boolean visible,
                                          fmi3Boolean logging, void *environment, fmi3LogMessageCallback log) {
    return instantiate(resources, environment, log, 1);
}

void fmi3FreeInstance(fmi3Instance c) { free(c); }
fmi3Status fmi3Terminate(fmi3Instance c) { return fmi3OK; }
fmi3Status fmi3SetDebugLogging(fmi3Instance c, fmi3Boolean on, size_t n, const fmi3String k[]) { return fmi3OK; }

static fmi3Status go(Model *m, int from, int to) {
    REQUIRE(m->s.mode == from, "wrong mode");
    m->s.mode = to, m->s.was_set = 0;
    return fmi3OK;
}

fmi3Status fmi3EnterConfigurationMode(fmi3Instance c) { return go(c, INSTANTIATED, CONFIGURATION); }
fmi3Status fmi3ExitConfigurationMode(fmi3Instance c) { return go(c, CONFIGURATION, INSTANTIATED); }
fmi3Status fmi3ExitInitializationMode(fmi3Instance c) { return go(c, INITIALIZATION, ((Model *)c)->s.exchange ? EVENT : STEP); }
fmi3Status fmi3EnterEventMode(fmi3Instance c) { return go(c, CONTINUOUS, EVENT); }
fmi3Status fmi3EnterContinuousTimeMode(fmi3Instance c) { return go(c, EVENT, CONTINUOUS); }

fmi3Status fmi3EnterInitializationMode(fmi3Instance c, fmi3Boolean a, double b, double start, fmi3Boolean d, double e) {
    OPEN;
    s->time = start, s->next = start + 0.025;
    return go(m, INSTANTIATED, INITIALIZATION);
}

static fmi3Status check(Model *m, int type, const fmi3ValueReference r[], size_t n, size_t count, int sets) {
    State *s = &m->s;
    for (size_t i = 0; i < n; i++) {
        const int is_input = r[i] < N ? r[i] % 10 == INPUT : r[i] == U;
        REQUIRE(type_of(r[i]) == type, "wrong type");
        REQUIRE(!sets || (r[i] == N) == (s->mode == CONFIGURATION), "only n is set in configuration mode");
        REQUIRE(!sets || is_input || r[i] == CUBE || s->mode <= INITIALIZATION, "a fixed parameter is set late");
        REQUIRE(!sets || type == FLOAT64 || s->mode != CONTINUOUS, "a discrete input is set outside event mode");
        count -= size_of(s, r[i]);
    }
    REQUIRE(count == 0, "wrong number of values");
    REQUIRE(sets || s->mode >= INITIALIZATION, "get before initialization");
    REQUIRE(sets || s->mode != STEP || !s->was_set, "get after set");
    s->was_set |= sets;
    return fmi3OK;
}

#define ACCESS(Type, TYPE)                                                                                          \
    fmi3Status fmi3Set##Type(fmi3Instance c, const fmi3ValueReference r[], size_t n, const fmi3##Type v[], size_t count) { \
        OPEN;                                                                                                       \
        if (check(m, TYPE, r, n, count, 1)) return fmi3Error;                                                       \
        for (size_t i = 0; i < n; i++)                                                                              \
            for (size_t k = 0, size = size_of(s, r[i]); k < size; k++) s->v[r[i]][k] = *v++;                        \
        return fmi3OK;                                                                                              \
    }                                                                                                               \
    fmi3Status fmi3Get##Type(fmi3Instance c, const fmi3ValueReference r[], size_t n, fmi3##Type v[], size_t count) { \
        OPEN;                                                                                                       \
        if (check(m, TYPE, r, n, count, 0)) return fmi3Error;                                                       \
        evaluate(s);                                                                                                \
        for (size_t i = 0; i < n; i++)                                                                              \
            for (size_t k = 0; k < size_of(s, r[i]); k++) *v++ = (fmi3##Type)s->v[r[i]][k];                         \
        return fmi3OK;                                                                                              \
    }

ACCESS(Float64, FLOAT64) ACCESS(Float32, FLOAT32) ACCESS(Int8, INT8) ACCESS(UInt8, UINT8) ACCESS(Int16, INT16)
ACCESS(UInt16, UINT16) ACCESS(Int32, INT32) ACCESS(UInt32, UINT32) ACCESS(Int64, INT64) ACCESS(UInt64, UINT64)
ACCESS(Boolean, BOOLEAN)

fmi3Status fmi3SetString(fmi3Instance c, const fmi3ValueReference r[], size_t n, const fmi3String v[], size_t count) {
    OPEN;
    REQUIRE(n == 1 && r[0] == WORDS && count == 2, "wrong strings");
    s->v[LETTERS][0] = 100 * strlen(v[0]) + strlen(v[1]);
    return fmi3OK;
}

/* Explicit Euler. With `early` at 1 it goes at most 0.4 ms at a time, at 2 not at all, and at 3 it discards. */
fmi3Status fmi3DoStep(fmi3Instance c, double time, double step, fmi3Boolean final, fmi3Boolean *event,
                      fmi3Boolean *terminate, fmi3Boolean *early, double *reached) {
    OPEN;
    REQUIRE(s->mode == STEP, "a step in the wrong mode");
    REQUIRE(fabs(time - s->time) < 1e-9, "the time jumps");
    if (time >= s->v[WARN_AT][0]) say(m, fmi3Warning, "#114# is 100%s high");
    if (s->v[EARLY][0] == 3) return *terminate = false, say(m, fmi3Discard, "too long a step");
    double taken = s->v[EARLY][0] == 1 ? fmin(step, 4e-4) : s->v[EARLY][0] == 2 ? 0.0 : step;
    *event = false, *terminate = time + taken >= s->v[END_AT][0] - 1e-12;
    if (*terminate) taken = (double)s->v[END_AT][0] - time, s->mode = ENDED;
    evaluate(s);
    for (size_t row = 0; row < size_of(s, X); row++) s->v[X][row] += taken * s->v[RATE][row];
    *early = taken < step - 1e-12, *reached = s->time = time + taken, s->was_set = 0;
    return fmi3OK;
}

/* Model exchange counts how often x[1] passes 0.5, and a time event each 25 ms. */

fmi3Status fmi3UpdateDiscreteStates(fmi3Instance c, fmi3Boolean *again, fmi3Boolean *terminate, fmi3Boolean *nominals,
                                    fmi3Boolean *states, fmi3Boolean *has_next, double *next) {
    OPEN;
    REQUIRE(s->mode == EVENT, "not in event mode");
    const int side = s->v[X][0] > 0.5 ? 1 : -1;
    s->v[WRAPS][0] += side == -s->side, s->side = side;
    if (s->time >= s->next - 1e-12) s->v[TICKS][0]++, s->next += 0.025;
    *again = *nominals = *states = false, *has_next = true, *next = s->next;
    *terminate = s->time >= s->v[END_AT][0] - 1e-12;
    return fmi3OK;
}

fmi3Status fmi3CompletedIntegratorStep(fmi3Instance c, fmi3Boolean final, fmi3Boolean *event, fmi3Boolean *end) {
    return *event = *end = false, fmi3OK;
}

fmi3Status fmi3SetTime(fmi3Instance c, double time) { return ((Model *)c)->s.time = time, fmi3OK; }

fmi3Status fmi3SetContinuousStates(fmi3Instance c, const double x[], size_t n) {
    OPEN;
    REQUIRE(n == size_of(s, X) && s->mode == CONTINUOUS, "wrong states");
    for (size_t row = 0; row < n; row++) s->v[X][row] = x[row];
    return fmi3OK;
}

#define GET(name, reference) \
    fmi3Status name(fmi3Instance c, double v[], size_t n) { return fmi3GetFloat64(c, (fmi3ValueReference[]){reference}, 1, v, n); }

GET(fmi3GetContinuousStates, X) GET(fmi3GetContinuousStateDerivatives, RATE) GET(fmi3GetEventIndicators, INDICATOR)

fmi3Status fmi3GetNominalsOfContinuousStates(fmi3Instance c, double v[], size_t n) {
    while (n) v[--n] = 1.0;
    return fmi3OK;
}

fmi3Status fmi3GetFMUState(fmi3Instance c, fmi3FMUState *state) { return *state = memcpy(malloc(sizeof(State)), c, sizeof(State)), fmi3OK; }
fmi3Status fmi3SetFMUState(fmi3Instance c, fmi3FMUState state) { return memcpy(c, state, sizeof(State)), fmi3OK; }
fmi3Status fmi3FreeFMUState(fmi3Instance c, fmi3FMUState *state) { return free(*state), fmi3OK; }
fmi3Status fmi3SerializedFMUStateSize(fmi3Instance c, fmi3FMUState state, size_t *size) { return *size = sizeof(State), fmi3OK; }
fmi3Status fmi3SerializeFMUState(fmi3Instance c, fmi3FMUState state, fmi3Byte bytes[], size_t size) { return memcpy(bytes, state, size), fmi3OK; }

fmi3Status fmi3DeserializeFMUState(fmi3Instance c, const fmi3Byte bytes[], size_t size, fmi3FMUState *state) {
    return *state = memcpy(malloc(size), bytes, size), fmi3OK;
}

/* Importers insist on finding these. The assembler names keep them apart from the header's prototypes. */

#define UNUSED(name)                                          \
    FMI3_Export int unused##name(void) __asm__("fmi3" #name); \
    int unused##name(void) { return fmi3Error; }

UNUSED(InstantiateScheduledExecution) UNUSED(Reset) UNUSED(GetString) UNUSED(GetBinary) UNUSED(GetClock)
UNUSED(SetBinary) UNUSED(SetClock) UNUSED(GetNumberOfVariableDependencies) UNUSED(GetVariableDependencies)
UNUSED(GetDirectionalDerivative) UNUSED(GetAdjointDerivative) UNUSED(GetIntervalDecimal) UNUSED(GetIntervalFraction)
UNUSED(GetShiftDecimal) UNUSED(GetShiftFraction) UNUSED(SetIntervalDecimal) UNUSED(SetIntervalFraction)
UNUSED(SetShiftDecimal) UNUSED(SetShiftFraction) UNUSED(EvaluateDiscreteStates) UNUSED(GetNumberOfEventIndicators)
UNUSED(GetNumberOfContinuousStates) UNUSED(EnterStepMode) UNUSED(GetOutputDerivatives) UNUSED(ActivateModelPartition)

const char *fmi3GetVersion(void) { return fmi3Version; }
