/* Buffered output. After a write has failed the rest is dropped, and the print that is under way fails. */

static void flush(struct context *context) {
    struct output *output = &context->output;
    const struct streams *streams = context->streams;
    for (size_t done = 0; done < output->used && !output->error;) {
        ptrdiff_t count = streams->write(streams->state, output->descriptor, output->bytes + done, output->used - done);
        if (count > 0) {
            done += count;
        } else {
            output->error = count ? (int)-count : EIO;
        }
    }
    output->used = 0;
}

static inline void put_byte(struct context *context, char byte) {
    struct output *output = &context->output;
    if (output->used == output->capacity) flush(context);
    output->bytes[output->used++] = byte;
}

static void put_bytes(struct context *context, const char *bytes, size_t count) {
    struct output *output = &context->output;
    for (size_t room; count > (room = output->capacity - output->used); bytes += room, count -= room) {
        memcpy(output->bytes + output->used, bytes, room);
        output->used += room;
        flush(context);
    }
    memcpy(output->bytes + output->used, bytes, count);
    output->used += count;
}

static void put_string(struct context *context, const char *string) { put_bytes(context, string, strlen(string)); }

static inline void put_unsigned(struct context *context, uint64_t value, unsigned base) {
    char digits[64], *end = digits + sizeof digits, *first = end;
    do {
        *--first = "0123456789abcdef"[value % base];
    } while (value /= base);
    put_bytes(context, first, end - first);
}

static void put_positional(struct context *context, const struct decimal *decimal, int64_t places) {
    if (decimal->point <= 0) put_byte(context, '0');
    for (int64_t k = decimal->point < 0 ? decimal->point : 0; k < decimal->point + places; k++) {
        if (k == decimal->point) put_byte(context, '.');
        put_byte(context, k >= 0 && k < decimal->count ? decimal->digits[k] : '0');
    }
}

static void put_scientific(struct context *context, const struct decimal *decimal, int places) {
    for (int k = 0; k <= places; k++) {
        if (k == 1) put_byte(context, '.');
        put_byte(context, k < decimal->count ? decimal->digits[k] : '0');
    }
    int exponent = decimal->count ? decimal->point - 1 : 0;
    put_string(context, exponent < 0 ? "e-" : "e+");
    if (abs(exponent) < 10) put_byte(context, '0');
    put_unsigned(context, abs(exponent), 10);
}

static void put_float(struct context *context, uint64_t bits, enum type type, struct format format) {
    int fraction_bits = type == F32 ? 23 : 52, all_ones = type == F32 ? 255 : 2047;
    uint64_t fraction = bits & ((1ull << fraction_bits) - 1);
    int biased = (int)(bits >> fraction_bits) & all_ones;
    bool is_nan = biased == all_ones && fraction;
    if (bits >> (8 * type_bytes(type) - 1) && !is_nan) put_byte(context, '-');
    if (biased == all_ones) {
        put_string(context, is_nan ? "nan" : "inf");
        return;
    }
    struct binary value = {
        .mantissa = biased ? fraction | 1ull << fraction_bits : fraction,
        .exponent = (biased ? biased : 1) - all_ones / 2 - fraction_bits,
        .nearer_below = !fraction && biased > 1,
    };
    struct decimal decimal;
    if (format.notation == SCIENTIFIC || (format.notation == SHORTEST_SCIENTIFIC && !value.mantissa)) {
        significant_digits(value, format.digits + 1, &decimal);
        put_scientific(context, &decimal, format.digits);
        return;
    }
    if (format.notation == FIXED || !value.mantissa) {
        int places = format.notation == FIXED ? format.digits : 1;
        fixed_digits(value, places, &decimal);
        put_positional(context, &decimal, places);
        return;
    }
    shortest_digits(value, &decimal);
    if (format.notation == SHORTEST_SCIENTIFIC || decimal.point > 16 || decimal.point < -3) {
        put_scientific(context, &decimal, decimal.count - 1);
    } else {
        put_positional(context, &decimal, decimal.count > decimal.point ? decimal.count - decimal.point : 1);
    }
}

/* `bits` is extended with zeros. */
static void put_scalar(struct context *context, uint64_t bits, enum type type, struct format format) {
    uint64_t sign = 1ull << (8 * type_bytes(type) - 1);
    if (type == F32 || type == F64) {
        put_float(context, bits, type, format);
    } else if (type == BOOL) {
        put_string(context, bits ? "true" : "false");
    } else if (format.notation == CHARACTER) {
        put_byte(context, (char)bits);
    } else if (format.notation == HEX) {
        put_unsigned(context, bits, 16);
    } else if (format.notation == BINARY) {
        put_unsigned(context, bits, 2);
    } else if (type <= I64 && bits & sign) {
        put_byte(context, '-');
        put_unsigned(context, 2 * sign - bits, 10);
    } else {
        put_unsigned(context, bits, 10);
    }
}

/* A sign, 309 digits, the point, and the most digits that a format may ask for. */
enum { LONGEST_SCALAR = 1536 };

static void put_repeated(struct context *context, char byte, size_t count) {
    while (count--) put_byte(context, byte);
}

/* As put_scalar, with the format's sign and width. */
static void put_field(struct context *context, uint64_t bits, enum type type, struct format format) {
    if (!format.width && !format.plus) {
        put_scalar(context, bits, type, format);
        return;
    }
    char buffer[1 + LONGEST_SCALAR], *text = buffer + 1;
    struct output stream = context->output;
    context->output = (struct output){.bytes = text, .capacity = LONGEST_SCALAR};
    put_scalar(context, bits, type, format);
    size_t length = context->output.used;
    context->output = stream;
    if (format.plus && *text != '-') *--text = '+', length++;
    size_t fill = format.width > length ? format.width - length : 0;
    size_t before = format.padding == PAD_AFTER ? 0 : format.padding == PAD_AROUND ? fill / 2 : fill;
    if (format.padding == PAD_ZEROS && (*text == '-' || *text == '+')) put_byte(context, *text++), length--;
    put_repeated(context, format.padding == PAD_ZEROS ? '0' : ' ', before);
    put_bytes(context, text, length);
    put_repeated(context, ' ', fill - before);
}

/* A message that cannot be written to standard error has nowhere else to go, so that is no failure. */
static int output_status(struct context *context) {
    int error = context->output.error;
    if (!error || context->output.descriptor == STDERR_FILENO) return 0;
    return fail(context, error == EPIPE ? STATUS_CLOSED_PIPE : STATUS_IO, NULL, "cannot write to standard output: %s",
                strerror(error));
}

static int end_print(struct context *context) {
    struct output *output = &context->output;
    if (context->streams->interactive && memchr(output->bytes, '\n', output->used)) flush(context);
    return output_status(context);
}

/* Both streams go through one buffer, so they keep their order where they end in one file. */
LOOPC_API int loopc_select_stream(struct context *context, int64_t descriptor) {
    flush(context);
    int status = output_status(context);
    if (status) return status;
    context->output.descriptor = (int)descriptor;
    context->output.error = 0;
    return 0;
}

static struct format unpack_format(uint64_t word) {
    struct format format;
    memcpy(&format, &word, sizeof format);
    return format;
}

LOOPC_API int loopc_print_text(struct context *context, uint64_t offset) {
    const struct text *text = program_text(context, offset);
    put_bytes(context, text->bytes, text->length);
    return end_print(context);
}

LOOPC_API int loopc_print_scalar(struct context *context, uint64_t bits, int64_t type, uint64_t format) {
    put_field(context, bits, (enum type)type, unpack_format(format));
    return end_print(context);
}

/* Counts the bytes of an array whose sizes are not negative, or returns false where no address space holds them. */
static bool array_bytes(size_t element, int64_t rank, const int64_t *sizes, size_t *bytes) {
    bool overflows = false, empty = false;
    *bytes = element;
    for (int64_t k = 0; k < rank; k++) {
        overflows |= __builtin_mul_overflow(*bytes, (size_t)sizes[k], bytes);
        empty |= sizes[k] == 0;
    }
    return empty || (!overflows && *bytes < 1ull << 60);
}

LOOPC_API int loopc_print_array(struct context *context, const char *cells, int64_t type, uint64_t word, int64_t rank,
                                const int64_t *sizes) {
    size_t element = type_bytes((enum type)type), bytes;
    array_bytes(element, rank, sizes, &bytes);
    struct format format = unpack_format(word);
    int64_t column = 0;
    for (size_t at = 0; at < bytes && !context->output.error; at += element, column++) {
        if (column == sizes[rank - 1]) {
            put_byte(context, '\n');
            column = 0;
        } else if (column && format.notation != CHARACTER) {
            put_byte(context, ' ');
        }
        uint64_t bits = 0;
        memcpy(&bits, cells + at, element);
        put_field(context, bits, (enum type)type, format);
    }
    return end_print(context);
}
