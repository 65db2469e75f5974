/* A plain C importer, for Linux and Windows. It reads the resource URI from its standard input, "-" meaning none.
 *
 *   host LIBRARY GUID run STEPS STEP REFERENCE...   print the values at the start and after each step
 *   host LIBRARY GUID cycle COUNT                   load, run and unload; print private pages and open files
 *   host LIBRARY GUID abuse INPUT OUTPUT            make wrong calls; print each status
 */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fmi2FunctionTypes.h"

#ifdef _WIN32
#include <windows.h>
#define OPEN(path) LoadLibraryA(path)
#define FIND(name) (void *)GetProcAddress(library, name)
#define CLOSE() FreeLibrary(library)
#else
#include <dirent.h>
#include <dlfcn.h>
#define OPEN(path) dlopen(path, RTLD_NOW)
#define FIND(name) dlsym(library, name)
#define CLOSE() dlclose(library)
#endif

#define FMI(name, ...) ((fmi2##name##TYPE *)FIND("fmi2" #name))(__VA_ARGS__)
#define MUST(name, ...) if (FMI(name, __VA_ARGS__) != fmi2OK) exit(4)
#define SHOW(name, ...) printf("status %d of %s\n", FMI(name, __VA_ARGS__), #name)

static void *library;
static char uri[4096];

static void logger(fmi2ComponentEnvironment e, fmi2String name, fmi2Status s, fmi2String c, fmi2String format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("log "), vprintf(format, arguments), printf("\n");
    va_end(arguments);
}

static fmi2Component load(char **argv) {
    static const fmi2CallbackFunctions callbacks = {logger, calloc, free, NULL, NULL};
    if (!(library = OPEN(argv[1]))) exit(2);
    fmi2Component c = FMI(Instantiate, "100%s", fmi2CoSimulation, argv[2], strcmp(uri, "-") ? uri : NULL, &callbacks, 0, 0);
    if (!c) CLOSE(), exit(3);
    return c;
}

static void start(fmi2Component c) {
    MUST(SetupExperiment, c, 0, 0.0, 0.0, 0, 0.0);
    MUST(EnterInitializationMode, c);
    MUST(ExitInitializationMode, c);
}

static void unload(fmi2Component c) {
    FMI(FreeInstance, c);
    CLOSE();
}

static void run(int argc, char **argv) {
    fmi2Component c = load(argv);
    const double step = atof(argv[5]);
    start(c);
    for (int k = 0; k <= atoi(argv[4]); k++) {
        if (k) MUST(DoStep, c, (k - 1) * step, step, 1);
        for (int i = 6; i < argc; i++) {
            const fmi2ValueReference reference = (fmi2ValueReference)atoi(argv[i]);
            double value;
            MUST(GetReal, c, &reference, 1, &value);
            printf("%.17g ", value);
        }
        printf("\n");
    }
    MUST(Terminate, c);
    unload(c);
}

static void print_usage(void) {
#ifndef _WIN32
    long pages = 0, shared = 0, files = 0;
    FILE *memory = fopen("/proc/self/statm", "r");
    if (fscanf(memory, "%*s %ld %ld", &pages, &shared) != 2) exit(5);
    fclose(memory);
    DIR *folder = opendir("/proc/self/fd");
    while (readdir(folder)) files++;
    closedir(folder);
    printf("%ld %ld\n", pages - shared, files);
#endif
}

static void cycle(char **argv) {
    for (int k = 1; k <= atoi(argv[4]); k++) {
        fmi2Component c = load(argv);
        fmi2FMUstate saved = NULL, copy = NULL;
        size_t size;
        start(c);
        MUST(DoStep, c, 0.0, 0.002, 1);
        MUST(GetFMUstate, c, &saved);
        MUST(SerializedFMUstateSize, c, saved, &size);
        fmi2Byte *bytes = malloc(size);
        MUST(SerializeFMUstate, c, saved, bytes, size);
        MUST(DeSerializeFMUstate, c, bytes, size, &copy);
        MUST(SetFMUstate, c, copy);
        MUST(DoStep, c, 0.002, 0.002, 1);
        MUST(FreeFMUstate, c, &saved);
        MUST(FreeFMUstate, c, &copy);
        free(bytes);
        MUST(Terminate, c);
        MUST(Reset, c);
        unload(c);
        if (k % 100 == 0) print_usage();
    }
}

static void abuse(char **argv) {
    fmi2Component c = load(argv);
    const fmi2ValueReference input = (fmi2ValueReference)atoi(argv[4]), output = (fmi2ValueReference)atoi(argv[5]);
    const fmi2ValueReference unknown = 0xffffffff;
    double value = 1.0, not_a_number = NAN, infinite = INFINITY;
    fmi2Integer whole = 0;
    fmi2FMUstate state = NULL;
    SHOW(DoStep, c, 0.0, 0.001, 1);
    SHOW(ExitInitializationMode, c);
    SHOW(Terminate, c);
    start(c);
    SHOW(EnterInitializationMode, c);
    SHOW(SetupExperiment, c, 0, 0.0, 0.0, 0, 0.0);
    SHOW(GetReal, c, &unknown, 1, &value);
    SHOW(SetReal, c, &unknown, 1, &value);
    SHOW(GetReal, c, NULL, 1, NULL);
    SHOW(SetReal, c, &input, 1, &not_a_number);
    SHOW(SetReal, c, &input, 1, &infinite);
    SHOW(SetReal, c, &output, 1, &value);
    SHOW(GetInteger, c, &input, 1, &whole);
    SHOW(DoStep, c, 0.0, 0.0, 1);
    SHOW(DoStep, c, 0.0, -0.001, 1);
    SHOW(DoStep, c, 0.0, NAN, 1);
    SHOW(SetFMUstate, c, NULL);
    SHOW(GetFMUstate, c, NULL);
    SHOW(DeSerializeFMUstate, c, "short", 5, &state);
    SHOW(GetDirectionalDerivative, c, &output, 1, &unknown, 1, &value, &value);
    SHOW(CancelStep, c);
    MUST(DoStep, c, 0.0, 0.001, 1);
    MUST(Terminate, c);
    SHOW(DoStep, c, 0.001, 0.001, 1);
    unload(c);
}

int main(int argc, char **argv) {
    if (argc < 5 || !fgets(uri, sizeof uri, stdin)) return 1;
    uri[strcspn(uri, "\r\n")] = 0;
    if (!strcmp(argv[3], "run")) run(argc, argv);
    else if (!strcmp(argv[3], "cycle")) cycle(argv);
    else abuse(argv);
    return 0;
}
