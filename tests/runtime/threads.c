/* Tests the pool of threads from inside, under LOOPC_THREADS=4. A fault that makes it wait ends in the alarm. */
#include "../../runtime/runtime.c"

#include <assert.h>

enum { TEAM = 4, MOST_ITERATIONS = 3000 };

static const struct program program;
static struct context caller = {.program = &program};
static unsigned char visits[MOST_ITERATIONS];
static unsigned arrived, visited, calls, iterations;
static _Thread_local bool has_arrived;

static int visit(struct context *context, const void *whole, int64_t first, int64_t end) {
    const struct loop *loop = whole;
    (void)context;
    for (int64_t i = first; i < end; i += loop->step) {
        visits[((uint64_t)i - loop->first) / loop->step]++;
        __atomic_add_fetch(&visited, 1, __ATOMIC_RELAXED);
    }
    __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED);
    return 0;
}

static void await_count(unsigned *count, unsigned wanted) {
    while (__atomic_load_n(count, __ATOMIC_RELAXED) < wanted) usleep(100);
}

static int meet_the_whole_team(struct context *context, const void *loop, int64_t first, int64_t end) {
    if (!has_arrived) __atomic_add_fetch(&arrived, 1, __ATOMIC_RELAXED);
    has_arrived = true;
    await_count(&arrived, TEAM);
    return visit(context, loop, first, end);
}

static int stall_in_the_first_piece(struct context *context, const void *loop, int64_t first, int64_t end) {
    if (first == 0) {
        assert(end < iterations / TEAM / 2);
        await_count(&visited, iterations - end);
    }
    return visit(context, loop, first, end);
}

static int fail_on_a_worker(struct context *context, const void *loop, int64_t first, int64_t end) {
    (void)loop, (void)first, (void)end;
    if (context == &caller) {
        await_count(&visited, 1);
        return 0;
    }
    __atomic_add_fetch(&visited, 1, __ATOMIC_RELAXED);
    return fail(context, STATUS_TRAP, NULL, "out of memory");
}

static void run(loop_part *part, int64_t first, unsigned count, int64_t step, uint64_t shares) {
    memset(visits, 0, sizeof visits);
    visited = calls = 0;
    iterations = count;
    struct loop loop = {first, count ? first + (count - 1) * step + 1 : first - 5, step, shares};
    assert(loopc_parallel(&caller, part, &loop) == 0);
    for (unsigned k = 0; k < MOST_ITERATIONS; k++) assert(visits[k] == (k < count));
}

int main(void) {
    alarm(120);
    run(visit, 0, 1000, 1, 1);
    assert(calls == 1 && pool.workers == 0);
    run(meet_the_whole_team, 0, 1000, 1, INT64_MAX);
    assert(pool.workers == TEAM - 1);
    run(stall_in_the_first_piece, 0, 1000, 1, INT64_MAX);

    const int64_t firsts[] = {0, -7, INT64_MIN + 5, INT64_MAX / 2}, steps[] = {1, 3, 1ll << 50};
    for (unsigned round = 0; round < 2000; round++) {
        if (round % 100 == 0) usleep(500); /* The workers fall asleep. */
        unsigned count = rand() % (round % 2 ? 10 : MOST_ITERATIONS);
        run(visit, firsts[rand() % 4], count, steps[rand() % 3], UINT64_MAX >> rand() % 64);
    }

    visited = 0;
    assert(loopc_parallel(&caller, fail_on_a_worker, &(struct loop){0, 1000, 1, INT64_MAX}) == STATUS_TRAP);
    assert(!strcmp(caller.failure.head, "out of memory"));
    release_context(&caller);
    return 0;
}
