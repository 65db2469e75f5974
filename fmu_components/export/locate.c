/* Finds resources/model.bin from whatever an importer passes as the resource location. Paths are UTF-8. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#include <strings.h>
#endif

#include "locate.h"

enum { LONGEST_FOLDER = MAX_PATH_BYTES - 64 };

static int hex_digit(char c) {
    if (c >= '0' && c <= '9') return c - '0';
    return (c | 32) >= 'a' && (c | 32) <= 'f' ? (c | 32) - 'a' + 10 : -1;
}

/* Escapes are decoded exactly once, or not at all for importers that pass a folder's name as it is. */
static int path_from_uri(const char *uri, int decode, char *path) {
    if (!uri || !*uri || strlen(uri) > LONGEST_FOLDER) return 0;
    if (!strncasecmp(uri, "file://localhost/", 17)) uri += 16;
    else if (!strncasecmp(uri, "file:///", 8)) uri += 7;
    else if (!strncasecmp(uri, "file:", 5)) uri += 5;
    char *end = path;
    for (; *uri; uri++) {
        if (decode && *uri == '%' && hex_digit(uri[1]) >= 0 && hex_digit(uri[2]) >= 0) {
            *end++ = (char)(16 * hex_digit(uri[1]) + hex_digit(uri[2]));
            uri += 2;
        } else {
            *end++ = *uri == '\\' ? '/' : *uri;
        }
    }
    strcpy(end, "/model.bin");
#ifdef _WIN32
    const char *drive = path + strspn(path, "/");
    if (drive[0] && drive[1] == ':') memmove(path, drive, strlen(drive) + 1);
#endif
    return 1;
}

static int path_beside_binary(char *path) {
#ifdef _WIN32
    HMODULE module;
    wchar_t wide[MAX_PATH_BYTES];
    const DWORD flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    if (!GetModuleHandleExW(flags, (LPCWSTR)path_beside_binary, &module) ||
        !GetModuleFileNameW(module, wide, MAX_PATH_BYTES) ||
        !WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, LONGEST_FOLDER, NULL, NULL))
        return 0;
    char *name = strrchr(path, '\\');
#else
    Dl_info binary;
    if (!dladdr((void *)path_beside_binary, &binary) || strlen(binary.dli_fname) > LONGEST_FOLDER) return 0;
    char *name = strrchr(strcpy(path, binary.dli_fname), '/');
#endif
    return name && strcpy(name, "/../../resources/model.bin");
}

static FILE *open_utf8(const char *path) {
#ifdef _WIN32
    wchar_t wide[MAX_PATH_BYTES];
    return MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, MAX_PATH_BYTES) ? _wfopen(wide, L"rb") : NULL;
#else
    return fopen(path, "rb");
#endif
}

FILE *open_model_file(const char *uri, char path[MAX_PATH_BYTES]) {
    FILE *file = NULL;
    if (path_from_uri(uri, 1, path)) file = open_utf8(path);
    if (!file && path_from_uri(uri, 0, path)) file = open_utf8(path);
    if (!file && path_beside_binary(path)) file = open_utf8(path);
    return file;
}
