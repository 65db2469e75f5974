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

typedef int Transfer(void *instance, const void *references, size_t count, double *values);
typedef int DoStep(void *instance, double time, double step, int no_rollback);

int64_t call_transfer(int64_t function, int64_t instance, const void *references, int64_t count, double *values,
                      int64_t first) {
    return ((Transfer *)function)((void *)instance, references, (size_t)count, values + first);
}

int64_t call_do_step(int64_t function, int64_t instance, double time, double step) {
    return ((DoStep *)function)((void *)instance, time, step, 1);
}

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

extern int32_t jounce_loop(int64_t *outcome, void **exception, void *loop, void *ring);

EXPORT int64_t run_loop(void *loop, void *ring) {
    int64_t outcome;
    void *exception;
    return jounce_loop(&outcome, &exception, loop, ring) ? -1 : outcome;
}
