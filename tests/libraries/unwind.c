/* Asks for a backtrace inside unwind.loop: on x86-64 after each instruction, and on any CPU at a fault in a loop. */
#define _GNU_SOURCE
#include <assert.h>
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "unwind.h"

enum { N = 18, MOST_FRAMES = 64 };

static double a[N * N], c[N * N];
static void *place_in_main;
static int depth_of_call;
static volatile long steps;

static void check_backtrace(int signal) {
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES);
    if (count < depth_of_call || frames[count - depth_of_call + 1] != place_in_main) {
        backtrace_symbols_fd(frames, count, STDERR_FILENO);
        _exit(1);
    }
    steps++;
    if (signal == SIGSEGV) _exit(0);
}

/* The processor's trap flag raises SIGTRAP after each instruction. */
static inline __attribute__((always_inline)) void toggle_stepping(void) {
#ifdef __x86_64__
    __asm__ volatile("pushfq; xorq $0x100, (%%rsp); popfq" ::: "memory", "cc");
#endif
}

static __attribute__((noinline)) void call(const double *input, bool stepwise) {
    void *frames[MOST_FRAMES];
    depth_of_call = backtrace(frames, MOST_FRAMES);
    place_in_main = frames[1];
    int64_t result;
    if (stepwise) toggle_stepping();
    int status = work(N, input, c, &result);
    if (stepwise) toggle_stepping();
    assert(status == 0);
}

int main(void) {
    signal(SIGTRAP, check_backtrace);
    signal(SIGSEGV, check_backtrace);
    call(a, false);
#ifdef __x86_64__
    call(a, true);
    assert(steps > 1000);
#endif
    call(mmap(NULL, sizeof a, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), false);
    return 2;
}
