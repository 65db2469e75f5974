/* Co-simulation FMUs of FMI 1.0 that owe nothing to Jounce. other_versions.py describes them.
 *
 * Like generated code, they work out their outputs only when they are initialized and when they step. They are strict:
 * no get before initialization, no second one, and no parameter after it. The GUID chooses the model:
 * a lag that starts at rest for its input, the same with one instance in a process, or the tire of stranger.c.
 */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "fmi1Functions.h"

#ifdef _WIN32
#define FMI(type, name) __declspec(dllexport) type old_fmi##name
#else
#define FMI(type, name) __attribute__((visibility("default"))) type old_fmi##name
#endif

typedef struct {
    fmi1CallbackFunctions callbacks;
    int is_tire, is_initialized, whole[4];
    char flag[4];
    double time, r[8];
} Model;

enum { U, Y, GAIN, LAG, RESOURCE, FAIL_AT };
enum { HEIGHT, SPEED, SPIN, FX, FZ, MY };

#define REQUIRE(condition, cause) \
    if (!(condition)) return m->callbacks.logger(m, "old", fmi1Error, "", "%s at %g", cause, m->time), fmi1Error

static void evaluate(Model *m, double step) {
    double *r = m->r;
    if (m->is_tire) {
        const double radius = r[HEIGHT] / 1000.0, speed = r[SPEED] / 3.6;
        const double slip = (r[SPIN] * M_PI / 30.0 * radius - speed) / fmax(fabs(speed), 8.0);
        r[FZ] = fmax(200.0 * (0.313 - radius), 0.0);
        r[FX] = 0.8 * r[FZ] * tanh(10.0 * slip);
        r[MY] = -radius * r[FX];
        return;
    }
    r[Y] += (r[GAIN] * r[U] - r[Y]) * (1.0 - exp(-step / r[LAG]));
    m->whole[1] = m->whole[0] + m->whole[2], m->flag[2] = m->flag[0], m->flag[3] = m->flag[1];
}

FMI(fmi1Component, InstantiateSlave)(fmi1String name, fmi1String guid, fmi1String location, fmi1String mime, double timeout,
                                     char visible, char interactive, fmi1CallbackFunctions callbacks, char logging) {
    static int singles;
    if (!strcmp(guid, "single") && singles++) return NULL;
    Model *m = callbacks.allocateMemory(1, sizeof *m);
    m->callbacks = callbacks, m->is_tire = !strcmp(guid, "tire");
    if (m->is_tire) return m;
    m->r[GAIN] = 2.0, m->r[LAG] = 0.02, m->r[FAIL_AT] = 1e9, m->whole[2] = 1;
    char path[4096];
    snprintf(path, sizeof path, "%s/resources/number.txt", location + strlen("file://"));
    for (char *escape = path; (escape = strchr(escape, '%')); escape++) {
        sscanf(escape + 1, "%2hhx", (unsigned char *)escape);
        memmove(escape + 1, escape + 3, strlen(escape + 3) + 1);
    }
    FILE *file = fopen(path, "r");
    if (file && fscanf(file, "%lf", m->r + RESOURCE) == 1) fclose(file);
    return m;
}

FMI(fmi1Status, InitializeSlave)(Model *m, double start, char has_stop, double stop) {
    REQUIRE(!m->is_initialized++, "initialized twice");
    REQUIRE(m->is_tire || m->r[LAG] > 0.0, "#r3# must be positive");
    m->time = start;
    evaluate(m, INFINITY);
    return fmi1OK;
}

FMI(fmi1Status, DoStep)(Model *m, double time, double step, char is_new) {
    REQUIRE(m->is_initialized && is_new == fmi1True && fabs(time - m->time) < 1e-9, "a step out of turn");
    if (!m->is_tire && time >= m->r[FAIL_AT]) return fmi1Discard;
    m->time = time + step;
    evaluate(m, step);
    return fmi1OK;
}

#define ACCESS(Type, values, is_parameter)                                                                  \
    FMI(fmi1Status, Set##Type)(Model *m, const unsigned r[], size_t n, const fmi1##Type v[]) {              \
        for (size_t i = 0; i < n; i++) {                                                                    \
            REQUIRE(!m->is_initialized || !(is_parameter), "a parameter is set after initialization");      \
            m->values[r[i]] = v[i];                                                                         \
        }                                                                                                   \
        return fmi1OK;                                                                                      \
    }                                                                                                       \
    FMI(fmi1Status, Get##Type)(Model *m, const unsigned r[], size_t n, fmi1##Type v[]) {                    \
        REQUIRE(m->is_initialized, "get before initialization");                                            \
        for (size_t i = 0; i < n; i++) v[i] = m->values[r[i]];                                              \
        return fmi1OK;                                                                                      \
    }

ACCESS(Real, r, !m->is_tire && r[i] != U) ACCESS(Integer, whole, r[i] == 2) ACCESS(Boolean, flag, 0)

FMI(fmi1Status, TerminateSlave)(Model *m) {
    REQUIRE(m->is_initialized, "terminated before initialization");
    return fmi1OK;
}

FMI(void, FreeSlaveInstance)(Model *m) { m->callbacks.freeMemory(m); }
FMI(const char *, GetVersion)(void) { return "1.0"; }
FMI(const char *, GetTypesPlatform)(void) { return "standard32"; }

#define UNUSED(name) FMI(fmi1Status, name)(void) { return fmi1Error; }

UNUSED(SetDebugLogging) UNUSED(SetString) UNUSED(GetString) UNUSED(ResetSlave) UNUSED(SetRealInputDerivatives)
UNUSED(GetRealOutputDerivatives) UNUSED(CancelStep) UNUSED(GetStatus) UNUSED(GetRealStatus) UNUSED(GetIntegerStatus)
UNUSED(GetBooleanStatus) UNUSED(GetStringStatus)
