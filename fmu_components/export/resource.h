/* The layout of resources/model.bin, which resource.py writes, and the checks on it.
 *
 * A checksum finds damage to that file and to a serialized state. Sizes, the tables and the extent of every list are
 * checked besides. The numbers inside the blocks, indices among them, are trusted once the checksum holds.
 */
#ifndef JOUNCE_RESOURCE_H
#define JOUNCE_RESOURCE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "unconnected.h"

enum { FORMAT_VERSION = 2, MESSAGE_BYTES = 1024 };
enum Role { FIXED, TUNABLE, INPUT, CALCULATED, DERIVED };

typedef struct {
    char magic[8];
    uint32_t version, checksum; /* Adler-32 of all that follows */
    char key[32], guid[40];
    double max_step;
    uint64_t model_slots, state_slots, variable_count, failure_count, text_bytes, fallback_count;
} Header;

typedef struct {
    double minimum, maximum;
    uint32_t slot, role;
    uint64_t name;
} Variable;

typedef struct {
    int64_t status;
    uint64_t text;
} Failure;

/* The sections that follow a header. */
typedef struct {
    const Header *header;
    const double *model, *start;
    const Variable *variables;
    const Failure *failures;
    const Fallback *fallbacks;
    const char *texts;
} Resource;

static Resource sections_of(const Header *h) {
    Resource r;
    r.header = h;
    r.model = (const double *)(h + 1);
    r.start = r.model + h->model_slots;
    r.variables = (const Variable *)(r.start + h->state_slots);
    r.failures = (const Failure *)(r.variables + h->variable_count);
    r.fallbacks = (const Fallback *)(r.failures + h->failure_count);
    r.texts = (const char *)(r.fallbacks + h->fallback_count);
    return r;
}

static uint32_t adler32(const void *data, size_t size) {
    const unsigned char *bytes = data;
    uint32_t low = 1, high = 0;
    while (size) {
        size_t run = size < 5552 ? size : 5552; /* the longest run that cannot overflow */
        for (size -= run; run; run--) high += low += *bytes++;
        low %= 65521, high %= 65521;
    }
    return high << 16 | low;
}

/* A shape is a struct's slots (or BYTES), the count of its lists, and for each list its slot, the length of its item's
 * shape and that shape. The items of one list after another follow the root without gaps, and so far reach to `end`. */
enum { BYTES = -1 };
static const int32_t state_shape[] = {STATE_SHAPE}, model_shape[] = {MODEL_SHAPE};

static int lists_fit(const int32_t *shape, const double *block, uint64_t at, uint64_t slots, uint64_t *end) {
    const int32_t *list = shape + 2;
    for (int32_t left = shape[1]; left; left--, list += 2 + list[1]) {
        const int32_t *item = list + 2;
        const uint64_t slot = at + list[0], first = *end, room = slots - first;
        struct { uint64_t distance, count; } items;
        memcpy(&items, block + slot, sizeof items);
        const uint64_t most = item[0] == BYTES ? 8 * room : item[0] ? room / item[0] : UINT32_MAX;
        if (items.distance != first - slot || items.count > most) return 0;
        *end += item[0] == BYTES ? (items.count + 7) / 8 : items.count * item[0];
        for (uint64_t i = 0; item[1] && i < items.count; i++)
            if (!lists_fit(item, block, first + i * item[0], slots, end)) return 0;
    }
    return 1;
}

static int has_shape(const int32_t *shape, const double *block, uint64_t slots) {
    uint64_t end = shape[0];
    return end <= slots && lists_fit(shape, block, 0, slots, &end) && (end ? end : 1) == slots;
}

static int is_consistent(const Resource *r) {
    const Header *h = r->header;
    int good = h->max_step > 0.0 && (!h->text_bytes || !r->texts[h->text_bytes - 1]);
    for (const Variable *v = r->variables; v < r->variables + h->variable_count; v++)
        good &= v->slot < h->state_slots && v->role <= DERIVED && v->name < h->text_bytes;
    for (size_t i = 0; i < h->failure_count; i++) good &= r->failures[i].text < h->text_bytes;
    for (const Fallback *f = r->fallbacks; f < r->fallbacks + h->fallback_count; f++) {
        const uint32_t optional[] = {f->target, f->source, f->gate};
        good &= f->variable < h->variable_count && f->input < h->state_slots;
        for (int i = 0; i < 3; i++) good &= optional[i] == NO_SLOT || optional[i] < h->state_slots;
    }
    return good && has_shape(model_shape, r->model, h->model_slots) && has_shape(state_shape, r->start, h->state_slots);
}

#endif
