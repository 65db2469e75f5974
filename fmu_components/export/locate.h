#include <stdio.h>

enum { MAX_PATH_BYTES = 8192 };

/* model.bin, opened for reading, or NULL. `path` gets the place where it was found. */
FILE *open_model_file(const char *uri, char path[MAX_PATH_BYTES]);
