/* An importer as a real-time target has one: the C sources of FMUs for FMI 3.0 are linked into it.
 *
 *   host STEPS STEP TOKEN VARIABLES [TOKEN VARIABLES]...
 *
 * The macro FMUS(EACH) lists their identifiers. For each it prints all variables at the start and after each step,
 * and then the bytes of stack, of memory taken at instantiation, and of memory taken later.
 * The FMUs are compiled with -Dmalloc=counted_malloc -Dcalloc=counted_calloc -Dfree=counted_free.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "fmi3FunctionTypes.h"

enum { PAINTED = 1 << 20, PAINT = 0xA5, MOST_VARIABLES = 4000, MOST_STEPS = 200 };

static uint64_t heap[1 << 20];
static size_t taken;

void *counted_malloc(size_t size) {
    void *block = (char *)heap + taken;
    taken += (size + 7) / 8 * 8;
    return taken <= sizeof heap ? block : NULL;
}

void *counted_calloc(size_t count, size_t size) { return counted_malloc(count * size); }
void counted_free(void *block) {}

/* Paints the stack below its caller, or tells how much of that has been written over since. */
static __attribute__((noinline)) size_t stack_depth(int paints) {
    unsigned char area[PAINTED];
    volatile unsigned char *volatile bytes = area;
    size_t untouched = 0;
    for (size_t i = 0; paints && i < PAINTED; i++) bytes[i] = PAINT;
    while (untouched < PAINTED && bytes[untouched] == PAINT) untouched++;
    return PAINTED - untouched;
}

static void logger(fmi3InstanceEnvironment environment, fmi3Status status, fmi3String category, fmi3String message) {
    fprintf(stderr, "%s\n", message);
}

typedef struct {
    fmi3InstantiateCoSimulationTYPE *instantiate;
    fmi3EnterInitializationModeTYPE *enter;
    fmi3ExitInitializationModeTYPE *exit;
    fmi3DoStepTYPE *step;
    fmi3GetFloat64TYPE *get;
} Functions;

#define DECLARE(name)                                                   \
    fmi3InstantiateCoSimulationTYPE name##_fmi3InstantiateCoSimulation; \
    fmi3EnterInitializationModeTYPE name##_fmi3EnterInitializationMode; \
    fmi3ExitInitializationModeTYPE name##_fmi3ExitInitializationMode;   \
    fmi3DoStepTYPE name##_fmi3DoStep;                                   \
    fmi3GetFloat64TYPE name##_fmi3GetFloat64;
#define LIST(name)                                                                                               \
    {name##_fmi3InstantiateCoSimulation, name##_fmi3EnterInitializationMode, name##_fmi3ExitInitializationMode, \
     name##_fmi3DoStep, name##_fmi3GetFloat64},

FMUS(DECLARE)
static const Functions fmus[] = {FMUS(LIST)};

static void run(const Functions *fmu, int steps, double step, const char *token, size_t count) {
    static fmi3ValueReference references[MOST_VARIABLES];
    static double values[MOST_STEPS + 1][MOST_VARIABLES];
    const size_t before = taken;
    fmi3Boolean event, ends, is_early;
    double reached;
    if (steps > MOST_STEPS || count > MOST_VARIABLES) exit(2);
    for (size_t i = 0; i < count; i++) references[i] = (fmi3ValueReference)i;
    stack_depth(1);
    fmi3Instance c = fmu->instantiate("linked", token, NULL, 0, 0, 0, 0, NULL, 0, NULL, logger, NULL);
    const size_t instantiated = taken;
    if (!c || fmu->enter(c, 0, 0.0, 0.0, 0, 0.0) || fmu->exit(c)) exit(3);
    for (int k = 0; k <= steps; k++) {
        if (k && fmu->step(c, (k - 1) * step, step, 1, &event, &ends, &is_early, &reached)) exit(4);
        if (fmu->get(c, references, count, values[k], count)) exit(5);
    }
    const size_t depth = stack_depth(0);
    for (int k = 0; k <= steps; k++)
        for (size_t i = 0; i < count; i++) printf("%.17g%c", values[k][i], i + 1 < count ? ' ' : '\n');
    printf("%zu %zu %zu\n", depth, instantiated - before, taken - instantiated);
}

int main(int argc, char **argv) {
    const int count = sizeof fmus / sizeof *fmus;
    if (argc != 3 + 2 * count) return 1;
    for (int i = 0; i < count; i++) run(fmus + i, atoi(argv[1]), atof(argv[2]), argv[3 + 2 * i], atoi(argv[4 + 2 * i]));
    return 0;
}
