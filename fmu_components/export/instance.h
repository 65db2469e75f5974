/* An instance of any component, whichever the version of FMI.
 *
 * The kernels see two blocks of doubles: the constant model and the mutable state. Both, and the table that maps
 * value references to slots, come from the resource. Instances share the constant part, and nothing else.
 *
 * The file that includes this one defines `send_to_logger`, and for messages the macros FMI and REAL_TYPE.
 */
#ifndef JOUNCE_INSTANCE_H
#define JOUNCE_INSTANCE_H

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels.h"
#include "model_file.h"
#include "suppliers.h"

DECLARE_COMPONENT(KERNELS)

enum { MAX_SUBSTEPS = 100000000 };
enum { OK, WARNING, DISCARD, REFUSED }; /* the statuses, as every version of FMI numbers them */
#ifdef MODEL_EXCHANGE
#define CANNOT_DERIVE DISCARD /* the solver may try a shorter step */
#else
#define CANNOT_DERIVE REFUSED
#endif
enum Mode { INSTANTIATED = 1, INITIALIZING = 2, STEPPING = 4, TERMINATED = 8, FAILED = 16, ANY_MODE = 31 };

/* All that changes. An FMU state is a copy of this. */
typedef struct {
    uint32_t checksum, source; /* of a serialized state, and of the resource it belongs to */
    int32_t mode, stale;       /* stale: a value was set since the last initialize */
    int32_t has_warned;
    uint32_t supplier_bytes; /* in a saved state, of the suppliers' states that follow it */
    double time;
    double slots[]; /* and after them the fallbacks' times */
} State;

typedef void Logger(void);

/* The value references of the last get or set, and their slots. A master passes the same ones at each step. */
typedef struct {
    size_t count, capacity;
    uint32_t *references, *slots;
} Recent;

typedef struct {
    char *name;
    Logger *logger;
    void *environment;
    Resource resource;
    Fallbacks fallbacks;
    Suppliers *suppliers;
    State *state;
    size_t state_bytes;
    double *copy; /* of the state's slots and times, for the derive kernel; then what the fallbacks replaced */
    Recent gets, sets;
    int evaluated; /* for model_exchange.h: how much of the copy holds for the present state */
} Instance;

/* ---- Errors ---- */

static void send_to_logger(const Instance *self, int status, const char *category, const char *message);

static void report(const void *instance, int status, const char *message) {
    const Instance *self = instance;
    const char *category = status == WARNING ? "logStatusWarning" : status == DISCARD ? "logStatusDiscard" : "logStatusError";
    if (self->logger) send_to_logger(self, status, category, message);
}

static int refuse(const Instance *self, const char *format, ...) {
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    report(self, REFUSED, message);
    return REFUSED;
}

static int allowed(const Instance *self, int modes, const char *function) {
    if (!self) return 0;
    int mode = self->state->mode;
    if (mode & modes) return 1;
    refuse(self, "%s may not be called %s", function,
           mode == INSTANTIATED   ? "before " FMI "EnterInitializationMode"
           : mode == INITIALIZING ? "in initialization mode"
           : mode == TERMINATED   ? "after " FMI "Terminate"
           : mode == FAILED       ? "after a failed step"
                                  : "after " FMI "ExitInitializationMode");
    return 0;
}

#define REQUIRE(modes)  \
    Instance *self = c; \
    if (!allowed(self, modes, __func__)) return (int)REFUSED

#define NOT_NULL(condition) \
    if (!(condition)) return refuse(self, "%s was given a null pointer", __func__)

static inline int unsupported(const Instance *self, const char *function) {
    return self ? refuse(self, "%s is not supported", function) : REFUSED;
}

static int only_real(const Instance *self, size_t n, const char *function) {
    if (!self) return REFUSED;
    return n ? refuse(self, "%s has nothing to act on: all variables of this FMU are " REAL_TYPE, function) : OK;
}

static const char *cause_of(const Instance *self, int64_t status) {
    const Resource *r = &self->resource;
    for (size_t i = 0; i < r->header->failure_count; i++)
        if (r->failures[i].status == status) return r->texts + r->failures[i].text;
    return NULL;
}

static int kernel_failed(Instance *self, int64_t status) {
    self->state->mode = FAILED;
    if (cause_of(self, status)) return refuse(self, "%s", cause_of(self, status));
    return refuse(self, "the kernel failed with status %lld", (long long)status);
}

/* ---- Life cycle ---- */

static int reset(Instance *self) {
    if (!self) return REFUSED;
    const Header *h = self->resource.header;
    self->evaluated = 0;
    *self->state = (State){.source = h->checksum, .mode = INSTANTIATED, .stale = 1};
    memcpy(self->state->slots, self->resource.start, h->state_slots * sizeof(double));
    memset(self->fallbacks.times, 0, self->fallbacks.count * sizeof(double));
    link_suppliers(self->suppliers, self->state->slots);
    if (!renew_suppliers(self->suppliers)) return OK;
    self->state->mode = TERMINATED;
    return REFUSED;
}

static void free_instance(Instance *self) {
    if (!self) return;
    close_suppliers(self->suppliers);
    release_model(self->resource.header);
    free(self->state);
    free(self->copy);
    free(self->gets.references);
    free(self->sets.references);
    free(self);
}

/* For as many references as there are variables of this role. Returns whether the memory sufficed. */
static int make_room(Recent *recent, const Resource *r, uint32_t role) {
    for (size_t i = 0; i < r->header->variable_count; i++) recent->capacity += r->variables[i].role == role;
    recent->references = malloc((2 * recent->capacity + 1) * sizeof(uint32_t));
    if (recent->references) recent->slots = recent->references + recent->capacity;
    return recent->references != NULL;
}

static int load(Instance *self, const char *location, const char *guid) {
    char cause[MESSAGE_BYTES];
    const Header *h = acquire_model(location, guid, cause);
    if (!h) return refuse(self, "%s", cause);
    self->resource = sections_of(h);
    self->state_bytes = sizeof(State) + (h->state_slots + h->fallback_count) * sizeof(double);
    self->state = malloc(self->state_bytes);
    self->copy = malloc(self->state_bytes + h->fallback_count * sizeof(double));
    const int has_room = make_room(&self->gets, &self->resource, CALCULATED) && make_room(&self->sets, &self->resource, INPUT);
    if (!self->state || !self->copy || !has_room) return refuse(self, "out of memory");
    self->fallbacks.rules = self->resource.fallbacks;
    self->fallbacks.count = h->fallback_count;
    self->fallbacks.times = self->state->slots + h->state_slots;
    self->fallbacks.replaced = self->copy + h->state_slots + h->fallback_count;
    if (open_suppliers(&self->suppliers, self->resource.model, location, report, self)) return REFUSED;
    return reset(self);
}

/* With an `objection` to what the importer asks for, this only logs that. */
static Instance *instantiate(const char *name, const char *guid, const char *location, Logger *logger,
                             void *environment, const char *objection) {
    if (!name) name = "";
    Instance *self = calloc(1, sizeof *self + strlen(name) + 1);
    if (!self) return NULL;
    self->name = strcpy((char *)(self + 1), name);
    self->logger = logger, self->environment = environment;
    if ((objection ? refuse(self, "%s", objection) : load(self, location, guid)) == OK) return self;
    free_instance(self);
    return NULL;
}

static int initialize_if_stale(Instance *self) {
    State *state = self->state;
    if (state->mode != INITIALIZING || !state->stale) return OK;
    int64_t status = -1;
    void *exception;
    state->stale = self->evaluated = 0;
    begin_fallbacks(&self->fallbacks, state->slots, 0.0);
    const int has_failed = KERNEL(KERNELS, initialize)(&status, &exception, state->slots, self->resource.model) || status;
    end_fallbacks(&self->fallbacks, state->slots);
    memset(self->fallbacks.times, 0, self->fallbacks.count * sizeof(double)); /* a start value is not a connection */
    return has_failed ? kernel_failed(self, status) : OK;
}

static int exit_initialization(Instance *self) {
    if (initialize_if_stale(self) != OK) return REFUSED;
    self->state->mode = STEPPING;
    if (!self->suppliers) return OK;
    if (start_suppliers(self->suppliers)) {
        self->state->mode = FAILED;
        return REFUSED;
    }
    int64_t status = -1;
    void *exception;
    const int has_raised = KERNEL(KERNELS, step)(&status, &exception, self->state->slots, self->resource.model, 0.0);
    return has_raised || status ? kernel_failed(self, status) : OK;
}

static int terminate(Instance *self) {
    const int has_failed = self->state->mode == FAILED;
    self->state->mode = TERMINATED;
    return !has_failed && terminate_suppliers(self->suppliers) ? REFUSED : OK;
}

/* ---- Stepping ---- */

static void warn_once(Instance *self, const Fallback *fallback) {
    if (!fallback || self->state->has_warned) return;
    char message[MESSAGE_BYTES];
    self->state->has_warned = 1;
    const char *name = self->resource.texts + self->resource.variables[fallback->variable].name;
    const char *outcome = "so it and other such inputs are taken to be unconnected, and act as if nothing were there";
    if (fallback->only_warns) outcome = "although an answer is due, so it seems to be unconnected. Nothing takes its place";
    snprintf(message, sizeof message, "%s has only ever been %g, %s. To mean that value from the start, add 1e-9", name,
             fallback->idle, outcome);
    report(self, WARNING, message);
}

/* An importer may keep its time in single precision, or add up its steps. */
static int is_now(const Instance *self, double time, double step) {
    return fabs(time - self->state->time) <= 2.0 * FLT_EPSILON * fabs(self->state->time) + 0.01 * step;
}

/* How many of the kernel's steps make up a communication step. 0 if it cannot be taken. */
static inline double parts_of(const Instance *self, double step) {
    const double max_step = self->resource.header->max_step;
    const double parts = step > max_step ? ceil(step / max_step - 1e-6) : 1.0;
    return step > 0.0 && isfinite(step) && parts <= MAX_SUBSTEPS ? parts : 0.0;
}

static inline int do_step(Instance *self, double time, double step) {
    State *state = self->state;
    const double parts = parts_of(self, step);
    if (!parts) return refuse(self, "cannot take a communication step of %g s", step);
    if (!is_now(self, time, step))
        return refuse(self, "a step cannot begin at %.9g s, since the FMU is at %.9g s", time, state->time);
    int64_t status = 0;
    int has_failed = 0;
    if (self->fallbacks.count) begin_fallbacks(&self->fallbacks, state->slots, step);
    for (int part = 0; part < parts && !has_failed; part++) {
        void *exception;
        status = -1;
        has_failed = KERNEL(KERNELS, step)(&status, &exception, state->slots, self->resource.model, step / parts) || status;
    }
    if (self->fallbacks.count) warn_once(self, end_fallbacks(&self->fallbacks, state->slots));
    if (has_failed) return kernel_failed(self, status);
    state->time = time + step;
    return OK;
}

/* ---- The continuous model ---- */

static int known_references(const Instance *self, const uint32_t references[], size_t n) {
    for (size_t i = 0; i < n; i++)
        if (references[i] >= self->resource.header->variable_count)
            return refuse(self, "no variable has value reference %u", (unsigned)references[i]);
    return OK;
}

/* Runs the derive kernel on a copy of the state, in which the known variables have moved by `size` times `seed`. */
static int derive(Instance *self, const uint32_t known[], size_t n, const double seed[], double size) {
    const Resource *r = &self->resource;
    int64_t status = -1;
    void *exception;
    Fallbacks fallbacks = self->fallbacks;
    fallbacks.times = self->copy + r->header->state_slots;
    self->evaluated = 0;
    memcpy(self->copy, self->state->slots, (r->header->state_slots + fallbacks.count) * sizeof(double));
    begin_fallbacks(&fallbacks, self->copy, 0.0);
    for (size_t i = 0; i < n; i++) self->copy[r->variables[known[i]].slot] += size * seed[i];
    if (!KERNEL(KERNELS, derive)(&status, &exception, self->copy, r->model) && !status) return OK;
    const char *cause = cause_of(self, status);
    report(self, CANNOT_DERIVE, cause ? cause : "the derivatives cannot be evaluated here");
    return CANNOT_DERIVE;
}

/* The derivatives of the continuous model, whose outputs follow their inputs at once. The central differences are of
 * fourth order, because with stiff joints the error of second order passes for a real stiffness. */
static int directional_derivative(Instance *self, const uint32_t unknown[], size_t unknowns, const uint32_t known[],
                                  size_t knowns, const double seed[], double result[]) {
    const Variable *variables = self->resource.variables;
    if (initialize_if_stale(self) != OK) return REFUSED;
    if (known_references(self, unknown, unknowns) || known_references(self, known, knowns)) return REFUSED;
    double largest = 1e-150;
    for (size_t i = 0; i < knowns; i++)
        largest = fmax(largest, fabs(seed[i]) / fmax(1.0, fabs(self->state->slots[variables[known[i]].slot])));
    const double size = 1e-7 / largest;
    const double steps[] = {1.0, -1.0, 2.0, -2.0};
    for (int k = 0; k < 4; k++) {
        if (derive(self, known, knowns, seed, steps[k] * size)) return CANNOT_DERIVE;
        for (size_t i = 0; i < unknowns; i++) {
            const double value = self->copy[variables[unknown[i]].slot];
            result[i] = k == 0 ? value : k == 1 ? 8.0 * (result[i] - value) : result[i] + (k == 2 ? -value : value);
        }
    }
    for (size_t i = 0; i < unknowns; i++) result[i] /= 12.0 * size;
    return OK;
}

/* ---- Variables: all are doubles ---- */

static inline int is_recent(const Recent *recent, const uint32_t references[], size_t n) {
    uint32_t difference = 0;
    if (n != recent->count) return 0;
    for (size_t i = 0; i < n; i++) difference |= references[i] ^ recent->references[i];
    return !difference;
}

/* Only if all are variables of this role, which it returns. */
static int remember(Recent *recent, const Resource *r, const uint32_t references[], size_t n, uint32_t role) {
    if (n > recent->capacity) return 0;
    for (size_t i = 0; i < n; i++)
        if (references[i] >= r->header->variable_count || r->variables[references[i]].role != role) return 0;
    for (size_t i = 0; i < n; i++) {
        recent->references[i] = references[i];
        recent->slots[i] = r->variables[references[i]].slot;
    }
    recent->count = n;
    return 1;
}

static int get_values(Instance *self, const uint32_t references[], size_t n, double values[]) {
    if (initialize_if_stale(self) != OK) return REFUSED;
    const size_t count = self->resource.header->variable_count;
    const Variable *variables = self->resource.variables;
    const double *slots = self->state->slots;
    if (is_recent(&self->gets, references, n) || remember(&self->gets, &self->resource, references, n, CALCULATED)) {
        const uint32_t *from = self->gets.slots;
        for (size_t i = 0; i < n; i++) values[i] = slots[from[i]];
        return OK;
    }
    int derived = 0;
    for (size_t i = 0; i < n; i++) {
        if (references[i] >= count) return known_references(self, references, n);
        const Variable *v = variables + references[i];
        if (v->role != DERIVED) values[i] = slots[v->slot];
        else if (derived++ || derive(self, NULL, 0, NULL, 0.0) == OK) values[i] = self->copy[v->slot];
        else return REFUSED;
    }
    return OK;
}

static int refuse_value(const Instance *self, const Variable *v, double value) {
    const char *name = self->resource.texts + v->name;
    if (v->role >= CALCULATED) return refuse(self, "%s is calculated and cannot be set", name);
    if (!isfinite(value)) return refuse(self, "%s cannot be %g", name, value);
    if (value < v->minimum) return refuse(self, "%s = %g is below its minimum %g", name, value, v->minimum);
    if (value > v->maximum) return refuse(self, "%s = %g is above its maximum %g", name, value, v->maximum);
    return refuse(self, "%s is fixed once initialization has ended", name);
}

static int set_values(Instance *self, const uint32_t references[], size_t n, const double values[]) {
    const size_t count = self->resource.header->variable_count;
    const Variable *variables = self->resource.variables;
    const int has_started = !(self->state->mode & (INSTANTIATED | INITIALIZING));
    double *slots = self->state->slots;
    self->state->stale = 1;
    self->evaluated = 0;
    size_t i = 0;
    if (is_recent(&self->sets, references, n) || remember(&self->sets, &self->resource, references, n, INPUT)) {
        const uint32_t *to = self->sets.slots;
        for (; i < n && fabs(values[i]) <= DBL_MAX; i++) slots[to[i]] = values[i]; /* an input takes any finite value */
    }
    for (; i < n; i++) {
        if (references[i] >= count) return known_references(self, references, n);
        const Variable *v = variables + references[i];
        const double value = values[i];
        /* Some importers send every parameter again, so a fixed one may be set to the value it has. */
        const int settable = v->role == INPUT || v->role == TUNABLE ||
                             (v->role == FIXED && (!has_started || value == slots[v->slot]));
        if (!(settable && value >= v->minimum && value <= v->maximum)) return refuse_value(self, v, value);
        slots[v->slot] = value;
    }
    return OK;
}

/* ---- Saving and restoring ---- */

static size_t saved_bytes(const Instance *self, const State *saved) {
    return self->state_bytes + (saved ? (size_t)saved->supplier_bytes : 0);
}

static int copy_state(Instance *self, const void *from, size_t size, void **to) {
    if (!*to && !(*to = malloc(size))) return refuse(self, "out of memory");
    memcpy(*to, from, size);
    return OK;
}

static int save_state(Instance *self, void **saved) {
    size_t size = self->state_bytes;
    if (copy_state(self, self->state, size, saved) != OK) return REFUSED;
    link_suppliers(NULL, ((State *)*saved)->slots);
    if (save_suppliers(self->suppliers, saved, &size)) return REFUSED;
    if ((uint64_t)(size - self->state_bytes) >> 32) return refuse(self, "the suppliers' states exceed 4 GB");
    ((State *)*saved)->supplier_bytes = (uint32_t)(size - self->state_bytes);
    return OK;
}

static int restore_state(Instance *self, const State *saved) {
    if (!saved || saved->source != self->resource.header->checksum)
        return refuse(self, "the state is missing or belongs to another FMU");
    if (restore_suppliers(self->suppliers, (const unsigned char *)saved + self->state_bytes, saved->supplier_bytes))
        return REFUSED;
    memcpy(self->state, saved, self->state_bytes);
    self->state->supplier_bytes = 0;
    link_suppliers(self->suppliers, self->state->slots);
    self->evaluated = 0;
    return OK;
}

static int free_state(Instance *self, void **saved) {
    if (saved) free(*saved), *saved = NULL;
    return OK;
}

static int serialized_size(const Instance *self, const State *saved, size_t *size) {
    *size = saved_bytes(self, saved);
    return OK;
}

static int serialize_state(const Instance *self, const State *saved, unsigned char bytes[], size_t size) {
    const size_t needed = saved_bytes(self, saved);
    if (!saved || !bytes || size < needed) return refuse(self, "serializing needs a state and room for it");
    memcpy(bytes, saved, needed);
    uint32_t checksum = adler32(bytes + 4, needed - 4);
    memcpy(bytes, &checksum, 4);
    return OK;
}

static int deserialize_state(Instance *self, const unsigned char bytes[], size_t size, void **saved) {
    const Header *h = self->resource.header;
    State head = {0};
    if (size >= self->state_bytes) memcpy(&head, bytes, sizeof head);
    const int has_size = size >= self->state_bytes && size - self->state_bytes == head.supplier_bytes;
    if (!has_size || head.source != h->checksum || head.checksum != adler32(bytes + 4, size - 4))
        return refuse(self, "the serialized state is damaged or belongs to another FMU");
    *saved = NULL;
    if (copy_state(self, bytes, size, saved) != OK) return REFUSED;
    const int is_mode = head.mode > 0 && head.mode <= ANY_MODE && !(head.mode & (head.mode - 1));
    if (is_mode && has_shape(state_shape, ((State *)*saved)->slots, h->state_slots)) return OK;
    free_state(self, saved);
    return refuse(self, "the serialized state is damaged: its sizes or offsets do not fit");
}

#endif
