/* Which of a kernel's builds runs on this processor. */
#ifdef __x86_64__
/* Each kernel is there twice: for any processor, and tuned for those with AVX2 and FMA (x86-64-v3). */
#include <cpuid.h>
#include <stdlib.h>

#define TUNED(prefix, name) PASTE(prefix, name##_tuned)

static int can_run_tuned(void) {
    const unsigned basic = bit_FMA | bit_MOVBE | bit_OSXSAVE | bit_AVX | bit_F16C, more = bit_BMI | bit_AVX2 | bit_BMI2;
    const char *refused = getenv("JOUNCE_BASELINE");
    unsigned a, b, c, d;
    if (refused && *refused && *refused != '0') return 0;
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & basic) != basic) return 0;
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || (b & more) != more) return 0;
    if (!__get_cpuid(0x80000001, &a, &b, &c, &d) || !(c & bit_LZCNT)) return 0;
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return (a & 6) == 6; /* the system saves the wide registers */
}

static inline int runs_tuned(void) {
    static int known; /* 1 baseline, 2 tuned */
    if (!__atomic_load_n(&known, __ATOMIC_RELAXED)) __atomic_store_n(&known, 1 + can_run_tuned(), __ATOMIC_RELAXED);
    return __atomic_load_n(&known, __ATOMIC_RELAXED) - 1;
}
#else
#define TUNED BASELINE
#define runs_tuned() 0
#endif
