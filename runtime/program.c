/* Runs `main`, in an executable or in the JIT. It gets a stack of its own, so that the depth of recursion depends
 * neither on `ulimit -s` nor on the thread that the JIT happens to be on. */
#include <poll.h>
#include <sys/resource.h>
#include <ucontext.h>

enum { PROGRAM_STACK = 256 << 20, STREAM_BUFFER = 64 << 10 };

/* Whether a read or write that failed should be tried again. Waits where the descriptor is non-blocking. */
static bool may_retry(int descriptor, short event) {
    if (errno != EAGAIN) return errno == EINTR;
    poll(&(struct pollfd){.fd = descriptor, .events = event}, 1, -1);
    return true;
}

static ptrdiff_t system_write(void *state, int descriptor, const char *bytes, size_t count) {
    (void)state;
    ptrdiff_t done;
    while ((done = write(descriptor, bytes, count)) < 0 && may_retry(descriptor, POLLOUT)) {}
    return done < 0 ? -errno : done;
}

static ptrdiff_t system_read(void *state, char *bytes, size_t count) {
    (void)state;
    ptrdiff_t done;
    while ((done = read(STDIN_FILENO, bytes, count)) < 0 && may_retry(STDIN_FILENO, POLLIN)) {}
    return done < 0 ? -errno : done;
}

struct task {
    struct context *context;
    entry_point *entry;
    uint64_t *words;
};

/* makecontext passes only ints, so the task's address comes in halves. */
static void run_task(unsigned high, unsigned low) {
    const struct task *task = (const struct task *)((uintptr_t)high << 32 | low);
    task->entry(task->context, task->words);
}

static void switch_stacks(const struct task *task, char *stack, size_t bytes) {
    ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = bytes};
    callee.uc_link = &caller;
    makecontext(&callee, (void (*)(void))run_task, 2, (unsigned)((uintptr_t)task >> 32), (unsigned)(uintptr_t)task);
    swapcontext(&caller, &callee);
}

/* Under a limit on memory, most of it is left for arrays. */
static size_t deepest_stack(void) {
    struct rlimit all, data;
    if (getrlimit(RLIMIT_AS, &all) || getrlimit(RLIMIT_DATA, &data)) return PROGRAM_STACK;
    return least(PROGRAM_STACK, least(all.rlim_cur, data.rlim_cur) / 8 / PAGE * PAGE);
}

static void run_on_own_stack(const struct task *task) {
    size_t reserve = task->context->program->stack_need + RUNTIME_STACK;
    for (size_t depth = deepest_stack(); depth >= RUNTIME_STACK; depth /= 8) {
        int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
        char *stack = mmap(NULL, reserve + depth, PROT_READ | PROT_WRITE, flags, -1, 0);
        if (stack == MAP_FAILED) continue;
        task->context->stack_limit = (uintptr_t)stack + reserve;
        switch_stacks(task, stack, reserve + depth);
        munmap(stack, reserve + depth);
        return;
    }
    fail(task->context, STATUS_TRAP, NULL, "stack overflow");
}

/* Returns the failure's status, or `otherwise` where there is none. */
static int report_failure(struct context *context, int otherwise) {
    struct failure *failure = &context->failure;
    if (!failure->status) return otherwise;
    if (failure->status == STATUS_CLOSED_PIPE || failure->reported) return failure->status;
    context->output.descriptor = STDERR_FILENO;
    context->output.error = 0;
    char place[PLACE_LENGTH];
    format_place(failure->site, place);
    put_string(context, failed_file(context));
    put_string(context, place);
    put_string(context, failure->head);
    put_bytes(context, failure->body, failure->length);
    put_string(context, failure->tail);
    put_byte(context, '\n');
    flush(context);
    return failure->status;
}

static int run_command(struct context *context, entry_point *entry, char *const *arguments) {
    const struct program *program = context->program;
    size_t count = program->parameter_count;
    uint64_t *words = calloc(2 * count + 1, sizeof *words);
    if (!words) return fail(context, STATUS_TRAP, NULL, "out of memory");
    struct command command = {
        .name = *arguments ? *arguments++ : "program",
        .parameters = program_data(context, program->parameters),
        .count = count,
        .values = words,
        .given = words + count + 1,
    };
    int status = read_arguments(context, &command, arguments);
    if (status == ARGUMENTS_READ && !(status = load_arrays(context, &command))) {
        if (!check_cpu(context)) run_on_own_stack(&(struct task){context, entry, words});
        status = words[count] & 0xFF;
        finish_arrays(context, status);
    }
    free(words);
    return status;
}

/* What tests of the compiler learn of a run. */
struct observed {
    uint64_t probes, peak_bytes;
};

static struct observed observe(const struct context *context) {
    struct observed observed = {context->probes, context->peak};
    for (unsigned k = 0; k < context->helper_count; k++) observed.peak_bytes += context->helpers[k].peak;
    return observed;
}

/* `arguments` starts with the program's name and ends with NULL. Returns the exit status. */
LOOPC_API int loopc_run(const struct program *program, entry_point *entry, char *const *arguments,
                        const struct streams *streams, struct observed *observed) {
    char spare[2 * LINE], *allocated = malloc(2 * STREAM_BUFFER), *buffers = allocated ? allocated : spare;
    size_t capacity = allocated ? STREAM_BUFFER : LINE;
    struct context context = {
        .program = program,
        .streams = streams,
        .output = {.bytes = buffers, .capacity = capacity, .descriptor = STDOUT_FILENO},
        .input = {.bytes = buffers + capacity, .capacity = capacity},
    };
    int status = run_command(&context, entry, arguments);
    bool was_writing = !context.output.error;
    flush(&context);
    int write_error = was_writing ? context.output.error : 0;
    status = report_failure(&context, status);
    /* The last write may fail after a trap. Then both are reported, and the trap gives the status. */
    if (write_error) {
        bool trapped = context.failure.status;
        context.output.descriptor = STDOUT_FILENO;
        context.output.error = write_error;
        output_status(&context);
        int write_status = report_failure(&context, status);
        if (!trapped) status = write_status;
    }
    if (observed) *observed = observe(&context);
    release_context(&context);
    free(allocated);
    return status;
}

LOOPC_API int loopc_main(const struct program *program, entry_point *entry, char *const *arguments) {
    signal(SIGXFSZ, SIG_IGN); /* Past a limit on file size, the write fails and is reported. */
    struct streams streams = {.write = system_write, .read = system_read, .interactive = isatty(STDOUT_FILENO)};
    return loopc_run(program, entry, arguments, &streams, NULL);
}
