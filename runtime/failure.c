/* Records why a run stops. */
#include <stdarg.h>

/* Returns the status, for the caller to pass on. */
__attribute__((format(printf, 4, 5))) static int fail(struct context *context, int status, const struct site *site,
                                                      const char *format, ...) {
    struct failure *failure = &context->failure;
    *failure = (struct failure){.status = status, .site = site, .body = "", .tail = ""};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->head, sizeof failure->head, format, arguments);
    va_end(arguments);
    return status;
}

static int fail_with_body(struct context *context, const struct site *site, const char *head, const char *body,
                          size_t length, const char *tail) {
    fail(context, STATUS_TRAP, site, "%s", head);
    context->failure.body = body;
    context->failure.length = length;
    context->failure.tail = tail;
    return STATUS_TRAP;
}

/* `words` holds the site, then the values that its message shows. */
LOOPC_API int loopc_trap(struct context *context, const long *words) {
    const struct site *site = program_data(context, words[0]);
    switch (site->trap) {
    case TRAP_INDEX:
        return fail(context, STATUS_TRAP, site, "index %ld is out of bounds for length %ld", words[1], words[2]);
    case TRAP_UNSIGNED_INDEX:
        return fail(context, STATUS_TRAP, site, "index %lu is out of bounds for length %ld", (unsigned long)words[1],
                    words[2]);
    case TRAP_SIZE_MISMATCH:
        return fail(context, STATUS_TRAP, site, "size mismatch: expected %ld, found %ld", words[1], words[2]);
    case TRAP_NEGATIVE_SIZE:
        return fail(context, STATUS_TRAP, site, "array size %ld is negative", words[1]);
    case TRAP_STEP:
        return fail(context, STATUS_TRAP, site, "step %ld is not positive", words[1]);
    case TRAP_SLICE:
        return fail(context, STATUS_TRAP, site, "slice %ld..%ld is out of bounds for length %ld", words[1], words[2],
                    words[3]);
    default: {
        const struct text *text = program_text(context, site->text);
        return fail_with_body(context, site, "", text->bytes, text->length, "");
    }
    }
}

static const char *failed_file(const struct context *context) {
    const struct site *site = context->failure.site;
    return program_text(context, site && site->file ? site->file : context->program->source_name)->bytes;
}

enum { PLACE_LENGTH = 40 };

/* What stands between the file's name and the message. */
static void format_place(const struct site *site, char place[PLACE_LENGTH]) {
    if (site && site->line) {
        snprintf(place, PLACE_LENGTH, ":%u:%u: error: ", site->line, site->column);
    } else {
        strcpy(place, ": error: ");
    }
}
