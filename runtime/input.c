/* Standard input, as words and as bytes. Each function that generated code calls stores its value in `result`. */

enum { END = -1 };

/* Reads until `count` bytes are waiting, or the input ends. */
static void refill(struct context *context, size_t count) {
    struct input *input = &context->input;
    const struct streams *streams = context->streams;
    if (input->ended) return;
    if (streams->interactive) flush(context); /* A prompt must show before the wait. */
    input->end -= input->next;
    memmove(input->bytes, input->bytes + input->next, input->end);
    input->next = 0;
    while (input->end < count && !input->ended) {
        ptrdiff_t got = streams->read(streams->state, input->bytes + input->end, input->capacity - input->end);
        if (got > 0) {
            input->end += got;
        } else {
            input->ended = true;
            input->error = (int)-got;
        }
    }
}

static inline int peek(struct context *context, size_t ahead) {
    struct input *input = &context->input;
    if (input->next + ahead >= input->end) refill(context, ahead + 1);
    return input->next + ahead < input->end ? (unsigned char)input->bytes[input->next + ahead] : END;
}

static int input_status(struct context *context) {
    int error = context->input.error;
    return error ? fail(context, STATUS_IO, NULL, "cannot read standard input: %s", strerror(error)) : 0;
}

static bool is_field_end(int byte) { return byte == ',' || byte == ';'; }

static bool is_separator(int byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r') || is_field_end(byte); }

#define EXPECTED_A_NUMBER "expected a number on standard input, found "

static int skip_separators(struct context *context, const struct site *site) {
    struct input *input = &context->input;
    if (!input->started && peek(context, 0) == 0xEF && peek(context, 1) == 0xBB && peek(context, 2) == 0xBF) {
        input->next += 3;
    }
    input->started = true;
    for (int byte, field_ends = 0; is_separator(byte = peek(context, 0)); input->next++) {
        if (is_field_end(byte) && field_ends++) {
            return fail(context, STATUS_TRAP, site, EXPECTED_A_NUMBER "an empty field");
        }
    }
    return input_status(context);
}

static int read_word(struct context *context, const struct site *site, size_t *length) {
    struct input *input = &context->input;
    if (skip_separators(context, site)) return context->failure.status;
    *length = 0;
    for (int byte; (byte = peek(context, 0)) != END && !is_separator(byte); input->next++) {
        if (*length == input->word_capacity) {
            char *longer = realloc(input->word, 2 * *length + 64);
            if (!longer) return fail(context, STATUS_TRAP, site, "out of memory");
            input->word = longer;
            input->word_capacity = 2 * *length + 64;
        }
        input->word[(*length)++] = (char)byte;
    }
    if (input_status(context)) return STATUS_IO;
    return *length ? 0 : fail(context, STATUS_TRAP, site, EXPECTED_A_NUMBER "the end");
}

static int read_number(struct context *context, const struct site *site, enum type type, uint64_t *result) {
    size_t length = 0;
    if (read_word(context, site, &length)) return context->failure.status;
    const char *word = context->input.word;
    bool good = type == F64 ? parse_float(word, word + length, type, result) != MALFORMED
                            : parse_integer(word, word + length, type, result) == PARSED;
    return good ? 0 : fail_with_body(context, site, EXPECTED_A_NUMBER "\"", word, length, "\"");
}

LOOPC_API int loopc_read_integer(struct context *context, uint64_t site, uint64_t *result) {
    return read_number(context, program_data(context, site), I64, result);
}

LOOPC_API int loopc_read_float(struct context *context, uint64_t site, uint64_t *result) {
    return read_number(context, program_data(context, site), F64, result);
}

LOOPC_API int loopc_read_byte(struct context *context, uint64_t site, int64_t *result) {
    (void)site;
    context->input.started = true;
    *result = peek(context, 0);
    if (*result == END) return input_status(context);
    context->input.next++;
    return 0;
}

LOOPC_API int loopc_eof(struct context *context, uint64_t site, uint64_t *result) {
    if (skip_separators(context, program_data(context, site))) return context->failure.status;
    *result = peek(context, 0) == END;
    return 0;
}
