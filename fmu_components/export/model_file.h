/* Reads resources/model.bin. Instances of one FMU hold it together, since it may be a scan of a whole road. */
#ifndef JOUNCE_MODEL_FILE_H
#define JOUNCE_MODEL_FILE_H

#include <stdio.h>
#include <stdlib.h>

#include "locate.h"
#include "resource.h"

typedef struct Shared {
    struct Shared *next;
    size_t users;
    Header header; /* the rest of the file follows */
} Shared;

static Shared *loaded;
static char busy;

static void lock(void) {
    while (__atomic_test_and_set(&busy, __ATOMIC_ACQUIRE)) continue;
}

static void unlock(void) { __atomic_clear(&busy, __ATOMIC_RELEASE); }

/* NULL if the rest of the file does not match the header's checksum, or memory is short. */
static const Header *share(const Header *h, FILE *file, size_t size) {
    lock();
    Shared *shared = loaded;
    while (shared && memcmp(&shared->header, h, sizeof *h)) shared = shared->next;
    if (!shared && (shared = malloc(offsetof(Shared, header) + size))) {
        char *content = (char *)shared + offsetof(Shared, header);
        *shared = (Shared){.next = loaded, .header = *h};
        if (fread(content + sizeof *h, 1, size - sizeof *h, file) == size - sizeof *h &&
            h->checksum == adler32(content + 16, size - 16))
            loaded = shared;
        else
            free(shared), shared = NULL;
    }
    if (shared) shared->users++;
    unlock();
    return shared ? &shared->header : NULL;
}

static void release_model(const Header *h) {
    lock();
    Shared **link = &loaded;
    while (*link && &(*link)->header != h) link = &(*link)->next;
    Shared *shared = *link;
    if (shared && !--shared->users) {
        *link = shared->next;
        free(shared);
    }
    unlock();
}

#define NO_MODEL(...) (snprintf(cause, MESSAGE_BYTES, __VA_ARGS__), (const Header *)NULL)

static const Header *read_model(FILE *file, const char *path, char *cause) {
    Header h;
    const long size = fseek(file, 0, SEEK_END) ? -1 : ftell(file);
    if (size < 0 || fseek(file, 0, SEEK_SET) || fread(&h, sizeof h, 1, file) != 1 || memcmp(h.magic, "JOUNCE\r\n", 8))
        return NO_MODEL("%s is not a model file", path);
    if (h.version != FORMAT_VERSION)
        return NO_MODEL("%s has format version %u; this binary reads %d", path, h.version, FORMAT_VERSION);
    size_t expected = sizeof h + (h.model_slots + h.state_slots) * sizeof(double) +
                      h.variable_count * sizeof(Variable) + h.failure_count * sizeof(Failure) +
                      h.fallback_count * sizeof(Fallback) + h.text_bytes;
    const uint64_t lengths =
        h.model_slots | h.state_slots | h.variable_count | h.failure_count | h.fallback_count | h.text_bytes;
    const int has_size = !(lengths >> 48) /* or the sum may have wrapped round */ && (size_t)size == expected;
    const Header *shared = has_size ? share(&h, file, expected) : NULL;
    return shared ? shared : NO_MODEL("%s is truncated or damaged, or does not fit into memory", path);
}

/* The model of the FMU with this resource location and GUID. If NULL, `cause` has up to MESSAGE_BYTES on why. */
static const Header *acquire_model(const char *location, const char *guid, char *cause) {
    char path[MAX_PATH_BYTES];
    FILE *file = open_model_file(location, path);
    if (!file)
        return NO_MODEL("model.bin is neither in %s nor in the binary's own FMU", location ? location : "(no location)");
    const Header *h = read_model(file, path, cause);
    fclose(file);
    if (!h) return NULL;
    const Resource resource = sections_of(h);
    const char *fault = NULL;
    if (memcmp(h->key, JOUNCE_KEY, sizeof h->key)) fault = "was written for another binary";
    else if (!guid || strncmp(guid, h->guid, sizeof h->guid)) fault = "does not match the GUID of modelDescription.xml";
    else if (!is_consistent(&resource)) fault = "is damaged: its sizes or offsets do not fit";
    if (!fault) return h;
    release_model(h);
    return NO_MODEL("%s %s", path, fault);
}

#endif
