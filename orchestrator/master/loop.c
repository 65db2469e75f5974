/* What the master loop cannot do as a kernel: call through pointers, read the clock, share counters, use sockets. */
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef _WIN32
#include <winsock2.h>
#include <windows.h>
#define poll WSAPoll
#define EXPORT __declspec(dllexport)
#else
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <time.h>
#define EXPORT __attribute__((visibility("default")))
#endif

#include "fmi2FunctionTypes.h"
#include "fmi3FunctionTypes.h"
#include "foreign.h"
#include "kernels.h"

/* ---- FMI functions, by their signatures. calls.py declares and describes these. ---- */

#define CALL(Type, ...) ((Type *)function)((fmi2Component)instance, ##__VA_ARGS__)

int64_t call_plain(int64_t function, int64_t instance) { return CALL(fmi2EnterEventModeTYPE); }

int64_t call_with_time(int64_t function, int64_t instance, double time) { return CALL(fmi2SetTimeTYPE, time); }

int64_t call_with_array(int64_t function, int64_t instance, double *values, int64_t count) {
    return CALL(fmi2GetDerivativesTYPE, values, (size_t)count);
}

_Static_assert(sizeof(ForeignStepper) == 4 * sizeof(int64_t), "it lies in the slots of a Stepper");

int64_t call_do_step(const ForeignStepper *stepper, int64_t instance, double time, double step, double *end) {
    return foreign_step(stepper, (void *)instance, time, step, end);
}

int64_t call_do_step_in_lanes(int64_t function, void *const *instances, int64_t count, double time, double step,
                              double *room) {
    typedef fmi2Boolean DoStepInLanes(void *const *, size_t, double, double, double *);
    return ((DoStepInLanes *)function)(instances, (size_t)count, time, step, room);
}

int64_t call_set(int64_t function, int64_t instance, const ForeignGroup *group, const uint32_t *references,
                 double *values, int64_t first, double *cells) {
    return foreign_set((ForeignFunction)function, (void *)instance, group, references, values + first, cells);
}

int64_t call_get(int64_t function, int64_t instance, const ForeignGroup *group, const uint32_t *references,
                 double *values, int64_t first, double *cells) {
    return foreign_get((ForeignFunction)function, (void *)instance, group, references, values + first, cells);
}

int64_t call_initialize_slave(int64_t function, int64_t instance, double time) {
    typedef int InitializeSlave(void *instance, double start, char has_stop, double stop);
    return CALL(InitializeSlave, time, 0, 0.0);
}

int64_t call_for_instance(int64_t function) { return (int64_t)((void *(*)(void))function)(); }

typedef struct {
    int64_t again, terminate, has_next;
    double next;
    int64_t version;
} Events;

int64_t call_new_discrete_states(int64_t function, int64_t instance, Events *events) {
    if (events->version == 3) {
        fmi3Boolean again = false, terminate = false, new_nominals = false, new_states = false, has_next = false;
        const fmi3Status status = CALL(fmi3UpdateDiscreteStatesTYPE, &again, &terminate, &new_nominals, &new_states,
                                       &has_next, &events->next);
        events->again = again, events->terminate = terminate, events->has_next = has_next;
        return status;
    }
    fmi2EventInfo info = {0};
    const fmi2Status status = CALL(fmi2NewDiscreteStatesTYPE, &info);
    events->again = info.newDiscreteStatesNeeded, events->terminate = info.terminateSimulation;
    events->has_next = info.nextEventTimeDefined, events->next = info.nextEventTime;
    return status;
}

int64_t call_completed_step(int64_t function, int64_t instance, Events *events) {
    if (events->version == 3) {
        fmi3Boolean event = false, terminate = false;
        const fmi3Status status = CALL(fmi3CompletedIntegratorStepTYPE, true, &event, &terminate);
        events->again = event, events->terminate = terminate;
        return status;
    }
    fmi2Boolean event = fmi2False, terminate = fmi2False;
    const fmi2Status status = CALL(fmi2CompletedIntegratorStepTYPE, fmi2True, &event, &terminate);
    events->again = event, events->terminate = terminate;
    return status;
}

/* ---- The logger of FMI 1.0 and 2.0. It takes printf's arguments, which a Python function cannot. ---- */

EXPORT void (*log_listener)(fmi2ComponentEnvironment, fmi2Status, const char *);

EXPORT void log_message(fmi2ComponentEnvironment environment, fmi2String name, fmi2Status status, fmi2String category,
                        fmi2String format, ...) {
    if (!format) return;
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    log_listener(environment, status, text);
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

/* Sleep may last one tick of 1 ms longer than it is asked to. */
void sleep_ns(int64_t duration) { Sleep(duration < 1000000 ? 0 : (DWORD)(duration / 1000000 - 1)); }
#else
#ifdef __APPLE__
#define STEP_CLOCK CLOCK_UPTIME_RAW /* its CLOCK_MONOTONIC counts whole microseconds */
#else
#define STEP_CLOCK CLOCK_MONOTONIC
#endif

int64_t clock_ns(void) {
    struct timespec now;
    clock_gettime(STEP_CLOCK, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

void sleep_ns(int64_t duration) { nanosleep(&(struct timespec){.tv_nsec = duration}, NULL); }
#endif

#ifdef __x86_64__
int64_t clock_cycles(void) { return (int64_t)__builtin_ia32_rdtsc(); }
#else
int64_t clock_cycles(void) { return clock_ns(); }
#endif

/* ---- Packets, on sockets that do not block. udp.py declares and describes these. ---- */

typedef struct {
    char magic[4];
    uint32_t sequence;
} Header;

int64_t send_packet(int64_t handle, int64_t address, int64_t port, int64_t sequence, double *packet, int64_t count) {
    struct sockaddr_in peer = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    peer.sin_addr.s_addr = htonl((uint32_t)address);
    memcpy(packet, &(Header){{'J', 'N', 'C', '1'}, (uint32_t)sequence}, sizeof(Header));
    return sendto(handle, (char *)packet, 8 * count, 0, (struct sockaddr *)&peer, sizeof peer) == 8 * count;
}

int64_t receive_packet(int64_t handle, double *packet, int64_t count, int64_t milliseconds) {
    if (milliseconds) poll(&(struct pollfd){.fd = handle, .events = POLLIN}, 1, (int)milliseconds);
    int64_t size = recv(handle, (char *)packet, 8 * count, 0);
#ifdef _WIN32 /* which reports here that an earlier packet found no listener, and that this one was cut short */
    while (size < 0 && WSAGetLastError() == WSAECONNRESET) size = recv(handle, (char *)packet, 8 * count, 0);
    if (size < 0 && WSAGetLastError() == WSAEMSGSIZE) size = 8 * count;
#endif
    Header header;
    memcpy(&header, packet, sizeof header);
    packet[0] = memcmp(header.magic, "JNC1", 4) ? -1.0 : header.sequence;
    return size;
}

#define ENTRY(name)                                                              \
    DECLARE_KERNEL(Evaluate, KERNELS, name)                                      \
    EXPORT int64_t name##_loop(void *loop, void *ring) {                         \
        int64_t status;                                                          \
        void *exception;                                                         \
        return KERNEL(KERNELS, name)(&status, &exception, loop, ring) ? -1 : status; \
    }

ENTRY(start)
ENTRY(begin)
ENTRY(run)
