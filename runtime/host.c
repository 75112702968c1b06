/* Calls from a host that has loopc inside, as Python does. The host takes the output, and may end a call early.
 *
 * Generated code never asks whether to go on, since that would slow its loops. A timer on the main thread's CPU time
 * sends a signal instead. Generated code holds no lock and owns nothing outside its context, so where the signal finds
 * the thread in it, the handler may ask the host as if it had been called from there, and may jump out. Elsewhere it
 * leaves the question to the next signal, or to the runtime. The timer is left to run out after a call, so a short call
 * makes no system call. This file is no part of what loopc links into its outputs. */
#include "runtime.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>

enum {
    /* Ignored by default, and debuggers pass it on in silence. */
    TICK = SIGURG,
    /* In nanoseconds. To ask Python means to wait for its lock, which another thread may keep for 5 ms. */
    PERIOD = 100000000,
    RETRY = 1000000,
    /* What is kept for the host's own code below the deepest recursion. */
    HOST_STACK = 256 << 10,
    STATUS_STOPPED = 130,
};

int loopc_call(const struct program *, entry_point *, uint64_t *words);
int loopc_parallel(struct context *, loop_part *, const struct loop *);
void *loopc_allocate(struct context *, uint64_t site, size_t element, uint64_t flags, int64_t rank,
                     const int64_t *sizes);

/* src/back/codegen/hosted.rs mirrors this. */
struct request {
    const struct program *program;
    entry_point *entry;
    uint64_t *words;
    uintptr_t code_start, code_end;
    void *host;
    bool (*write)(void *host, int descriptor, const char *bytes, size_t count);
    bool (*goes_on)(void *host);
};

struct call {
    const struct request *request;
    struct streams streams;
    bool is_due, is_stopped;
};

/* One thread's stay in generated code, and the way out of it. */
struct stay {
    struct call *call;
    bool is_caller;
    sigjmp_buf exit;
};

static pthread_t main_thread;
/* Unlike a thread-local variable of a loaded library, a key can be read without allocating. */
static pthread_key_t current_stay;
static struct sigaction earlier_action;
static struct {
    timer_t id;
    bool was_tried, exists;
    volatile sig_atomic_t is_running;
} timer;

static void start_timer(long nanoseconds) {
    timer.is_running = true;
    if (timer.exists) timer_settime(timer.id, 0, &(struct itimerspec){.it_value.tv_nsec = nanoseconds}, NULL);
}

/* Returns the stay before. There is none while the host's code runs, which may call again or switch stacks. */
static struct stay *change_stay(struct stay *stay) {
    struct stay *before = pthread_getspecific(current_stay);
    pthread_setspecific(current_stay, stay);
    if (stay && stay->is_caller && !timer.is_running) start_timer(PERIOD);
    return before;
}

static bool is_stopped(const struct call *call) { return __atomic_load_n(&call->is_stopped, __ATOMIC_RELAXED); }

static void ask_host(struct call *call) {
    __atomic_store_n(&call->is_due, false, __ATOMIC_RELAXED);
    if (is_stopped(call)) return;
    struct stay *stay = change_stay(NULL);
    if (!call->request->goes_on(call->request->host)) __atomic_store_n(&call->is_stopped, true, __ATOMIC_RELAXED);
    change_stay(stay);
}

static bool must_stop(const struct stay *stay) {
    if (stay->is_caller && __atomic_load_n(&stay->call->is_due, __ATOMIC_RELAXED)) ask_host(stay->call);
    return is_stopped(stay->call);
}

static int stop(struct context *context) {
    context->failure = (struct failure){.status = STATUS_STOPPED, .head = "interrupted", .body = "", .tail = ""};
    return STATUS_STOPPED;
}

static bool was_in_code(const ucontext_t *state, const struct request *request) {
#ifdef __x86_64__
    uintptr_t address = state->uc_mcontext.gregs[REG_RIP];
#else
    uintptr_t address = state->uc_mcontext.pc;
#endif
    return request->code_start <= address && address < request->code_end;
}

static void pass_on(int number, siginfo_t *info, void *state) {
    if (earlier_action.sa_handler == SIG_DFL || earlier_action.sa_handler == SIG_IGN) return;
    if (earlier_action.sa_flags & SA_SIGINFO) {
        earlier_action.sa_sigaction(number, info, state);
    } else {
        earlier_action.sa_handler(number);
    }
}

/* The timer sends the signal to the main thread, and that sends it to workers. */
static void on_tick(int number, siginfo_t *info, void *state) {
    if ((info->si_code != SI_TIMER && info->si_code != SI_QUEUE) || info->si_value.sival_ptr != &timer) {
        pass_on(number, info, state);
        return;
    }
    if (info->si_code == SI_TIMER) timer.is_running = false;
    struct stay *stay = pthread_getspecific(current_stay);
    if (!stay) return;
    int error = errno;
    if (stay->is_caller) __atomic_store_n(&stay->call->is_due, true, __ATOMIC_RELAXED);
    if (was_in_code(state, stay->call->request)) {
        if (must_stop(stay)) siglongjmp(stay->exit, 1);
    } else if (stay->is_caller) {
        start_timer(RETRY);
    }
    errno = error;
}

/* Without a timer, a call runs to its end. */
static void make_timer(void) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TICK, .sigev_value.sival_ptr = &timer};
    event._sigev_un._tid = syscall(SYS_gettid);
    timer.exists = !timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer.id);
    timer.was_tried = true;
}

/* The child of a fork has no timer, and its one thread is its main one. */
static void start_child(void) {
    main_thread = pthread_self();
    timer.was_tried = timer.exists = false;
    timer.is_running = false;
}

/* Runs once, before any call. Only calls on `thread` can be ended early. */
LOOPC_API int loopc_host_start(pthread_t thread) {
    main_thread = thread;
    int error = pthread_key_create(&current_stay, NULL);
    if (error) return error;
    /* The handler may not return, so it must block nothing. */
    struct sigaction action = {.sa_sigaction = on_tick, .sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER};
    sigaction(TICK, &action, &earlier_action);
    return pthread_atfork(NULL, NULL, start_child);
}

/* Runs generated code that the thread may have to leave: `part` of `loop`, or without one the whole call. */
static int run(struct context *context, struct call *call, loop_part *part, const struct loop *loop, int64_t first,
               int64_t end) {
    struct stay stay;
    stay.call = call;
    stay.is_caller = pthread_equal(pthread_self(), main_thread);
    struct stay *before = change_stay(&stay);
    int status;
    if (sigsetjmp(stay.exit, false)) {
        status = stop(context);
    } else if (part) {
        status = must_stop(&stay) ? stop(context) : part(context, loop, first, end);
    } else {
        status = call->request->entry(context, call->request->words);
    }
    change_stay(before);
    return status;
}

/* Parallel loops. Each part has its own way out, so that the pool sees a stop as it sees any failure. */

struct watched_loop {
    struct loop range;
    const struct loop *loop;
    loop_part *part;
    struct call *call;
};

static int run_part(struct context *context, const void *own, int64_t first, int64_t end) {
    static _Thread_local bool takes_ticks;
    if (!takes_ticks) {
        sigset_t tick;
        sigemptyset(&tick);
        sigaddset(&tick, TICK);
        takes_ticks = !pthread_sigmask(SIG_UNBLOCK, &tick, NULL);
    }
    const struct watched_loop *watched = own;
    return run(context, watched->call, watched->part, watched->loop, first, end);
}

/* A thread that sleeps uses no CPU time, so its timer stands still. */
static long watch_worker(pthread_t worker, bool has_slept) {
    struct call *call = ((struct stay *)pthread_getspecific(current_stay))->call;
    if (has_slept) ask_host(call);
    if (!is_stopped(call)) return PERIOD;
    pthread_sigqueue(worker, TICK, (union sigval){.sival_ptr = &timer});
    return RETRY;
}

/* Generated code calls these two in place of the runtime's, in which it may spend nearly all of its time. */

LOOPC_API int loopc_host_parallel(struct context *context, loop_part *part, const struct loop *loop) {
    const struct stay *stay = pthread_getspecific(current_stay);
    if (!stay) return loopc_parallel(context, part, loop);
    struct watched_loop watched = {*loop, loop, part, stay->call};
    int status = loopc_parallel(context, run_part, &watched.range);
    return must_stop(stay) ? stop(context) : status;
}

LOOPC_API void *loopc_host_allocate(struct context *context, uint64_t site, size_t element, uint64_t flags,
                                    int64_t rank, const int64_t *sizes) {
    const struct stay *stay = pthread_getspecific(current_stay);
    if (stay && must_stop(stay)) {
        stop(context);
        return NULL;
    }
    return loopc_allocate(context, site, element, flags, rank, sizes);
}

static ptrdiff_t host_write(void *state, int descriptor, const char *bytes, size_t count) {
    struct call *call = state;
    struct stay *stay = change_stay(NULL);
    bool is_written = call->request->write(call->request->host, descriptor, bytes, count);
    change_stay(stay);
    if (!is_written) __atomic_store_n(&call->is_stopped, true, __ATOMIC_RELAXED);
    return is_written ? (ptrdiff_t)count : -EINTR;
}

/* As a library reads, but a signal that breaks the wait is the host's to judge. */
static ptrdiff_t host_read(void *state, char *bytes, size_t count) {
    (void)count;
    int byte;
    while ((byte = getc(stdin)) == EOF) {
        int error = ferror(stdin) ? errno : 0;
        clearerr(stdin);
        if (error == EINTR) ask_host(state);
        if (error != EINTR || is_stopped(state)) return -error;
    }
    *bytes = (char)byte;
    return 1;
}

/* An entry point, whose words are the call. */
static int enter(struct context *context, uint64_t *words) {
    struct call *call = (struct call *)words;
    context->streams = &call->streams;
    uintptr_t room = (uintptr_t)__builtin_frame_address(0) - context->stack_limit;
    if (room > 2 * HOST_STACK) context->stack_limit += HOST_STACK;
    if (!pthread_equal(pthread_self(), main_thread)) return call->request->entry(context, call->request->words);
    if (!timer.was_tried) make_timer();
    context->watch_worker = watch_worker;
    return run(context, call, NULL, NULL, 0, 0);
}

LOOPC_API int loopc_host_call(const struct request *request) {
    struct call call = {request, .streams = {&call, host_write, host_read, .interactive = true}};
    return loopc_call(request->program, enter, (uint64_t *)&call);
}
