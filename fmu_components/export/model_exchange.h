/* Model exchange, whichever the version of FMI. The kernels are those of assembly/continuous.py.
 *
 * The derivatives and outputs follow from the time, the states, the inputs and the parameters alone, and are evaluated
 * on the instance's copy when they are asked for.
 *
 * No event changes them. Events only stop a solver where an input or a table begins to move, since in steady running
 * its steps grow so long that it would notice late or never. FMPy also sets inputs between its solver's steps only if
 * there is an event indicator.
 */
#ifndef JOUNCE_MODEL_EXCHANGE_H
#define JOUNCE_MODEL_EXCHANGE_H

#include "instance.h"

enum Evaluated { NOTHING, RATES, RATES_AND_OUTPUTS };

typedef struct {
    int64_t distance, count;
} ListHead;

/* The first slots of the state. */
typedef struct {
    double start_time, completed_time, elapsed;
    int64_t wants_outputs;
    ListHead states, rates, nominals, indicators, inputs, event_times;
} Continuum;

typedef struct {
    double slot, last; /* at the last completed step */
    double rest, is_at_rest;
} WatchedInput;

#define LEAST_MOVE 1e-6 /* of an input, relative to its size or to 1 */

#define SLOT_OF(field) (offsetof(Continuum, field) / sizeof(double))

static ListHead list_head(const double *slots, size_t slot) {
    ListHead head;
    memcpy(&head, slots + slot, sizeof head);
    return head;
}

static double *list_items(double *slots, size_t slot) { return slots + slot + list_head(slots, slot).distance; }

static size_t list_count(const Instance *self, size_t slot) { return (size_t)list_head(self->state->slots, slot).count; }

static size_t state_count(const Instance *self) { return list_count(self, SLOT_OF(states)); }

static size_t indicator_count(const Instance *self) { return list_count(self, SLOT_OF(indicators)); }

static int has_count(const Instance *self, size_t given, size_t count, const char *what) {
    if (given != count) refuse(self, "this FMU has %lu %s, not %lu", (unsigned long)count, what, (unsigned long)given);
    return given == count;
}

/* ---- Events ---- */

static WatchedInput *watched_inputs(const Instance *self) {
    return (WatchedInput *)list_items(self->state->slots, SLOT_OF(inputs));
}

static double value_of(const Instance *self, const WatchedInput *input) {
    const int is_slot = input->slot >= 0.0 && input->slot < (double)self->resource.header->state_slots;
    return is_slot ? self->state->slots[(size_t)input->slot] : 0.0;
}

/* 1 while the input stays at rest, and down to -1 once it has left. */
static double indicator_of(const Instance *self, const WatchedInput *input) {
    const double moved = fabs(value_of(self, input) - input->rest) / (LEAST_MOVE * fmax(1.0, fabs(input->rest)));
    return input->is_at_rest ? fmax(1.0 - moved, -1.0) : 1.0;
}

static void update_indicator(Instance *self) {
    const WatchedInput *inputs = watched_inputs(self);
    double least = 1.0;
    for (size_t i = 0; i < list_count(self, SLOT_OF(inputs)) && self->state->mode == STEPPING; i++)
        least = fmin(least, indicator_of(self, inputs + i));
    if (indicator_count(self)) *list_items(self->state->slots, SLOT_OF(indicators)) = least;
}

static int get_event_indicators(Instance *self, double values[], size_t n) {
    if (!has_count(self, n, indicator_count(self), "event indicators")) return REFUSED;
    update_indicator(self);
    if (n) *values = *list_items(self->state->slots, SLOT_OF(indicators));
    return OK;
}

/* Returns whether a time event is still to come. */
static int handle_events(Instance *self, double *next_time) {
    double *slots = self->state->slots;
    WatchedInput *inputs = watched_inputs(self);
    for (size_t i = 0; i < list_count(self, SLOT_OF(inputs)); i++)
        if (indicator_of(self, inputs + i) < 1.0) inputs[i].is_at_rest = 0.0;
    const double *times = list_items(slots, SLOT_OF(event_times));
    for (size_t i = 0; i < list_count(self, SLOT_OF(event_times)); i++) {
        *next_time = slots[SLOT_OF(start_time)] + times[i];
        if (*next_time > self->state->time + 1e-9 * fmax(1.0, fabs(self->state->time))) return 1;
    }
    *next_time = 0.0;
    return 0;
}

/* Only accepted inputs come to rest, or end their fallbacks. */
static int complete_step(Instance *self) {
    double *slots = self->state->slots;
    const double step = fmax(self->state->time - slots[SLOT_OF(completed_time)], 0.0);
    WatchedInput *inputs = watched_inputs(self);
    slots[SLOT_OF(completed_time)] = self->state->time;
    for (WatchedInput *input = inputs; input < inputs + list_count(self, SLOT_OF(inputs)); input++) {
        const double value = value_of(self, input);
        if (step > 0.0 && value == input->last && !input->is_at_rest) input->rest = value, input->is_at_rest = 1.0;
        input->last = value;
    }
    begin_fallbacks(&self->fallbacks, slots, step);
    warn_once(self, end_fallbacks(&self->fallbacks, slots));
    return OK;
}

/* ---- The equations ---- */

static int start_continuous_time(Instance *self) {
    double *slots = self->state->slots;
    slots[SLOT_OF(start_time)] = slots[SLOT_OF(completed_time)] = self->state->time;
    WatchedInput *inputs = watched_inputs(self);
    for (WatchedInput *input = inputs; input < inputs + list_count(self, SLOT_OF(inputs)); input++)
        input->last = input->rest = value_of(self, input), input->is_at_rest = 1.0;
    self->evaluated = NOTHING;
    return exit_initialization(self);
}

static int set_time(Instance *self, double time) {
    double *slots = self->state->slots;
    if (!isfinite(time)) return refuse(self, "the time cannot be %g", time);
    if (time != self->state->time) self->evaluated = NOTHING;
    self->state->time = time;
    if (self->state->mode == STEPPING) slots[SLOT_OF(elapsed)] = time - slots[SLOT_OF(start_time)];
    return OK;
}

static int set_states(Instance *self, const double values[], size_t n) {
    if (!has_count(self, n, state_count(self), "continuous states")) return REFUSED;
    double *states = list_items(self->state->slots, SLOT_OF(states));
    if (!n || !memcmp(states, values, n * sizeof(double))) return OK;
    memcpy(states, values, n * sizeof(double));
    self->evaluated = NOTHING;
    return OK;
}

static int get_list(Instance *self, double *slots, size_t slot, double values[], size_t n) {
    if (!has_count(self, n, state_count(self), "continuous states")) return REFUSED;
    if (n) memcpy(values, list_items(slots, slot), n * sizeof(double));
    return OK;
}

static int get_states(Instance *self, double values[], size_t n) {
    if (initialize_if_stale(self) != OK) return REFUSED;
    return get_list(self, self->state->slots, SLOT_OF(states), values, n);
}

static int get_nominals(Instance *self, double values[], size_t n) {
    return get_list(self, self->state->slots, SLOT_OF(nominals), values, n);
}

static void ask_for(Instance *self, int wanted) {
    const int64_t wants_outputs = wanted == RATES_AND_OUTPUTS;
    memcpy(self->state->slots + SLOT_OF(wants_outputs), &wants_outputs, sizeof wants_outputs);
}

static int evaluate(Instance *self, int wanted) {
    if (initialize_if_stale(self) != OK) return REFUSED;
    if (self->evaluated >= wanted) return OK;
    ask_for(self, wanted);
    const int status = derive(self, NULL, 0, NULL, 0.0);
    if (status == OK) self->evaluated = wanted;
    return status;
}

static int get_rates(Instance *self, double values[], size_t n) {
    const int status = evaluate(self, RATES);
    return status == OK ? get_list(self, self->copy, SLOT_OF(rates), values, n) : status;
}

/* How much must be evaluated for these variables, which are known to exist. */
static int needed_for(const Instance *self, const uint32_t references[], size_t n) {
    const size_t after_indicators = SLOT_OF(inputs) + (size_t)list_head(self->state->slots, SLOT_OF(inputs)).distance;
    int needed = NOTHING;
    for (size_t i = 0; i < n; i++) {
        const Variable *v = self->resource.variables + references[i];
        if (v->role == CALCULATED && v->slot >= after_indicators) return RATES_AND_OUTPUTS;
        if (v->role == DERIVED) needed = RATES;
    }
    return needed;
}

/* Until the start the outputs are those of the search for equilibrium, with which FMUs lead each other there. */
static int get_continuous_values(Instance *self, const uint32_t references[], size_t n, double values[]) {
    if (!(self->state->mode & (STEPPING | TERMINATED))) return get_values(self, references, n, values);
    if (known_references(self, references, n) != OK) return REFUSED;
    update_indicator(self);
    const int status = evaluate(self, needed_for(self, references, n));
    for (size_t i = 0; i < n && status == OK; i++) {
        const Variable *v = self->resource.variables + references[i];
        values[i] = (needed_for(self, references + i, 1) ? self->copy : self->state->slots)[v->slot];
    }
    return status;
}

static int continuous_directional_derivative(Instance *self, const uint32_t unknown[], size_t unknowns,
                                             const uint32_t known[], size_t knowns, const double seed[],
                                             double result[]) {
    if (known_references(self, unknown, unknowns) != OK) return REFUSED;
    ask_for(self, needed_for(self, unknown, unknowns));
    return directional_derivative(self, unknown, unknowns, known, knowns, seed, result);
}

/* The FMI functions that both interfaces have call these in place of those of instance.h. */
#define exit_initialization start_continuous_time
#define get_values get_continuous_values
#define directional_derivative continuous_directional_derivative

#endif
