/* The FMI 3.0 functions. instance.h does their work. */
#include "fmi3Functions.h"

#define FMI "fmi3"
#define REAL_TYPE "Float64"
#include "instance.h"
#ifdef MODEL_EXCHANGE
#include "model_exchange.h"
#endif

static void send_to_logger(const Instance *self, int status, const char *category, const char *message) {
    ((fmi3LogMessageCallback)self->logger)(self->environment, (fmi3Status)status, category, message);
}

/* ---- Life cycle ---- */

const char *fmi3GetVersion(void) { return fmi3Version; }

fmi3Instance fmi3InstantiateCoSimulation(fmi3String name, fmi3String token, fmi3String resources, fmi3Boolean visible,
                                         fmi3Boolean logging, fmi3Boolean uses_event_mode, fmi3Boolean may_return_early,
                                         const fmi3ValueReference intermediates[], size_t n,
                                         fmi3InstanceEnvironment environment, fmi3LogMessageCallback logger,
                                         fmi3IntermediateUpdateCallback update) {
#ifdef MODEL_EXCHANGE
    const char *objection = "this FMU is for model exchange only";
#else
    const char *objection = uses_event_mode ? "this FMU has no event mode" : NULL;
#endif
    return instantiate(name, token, resources, (Logger *)logger, environment, objection);
}

fmi3Instance fmi3InstantiateModelExchange(fmi3String name, fmi3String token, fmi3String resources, fmi3Boolean visible,
                                          fmi3Boolean logging, fmi3InstanceEnvironment environment,
                                          fmi3LogMessageCallback logger) {
#ifdef MODEL_EXCHANGE
    const char *objection = NULL;
#else
    const char *objection = "this FMU is for co-simulation only";
#endif
    return instantiate(name, token, resources, (Logger *)logger, environment, objection);
}

fmi3Instance fmi3InstantiateScheduledExecution(fmi3String name, fmi3String token, fmi3String resources,
                                               fmi3Boolean visible, fmi3Boolean logging,
                                               fmi3InstanceEnvironment environment, fmi3LogMessageCallback logger,
                                               fmi3ClockUpdateCallback update, fmi3LockPreemptionCallback on_lock,
                                               fmi3UnlockPreemptionCallback on_unlock) {
    return instantiate(name, token, resources, (Logger *)logger, environment, "this FMU has no scheduled execution");
}

void fmi3FreeInstance(fmi3Instance c) { free_instance(c); }

fmi3Status fmi3Reset(fmi3Instance c) { return reset(c); }

fmi3Status fmi3SetDebugLogging(fmi3Instance c, fmi3Boolean on, size_t n, const fmi3String categories[]) {
    return c ? fmi3OK : fmi3Error; /* only errors and warnings are logged, and those always */
}

fmi3Status fmi3EnterInitializationMode(fmi3Instance c, fmi3Boolean has_tolerance, fmi3Float64 tolerance,
                                       fmi3Float64 start, fmi3Boolean has_stop, fmi3Float64 stop) {
    REQUIRE(INSTANTIATED);
    self->state->time = start;
    self->state->mode = INITIALIZING;
    return fmi3OK;
}

fmi3Status fmi3ExitInitializationMode(fmi3Instance c) {
    REQUIRE(INITIALIZING);
    return exit_initialization(self);
}

fmi3Status fmi3Terminate(fmi3Instance c) {
    REQUIRE(STEPPING | FAILED);
    return terminate(self);
}

/* ---- Variables. The independent one has the value reference after the last of the others. ---- */

#define ONE_VALUE_EACH(references, values) \
    if ((references) != (values)) return refuse(self, "%s needs one value for each value reference", __func__)

fmi3Status fmi3GetFloat64(fmi3Instance c, const fmi3ValueReference references[], size_t n, fmi3Float64 values[],
                          size_t value_count) {
    REQUIRE(ANY_MODE);
    NOT_NULL(!n || (references && values));
    ONE_VALUE_EACH(n, value_count);
    size_t first = 0;
    for (size_t i = 0; i < n; i++) {
        if (references[i] != self->resource.header->variable_count) continue;
        const int status = get_values(self, references + first, i - first, values + first);
        if (status != OK) return status;
        values[i] = self->state->time;
        first = i + 1;
    }
    if (first == n) return fmi3OK;
    return get_values(self, references + first, n - first, values + first);
}

fmi3Status fmi3SetFloat64(fmi3Instance c, const fmi3ValueReference references[], size_t n, const fmi3Float64 values[],
                          size_t value_count) {
    REQUIRE(INSTANTIATED | INITIALIZING | STEPPING);
    NOT_NULL(!n || (references && values));
    ONE_VALUE_EACH(n, value_count);
    return set_values(self, references, n, values);
}

#define ONLY_REAL(Type)                                                                                               \
    fmi3Status fmi3Get##Type(fmi3Instance c, const fmi3ValueReference r[], size_t n, fmi3##Type v[], size_t m) {       \
        return only_real(c, n, __func__);                                                                             \
    }                                                                                                                 \
    fmi3Status fmi3Set##Type(fmi3Instance c, const fmi3ValueReference r[], size_t n, const fmi3##Type v[], size_t m) { \
        return only_real(c, n, __func__);                                                                             \
    }

ONLY_REAL(Float32)
ONLY_REAL(Int8)
ONLY_REAL(UInt8)
ONLY_REAL(Int16)
ONLY_REAL(UInt16)
ONLY_REAL(Int32)
ONLY_REAL(UInt32)
ONLY_REAL(Int64)
ONLY_REAL(UInt64)
ONLY_REAL(Boolean)
ONLY_REAL(String)

#define REFERENCES fmi3Instance c, const fmi3ValueReference r[], size_t n

fmi3Status fmi3GetBinary(REFERENCES, size_t sizes[], fmi3Binary v[], size_t m) { return only_real(c, n, __func__); }
fmi3Status fmi3SetBinary(REFERENCES, const size_t s[], const fmi3Binary v[], size_t m) { return only_real(c, n, __func__); }
fmi3Status fmi3GetClock(REFERENCES, fmi3Clock v[]) { return only_real(c, n, __func__); }
fmi3Status fmi3SetClock(REFERENCES, const fmi3Clock v[]) { return only_real(c, n, __func__); }

fmi3Status fmi3GetDirectionalDerivative(fmi3Instance c, const fmi3ValueReference unknown[], size_t unknowns,
                                        const fmi3ValueReference known[], size_t knowns, const fmi3Float64 seed[],
                                        size_t seed_count, fmi3Float64 result[], size_t result_count) {
    REQUIRE(INITIALIZING | STEPPING);
    NOT_NULL((!unknowns || (unknown && result)) && (!knowns || (known && seed)));
    ONE_VALUE_EACH(knowns, seed_count);
    ONE_VALUE_EACH(unknowns, result_count);
    return directional_derivative(self, unknown, unknowns, known, knowns, seed, result);
}

/* ---- Saving and restoring ---- */

fmi3Status fmi3GetFMUState(fmi3Instance c, fmi3FMUState *saved) {
    REQUIRE(ANY_MODE);
    NOT_NULL(saved);
    return save_state(self, saved);
}

fmi3Status fmi3SetFMUState(fmi3Instance c, fmi3FMUState saved) {
    REQUIRE(ANY_MODE);
    return restore_state(self, saved);
}

fmi3Status fmi3FreeFMUState(fmi3Instance c, fmi3FMUState *saved) { return free_state(c, saved); }

fmi3Status fmi3SerializedFMUStateSize(fmi3Instance c, fmi3FMUState saved, size_t *size) {
    REQUIRE(ANY_MODE);
    NOT_NULL(size);
    return serialized_size(self, saved, size);
}

fmi3Status fmi3SerializeFMUState(fmi3Instance c, fmi3FMUState saved, fmi3Byte bytes[], size_t size) {
    REQUIRE(ANY_MODE);
    return serialize_state(self, saved, bytes, size);
}

fmi3Status fmi3DeserializeFMUState(fmi3Instance c, const fmi3Byte bytes[], size_t size, fmi3FMUState *saved) {
    REQUIRE(ANY_MODE);
    NOT_NULL(bytes && saved);
    return deserialize_state(self, bytes, size, saved);
}

/* ---- Co-simulation ---- */

fmi3Status fmi3DoStep(fmi3Instance c, fmi3Float64 time, fmi3Float64 step, fmi3Boolean no_rollback,
                      fmi3Boolean *needs_event, fmi3Boolean *ends, fmi3Boolean *is_early, fmi3Float64 *reached) {
#ifdef MODEL_EXCHANGE
    return unsupported(c, __func__);
#else
    REQUIRE(STEPPING);
    NOT_NULL(needs_event && ends && is_early && reached);
    const int status = do_step(self, time, step);
    *needs_event = *is_early = fmi3False;
    *ends = have_suppliers_ended(self->suppliers);
    *reached = self->state->time;
    return status;
#endif
}

/* ---- The optional functions that modelDescription.xml does not offer. A binary must have them all. ---- */

#define UNSUPPORTED(declaration) \
    fmi3Status declaration { return unsupported(c, __func__); }

UNSUPPORTED(fmi3EnterStepMode(fmi3Instance c))
UNSUPPORTED(fmi3EnterConfigurationMode(fmi3Instance c))
UNSUPPORTED(fmi3ExitConfigurationMode(fmi3Instance c))
UNSUPPORTED(fmi3EvaluateDiscreteStates(fmi3Instance c))
UNSUPPORTED(fmi3GetOutputDerivatives(REFERENCES, const fmi3Int32 orders[], fmi3Float64 v[], size_t m))
UNSUPPORTED(fmi3GetAdjointDerivative(REFERENCES, const fmi3ValueReference known[], size_t knowns,
                                     const fmi3Float64 seed[], size_t seeds, fmi3Float64 result[], size_t results))
UNSUPPORTED(fmi3GetNumberOfVariableDependencies(fmi3Instance c, fmi3ValueReference r, size_t *n))
UNSUPPORTED(fmi3GetVariableDependencies(fmi3Instance c, fmi3ValueReference r, size_t of_dependent[],
                                        fmi3ValueReference independents[], size_t of_independents[],
                                        fmi3DependencyKind kinds[], size_t n))
UNSUPPORTED(fmi3GetIntervalDecimal(REFERENCES, fmi3Float64 v[], fmi3IntervalQualifier qualifiers[]))
UNSUPPORTED(fmi3GetIntervalFraction(REFERENCES, fmi3UInt64 v[], fmi3UInt64 w[], fmi3IntervalQualifier qualifiers[]))
UNSUPPORTED(fmi3GetShiftDecimal(REFERENCES, fmi3Float64 v[]))
UNSUPPORTED(fmi3GetShiftFraction(REFERENCES, fmi3UInt64 v[], fmi3UInt64 w[]))
UNSUPPORTED(fmi3SetIntervalDecimal(REFERENCES, const fmi3Float64 v[]))
UNSUPPORTED(fmi3SetIntervalFraction(REFERENCES, const fmi3UInt64 v[], const fmi3UInt64 w[]))
UNSUPPORTED(fmi3SetShiftDecimal(REFERENCES, const fmi3Float64 v[]))
UNSUPPORTED(fmi3SetShiftFraction(REFERENCES, const fmi3UInt64 v[], const fmi3UInt64 w[]))
UNSUPPORTED(fmi3ActivateModelPartition(fmi3Instance c, fmi3ValueReference clock, fmi3Float64 time))

/* ---- Model exchange. Events change no equation, so event mode and continuous-time mode are alike. ---- */

#ifdef MODEL_EXCHANGE
fmi3Status fmi3EnterEventMode(fmi3Instance c) {
    REQUIRE(STEPPING);
    return fmi3OK;
}

fmi3Status fmi3UpdateDiscreteStates(fmi3Instance c, fmi3Boolean *again, fmi3Boolean *ends, fmi3Boolean *new_nominals,
                                    fmi3Boolean *new_states, fmi3Boolean *has_next, fmi3Float64 *next) {
    REQUIRE(STEPPING);
    NOT_NULL(again && ends && new_nominals && new_states && has_next && next);
    *again = *ends = *new_nominals = *new_states = fmi3False;
    *has_next = handle_events(self, next);
    return fmi3OK;
}

fmi3Status fmi3EnterContinuousTimeMode(fmi3Instance c) {
    REQUIRE(STEPPING);
    return fmi3OK;
}

fmi3Status fmi3CompletedIntegratorStep(fmi3Instance c, fmi3Boolean no_rollback, fmi3Boolean *event, fmi3Boolean *ends) {
    REQUIRE(STEPPING);
    NOT_NULL(event && ends);
    *event = *ends = fmi3False;
    return complete_step(self);
}

fmi3Status fmi3SetTime(fmi3Instance c, fmi3Float64 time) {
    REQUIRE(INSTANTIATED | INITIALIZING | STEPPING);
    return set_time(self, time);
}

fmi3Status fmi3SetContinuousStates(fmi3Instance c, const fmi3Float64 values[], size_t n) {
    REQUIRE(STEPPING);
    NOT_NULL(!n || values);
    return set_states(self, values, n);
}

fmi3Status fmi3GetContinuousStates(fmi3Instance c, fmi3Float64 values[], size_t n) {
    REQUIRE(ANY_MODE);
    NOT_NULL(!n || values);
    return get_states(self, values, n);
}

fmi3Status fmi3GetContinuousStateDerivatives(fmi3Instance c, fmi3Float64 values[], size_t n) {
    REQUIRE(INITIALIZING | STEPPING | TERMINATED);
    NOT_NULL(!n || values);
    return get_rates(self, values, n);
}

fmi3Status fmi3GetNominalsOfContinuousStates(fmi3Instance c, fmi3Float64 values[], size_t n) {
    REQUIRE(ANY_MODE);
    NOT_NULL(!n || values);
    return get_nominals(self, values, n);
}

fmi3Status fmi3GetEventIndicators(fmi3Instance c, fmi3Float64 values[], size_t n) {
    REQUIRE(ANY_MODE);
    NOT_NULL(!n || values);
    return get_event_indicators(self, values, n);
}

fmi3Status fmi3GetNumberOfContinuousStates(fmi3Instance c, size_t *n) {
    REQUIRE(ANY_MODE);
    NOT_NULL(n);
    *n = state_count(self);
    return fmi3OK;
}

fmi3Status fmi3GetNumberOfEventIndicators(fmi3Instance c, size_t *n) {
    REQUIRE(ANY_MODE);
    NOT_NULL(n);
    *n = indicator_count(self);
    return fmi3OK;
}

#else
UNSUPPORTED(fmi3EnterEventMode(fmi3Instance c))
UNSUPPORTED(fmi3UpdateDiscreteStates(fmi3Instance c, fmi3Boolean *again, fmi3Boolean *ends, fmi3Boolean *new_nominals,
                                     fmi3Boolean *new_states, fmi3Boolean *has_next, fmi3Float64 *next))
UNSUPPORTED(fmi3EnterContinuousTimeMode(fmi3Instance c))
UNSUPPORTED(fmi3CompletedIntegratorStep(fmi3Instance c, fmi3Boolean no_rollback, fmi3Boolean *event, fmi3Boolean *ends))
UNSUPPORTED(fmi3SetTime(fmi3Instance c, fmi3Float64 time))
UNSUPPORTED(fmi3SetContinuousStates(fmi3Instance c, const fmi3Float64 v[], size_t n))
UNSUPPORTED(fmi3GetContinuousStates(fmi3Instance c, fmi3Float64 v[], size_t n))
UNSUPPORTED(fmi3GetContinuousStateDerivatives(fmi3Instance c, fmi3Float64 v[], size_t n))
UNSUPPORTED(fmi3GetNominalsOfContinuousStates(fmi3Instance c, fmi3Float64 v[], size_t n))
UNSUPPORTED(fmi3GetEventIndicators(fmi3Instance c, fmi3Float64 v[], size_t n))
UNSUPPORTED(fmi3GetNumberOfContinuousStates(fmi3Instance c, size_t *n))
UNSUPPORTED(fmi3GetNumberOfEventIndicators(fmi3Instance c, size_t *n))
#endif
