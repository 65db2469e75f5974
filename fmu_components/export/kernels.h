/* How C sees compiled kernels. The build defines KERNELS as the prefix of their symbols. */
#include <stdint.h>

#include "dispatch.h"

#define PASTE(prefix, name) prefix##_##name
#ifdef TUNED_ONLY
#define BASELINE(prefix, name) PASTE(prefix, name##_tuned)
#else
#define BASELINE(prefix, name) PASTE(prefix, name)
#endif

/* A kernel returns nonzero if it raised. Otherwise its own result is in `status`. */
typedef int32_t Evaluate(int64_t *status, void **exception, void *state, const void *model);
typedef int32_t Advance(int64_t *status, void **exception, void *state, const void *model, double dt);

#define DECLARE_KERNEL(Type, prefix, name) extern Type BASELINE(prefix, name), TUNED(prefix, name);
#define KERNEL(prefix, name) (runs_tuned() ? TUNED(prefix, name) : BASELINE(prefix, name))

#define DECLARE_COMPONENT(prefix)                \
    DECLARE_KERNEL(Evaluate, prefix, initialize) \
    DECLARE_KERNEL(Evaluate, prefix, derive)     \
    DECLARE_KERNEL(Advance, prefix, step)
