/* Refuses to start code whose instructions this processor lacks. */
#ifdef __x86_64__
#include <cpuid.h>

static bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

/* The level as the x86-64 psABI counts them, from 1 to 4. */
static unsigned detect_x86_level(void) {
    unsigned a, b, c, d, basic, extended, saved;
    __cpuid(1, a, b, basic, d);
    if (!has_all(basic, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT)) return 1;
    if (!has_all(basic, bit_AVX | bit_FMA | bit_OSXSAVE) || !__get_cpuid_count(7, 0, &a, &extended, &c, &d)) return 2;
    __cpuid(0x80000001, a, b, c, d);
    /* The system must also save the wider registers. */
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    const unsigned lzcnt = 1 << 5, ymm_state = 0x06, zmm_state = 0xE0;
    if (!has_all(extended, bit_AVX2 | bit_BMI | bit_BMI2) || !(c & lzcnt) || !has_all(saved, ymm_state)) return 2;
    unsigned avx512 = bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL;
    return has_all(extended, avx512) && has_all(saved, zmm_state) ? 4 : 3;
}
#else
static unsigned detect_x86_level(void) { return 1; }
#endif

/* Asking is slow in a virtual machine. Direct calls of exported functions read this too. */
LOOPC_API unsigned loopc_known_level;

/* The compiler asks too, so that `--cpu native` and this check cannot disagree. */
LOOPC_API unsigned loopc_x86_level(void) {
    unsigned level = __atomic_load_n(&loopc_known_level, __ATOMIC_RELAXED);
    if (!level) __atomic_store_n(&loopc_known_level, level = detect_x86_level(), __ATOMIC_RELAXED);
    return level;
}

static int check_cpu(struct context *context) {
    unsigned needed = context->program->x86_level;
    if (needed == 1 || needed <= loopc_x86_level()) return 0;
    return fail(context, STATUS_CPU, NULL,
                "this code was compiled for x86-64-v%u, which this CPU does not support; compile it with --cpu baseline",
                needed);
}
