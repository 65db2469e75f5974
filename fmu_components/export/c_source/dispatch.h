/* In C sources each kernel is there once, and the compiler's flags choose the processor. */
#define TUNED BASELINE
#define runs_tuned() 0
