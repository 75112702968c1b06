/* The runtime of compiled programs: one source for the JIT, executables and libraries.
 *
 * All state of a run is in its context. A failure is recorded there and comes back as a status that is not 0, so no
 * signal or longjmp is needed. src/back/codegen/runtime.rs and src/back/codegen/pool.rs mirror what generated code sees. */
#ifndef LOOPC_RUNTIME_H
#define LOOPC_RUNTIME_H

#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Weak, so that two compiled objects, each with its copy of the runtime, link into one program. */
#define LOOPC_API __attribute__((weak, visibility("hidden")))

enum type { I8, I16, I32, I64, U8, U16, U32, U64, F32, F64, BOOL };

enum notation { PLAIN, FIXED, SCIENTIFIC, SHORTEST_SCIENTIFIC, HEX, BINARY, CHARACTER };

enum padding { PAD_BEFORE, PAD_AFTER, PAD_AROUND, PAD_ZEROS };

/* Generated code passes it as one word. */
struct format {
    uint16_t notation, digits, width;
    uint8_t padding, plus;
};

#define FORMAT_PLAIN ((struct format){.notation = PLAIN})

enum trap { TRAP_TEXT, TRAP_INDEX, TRAP_UNSIGNED_INDEX, TRAP_SIZE_MISMATCH, TRAP_NEGATIVE_SIZE, TRAP_STEP, TRAP_SLICE };

enum { STATUS_USAGE = 2, STATUS_CPU = 69, STATUS_TRAP = 70, STATUS_IO = 74, STATUS_CLOSED_PIPE = 141 };

/* The head of a program's constant data. The rest is reached by offsets from here, and needs no relocation. */
struct program {
    uint64_t stack_need; /* The most that generated code uses without testing the limit. */
    uint32_t x86_level, source_name, parameter_count, parameters;
};

struct text {
    uint32_t length;
    char bytes[]; /* A zero follows them. */
};

/* A place that can trap. Line 0 means that it has no position, and file 0 that it is in the program's first file. */
struct site {
    uint32_t line, column, trap, text, file;
};

struct parameter {
    uint64_t fallback;
    uint32_t name, type, has_fallback, array;
};

/* Where `parameter.array` leads, unless it is 0. `binds` has a bit for each size that the file gives. */
struct array_parameter {
    uint32_t element, rank, binds, writable, declared;
};

/* Both functions return a count of bytes, or a negated errno. */
struct streams {
    void *state;
    ptrdiff_t (*write)(void *state, int descriptor, const char *bytes, size_t count);
    ptrdiff_t (*read)(void *state, char *bytes, size_t count);
    bool interactive;
};

struct output {
    char *bytes;
    size_t used, capacity;
    int descriptor, error;
};

struct input {
    char *bytes;
    size_t next, end, capacity;
    bool started, ended;
    int error;
    char *word;
    size_t word_capacity;
};

/* Where the next array goes. */
struct heap_mark {
    struct chunk *chunk;
    char *top;
    size_t staggered;
    size_t live;  /* The bytes of the arrays before it. */
    char *fenced; /* The last array, where a fence follows it. */
};

/* The message is `head`, then `length` bytes of `body`, then `tail`. */
struct failure {
    int status;
    bool reported;
    const struct site *site;
    char head[160];
    const char *body, *tail;
    size_t length;
};

/* Called while a parallel loop waits for a worker. Returns the nanoseconds after which to call it again. */
typedef long watcher(pthread_t worker, bool has_slept);

struct context {
    uintptr_t stack_limit; /* Generated code knows where this and the next two fields are. */
    uint64_t probes;
    const struct program *program;
    const struct streams *streams;
    struct heap_mark heap;
    size_t peak;             /* The most that `heap.live` has been. */
    bool is_brief;           /* Too short to repay huge pages: a call of a library, or a thread without a core. */
    struct context *helpers; /* For the other threads of its parallel loops. */
    unsigned helper_count;
    watcher *watch_worker; /* NULL, unless a host may end the run. */
    struct output output;
    struct input input;
    struct failure failure;
    struct main_array *arrays;
    struct chunk *guarded; /* The mappings of the arrays that end at a guard page. */
    unsigned guarded_count;
};

_Static_assert(sizeof(struct context) <= 512, "a direct call makes room for a context");

/* Calls a compiled function with the arguments in `words`, and stores its result after them. */
typedef int entry_point(struct context *context, uint64_t *words);

/* Runs the iterations from `first` up to `end`. */
typedef int loop_part(struct context *context, const void *loop, int64_t first, int64_t end);

/* The body's other arguments follow. A share is as much work as repays one thread. */
struct loop {
    int64_t first, end, step;
    uint64_t shares;
};

/* The stack that the runtime and the C library may use below generated code. */
enum { RUNTIME_STACK = 32 << 10 };

static inline const void *program_data(const struct context *context, uint64_t offset) {
    return (const char *)context->program + offset;
}

static inline const struct text *program_text(const struct context *context, uint64_t offset) {
    return program_data(context, offset);
}

static inline unsigned type_bytes(enum type type) {
    return type == BOOL ? 1 : type == F32 ? 4 : type == F64 ? 8 : 1u << type % 4;
}

#endif
