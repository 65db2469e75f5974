#include <stddef.h>

enum { MAX_PATH_BYTES = 8192 };

/* The content of model.bin, to be freed by the caller, or NULL. `path` gets the place where it was found. */
void *read_model_file(const char *uri, char path[MAX_PATH_BYTES], size_t *size);
