/* In C sources the model data are a constant of the program. */
#ifndef JOUNCE_MODEL_FILE_H
#define JOUNCE_MODEL_FILE_H

#include <stdio.h>

#include "resource.h"

extern const uint64_t model_words[];

static void release_model(const Header *h) { (void)h; }

/* The model of the FMU with this GUID. If NULL, `cause` has up to MESSAGE_BYTES on why. */
static const Header *acquire_model(const char *location, const char *guid, char *cause) {
    const Header *h = (const Header *)(const void *)model_words;
    const char *fault = NULL;
    (void)location;
    if (sizeof(double) != 8 || memcmp(h->magic, "JOUNCE\r\n", 8)) {
        fault = "need a little-endian processor and doubles of 64 bits";
    } else {
        const Resource resource = sections_of(h);
        if (memcmp(h->key, JOUNCE_KEY, sizeof h->key)) fault = "are a mixture of two exports";
        else if (!guid || strncmp(guid, h->guid, sizeof h->guid)) fault = "do not match the GUID of modelDescription.xml";
        else if (!is_consistent(&resource)) fault = "have damaged model data";
    }
    if (fault) snprintf(cause, MESSAGE_BYTES, "the FMU's C sources %s", fault);
    return fault ? NULL : h;
}

#endif
