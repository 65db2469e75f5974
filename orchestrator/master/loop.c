/* What the master loop cannot do as a kernel: call through pointers, read the clock, and share counters. */
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
#include <windows.h>
#define EXPORT __declspec(dllexport)
#else
#include <time.h>
#define EXPORT __attribute__((visibility("default")))
#endif

#include "fmi2FunctionTypes.h"
#include "kernels.h"

/* ---- FMI functions, by their signatures. calls.py declares and describes these. ---- */

#define CALL(Type, ...) ((Type *)function)((fmi2Component)instance, ##__VA_ARGS__)

int64_t call_plain(int64_t function, int64_t instance) { return CALL(fmi2EnterEventModeTYPE); }

int64_t call_with_time(int64_t function, int64_t instance, double time) { return CALL(fmi2SetTimeTYPE, time); }

int64_t call_with_array(int64_t function, int64_t instance, double *values, int64_t count) {
    return CALL(fmi2GetDerivativesTYPE, values, (size_t)count);
}

int64_t call_do_step(int64_t function, int64_t instance, double time, double step) {
    return CALL(fmi2DoStepTYPE, time, step, fmi2True);
}

int64_t call_with_reals(int64_t function, int64_t instance, const fmi2ValueReference *references, int64_t count,
                        double *values, int64_t first) {
    return CALL(fmi2GetRealTYPE, references, (size_t)count, values + first);
}

int64_t call_with_integer(int64_t function, int64_t instance, int64_t reference, int64_t *value) {
    const fmi2ValueReference narrow_reference = (fmi2ValueReference)reference;
    fmi2Integer narrow = (fmi2Integer)*value;
    const fmi2Status status = CALL(fmi2GetIntegerTYPE, &narrow_reference, 1, &narrow);
    *value = narrow;
    return status;
}

typedef struct {
    int64_t again, terminate, has_next;
    double next;
} Events;

int64_t call_new_discrete_states(int64_t function, int64_t instance, Events *events) {
    fmi2EventInfo info = {0};
    const fmi2Status status = CALL(fmi2NewDiscreteStatesTYPE, &info);
    *events = (Events){info.newDiscreteStatesNeeded, info.terminateSimulation, info.nextEventTimeDefined,
                       info.nextEventTime};
    return status;
}

int64_t call_completed_step(int64_t function, int64_t instance, Events *events) {
    fmi2Boolean event = fmi2False, terminate = fmi2False;
    const fmi2Status status = CALL(fmi2CompletedIntegratorStepTYPE, fmi2True, &event, &terminate);
    events->again = event, events->terminate = terminate;
    return status;
}

/* ---- Counters and the clock ---- */

void publish(int64_t *counters, int64_t index, int64_t value) {
    __atomic_store_n(counters + index, value, __ATOMIC_RELEASE);
}

int64_t observe(int64_t *counters, int64_t index) { return __atomic_load_n(counters + index, __ATOMIC_ACQUIRE); }

#ifdef _WIN32
int64_t clock_ns(void) {
    LARGE_INTEGER count, frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    int64_t rate = frequency.QuadPart;
    return count.QuadPart / rate * 1000000000 + count.QuadPart % rate * 1000000000 / rate;
}

void nap(void) { Sleep(1); }
#else
int64_t clock_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

void nap(void) { nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL); }
#endif

#define ENTRY(name)                                                              \
    extern Evaluate KERNEL(KERNELS, name);                                       \
    EXPORT int64_t name##_loop(void *loop, void *ring) {                         \
        int64_t status;                                                          \
        void *exception;                                                         \
        return KERNEL(KERNELS, name)(&status, &exception, loop, ring) ? -1 : status; \
    }

ENTRY(start)
ENTRY(run)
