/* Calls to another tool's FMU of FMI 1.0, 2.0 or 3.0, given the addresses of its functions and an instance.
 *
 * Values pass as doubles. Nothing here allocates or keeps a state. Each function returns an FMI status, whose numbers
 * all versions share, or one of the FOREIGN_ ones. foreign.py has the same records and numbers for Python.
 */
#ifndef JOUNCE_FOREIGN_H
#define JOUNCE_FOREIGN_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FOREIGN_OK, FOREIGN_WARNING, FOREIGN_DISCARD, FOREIGN_ERROR, FOREIGN_ENDED = 10, FOREIGN_RETURNED_EARLY = 20 };

/* Real stands for Float64 too, and Integer for Int32. */
enum {
    FOREIGN_REAL, FOREIGN_INTEGER, FOREIGN_BOOLEAN, FOREIGN_FLOAT32, FOREIGN_INT8, FOREIGN_UINT8, FOREIGN_INT16,
    FOREIGN_UINT16, FOREIGN_UINT32, FOREIGN_INT64, FOREIGN_UINT64
};

/* Any function. It is cast to its own type for the call. */
typedef void (*ForeignFunction)(void);

/* Variables of one type, which one call sets or gets. An array has one value reference, and a value for each element. */
typedef struct {
    int64_t version, type, is_negated, reference_count, value_count;
} ForeignGroup;

/* For the rarer cases, so that a call with doubles, and a step of FMI 2.0, save no registers for them. */
#ifdef __GNUC__
#define FOREIGN_APART static __attribute__((noinline, unused))
#else
#define FOREIGN_APART static inline
#endif

#define FOREIGN_EXACT 9007199254740992 /* 2^53, up to which a double holds every whole number */

/* Sets or gets values that have the FMU's own type. */
static inline int foreign_transfer(ForeignFunction function, void *instance, const ForeignGroup *group,
                                   const uint32_t *references, void *values) {
    typedef int Scalars(void *, const uint32_t *, size_t, void *);
    typedef int Arrays(void *, const uint32_t *, size_t, void *, size_t);
    const size_t count = (size_t)group->reference_count;
    if (group->version < 3) return ((Scalars *)function)(instance, references, count, values);
    return ((Arrays *)function)(instance, references, count, values, (size_t)group->value_count);
}

static inline double foreign_within(double value, double least, double most) {
    if (value > most) return most;
    return value >= least ? value : least;
}

/* The nearest whole number from `least` to `most`. It calls no function of libm, which would take longer than the rest. */
static inline double foreign_whole(double value, double least, double most) {
    value = foreign_within(value, least, most);
    if (fabs(value) >= FOREIGN_EXACT) return value;
    const double cut = (double)(int64_t)value, rest = value - cut;
    if (rest >= 0.5) return cut + 1.0;
    return rest < -0.5 ? cut - 1.0 : cut;
}

static inline void foreign_put(const ForeignGroup *group, void *cells, int64_t index, double value) {
    if (group->type == FOREIGN_BOOLEAN) {
        const bool is_true = (value >= 0.5 || value < -0.5) != (group->is_negated != 0);
        if (group->version == 2) ((int32_t *)cells)[index] = is_true;
        else ((uint8_t *)cells)[index] = is_true;
        return;
    }
    if (group->is_negated) value = -value;
    if (group->type == FOREIGN_INTEGER) {
        ((int32_t *)cells)[index] = (int32_t)foreign_whole(value, INT32_MIN, INT32_MAX);
        return;
    }
    switch (group->type) {
    case FOREIGN_REAL: ((double *)cells)[index] = value; break;
    case FOREIGN_FLOAT32: ((float *)cells)[index] = (float)foreign_within(value, -FLT_MAX, FLT_MAX); break;
    case FOREIGN_INT8: ((int8_t *)cells)[index] = (int8_t)foreign_whole(value, INT8_MIN, INT8_MAX); break;
    case FOREIGN_UINT8: ((uint8_t *)cells)[index] = (uint8_t)foreign_whole(value, 0.0, UINT8_MAX); break;
    case FOREIGN_INT16: ((int16_t *)cells)[index] = (int16_t)foreign_whole(value, INT16_MIN, INT16_MAX); break;
    case FOREIGN_UINT16: ((uint16_t *)cells)[index] = (uint16_t)foreign_whole(value, 0.0, UINT16_MAX); break;
    case FOREIGN_UINT32: ((uint32_t *)cells)[index] = (uint32_t)foreign_whole(value, 0.0, UINT32_MAX); break;
    /* The largest numbers of these two are no doubles. */
    case FOREIGN_INT64:
        ((int64_t *)cells)[index] = value < 0x1p63 ? (int64_t)foreign_whole(value, -0x1p63, 0x1p63) : INT64_MAX;
        break;
    case FOREIGN_UINT64:
        ((uint64_t *)cells)[index] = value < 0x1p64 ? (uint64_t)foreign_whole(value, 0.0, 0x1p64) : UINT64_MAX;
        break;
    }
}

static inline double foreign_number(int64_t type, const void *cells, int64_t index) {
    if (type == FOREIGN_INTEGER) return ((const int32_t *)cells)[index];
    switch (type) {
    case FOREIGN_FLOAT32: return ((const float *)cells)[index];
    case FOREIGN_INT8: return ((const int8_t *)cells)[index];
    case FOREIGN_UINT8: return ((const uint8_t *)cells)[index];
    case FOREIGN_INT16: return ((const int16_t *)cells)[index];
    case FOREIGN_UINT16: return ((const uint16_t *)cells)[index];
    case FOREIGN_UINT32: return ((const uint32_t *)cells)[index];
    case FOREIGN_INT64: {
        const int64_t whole = ((const int64_t *)cells)[index];
        return whole >= -FOREIGN_EXACT && whole <= FOREIGN_EXACT ? (double)whole : NAN;
    }
    case FOREIGN_UINT64: {
        const uint64_t whole = ((const uint64_t *)cells)[index];
        return whole <= FOREIGN_EXACT ? (double)whole : NAN;
    }
    default: return ((const double *)cells)[index];
    }
}

static inline double foreign_take(const ForeignGroup *group, const void *cells, int64_t index) {
    if (group->type == FOREIGN_BOOLEAN) {
        const bool is_true = group->version == 2 ? ((const int32_t *)cells)[index] : ((const uint8_t *)cells)[index];
        return is_true != (group->is_negated != 0);
    }
    const double value = foreign_number(group->type, cells, index);
    return group->is_negated ? 0.0 - value : value;
}

FOREIGN_APART int foreign_set_converted(ForeignFunction function, void *instance, const ForeignGroup *group,
                                        const uint32_t *references, const double *values, void *cells) {
    for (int64_t index = 0; index < group->value_count; index++) foreign_put(group, cells, index, values[index]);
    return foreign_transfer(function, instance, group, references, cells);
}

FOREIGN_APART int foreign_get_converted(ForeignFunction function, void *instance, const ForeignGroup *group,
                                        const uint32_t *references, double *values, void *cells) {
    const int status = foreign_transfer(function, instance, group, references, cells);
    if (status > FOREIGN_WARNING) return status;
    for (int64_t index = 0; index < group->value_count; index++) values[index] = foreign_take(group, cells, index);
    return status;
}

/* `function` is the setter of the group's type, and `cells` has room for a double for each value.
 * An integer takes the nearest number that its type holds, and a Boolean is true if that is not 0. */
static inline int foreign_set(ForeignFunction function, void *instance, const ForeignGroup *group,
                              const uint32_t *references, const double *values, void *cells) {
    if (group->type == FOREIGN_REAL && !group->is_negated)
        return foreign_transfer(function, instance, group, references, (void *)values);
    return foreign_set_converted(function, instance, group, references, values, cells);
}

/* Likewise with the getter. An integer beyond 2^53 becomes NaN, so that it is never taken for its neighbour. */
static inline int foreign_get(ForeignFunction function, void *instance, const ForeignGroup *group,
                              const uint32_t *references, double *values, void *cells) {
    if (group->type == FOREIGN_REAL && !group->is_negated)
        return foreign_transfer(function, instance, group, references, values);
    return foreign_get_converted(function, instance, group, references, values, cells);
}

typedef struct {
    int64_t version;
    ForeignFunction do_step;
    ForeignFunction get_boolean_status, get_real_status; /* only FMI 2.0 needs these two */
} ForeignStepper;

/* FMI 2.0 asks for the end by discarding a step. An FMU that does not say how far it came stays at `time`. */
FOREIGN_APART int foreign_meet_discard(const ForeignStepper *fmu, void *instance, double time, double step,
                                       double *end) {
    enum { LAST_SUCCESSFUL_TIME = 2, TERMINATED = 3 };
    int terminated = 0;
    double reached = time;
    int status = ((int (*)(void *, int, int *))fmu->get_boolean_status)(instance, TERMINATED, &terminated);
    if (status > FOREIGN_WARNING || !terminated) return FOREIGN_DISCARD;
    status = ((int (*)(void *, int, double *))fmu->get_real_status)(instance, LAST_SUCCESSFUL_TIME, &reached);
    *end = status <= FOREIGN_WARNING && reached > time ? fmin(reached, time + step) : time;
    return FOREIGN_ENDED;
}

/* For an instance without event mode. One that returns early, although it was not allowed to, goes on from there. */
FOREIGN_APART int foreign_step_3(const ForeignStepper *fmu, void *instance, double time, double step, double *end) {
    typedef int DoStep(void *, double, double, bool, bool *, bool *, bool *, double *);
    enum { MOST_RETURNS = 1000 };
    const double goal = time + step, rounding = 1e-9 * step;
    for (int count = 0; count < MOST_RETURNS; count++) {
        bool has_event = false, terminates = false, is_early = false;
        double reached = time;
        const int status = ((DoStep *)fmu->do_step)(instance, time, step, true, &has_event, &terminates, &is_early, &reached);
        if (status > FOREIGN_DISCARD) return status;
        if (terminates) {
            const bool is_cut = is_early || status == FOREIGN_DISCARD;
            *end = is_cut ? time : goal;
            if (reached > time) *end = fmin(reached, goal);
            return FOREIGN_ENDED;
        }
        if (status == FOREIGN_DISCARD || !is_early || reached >= goal - rounding) return status;
        if (!(reached >= time)) break;
        time = reached, step = goal - reached;
    }
    return FOREIGN_RETURNED_EARLY;
}

/* FOREIGN_ENDED if the FMU asks to end the simulation, and then `end` is the time that it has reached. */
static inline int foreign_step(const ForeignStepper *fmu, void *instance, double time, double step, double *end) {
    if (fmu->version == 3) return foreign_step_3(fmu, instance, time, step, end);
    if (fmu->version == 1) return ((int (*)(void *, double, double, char))fmu->do_step)(instance, time, step, 1);
    const int status = ((int (*)(void *, double, double, int))fmu->do_step)(instance, time, step, 1);
    return status == FOREIGN_DISCARD ? foreign_meet_discard(fmu, instance, time, step, end) : status;
}

#endif
