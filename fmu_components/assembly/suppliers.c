/* Suppliers' co-simulation FMUs inside an assembly, of FMI 1.0, 2.0 or 3.0. They get the calls of `jounce run`. */
#define _GNU_SOURCE
#include "suppliers.h"

#include <stdarg.h>

#include "binaries.h"
#include "foreign.h"

/* ---- The model data, as suppliers.py declares them ---- */

typedef struct {
    int64_t distance, count;
} List;

#define ITEMS(Type, list) ((const Type *)((const int64_t *)&(list) + (list).distance))
#define TEXT_OF(list) ITEMS(char, list)

enum { CONFIGURING, INSTANTIATED, INITIALIZING, STARTED };
enum { READING_OUTPUTS, INITIALIZATION_ITERATION, STEPPING };

typedef struct {
    int64_t mode;
    List function;
    int64_t reference, count, is_text;
    List values;
} StartValue;

typedef struct {
    List function;
    ForeignGroup group;
    int64_t is_fixed;
    List references;
} Call;

typedef struct {
    List name, folder, identifier, guid;
    int64_t version, initializes_once;
    double tolerance, start_time;
    List log_categories, start_values, inputs, outputs, parameters, parameter_starts;
} SupplierData;

/* ---- Instances ---- */

typedef struct {
    void (*log)(void *, const char *, int, const char *, const char *, ...);
    void *(*allocate)(size_t, size_t);
    void (*release)(void *);
    void *step_finished, *environment; /* FMI 1.0 lacks the last */
} Callbacks;

typedef struct {
    Suppliers *all;
    const SupplierData *data;
    void *binary, *instance;
    char *location;
    Callbacks callbacks;
    int mode, has_ended;
    ForeignStepper stepper;
    ForeignFunction *setters, *getters, *parameter_setters; /* one block */
    size_t input_count;
    double *sent, *last_inputs, *cells; /* one block. The first has the values that its parameters have now. */
} Supplier;

struct Suppliers {
    Reporter *report;
    const void *owner;
    int64_t count;
    Supplier each[];
};

typedef int Plain(void *);

static _Thread_local Supplier *called; /* of FMI 1.0, which hands no environment back to the logger */

/* A # is doubled, or the importer would take what follows for a variable of the FMU around. */
static void pass_on(const Supplier *self, int status, const char *text) {
    char message[2048];
    size_t length = (size_t)snprintf(message, sizeof message / 2, "%.500s: ", TEXT_OF(self->data->name));
    for (; *text && length < sizeof message - 2; text++) {
        if (*text == '#') message[length++] = '#';
        message[length++] = *text;
    }
    message[length] = 0;
    self->all->report(self->all->owner, status == FOREIGN_WARNING ? status : FOREIGN_ERROR, message);
}

static int fail(const Supplier *self, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pass_on(self, FOREIGN_ERROR, text);
    return FOREIGN_ERROR;
}

static void log_text(void *environment, int status, const char *category, const char *text) {
    if (environment && text && status >= FOREIGN_WARNING) pass_on(environment, status, text);
}

static void log_with(void *environment, int status, const char *format, va_list arguments) {
    if (!format || status < FOREIGN_WARNING) return;
    char text[1024];
    vsnprintf(text, sizeof text, format, arguments);
    log_text(environment, status, NULL, text);
}

static void log_format(void *environment, const char *name, int status, const char *category, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_with(environment, status, format, arguments);
    va_end(arguments);
}

static void log_for_slave(void *instance, const char *name, int status, const char *category, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_with(called, status, format, arguments);
    va_end(arguments);
}

/* Not inlined, since merely finding a thread's own variable takes memory that outlasts this library. */
__attribute__((noinline)) static void note_call(Supplier *self) { called = self; }

static Supplier *calling(Suppliers *all, int64_t number) {
    Supplier *self = all->each + number;
    if (self->data && self->data->version == 1) note_call(self);
    return self;
}

static ForeignFunction symbol(const Supplier *self, const char *name) {
    const ForeignFunction found = (ForeignFunction)find_symbol(self->binary, name);
    if (!found) fail(self, "its binary lacks %s", name);
    return found;
}

/* By a name such as "DoStep". */
static ForeignFunction function(const Supplier *self, const char *name) {
    char full[1024];
    if (self->data->version == 1) snprintf(full, sizeof full, "%s_fmi%s", TEXT_OF(self->data->identifier), name);
    else snprintf(full, sizeof full, "fmi%d%s", (int)self->data->version, name);
    return symbol(self, full);
}

static int checked(const Supplier *self, const char *name, int status) {
    return status > FOREIGN_WARNING ? fail(self, "%s failed", name) : 0;
}

/* Calls a function of the life cycle on the instance, with further arguments. True if that fails. */
#define CALL(name, Parameters, ...) \
    (!(found = function(self, name)) || checked(self, name, ((int(*) Parameters)found)(self->instance, ##__VA_ARGS__)))

static int call(const Supplier *self, const char *name) {
    ForeignFunction found;
    return CALL(name, (void *));
}

static int set_start_values(const Supplier *self, int mode) {
    const StartValue *value = ITEMS(StartValue, self->data->start_values);
    for (int64_t left = self->data->start_values.count; left; left--, value++) {
        if (value->mode != mode) continue;
        const ForeignGroup group = {self->data->version, 0, 0, 1, value->count};
        const ForeignFunction setter = symbol(self, TEXT_OF(value->function));
        const uint32_t reference = (uint32_t)value->reference;
        const char **texts = malloc(value->count * sizeof *texts), *text = TEXT_OF(value->values);
        for (int64_t i = 0; texts && value->is_text && i < value->count; i++, text += strlen(text) + 1) texts[i] = text;
        void *values = value->is_text ? (void *)texts : (void *)TEXT_OF(value->values);
        int status = FOREIGN_ERROR;
        if (setter && texts) status = foreign_transfer(setter, self->instance, &group, &reference, values);
        free(texts);
        if (checked(self, TEXT_OF(value->function), status)) return FOREIGN_ERROR;
    }
    return 0;
}

static void free_supplier(Supplier *self) {
    if (!self->instance) return;
    const ForeignFunction found = function(self, self->data->version == 1 ? "FreeSlaveInstance" : "FreeInstance");
    if (found) ((void (*)(void *))found)(self->instance);
    self->instance = NULL;
}

static void *new_instance(Supplier *self) {
    typedef struct { void *log, *allocate, *release, *step_finished; } Callbacks1;
    typedef void *Instantiate1(const char *, const char *, const char *, const char *, double, char, char, Callbacks1, char);
    typedef void *Instantiate2(const char *, int, const char *, const char *, const Callbacks *, int, int);
    typedef void *Instantiate3(const char *, const char *, const char *, bool, bool, bool, bool, const uint32_t *, size_t,
                               void *, void (*)(void *, int, const char *, const char *), void *);
    const char *const names[] = {"InstantiateSlave", "Instantiate", "InstantiateCoSimulation"};
    const char *name = TEXT_OF(self->data->name), *guid = TEXT_OF(self->data->guid);
    const ForeignFunction found = function(self, names[self->data->version - 1]);
    if (!found) return NULL;
    if (self->data->version == 1) {
        const Callbacks1 callbacks = {(void *)log_for_slave, (void *)calloc, (void *)free, NULL};
        return ((Instantiate1 *)found)(name, guid, self->location, "application/x-fmu-sharedlibrary", 0.0, 0, 0, callbacks, 1);
    }
    enum { CO_SIMULATION = 1 };
    self->callbacks = (Callbacks){log_format, calloc, free, NULL, self};
    if (self->data->version == 2) return ((Instantiate2 *)found)(name, CO_SIMULATION, guid, self->location, &self->callbacks, 0, 1);
    return ((Instantiate3 *)found)(name, guid, self->location, false, true, false, false, NULL, 0, self, log_text, NULL);
}

/* Logging is on, since many FMUs keep even their errors to themselves otherwise. All categories would slow a step. */
static void choose_log_categories(const Supplier *self) {
    typedef int SetDebugLogging(void *, int, size_t, const char *const *);
    enum { MOST = 64 };
    const List *given = ITEMS(List, self->data->log_categories);
    const int64_t count = self->data->log_categories.count;
    if (self->data->version == 1 || !count || count > MOST) return;
    const char *names[MOST];
    for (int64_t i = 0; i < count; i++) names[i] = TEXT_OF(given[i]);
    SetDebugLogging *set = (SetDebugLogging *)function(self, "SetDebugLogging");
    if (set) set(self->instance, 0, 0, NULL), set(self->instance, 1, (size_t)count, names);
}

static size_t sent_bytes(const Supplier *self) { return self->data->parameters.count * sizeof(double); }

static int renew(Supplier *self) {
    if (self->instance && self->mode == INSTANTIATED) return 0;
    free_supplier(self);
    self->mode = INSTANTIATED, self->has_ended = 0;
    memcpy(self->sent, ITEMS(double, self->data->parameter_starts), sent_bytes(self));
    if (!(self->instance = new_instance(self))) return fail(self, "it refused to be instantiated");
    choose_log_categories(self);
    return 0;
}

/* ---- Loading ---- */

static int resolve(const Supplier *self, const List *calls, ForeignFunction *functions, size_t *value_count) {
    *value_count = 0;
    for (int64_t i = 0; i < calls->count; i++) {
        const Call *each = ITEMS(Call, *calls) + i;
        if (!(functions[i] = symbol(self, TEXT_OF(each->function)))) return FOREIGN_ERROR;
        *value_count += (size_t)each->group.value_count;
    }
    return 0;
}

static int load(Supplier *self, const char *resources) {
    const SupplierData *data = self->data;
    char folder[MAX_PATH_BYTES + 256], cause[1024];
    snprintf(folder, sizeof folder - 16, "%s/%s", resources, TEXT_OF(data->folder));
    if (!(self->binary = load_binary(folder, TEXT_OF(data->identifier), cause, sizeof cause)))
        return fail(self, "its binary cannot be loaded: %s", cause);
    if (data->version > 1) strcat(folder, "/resources");
    self->location = data->version == 3 ? strdup(strcat(folder, separator)) : uri_of(folder);
    self->setters = calloc(data->inputs.count + data->outputs.count + data->parameters.count + 1, sizeof(ForeignFunction));
    if (!self->location || !self->setters) return fail(self, "out of memory");
    self->getters = self->setters + data->inputs.count;
    self->parameter_setters = self->getters + data->outputs.count;
    size_t output_count, parameter_count;
    if (resolve(self, &data->inputs, self->setters, &self->input_count) ||
        resolve(self, &data->outputs, self->getters, &output_count) ||
        resolve(self, &data->parameters, self->parameter_setters, &parameter_count))
        return FOREIGN_ERROR;
    self->sent = calloc(parameter_count + 2 * self->input_count + output_count + 1, sizeof(double));
    if (!self->sent) return fail(self, "out of memory");
    self->last_inputs = self->sent + parameter_count;
    self->cells = self->last_inputs + self->input_count;
    self->stepper = (ForeignStepper){data->version, function(self, "DoStep"), NULL, NULL};
    if (data->version != 2) return !self->stepper.do_step;
    self->stepper.get_boolean_status = function(self, "GetBooleanStatus");
    self->stepper.get_real_status = function(self, "GetRealStatus");
    return !self->stepper.do_step || !self->stepper.get_boolean_status || !self->stepper.get_real_status;
}

int open_suppliers(Suppliers **opened, const double *model, const char *location, Reporter *report, const void *owner) {
    const List *list = (const List *)model; /* the first field of the assembly's data */
    char resources[MAX_PATH_BYTES];
    Suppliers *all = *opened = calloc(1, sizeof *all + list->count * sizeof(Supplier));
    if (!all || !find_resources(location, resources)) {
        report(owner, FOREIGN_ERROR, all ? "the folder of the resources cannot be found" : "out of memory");
        return FOREIGN_ERROR;
    }
    all->report = report, all->owner = owner, all->count = list->count;
    for (int64_t i = 0; i < all->count; i++) {
        all->each[i] = (Supplier){.all = all, .data = ITEMS(SupplierData, *list) + i};
        if (load(calling(all, i), resources)) return FOREIGN_ERROR;
    }
    return 0;
}

void close_suppliers(Suppliers *all) {
    for (int64_t i = 0; all && i < all->count; i++) free_supplier(calling(all, i));
    for (int64_t i = 0; all && i < all->count; i++) {
        Supplier *self = all->each + i;
        if (self->binary) close_binary(self->binary);
        free(self->location), free(self->setters), free(self->sent);
    }
    free(all);
}

void link_suppliers(Suppliers *all, double *slots) {
    const int64_t address = (int64_t)(intptr_t)all;
    memcpy(slots, &address, sizeof address); /* the first field of the assembly */
}

/* ---- Exchanges ---- */

/* Only those that differ, so that an FMU may work out the others' defaults as it does in a run. */
static int send_parameters(const Supplier *self, const double *wanted) {
    const Call *calls = ITEMS(Call, self->data->parameters);
    for (int64_t i = 0; i < self->data->parameters.count; i++) {
        if (wanted[i] == self->sent[i]) continue;
        const int status = foreign_set(self->parameter_setters[i], self->instance, &calls[i].group,
                                       ITEMS(uint32_t, calls[i].references), wanted + i, self->cells);
        if (checked(self, TEXT_OF(calls[i].function), status)) return FOREIGN_ERROR;
        self->sent[i] = wanted[i];
    }
    return 0;
}

static int send_inputs(const Supplier *self, const double *values, int is_initializing) {
    const Call *calls = ITEMS(Call, self->data->inputs);
    for (int64_t i = 0; i < self->data->inputs.count; values += calls[i++].group.value_count) {
        if (calls[i].is_fixed && !is_initializing) continue;
        const uint32_t *references = ITEMS(uint32_t, calls[i].references);
        const int status = foreign_set(self->setters[i], self->instance, &calls[i].group, references, values, self->cells);
        if (status > FOREIGN_WARNING) return status;
    }
    return 0;
}

static int configure(const Supplier *self) {
    const StartValue *values = ITEMS(StartValue, self->data->start_values);
    if (!self->data->start_values.count || values[0].mode != CONFIGURING) return 0;
    return call(self, "EnterConfigurationMode") || set_start_values(self, CONFIGURING) || call(self, "ExitConfigurationMode");
}

static int enter_initialization(Supplier *self, const double *parameters) {
    const double tolerance = self->data->tolerance, start = self->data->start_time;
    ForeignFunction found;
    self->mode = INITIALIZING;
    if (configure(self) || set_start_values(self, INSTANTIATED) || (parameters && send_parameters(self, parameters)))
        return FOREIGN_ERROR;
    const bool is_told = tolerance > 0.0;
    int has_failed;
    if (self->data->version == 2)
        has_failed = CALL("SetupExperiment", (void *, int, double, double, int, double), is_told, tolerance, start, 0, 0.0) ||
                     call(self, "EnterInitializationMode");
    else
        has_failed = CALL("EnterInitializationMode", (void *, bool, double, double, bool, double), is_told, tolerance,
                          start, false, 0.0);
    return has_failed || set_start_values(self, INITIALIZING) ? FOREIGN_ERROR : 0;
}

/* FMI 1.0 has no initialization mode, so other inputs take another instance, where the FMU allows that. */
static int initialize_slave(Supplier *self, int stage, const double *parameters, const double *inputs) {
    const SupplierData *data = self->data;
    const size_t input_bytes = self->input_count * sizeof(double);
    const int has_inputs = stage == INITIALIZATION_ITERATION;
    ForeignFunction found;
    if (self->mode == STARTED && has_inputs && !memcmp(inputs, self->last_inputs, input_bytes)) return 0;
    if (self->mode == STARTED && data->initializes_once)
        return has_inputs ? send_inputs(self, inputs, 0) : send_parameters(self, parameters);
    if (data->initializes_once && !has_inputs && input_bytes) return 0; /* its one initialization waits for its inputs */
    if (self->mode == STARTED && (call(self, "TerminateSlave") || renew(self))) return FOREIGN_ERROR;
    self->mode = STARTED;
    for (size_t i = 0; i < self->input_count; i++) self->last_inputs[i] = has_inputs ? inputs[i] : NAN;
    if (set_start_values(self, INSTANTIATED) || set_start_values(self, INITIALIZING) ||
        send_parameters(self, parameters) || (has_inputs && send_inputs(self, inputs, 1)))
        return FOREIGN_ERROR;
    return CALL("InitializeSlave", (void *, double, char, double), data->start_time, 0, 0.0) ? FOREIGN_ERROR : 0;
}

static int step(Supplier *self, double time, double length, int64_t substeps) {
    for (int64_t substep = 0; substep < substeps; substep++) {
        double end;
        const int status = foreign_step(&self->stepper, self->instance, time + substep * length, length, &end);
        self->has_ended = status == FOREIGN_ENDED;
        if (status > FOREIGN_WARNING) return self->has_ended ? 0 : status;
    }
    return 0;
}

int64_t exchange_with_supplier(int64_t address, int64_t number, int64_t stage, const double *parameters, const double *inputs,
                               double time, double length, int64_t substeps) {
    Supplier *self = calling((Suppliers *)(intptr_t)address, number);
    if (self->has_ended) return 0;
    if (stage != STEPPING && self->data->version == 1) return initialize_slave(self, (int)stage, parameters, inputs);
    int status = self->mode == INSTANTIATED ? enter_initialization(self, parameters) : send_parameters(self, parameters);
    if (!status && stage != READING_OUTPUTS) status = send_inputs(self, inputs, stage != STEPPING);
    return status || stage != STEPPING ? status : step(self, time, length, substeps);
}

int64_t read_supplier(int64_t address, int64_t number, double *bus, int64_t first) {
    const Supplier *self = calling((Suppliers *)(intptr_t)address, number);
    const Call *calls = ITEMS(Call, self->data->outputs);
    if (self->mode == INSTANTIATED) return 0;
    for (int64_t i = 0; i < self->data->outputs.count; first += calls[i++].group.value_count) {
        const uint32_t *references = ITEMS(uint32_t, calls[i].references);
        const int status = foreign_get(self->getters[i], self->instance, &calls[i].group, references, bus + first, self->cells);
        if (status > FOREIGN_WARNING) return status;
    }
    return 0;
}

/* ---- Life cycle ---- */

int renew_suppliers(Suppliers *all) {
    for (int64_t i = 0; i < all->count; i++)
        if (renew(calling(all, i))) return FOREIGN_ERROR;
    return 0;
}

static int start(Supplier *self) {
    if (self->mode == INSTANTIATED && enter_initialization(self, NULL)) return FOREIGN_ERROR;
    if (self->mode == STARTED) return 0;
    self->mode = STARTED;
    return call(self, "ExitInitializationMode");
}

int start_suppliers(Suppliers *all) {
    for (int64_t i = 0; i < all->count; i++)
        if (start(calling(all, i))) return FOREIGN_ERROR;
    return 0;
}

int terminate_suppliers(Suppliers *all) {
    int has_failed = 0;
    for (int64_t i = 0; i < all->count; i++)
        has_failed |= call(calling(all, i), all->each[i].data->version == 1 ? "TerminateSlave" : "Terminate");
    return has_failed;
}

int have_suppliers_ended(const Suppliers *all) {
    for (int64_t i = 0; i < all->count; i++)
        if (all->each[i].has_ended) return 1;
    return 0;
}

/* ---- Saving and restoring. Each state is its parameters' values, its size, and then its bytes. ---- */

#define SPELT(in_2, in_3) (self->data->version == 2 ? in_2 : in_3)

static int append_state(const Supplier *self, void *state, void **block, size_t *size) {
    ForeignFunction found;
    size_t own = 0;
    if (CALL(SPELT("SerializedFMUstateSize", "SerializedFMUStateSize"), (void *, void *, size_t *), state, &own))
        return FOREIGN_ERROR;
    const size_t added = sent_bytes(self) + sizeof own + own;
    char *larger = realloc(*block, *size + added);
    if (!larger) return fail(self, "out of memory");
    char *bytes = larger + *size + sent_bytes(self) + sizeof own;
    memcpy(larger + *size, self->sent, sent_bytes(self));
    memcpy(bytes - sizeof own, &own, sizeof own);
    *block = larger, *size += added;
    return CALL(SPELT("SerializeFMUstate", "SerializeFMUState"), (void *, void *, char *, size_t), state, bytes, own);
}

static int forget_state(const Supplier *self, void *state) {
    ForeignFunction found;
    return state ? CALL(SPELT("FreeFMUstate", "FreeFMUState"), (void *, void **), &state) : 0;
}

int save_suppliers(Suppliers *all, void **block, size_t *size) {
    for (int64_t i = 0; i < all->count; i++) {
        const Supplier *self = calling(all, i);
        ForeignFunction found;
        void *state = NULL;
        if (self->data->version == 1) return fail(self, "FMI 1.0 has no saved states");
        if (self->mode != STARTED) return fail(self, "its state can be saved only once initialization has ended");
        const int has_failed =
            CALL(SPELT("GetFMUstate", "GetFMUState"), (void *, void **), &state) || append_state(self, state, block, size);
        if (forget_state(self, state) || has_failed) return FOREIGN_ERROR;
    }
    return 0;
}

int restore_suppliers(Suppliers *all, const unsigned char *bytes, size_t size) {
    for (int64_t i = 0; i < all->count; i++) {
        Supplier *self = calling(all, i);
        ForeignFunction found;
        void *state = NULL;
        const size_t head = sent_bytes(self) + sizeof(size_t);
        size_t own = 0;
        if (size >= head) memcpy(&own, bytes + sent_bytes(self), sizeof own);
        if (size < head || own > size - head) return fail(self, "its saved state is damaged");
        const char *deserialize = SPELT("DeSerializeFMUstate", "DeserializeFMUState");
        const int has_failed = start(self) ||
                               CALL(deserialize, (void *, const void *, size_t, void **), bytes + head, own, &state) ||
                               CALL(SPELT("SetFMUstate", "SetFMUState"), (void *, void *), state);
        if (forget_state(self, state) || has_failed) return FOREIGN_ERROR;
        memcpy(self->sent, bytes, sent_bytes(self));
        bytes += head + own, size -= head + own, self->has_ended = 0;
    }
    return 0;
}
