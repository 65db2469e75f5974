/* Fallbacks for inputs that nobody wired. unconnected.py tells what they mean, and python_fallbacks.py does the same. */
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define NO_SLOT UINT32_MAX
#define ENDED (-1.0)
#define WAITED_OUT INFINITY
#define GRACE 0.05 /* in s: how long a fallback acts before it is reported */

typedef struct {
    double value, threshold, window, idle;
    uint32_t variable, input, group, waits, target, source, gate, only_warns;
} Fallback;

typedef struct {
    const Fallback *rules;
    size_t count;
    double *times;    /* in the state: how long each has waited or acted, or ENDED, or WAITED_OUT */
    double *replaced; /* what their targets held */
} Fallbacks;

static void set_group(const Fallbacks *f, uint32_t group, double time) {
    for (size_t i = 0; i < f->count; i++)
        if (f->rules[i].group == group) f->times[i] = time;
}

static int has_begun(const Fallbacks *f, size_t i) {
    return f->rules[i].waits ? f->times[i] == WAITED_OUT : f->times[i] != ENDED;
}

/* The coming step does not count yet, so however long the steps are, an answer may be one of them late. */
static void wait_for_answer(const Fallbacks *f, size_t i, const double *slots, double step) {
    const Fallback *rule = f->rules + i;
    const int is_asked =
        rule->gate == NO_SLOT ? rule->only_warns != 0 : fabs(slots[rule->gate] - rule->idle) > rule->threshold;
    if (is_asked && f->times[i] >= rule->window)
        set_group(f, rule->group, WAITED_OUT);
    else if (is_asked)
        f->times[i] += step;
    else if (!rule->only_warns)
        f->times[i] = 0.0;
}

/* Ends the fallbacks of inputs that are not idle, and puts the others in place for a step of this length. */
static void begin_fallbacks(const Fallbacks *f, double *slots, double step) {
    for (size_t i = 0; i < f->count; i++) {
        const Fallback *rule = f->rules + i;
        if (f->times[i] == ENDED) continue;
        if (slots[rule->input] != rule->idle) {
            if (rule->waits || f->times[i] <= rule->window) set_group(f, rule->group, ENDED);
            f->times[i] = ENDED;
        } else if (!rule->waits) {
            if (f->times[i] < GRACE) f->times[i] += step;
        } else if (f->times[i] != WAITED_OUT) {
            wait_for_answer(f, i, slots, step);
        }
    }
    for (size_t i = 0; i < f->count; i++) {
        const Fallback *rule = f->rules + i;
        if (rule->target == NO_SLOT || !has_begun(f, i)) continue;
        f->replaced[i] = slots[rule->target];
        slots[rule->target] = rule->source == NO_SLOT ? rule->value : rule->value * slots[rule->source];
    }
}

/* Gives the importer its own values back. Returns a fallback that is due to be reported, if there is one. */
static const Fallback *end_fallbacks(const Fallbacks *f, double *slots) {
    const Fallback *due = NULL;
    for (size_t i = f->count; i--;) {
        const Fallback *rule = f->rules + i;
        if (!has_begun(f, i) || (rule->target == NO_SLOT && !rule->only_warns)) continue;
        if (rule->target != NO_SLOT) slots[rule->target] = f->replaced[i];
        if (f->times[i] >= GRACE) due = rule;
    }
    return due;
}
