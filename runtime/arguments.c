/* Reads the parameters of `main` from the command line. */

static const char type_names[][5] = {"i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64", "bool"};

struct command {
    const char *name;
    const struct parameter *parameters;
    size_t count;
    uint64_t *values, *given;
};

enum { ARGUMENTS_READ = -1 };

static void put_padded(struct context *context, const char *string, size_t width) {
    put_string(context, string);
    for (size_t length = strlen(string); length < width; length++) put_byte(context, ' ');
}

static bool holds_pixels(enum type element, unsigned rank) { return rank == 2 && (element == U8 || element == U16); }

static void put_array_usage(struct context *context, const struct array_parameter *array) {
    put_string(context, program_text(context, array->declared)->bytes);
    put_string(context, array->writable ? "  a file to write: .npy" : "  a file to read: .npy");
    if (holds_pixels(array->element, array->rank)) put_string(context, ", .pgm");
    put_string(context, array->rank <= 2 ? ", .csv, .tsv, .txt or -\n" : "\n");
}

static void put_usage(struct context *context, const struct command *command) {
    size_t widest = 0;
    bool reads_table = false;
    put_string(context, "usage: ");
    put_string(context, command->name);
    for (size_t k = 0; k < command->count; k++) {
        const struct parameter *parameter = &command->parameters[k];
        const struct text *name = program_text(context, parameter->name);
        put_string(context, parameter->has_fallback ? " [" : " <");
        put_string(context, name->bytes);
        put_byte(context, parameter->has_fallback ? ']' : '>');
        if (name->length > widest) widest = name->length;
    }
    put_string(context, command->count ? "\n\nGive the values in order, or as --name VALUE or --name=VALUE:\n" : "\n");
    for (size_t k = 0; k < command->count; k++) {
        const struct parameter *parameter = &command->parameters[k];
        put_string(context, "  --");
        put_padded(context, program_text(context, parameter->name)->bytes, widest + 2);
        if (parameter->array) {
            const struct array_parameter *array = program_data(context, parameter->array);
            put_array_usage(context, array);
            reads_table |= !array->writable && array->rank <= 2;
            continue;
        }
        put_padded(context, type_names[parameter->type], 6);
        put_string(context, parameter->has_fallback ? "default " : "required");
        if (parameter->has_fallback) put_scalar(context, parameter->fallback, parameter->type, FORMAT_PLAIN);
        put_byte(context, '\n');
    }
    if (reads_table) put_string(context, "\nChoose columns of a table by name or number: a.csv:x,y or a.csv:1-4\n");
}

/* Writes the cause, given as strings that end with NULL, and then the usage. */
__attribute__((sentinel)) static int refuse(struct context *context, const struct command *command, ...) {
    context->output.descriptor = STDERR_FILENO;
    put_string(context, "error: ");
    va_list pieces;
    va_start(pieces, command);
    for (const char *piece; (piece = va_arg(pieces, const char *));) put_string(context, piece);
    va_end(pieces);
    put_byte(context, '\n');
    put_usage(context, command);
    flush(context);
    context->output.error = 0;
    return STATUS_USAGE;
}

static bool is_truth(const char *word) { return word && (!strcmp(word, "true") || !strcmp(word, "false")); }

/* A `_` may stand between two digits. */
static enum parsed parse_value(const char *word, enum type type, uint64_t *bits) {
    if (type == BOOL) {
        *bits = !strcmp(word, "true");
        return is_truth(word) ? PARSED : MALFORMED;
    }
    char *digits = malloc(strlen(word) + 1), *end = digits;
    if (!digits) return OUT_OF_RANGE;
    for (const char *at = word; *at; at++) {
        if (*at != '_' || at == word || !is_digit(at[-1]) || !is_digit(at[1])) *end++ = *at;
    }
    enum parsed parsed = (type >= F32 ? parse_float : parse_integer)(digits, end, type, bits);
    free(digits);
    return parsed;
}

/* Returns the count of parameters where none has the name. */
static size_t find_parameter(struct context *context, const struct command *command, const char *name, size_t length) {
    size_t k = 0;
    for (; k < command->count; k++) {
        const struct text *known = program_text(context, command->parameters[k].name);
        if (known->length == length && !memcmp(known->bytes, name, length)) break;
    }
    return k;
}

static int give_value(struct context *context, const struct command *command, size_t k, const char *word) {
    enum type type = command->parameters[k].type;
    const char *name = program_text(context, command->parameters[k].name)->bytes;
    if (!word) return refuse(context, command, "--", name, " needs a value", NULL);
    if (command->given[k]++) return refuse(context, command, name, " is given twice", NULL);
    if (command->parameters[k].array) {
        command->values[k] = (uintptr_t)word;
        return ARGUMENTS_READ;
    }
    const char *wanted = type == BOOL ? "true or false" : type >= F32 ? "a number" : "an integer";
    switch (parse_value(word, type, &command->values[k])) {
    case MALFORMED:
        return refuse(context, command, name, " must be ", wanted, ", found \"", word, "\"", NULL);
    case OUT_OF_RANGE:
        return refuse(context, command, word, " is out of range for ", name, ": ", type_names[type], NULL);
    default:
        return ARGUMENTS_READ;
    }
}

/* Returns ARGUMENTS_READ, or the status to exit with. */
static int read_arguments(struct context *context, const struct command *command, char *const *words) {
    for (char *const *word = words; *word; word++) {
        if (!strcmp(*word, "--help") && find_parameter(context, command, "help", 4) == command->count) {
            put_usage(context, command);
            return 0;
        }
    }
    for (size_t next = 0; *words;) {
        const char *word = *words++, *value = word;
        size_t k;
        if (strncmp(word, "--", 2)) {
            k = next++;
            if (k == command->count) return refuse(context, command, "unexpected argument \"", word, "\"", NULL);
        } else {
            size_t length = strcspn(word, "=");
            k = find_parameter(context, command, word + 2, length - 2);
            if (k == command->count) return refuse(context, command, "unknown argument \"", word, "\"", NULL);
            bool is_bare_flag = command->parameters[k].type == BOOL && !is_truth(*words);
            value = word[length] ? word + length + 1 : is_bare_flag ? "true" : *words++;
        }
        if (give_value(context, command, k, value) != ARGUMENTS_READ) return STATUS_USAGE;
    }
    for (size_t k = 0; k < command->count; k++) {
        const struct parameter *parameter = &command->parameters[k];
        if (command->given[k]) continue;
        const char *name = program_text(context, parameter->name)->bytes;
        if (!parameter->has_fallback) return refuse(context, command, "the argument ", name, " is missing", NULL);
        command->values[k] = parameter->fallback;
    }
    return ARGUMENTS_READ;
}
