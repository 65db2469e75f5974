/* Many master loops in one process, stepped by several threads. many_loops.py declares and describes these. */
#include <stdint.h>
#include <string.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

EXPORT int64_t run_loop(void *loop, void *ring);

typedef struct {
    void *loop, *ring;
    int64_t *steps_to_pause, *rows_written, *rows_read;
    int64_t capacity, keeps_rows;
} Loop;

/* Returns the steps that are left because the ring is full. */
static int64_t step_loop(const Loop *loop, int64_t steps, int64_t paused) {
    while (steps) {
        if (!loop->keeps_rows) *loop->rows_read = *loop->rows_written;
        const int64_t room = loop->capacity - (*loop->rows_written - *loop->rows_read);
        if (!room) break;
        *loop->steps_to_pause = steps < room ? steps : room;
        steps -= *loop->steps_to_pause;
        if (run_loop(loop->loop, loop->ring) != paused) return 0;
    }
    return steps;
}

/* Each thread goes round from its own first loop, and takes those whose steps no other has taken. */
EXPORT void step_loops(const Loop *loops, int64_t *steps, int64_t *left, int64_t count, int64_t paused, int64_t first) {
    for (int64_t turn = 0; turn < count; turn++) {
        const int64_t index = (first + turn) % count;
        if (!__atomic_load_n(steps + index, __ATOMIC_RELAXED)) continue;
        const int64_t taken = __atomic_exchange_n(steps + index, 0, __ATOMIC_ACQ_REL);
        if (taken) left[index] = step_loop(loops + index, taken, paused);
    }
}

EXPORT void gather_slots(void *const *addresses, char *values, int64_t count) {
    for (int64_t index = 0; index < count; index++) memcpy(values + 8 * index, addresses[index], 8);
}

EXPORT void scatter_slots(void *const *addresses, const char *values, int64_t count) {
    for (int64_t index = 0; index < count; index++) memcpy(addresses[index], values + 8 * index, 8);
}
