/* Finding and loading a supplier's binary among an FMU's resources. Paths are UTF-8, with forward slashes. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "locate.h"

#ifdef __aarch64__
#define PROCESSOR "aarch64"
#else
#define PROCESSOR "x86_64"
#endif

#ifdef _WIN32
#include <windows.h>

static const char *const binary_folders[] = {PROCESSOR "-windows", "win64"}, suffix[] = ".dll", separator[] = "\\";

static int make_absolute(char path[MAX_PATH_BYTES]) {
    wchar_t given[MAX_PATH_BYTES], full[MAX_PATH_BYTES];
    if (!MultiByteToWideChar(CP_UTF8, 0, path, -1, given, MAX_PATH_BYTES) ||
        !GetFullPathNameW(given, MAX_PATH_BYTES, full, NULL) ||
        !WideCharToMultiByte(CP_UTF8, 0, full, -1, path, MAX_PATH_BYTES, NULL, NULL))
        return 0;
    for (char *letter = path; (letter = strchr(letter, '\\'));) *letter = '/';
    return 1;
}

/* Libraries that it needs are looked for beside it. */
static void *open_binary(const char *path, char *cause, size_t room) {
    wchar_t wide[MAX_PATH_BYTES] = {0};
    MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, MAX_PATH_BYTES);
    for (wchar_t *letter = wide; (letter = wcschr(letter, L'/'));) *letter = L'\\';
    void *binary = LoadLibraryExW(wide, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    if (!binary) snprintf(cause, room, "Windows error %lu", GetLastError());
    return binary;
}

static int is_file(const char *path) {
    wchar_t wide[MAX_PATH_BYTES];
    return MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, MAX_PATH_BYTES) &&
           GetFileAttributesW(wide) != INVALID_FILE_ATTRIBUTES;
}

#define find_symbol(binary, name) GetProcAddress(binary, name)
#define close_binary(binary) FreeLibrary(binary)
#else
#include <dlfcn.h>
#include <unistd.h>

#ifdef __APPLE__
static const char *const binary_folders[] = {PROCESSOR "-darwin", "darwin64"}, suffix[] = ".dylib", separator[] = "/";
#else
static const char *const binary_folders[] = {PROCESSOR "-linux", "linux64"}, suffix[] = ".so", separator[] = "/";
#endif

static int make_absolute(char path[MAX_PATH_BYTES]) {
    char full[MAX_PATH_BYTES];
    return realpath(path, full) && strcpy(path, full);
}

static void *open_binary(const char *path, char *cause, size_t room) {
    void *binary = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!binary) snprintf(cause, room, "%s", dlerror());
    return binary;
}

#define is_file(path) (!access(path, F_OK))
#define find_symbol(binary, name) dlsym(binary, name)
#define close_binary(binary) dlclose(binary)
#endif

/* The absolute path of the folder that holds model.bin. */
static int find_resources(const char *location, char path[MAX_PATH_BYTES]) {
    FILE *file = open_model_file(location, path);
    if (!file) return 0;
    fclose(file);
    if (!make_absolute(path)) return 0;
    *strrchr(path, '/') = 0;
    return 1;
}

/* That of the FMU which is unpacked in `folder`, for this platform. If NULL, `cause` tells why. */
static void *load_binary(const char *folder, const char *identifier, char *cause, size_t room) {
    char path[2 * MAX_PATH_BYTES];
    for (int i = 0; i < 2; i++) {
        snprintf(path, sizeof path, "%s/binaries/%s/%s%s", folder, binary_folders[i], identifier, suffix);
        if (is_file(path)) return open_binary(path, cause, room);
    }
    snprintf(cause, room, "there is no %s", path);
    return NULL;
}

/* A `file:` URI of an absolute path, from malloc. */
static char *uri_of(const char *path) {
    char *uri = malloc(3 * strlen(path) + 16), *end = uri;
    if (!uri) return NULL;
    const int is_share = path[0] == '/' && path[1] == '/';
    end += sprintf(end, "%s", is_share ? "file:" : path[0] == '/' ? "file://" : "file:///");
    for (const unsigned char *letter = (const unsigned char *)path; *letter; letter++) {
        const int is_plain = (*letter < 128 && isalnum(*letter)) || strchr("/:-._~", *letter);
        end += sprintf(end, is_plain ? "%c" : "%%%02X", *letter);
    }
    return uri;
}
