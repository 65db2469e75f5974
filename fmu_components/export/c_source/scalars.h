/* What the translated kernels are written in. */
#ifndef JOUNCE_SCALARS_H
#define JOUNCE_SCALARS_H

/* Each operation is a statement and is rounded on its own, as in ISO C. By default gcc would fuse them all the same. */
#if defined(__GNUC__) && !defined(__clang__) && defined(__FP_FAST_FMA)
#pragma GCC optimize("fp-contract=off")
#endif

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef unsigned char *Address;

/* Doubles and integers share the blocks, so both are reached through a union. A pointer takes a whole slot too,
 * which gives 32-bit processors the layout of 64-bit ones. Only constants are written as `address`. */
typedef union {
    uint64_t whole;
    double real;
    const void *address;
} Slot;

#define U(number) UINT64_C(number)
#define REAL(address) (((Slot *)(void *)(address))->real)
#define WHOLE(address) (((Slot *)(void *)(address))->whole)
#define load_address(address) ((Address)(uintptr_t)WHOLE(address))

/* clang finds vectors in straight code and none in so short a loop. With gcc it is the other way round. */
#if defined(__clang__)
#define IN_BOTH_LANES _Pragma("clang loop unroll(full)") for (int lane = 0; lane < 2; lane++)
#elif defined(__GNUC__) && __GNUC__ >= 8
#define IN_BOTH_LANES _Pragma("GCC unroll 1") for (int lane = 0; lane < 2; lane++)
#else
#define IN_BOTH_LANES for (int lane = 0; lane < 2; lane++)
#endif

#define REINTERPRET(name, From, To)    \
    static inline To name(From from) { \
        To to;                         \
        memcpy(&to, &from, sizeof to); \
        return to;                     \
    }

REINTERPRET(double_as_int, double, uint64_t)
REINTERPRET(int_as_double, uint64_t, double)
REINTERPRET(float_as_int, float, uint32_t)
REINTERPRET(int_as_float, uint32_t, float)

static inline uint64_t load_bytes(Address from, size_t count) {
    uint64_t whole = 0;
    memcpy(&whole, from, count);
    return whole;
}

static inline void store_bytes(Address to, uint64_t whole, size_t count) { memcpy(to, &whole, count); }

static inline uint32_t count_ones(uint64_t whole, uint32_t bits) {
    uint32_t count = 0;
    while (bits--) count += whole >> bits & 1;
    return count;
}

static inline uint32_t leading_zeros(uint64_t whole, uint32_t bits) {
    for (; whole; whole >>= 1) bits--;
    return bits;
}

static inline uint32_t trailing_zeros(uint64_t whole, uint32_t bits) {
    uint32_t count = 0;
    while (count < bits && !(whole >> count & 1)) count++;
    return count;
}

static inline uint64_t reversed_groups(uint64_t whole, uint32_t bits, uint32_t group) {
    uint64_t reversed = 0;
    for (; bits; bits -= group, whole >>= group) reversed = reversed << group | (whole & ((1u << group) - 1));
    return reversed;
}

/* As llvm.is.fpclass counts them: NaNs first, and then from minus to plus infinity. */
static inline uint32_t class_bit(int kind, int is_negative) {
    const int size = kind == FP_ZERO ? 0 : kind == FP_SUBNORMAL ? 1 : kind == FP_NORMAL ? 2 : 3;
    return kind == FP_NAN ? 2u : 1u << (is_negative ? 5 - size : 6 + size);
}

#endif
