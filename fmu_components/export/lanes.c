/* fmi2.c, and two functions more, by which Jounce's master steps up to four instances at once, one in each lane.
 *
 * Only the FMUs of a run have them. Each instance keeps its own state, so all that FMI does with it stays as it is.
 */
#include <immintrin.h>

#include "fmi2.c"

#define AVX2 __attribute__((target("avx2")))

enum { LANES = 4, CACHE_LINE = 64 };

/* Slot s of lane l is at 4 s + l of `state`. Bit l of `active` says whether that lane steps. */
extern void TUNED(KERNELS, step_lanes)(int64_t status[LANES], void *state, const void *model, double dt, int64_t active);

typedef struct {
    __m256d row[LANES];
} Square;

static inline AVX2 Square transposed(Square in) {
    const __m256d even_01 = _mm256_unpacklo_pd(in.row[0], in.row[1]), odd_01 = _mm256_unpackhi_pd(in.row[0], in.row[1]);
    const __m256d even_23 = _mm256_unpacklo_pd(in.row[2], in.row[3]), odd_23 = _mm256_unpackhi_pd(in.row[2], in.row[3]);
    return (Square){{_mm256_permute2f128_pd(even_01, even_23, 0x20), _mm256_permute2f128_pd(odd_01, odd_23, 0x20),
                     _mm256_permute2f128_pd(even_01, even_23, 0x31), _mm256_permute2f128_pd(odd_01, odd_23, 0x31)}};
}

static inline AVX2 void interleave(double *const states[LANES], size_t slots, double *lanes) {
    size_t slot = 0;
    for (; slot + LANES <= slots; slot += LANES) {
        Square square;
        for (int lane = 0; lane < LANES; lane++) square.row[lane] = _mm256_loadu_pd(states[lane] + slot);
        square = transposed(square);
        for (int row = 0; row < LANES; row++) _mm256_store_pd(lanes + LANES * (slot + row), square.row[row]);
    }
    for (; slot < slots; slot++)
        for (int lane = 0; lane < LANES; lane++) lanes[LANES * slot + lane] = states[lane][slot];
}

/* The last lane is written first, since a spare one has the first one's address. */
static inline AVX2 void separate(const double *lanes, size_t slots, double *const states[LANES]) {
    size_t slot = 0;
    for (; slot + LANES <= slots; slot += LANES) {
        Square square;
        for (int row = 0; row < LANES; row++) square.row[row] = _mm256_load_pd(lanes + LANES * (slot + row));
        square = transposed(square);
        for (int lane = LANES; lane--;) _mm256_storeu_pd(states[lane] + slot, square.row[lane]);
    }
    for (; slot < slots; slot++)
        for (int lane = LANES; lane--;) states[lane][slot] = lanes[LANES * slot + lane];
}

/* How many doubles of `room` jounceDoStepInLanes needs. 0 if the instance, or this processor, cannot step in lanes. */
FMI2_Export size_t jounceRoomForLanes(fmi2Component c) {
    const Instance *self = c;
    if (!runs_tuned() || self->fallbacks.count) return 0;
    return LANES * self->resource.header->state_slots + CACHE_LINE / sizeof(double);
}

/* As fmi2DoStep on each of `count` instances. It does all or nothing: where fmi2DoStep would refuse or
 * fail, this changes no instance and returns false, and leaves it to fmi2DoStep to tell which one it is, and why. */
FMI2_Export AVX2 fmi2Boolean jounceDoStepInLanes(Instance *const instances[], size_t count, double time, double step,
                                                 double *room) {
    const Resource *resource = &instances[0]->resource;
    const double parts = parts_of(instances[0], step);
    if (!parts) return fmi2False;
    double *states[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        const Instance *self = instances[lane < count ? lane : 0];
        if (self->resource.header != resource->header) return fmi2False;
        if (self->state->mode != STEPPING || !is_now(self, time, step)) return fmi2False;
        states[lane] = self->state->slots;
    }
    double *lanes = (double *)(((uintptr_t)room + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE);
    interleave(states, resource->header->state_slots, lanes);
    for (size_t left = (size_t)parts; left; left--) {
        int64_t status[LANES];
        TUNED(KERNELS, step_lanes)(status, lanes, resource->model, step / parts, (1 << count) - 1);
        for (size_t lane = 0; lane < count; lane++)
            if (status[lane]) return fmi2False;
    }
    separate(lanes, resource->header->state_slots, states);
    for (size_t lane = 0; lane < count; lane++) instances[lane]->state->time = time + step;
    return fmi2True;
}
