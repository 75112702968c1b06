/* Calls of exported functions. Each has a context of its own on the caller's stack, and leaves nothing behind. */
#include <pthread.h>
#include <signal.h>

enum { MESSAGE_LENGTH = 1024, LIBRARY_OUTPUT = 2048, FOREIGN_STACK = 32 << 10 };

/* Visible, so that all compiled libraries in one program share the message as they share the function. */
__attribute__((weak)) _Thread_local char loopc_error_message[MESSAGE_LENGTH];

__attribute__((weak)) const char *loopc_last_error(void) { return loopc_error_message; }

/* Writes after what the caller has printed with stdio. A closed pipe must not end the caller's process. */
static ptrdiff_t library_write(void *state, int descriptor, const char *bytes, size_t count) {
    sigset_t closed_pipe, before;
    sigemptyset(&closed_pipe);
    sigaddset(&closed_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &closed_pipe, &before);
    fflush(stdout);
    ptrdiff_t done = system_write(state, descriptor, bytes, count);
    if (done != (ptrdiff_t)count && !sigismember(&before, SIGPIPE)) {
        sigtimedwait(&closed_pipe, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return done;
}

/* Takes one byte at a time from stdio, so that the rest is still there for the caller and for later calls. */
static ptrdiff_t library_read(void *state, char *bytes, size_t count) {
    (void)state, (void)count;
    int byte = getc(stdin);
    if (byte == EOF) return ferror(stdin) ? -errno : 0;
    *bytes = (char)byte;
    return 1;
}

/* Has the kernel read from an address. That grows the main thread's stack down to there, or fails without a signal. */
static bool stack_reaches(uintptr_t address) {
    const long no_such_action = -1, signal_set_bytes = 8;
    return syscall(SYS_rt_sigprocmask, no_such_action, address, NULL, signal_set_bytes) == 0 || errno != EFAULT;
}

/* The main thread's stack is mapped as it grows, so it may end long before its limit: where the address space or the
 * memory does. Returns how much of it is safe to use, and claims that much before arrays can take its place. */
static size_t claim_main_stack(uintptr_t top, size_t bytes) {
    struct rlimit stack, all;
    if (getrlimit(RLIMIT_STACK, &stack) || getrlimit(RLIMIT_AS, &all)) return bytes;
    if (stack.rlim_cur == RLIM_INFINITY) bytes = least(bytes, PROGRAM_STACK);
    bytes = least(bytes, (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2);
    if (stack.rlim_cur != RLIM_INFINITY && all.rlim_cur == RLIM_INFINITY) return bytes;
    bytes = least(bytes, all.rlim_cur / 8);
    while (bytes && !stack_reaches(top - bytes)) bytes = bytes / 8 * 7;
    return bytes;
}

/* The lowest address that may be used of the stack that `here` is on. */
static uintptr_t stack_bottom(uintptr_t here) {
    static _Thread_local struct {
        uintptr_t top;
        size_t bytes;
        bool asked;
    } stack;
    pthread_attr_t attributes;
    if (!stack.asked && !pthread_getattr_np(pthread_self(), &attributes)) {
        void *bottom;
        pthread_attr_getstack(&attributes, &bottom, &stack.bytes);
        pthread_attr_destroy(&attributes);
        stack.top = (uintptr_t)bottom + stack.bytes;
        if (syscall(SYS_gettid) == syscall(SYS_getpid)) stack.bytes = claim_main_stack(stack.top, stack.bytes);
    }
    stack.asked = true;
    bool on_thread_stack = stack.top - here <= stack.bytes;
    /* A coroutine's stack cannot be measured. */
    return on_thread_stack ? stack.top - stack.bytes : here - RUNTIME_STACK - FOREIGN_STACK;
}

/* Returns the status. Of the context it reads only the program and the failure. */
LOOPC_API int loopc_keep_message(const struct context *context) {
    const struct failure *failure = &context->failure;
    char place[PLACE_LENGTH];
    format_place(failure->site, place);
    int shown = failure->length < MESSAGE_LENGTH ? (int)failure->length : MESSAGE_LENGTH;
    const char *source = failed_file(context);
    int length = snprintf(loopc_error_message, MESSAGE_LENGTH, "%s%s%s%.*s%s", source, place, failure->head, shown,
                          failure->body, failure->tail);
    if (length >= MESSAGE_LENGTH) strcpy(loopc_error_message + MESSAGE_LENGTH - sizeof "...", "...");
    return failure->status;
}

LOOPC_API int loopc_call(const struct program *program, entry_point *entry, uint64_t *words) {
    static const struct streams streams = {.write = library_write, .read = library_read};
    static bool input_started;
    char output[LIBRARY_OUTPUT], input[4];
    bool was_started = __atomic_load_n(&input_started, __ATOMIC_RELAXED);
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    struct context context = {
        .stack_limit = stack_bottom(here) + RUNTIME_STACK + program->stack_need,
        .program = program,
        .streams = &streams,
        .is_brief = true,
        .output = {.bytes = output, .capacity = sizeof output, .descriptor = STDOUT_FILENO},
        .input = {.bytes = input, .capacity = sizeof input, .started = was_started},
    };
    if (here < context.stack_limit) {
        fail(&context, STATUS_TRAP, NULL, "stack overflow");
    } else if (!check_cpu(&context)) {
        entry(&context, words);
    }
    flush(&context);
    while (context.input.end > context.input.next) ungetc((unsigned char)input[--context.input.end], stdin);
    if (context.input.started && !was_started) __atomic_store_n(&input_started, true, __ATOMIC_RELAXED);
    if (context.failure.status || output_status(&context)) loopc_keep_message(&context);
    release_context(&context);
    return context.failure.status;
}

/* An array that the caller passed, or the place for the result. The next one follows its sizes. */
struct argument {
    uint64_t address, name, element, writable;
    int64_t rank, sizes[];
};

static const struct argument *next_argument(const struct argument *argument) {
    return (const struct argument *)(argument->sizes + argument->rank);
}

/* Refuses arguments that generated code assumes to be impossible. No size is negative. */
LOOPC_API int loopc_check_arguments(struct context *context, uint64_t site_offset, int64_t count,
                                    const struct argument *first) {
    const struct site *site = program_data(context, site_offset);
    for (const struct argument *a = first; count--; a = next_argument(a)) {
        const char *name = program_text(context, a->name)->bytes;
        size_t bytes, other_bytes;
        if (!array_bytes(a->element, a->rank, a->sizes, &bytes)) {
            return fail(context, STATUS_TRAP, site, "the sizes of `%s` are too large", name);
        }
        if (bytes && !a->address) return fail(context, STATUS_TRAP, site, "`%s` is a null pointer", name);
        for (const struct argument *b = first; b != a; b = next_argument(b)) {
            array_bytes(b->element, b->rank, b->sizes, &other_bytes);
            bool overlap = a->address - b->address < other_bytes || b->address - a->address < bytes;
            if (overlap && bytes && other_bytes && (a->writable || b->writable)) {
                return fail(context, STATUS_TRAP, site, "`%s` overlaps `%s`, and one of them is `mut`",
                            program_text(context, b->name)->bytes, name);
            }
        }
    }
    return 0;
}
