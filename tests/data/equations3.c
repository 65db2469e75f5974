/* The models of equations.c behind FMI 3.0. The test adds the functions that are never called. */
#include "equations.c"

#define FMI3_FUNCTION_PREFIX m_
#include "fmi3Functions.h"

static void ignore(fmi2ComponentEnvironment e, fmi2String name, fmi2Status s, fmi2String kind, fmi2String text, ...) {}

fmi3Instance fmi3InstantiateModelExchange(fmi3String name, fmi3String token, fmi3String resources, fmi3Boolean visible,
                                          fmi3Boolean logging, fmi3InstanceEnvironment e, fmi3LogMessageCallback log) {
    return fmi2Instantiate(name, fmi2ModelExchange, token, resources, &(fmi2CallbackFunctions){ignore}, 0, 0);
}

fmi3Status fmi3UpdateDiscreteStates(fmi3Instance c, fmi3Boolean *again, fmi3Boolean *end, fmi3Boolean *nominals,
                                    fmi3Boolean *states, fmi3Boolean *has_next, fmi3Float64 *next) {
    *again = *end = *nominals = *has_next = fmi3False, *states = fmi3True;
    return (fmi3Status)fmi2NewDiscreteStates(c, &(fmi2EventInfo){0});
}

fmi3Status fmi3CompletedIntegratorStep(fmi3Instance c, fmi3Boolean final, fmi3Boolean *event, fmi3Boolean *end) {
    fmi2Boolean wide_event, wide_end;
    fmi2CompletedIntegratorStep(c, final, &wide_event, &wide_end);
    *event = wide_event, *end = wide_end;
    return fmi3OK;
}

fmi3Status fmi3SetFloat64(fmi3Instance c, const fmi3ValueReference r[], size_t n, const fmi3Float64 v[], size_t count) {
    return (fmi3Status)fmi2SetReal(c, r, n, v);
}

fmi3Status fmi3GetFloat64(fmi3Instance c, const fmi3ValueReference r[], size_t n, fmi3Float64 v[], size_t count) {
    return (fmi3Status)fmi2GetReal(c, r, n, v);
}

#define GETTER(new, old) fmi3Status new(fmi3Instance c, fmi3Float64 v[], size_t n) { return (fmi3Status)old(c, v, n); }
#define PLAIN(new, old) fmi3Status new(fmi3Instance c) { return (fmi3Status)old(c); }

GETTER(fmi3GetContinuousStates, fmi2GetContinuousStates)
GETTER(fmi3GetContinuousStateDerivatives, fmi2GetDerivatives)
GETTER(fmi3GetNominalsOfContinuousStates, fmi2GetNominalsOfContinuousStates)
GETTER(fmi3GetEventIndicators, fmi2GetEventIndicators)
PLAIN(fmi3ExitInitializationMode, fmi2ExitInitializationMode)
PLAIN(fmi3EnterEventMode, fmi2EnterEventMode)
PLAIN(fmi3EnterContinuousTimeMode, fmi2EnterContinuousTimeMode)

fmi3Status fmi3SetContinuousStates(fmi3Instance c, const fmi3Float64 x[], size_t n) {
    return (fmi3Status)fmi2SetContinuousStates(c, x, n);
}

fmi3Status fmi3SetTime(fmi3Instance c, fmi3Float64 time) { return (fmi3Status)fmi2SetTime(c, time); }
void fmi3FreeInstance(fmi3Instance c) { free(c); }
const char *fmi3GetVersion(void) { return fmi3Version; }
