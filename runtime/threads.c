/* The threads that share a parallel loop.
 *
 * The range is cut into pieces, and each member of the team gets an equal run of them, so that a loop which is entered
 * again finds its data in the same core's cache. A member takes its own pieces from the front, and then those that
 * others have left from the back. The caller is member 0. It waits only for pieces that are under way, never for a
 * thread to turn up, so a loop ends even where no other thread gets a core. */
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>

enum {
    MOST_THREADS = 256,
    WORKER_STACK = 8 << 20,
    PIECES_IN_A_SHARE = 4,
    MOST_PIECES_FOR_A_MEMBER = 64,
    /* A thread without a core of its own must be woken for each loop, which takes this many shares to repay. */
    SHARES_WITHOUT_A_CORE = 256,
    /* Nanoseconds of spinning before sleep. A worker's outlasts a wake-up many times, so that those cost little. */
    WORKER_PATIENCE = 200000,
    CALLER_PATIENCE = 50000,
};

struct job {
    struct context *context;
    loop_part *part;
    const struct loop *loop;
    uint64_t iterations;
    uint32_t pieces, team;
};

/* The caller sets INVITED, AWAITED and DISMISSED, and takes back an invitation that came too late. */
enum worker_state { IDLE, ASLEEP, INVITED, WORKING, AWAITED, DISMISSED };

/* Two cache lines, since processors fetch them in pairs. */
struct member {
    _Alignas(2 * LINE) uint32_t state;
    uint64_t left; /* The first piece that is left, and in the high half the end of them. */
    pthread_t thread;
};

static struct {
    bool taken; /* Whoever sets this owns the rest. */
    unsigned cores, threads, workers;
    _Alignas(2 * LINE) struct job job;
    struct member members[MOST_THREADS];
} pool;

static bool change_state(uint32_t *state, uint32_t from, uint32_t to) {
    return __atomic_compare_exchange_n(state, &from, to, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

/* Wakes the other side, if it sleeps in the state `sleeping`. */
static void announce_state(uint32_t *state, uint32_t to, uint32_t sleeping) {
    if (__atomic_exchange_n(state, to, __ATOMIC_ACQ_REL) == sleeping) syscall(SYS_futex, state, FUTEX_WAKE_PRIVATE, 1);
}

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static bool changes_soon(const uint32_t *state, uint32_t from) {
    for (int look = 0; look < 128; look++) {
        if (__atomic_load_n(state, __ATOMIC_ACQUIRE) != from) return true;
#ifdef __x86_64__
        __builtin_ia32_pause();
#else
        __asm__ volatile("isb");
#endif
    }
    return false;
}

/* Waits for the state to leave `from`: spins, and then sleeps in the state `sleeping`. */
static void await_change(struct member *member, uint32_t from, uint32_t sleeping, int64_t patience, watcher *watch) {
    uint32_t *state = &member->state;
    for (int64_t start = 0; patience;) {
        if (changes_soon(state, from)) return;
        int64_t now = nanoseconds();
        if (!start) start = now;
        if (now - start > patience) break;
        /* An idle worker gives way to any thread with work. The caller would lose its whole turn by that. */
        if (from == IDLE) sched_yield();
    }
    if (!change_state(state, from, sleeping)) return;
    for (bool has_slept = false; __atomic_load_n(state, __ATOMIC_ACQUIRE) == sleeping; has_slept = true) {
        struct timespec longest = {.tv_nsec = watch ? watch(member->thread, has_slept) : 0};
        syscall(SYS_futex, state, FUTEX_WAIT_PRIVATE, sleeping, watch ? &longest : NULL);
    }
}

/* Takes a sixteenth of what a member has left. More would often be all the work of a wavefront, whose ends are empty. */
static bool take_pieces(struct member *member, bool from_back, uint32_t *first, uint32_t *end) {
    uint64_t left = __atomic_load_n(&member->left, __ATOMIC_RELAXED), rest;
    do {
        uint32_t low = (uint32_t)left, high = left >> 32, count = (high - low + 15) / 16;
        if (!count) return false;
        *first = from_back ? high - count : low;
        *end = *first + count;
        rest = from_back ? left - ((uint64_t)count << 32) : left + count;
    } while (!__atomic_compare_exchange_n(&member->left, &left, rest, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    return true;
}

static int64_t start_of_piece(const struct job *job, uint64_t piece) {
    uint64_t before = job->iterations / job->pieces * piece + job->iterations % job->pieces * piece / job->pieces;
    return piece == job->pieces ? job->loop->end : (int64_t)(job->loop->first + before * job->loop->step);
}

/* Only an allocation can fail. The failure stays in the member's context. */
static void take_part(unsigned index) {
    const struct job *job = &pool.job;
    struct context *context = index ? &job->context->helpers[index - 1] : job->context;
    for (unsigned offset = 0; offset < job->team; offset++) {
        struct member *owner = &pool.members[(index + offset) % job->team];
        for (uint32_t first, end; take_pieces(owner, offset > 0, &first, &end);) {
            if (job->part(context, job->loop, start_of_piece(job, first), start_of_piece(job, end))) return;
        }
    }
}

static void *serve(void *own) {
    struct member *member = own;
    unsigned index = member - pool.members;
    while (__atomic_load_n(&member->state, __ATOMIC_ACQUIRE) != DISMISSED) {
        if (change_state(&member->state, INVITED, WORKING)) {
            take_part(index);
            announce_state(&member->state, IDLE, AWAITED);
        }
        await_change(member, IDLE, ASLEEP, index < pool.cores ? WORKER_PATIENCE : 0, NULL);
    }
    return NULL;
}

static unsigned count_threads(unsigned cores) {
    const char *setting = getenv("LOOPC_THREADS");
    if (!setting || !*setting) return cores;
    unsigned long wanted = setting[strspn(setting, "0123456789")] ? 0 : strtoul(setting, NULL, 10);
    if (wanted) return least(wanted, MOST_THREADS);
    fprintf(stderr, "warning: LOOPC_THREADS must be a positive number, found \"%s\"; using %u\n", setting, cores);
    return cores;
}

/* The child of a fork has no workers. */
static void forget_workers(void) { pool.workers = pool.taken = 0; }

/* Signals are for the program's own threads, so a worker starts with all of them blocked. */
static bool start_worker(struct member *member) {
    sigset_t all, before;
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes)) return false;
    pthread_attr_setstacksize(&attributes, WORKER_STACK);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    member->state = IDLE;
    bool started = !pthread_create(&member->thread, &attributes, serve, member);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

/* A library's code may be unloaded after this. The pool stays taken, so that later loops run on their caller. */
__attribute__((destructor)) static void dismiss_workers(void) {
    if (__atomic_exchange_n(&pool.taken, true, __ATOMIC_ACQUIRE)) return;
    for (unsigned k = 1; k <= pool.workers; k++) announce_state(&pool.members[k].state, DISMISSED, ASLEEP);
    for (unsigned k = 1; k <= pool.workers; k++) pthread_join(pool.members[k].thread, NULL);
}

/* Returns the size of the team, with a thread and a context ready for each member. What cannot be had is done without. */
static unsigned form_team(struct context *context, uint64_t shares, uint64_t iterations) {
    if (!pool.threads) {
        pool.cores = least(count_cores(""), MOST_THREADS);
        pool.threads = pthread_atfork(NULL, NULL, forget_workers) ? 1 : count_threads(pool.cores);
    }
    uint64_t repaid = shares / SHARES_WITHOUT_A_CORE > pool.cores ? shares / SHARES_WITHOUT_A_CORE : pool.cores;
    unsigned team = least(least(pool.threads, iterations), least(shares, repaid));
    while (pool.workers + 1 < team) {
        if (start_worker(&pool.members[pool.workers + 1])) {
            pool.workers++;
        } else {
            team = pool.threads = pool.workers + 1;
        }
    }
    if (team > 1 && !context->helpers) {
        if (!(context->helpers = calloc(pool.threads - 1, sizeof *context))) return 1;
        context->helper_count = pool.threads - 1;
        for (unsigned k = 1; k < pool.threads; k++) {
            bool is_brief = context->is_brief || k >= pool.cores;
            context->helpers[k - 1] = (struct context){.program = context->program, .is_brief = is_brief};
        }
    }
    return team;
}

static void run_job(struct job job) {
    uint64_t most = job.team * MOST_PIECES_FOR_A_MEMBER;
    job.pieces = least(least(job.iterations, most), least(job.loop->shares, most) * PIECES_IN_A_SHARE);
    pool.job = job;
    for (uint64_t k = 0; k < job.team; k++) {
        pool.members[k].left = (job.pieces * k / job.team) | (job.pieces * (k + 1) / job.team) << 32;
    }
    for (unsigned k = 1; k < job.team; k++) announce_state(&pool.members[k].state, INVITED, ASLEEP);
    take_part(0);
    for (unsigned k = 1; k < job.team; k++) {
        if (!change_state(&pool.members[k].state, INVITED, IDLE)) {
            await_change(&pool.members[k], WORKING, AWAITED, CALLER_PATIENCE, job.context->watch_worker);
        }
        const struct context *helper = &job.context->helpers[k - 1];
        job.context->probes |= helper->probes;
        if (helper->failure.status) job.context->failure = helper->failure;
    }
}

/* The pool serves one loop at a time. Another that comes meanwhile runs on its caller alone. */
LOOPC_API int loopc_parallel(struct context *context, loop_part *part, const struct loop *loop) {
    uint64_t iterations = loop->first < loop->end ? ((uint64_t)loop->end - loop->first - 1) / loop->step + 1 : 0;
    bool fits_stack = context->program->stack_need < WORKER_STACK / 2;
    if (iterations > 1 && fits_stack && !__atomic_exchange_n(&pool.taken, true, __ATOMIC_ACQUIRE)) {
        unsigned team = form_team(context, loop->shares, iterations);
        if (team > 1) run_job((struct job){context, part, loop, iterations, .team = team});
        __atomic_store_n(&pool.taken, false, __ATOMIC_RELEASE);
        if (team > 1) return context->failure.status;
    }
    return part(context, loop, loop->first, loop->end);
}
