/* How C sees compiled kernels. The build defines KERNELS as the prefix of their symbols. */
#include <stdint.h>

#define PASTE(prefix, name) prefix##_##name
#define KERNEL(prefix, name) PASTE(prefix, name)

/* A kernel returns nonzero if it raised. Otherwise its own result is in `status`. */
typedef int32_t Evaluate(int64_t *status, void **exception, void *state, const void *model);
typedef int32_t Advance(int64_t *status, void **exception, void *state, const void *model, double dt);

#define DECLARE_COMPONENT(prefix)                                        \
    extern Evaluate KERNEL(prefix, initialize), KERNEL(prefix, derive); \
    extern Advance KERNEL(prefix, step);
