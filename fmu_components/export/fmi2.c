/* The FMI 2.0 functions. instance.h does their work. */
#include "fmi2Functions.h"

#define FMI "fmi2"
#define REAL_TYPE "Real"
#include "instance.h"
#ifdef MODEL_EXCHANGE
#include "model_exchange.h"
#endif

static void send_to_logger(const Instance *self, int status, const char *category, const char *message) {
    ((fmi2CallbackLogger)self->logger)(self->environment, self->name, (fmi2Status)status, category, "%s", message);
}

/* ---- Life cycle ---- */

const char *fmi2GetTypesPlatform(void) { return fmi2TypesPlatform; }
const char *fmi2GetVersion(void) { return fmi2Version; }

fmi2Component fmi2Instantiate(fmi2String name, fmi2Type type, fmi2String guid, fmi2String resources,
                              const fmi2CallbackFunctions *callbacks, fmi2Boolean visible, fmi2Boolean logging) {
#ifdef MODEL_EXCHANGE
    const char *objection = type == fmi2ModelExchange ? NULL : "this FMU is for model exchange only";
#else
    const char *objection = type == fmi2CoSimulation ? NULL : "this FMU is for co-simulation only";
#endif
    if (!callbacks) return instantiate(name, guid, resources, NULL, NULL, objection);
    return instantiate(name, guid, resources, (Logger *)callbacks->logger, callbacks->componentEnvironment, objection);
}

void fmi2FreeInstance(fmi2Component c) { free_instance(c); }

fmi2Status fmi2Reset(fmi2Component c) { return reset(c); }

fmi2Status fmi2SetDebugLogging(fmi2Component c, fmi2Boolean on, size_t n, const fmi2String categories[]) {
    return c ? fmi2OK : fmi2Error; /* only errors and warnings are logged, and those always */
}

fmi2Status fmi2SetupExperiment(fmi2Component c, fmi2Boolean has_tolerance, fmi2Real tolerance, fmi2Real start,
                               fmi2Boolean has_stop, fmi2Real stop) {
    REQUIRE(INSTANTIATED);
    self->state->time = start;
    return fmi2OK;
}

fmi2Status fmi2EnterInitializationMode(fmi2Component c) {
    REQUIRE(INSTANTIATED);
    self->state->mode = INITIALIZING;
    return fmi2OK;
}

fmi2Status fmi2ExitInitializationMode(fmi2Component c) {
    REQUIRE(INITIALIZING);
    return exit_initialization(self);
}

fmi2Status fmi2Terminate(fmi2Component c) {
    REQUIRE(STEPPING | FAILED);
    return terminate(self);
}

/* ---- Variables ---- */

fmi2Status fmi2GetReal(fmi2Component c, const fmi2ValueReference references[], size_t n, fmi2Real values[]) {
    REQUIRE(ANY_MODE);
    NOT_NULL(!n || (references && values));
    return get_values(self, (const uint32_t *)references, n, values);
}

fmi2Status fmi2SetReal(fmi2Component c, const fmi2ValueReference references[], size_t n, const fmi2Real values[]) {
    REQUIRE(INSTANTIATED | INITIALIZING | STEPPING);
    NOT_NULL(!n || (references && values));
    return set_values(self, (const uint32_t *)references, n, values);
}

#define ONLY_REAL(function, Value)                                                            \
    fmi2Status function(fmi2Component c, const fmi2ValueReference r[], size_t n, Value v[]) { \
        return only_real(c, n, #function);                                                    \
    }

ONLY_REAL(fmi2GetInteger, fmi2Integer)
ONLY_REAL(fmi2GetBoolean, fmi2Boolean)
ONLY_REAL(fmi2GetString, fmi2String)
ONLY_REAL(fmi2SetInteger, const fmi2Integer)
ONLY_REAL(fmi2SetBoolean, const fmi2Boolean)
ONLY_REAL(fmi2SetString, const fmi2String)

fmi2Status fmi2GetDirectionalDerivative(fmi2Component c, const fmi2ValueReference unknown[], size_t unknowns,
                                        const fmi2ValueReference known[], size_t knowns, const fmi2Real seed[],
                                        fmi2Real result[]) {
    REQUIRE(INITIALIZING | STEPPING);
    NOT_NULL((!unknowns || (unknown && result)) && (!knowns || (known && seed)));
    return directional_derivative(self, (const uint32_t *)unknown, unknowns, (const uint32_t *)known, knowns, seed, result);
}

/* ---- Saving and restoring ---- */

fmi2Status fmi2GetFMUstate(fmi2Component c, fmi2FMUstate *saved) {
    REQUIRE(ANY_MODE);
    NOT_NULL(saved);
    return save_state(self, saved);
}

fmi2Status fmi2SetFMUstate(fmi2Component c, fmi2FMUstate saved) {
    REQUIRE(ANY_MODE);
    return restore_state(self, saved);
}

fmi2Status fmi2FreeFMUstate(fmi2Component c, fmi2FMUstate *saved) { return free_state(c, saved); }

fmi2Status fmi2SerializedFMUstateSize(fmi2Component c, fmi2FMUstate saved, size_t *size) {
    REQUIRE(ANY_MODE);
    NOT_NULL(size);
    return serialized_size(self, saved, size);
}

fmi2Status fmi2SerializeFMUstate(fmi2Component c, fmi2FMUstate saved, fmi2Byte bytes[], size_t size) {
    REQUIRE(ANY_MODE);
    return serialize_state(self, saved, (unsigned char *)bytes, size);
}

fmi2Status fmi2DeSerializeFMUstate(fmi2Component c, const fmi2Byte bytes[], size_t size, fmi2FMUstate *saved) {
    REQUIRE(ANY_MODE);
    NOT_NULL(bytes && saved);
    return deserialize_state(self, (const unsigned char *)bytes, size, saved);
}

#ifdef MODEL_EXCHANGE
/* ---- Model exchange. Events change no equation, so event mode and continuous-time mode are alike. ---- */

fmi2Status fmi2EnterEventMode(fmi2Component c) {
    REQUIRE(STEPPING);
    return fmi2OK;
}

fmi2Status fmi2NewDiscreteStates(fmi2Component c, fmi2EventInfo *events) {
    REQUIRE(STEPPING);
    NOT_NULL(events);
    memset(events, 0, sizeof *events);
    events->nextEventTimeDefined = handle_events(self, &events->nextEventTime);
    return fmi2OK;
}

fmi2Status fmi2EnterContinuousTimeMode(fmi2Component c) {
    REQUIRE(STEPPING);
    return fmi2OK;
}

fmi2Status fmi2CompletedIntegratorStep(fmi2Component c, fmi2Boolean no_rollback, fmi2Boolean *event, fmi2Boolean *ends) {
    REQUIRE(STEPPING);
    NOT_NULL(event && ends);
    *event = *ends = fmi2False;
    return complete_step(self);
}

fmi2Status fmi2SetTime(fmi2Component c, fmi2Real time) {
    REQUIRE(INSTANTIATED | INITIALIZING | STEPPING);
    return set_time(self, time);
}

fmi2Status fmi2SetContinuousStates(fmi2Component c, const fmi2Real values[], size_t n) {
    REQUIRE(STEPPING);
    NOT_NULL(!n || values);
    return set_states(self, values, n);
}

fmi2Status fmi2GetContinuousStates(fmi2Component c, fmi2Real values[], size_t n) {
    REQUIRE(ANY_MODE);
    NOT_NULL(!n || values);
    return get_states(self, values, n);
}

fmi2Status fmi2GetDerivatives(fmi2Component c, fmi2Real values[], size_t n) {
    REQUIRE(INITIALIZING | STEPPING | TERMINATED);
    NOT_NULL(!n || values);
    return get_rates(self, values, n);
}

fmi2Status fmi2GetNominalsOfContinuousStates(fmi2Component c, fmi2Real values[], size_t n) {
    REQUIRE(ANY_MODE);
    NOT_NULL(!n || values);
    return get_nominals(self, values, n);
}

fmi2Status fmi2GetEventIndicators(fmi2Component c, fmi2Real values[], size_t n) {
    REQUIRE(ANY_MODE);
    NOT_NULL(!n || values);
    return get_event_indicators(self, values, n);
}

#else
/* ---- Co-simulation ---- */

fmi2Status fmi2DoStep(fmi2Component c, fmi2Real time, fmi2Real step, fmi2Boolean no_rollback) {
    REQUIRE(STEPPING);
    const int status = do_step(self, time, step);
    return status == OK && have_suppliers_ended(self->suppliers) ? fmi2Discard : (fmi2Status)status;
}

fmi2Status fmi2GetRealStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Real *value) {
    REQUIRE(ANY_MODE);
    NOT_NULL(value);
    if (kind != fmi2LastSuccessfulTime) return fmi2Discard;
    *value = self->state->time;
    return fmi2OK;
}

fmi2Status fmi2GetBooleanStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Boolean *value) {
    REQUIRE(ANY_MODE);
    NOT_NULL(value);
    if (kind != fmi2Terminated) return fmi2Discard;
    *value = have_suppliers_ended(self->suppliers);
    return fmi2OK;
}

fmi2Status fmi2GetStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Status *value) { return fmi2Discard; }
fmi2Status fmi2GetIntegerStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Integer *value) { return fmi2Discard; }
fmi2Status fmi2GetStringStatus(fmi2Component c, const fmi2StatusKind kind, fmi2String *value) { return fmi2Discard; }

/* ---- The optional functions that modelDescription.xml does not offer ---- */

fmi2Status fmi2CancelStep(fmi2Component c) { return unsupported(c, __func__); }

fmi2Status fmi2SetRealInputDerivatives(fmi2Component c, const fmi2ValueReference r[], size_t n,
                                       const fmi2Integer orders[], const fmi2Real values[]) {
    return unsupported(c, __func__);
}

fmi2Status fmi2GetRealOutputDerivatives(fmi2Component c, const fmi2ValueReference r[], size_t n,
                                        const fmi2Integer orders[], fmi2Real values[]) {
    return unsupported(c, __func__);
}
#endif
