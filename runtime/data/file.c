/* An array parameter of `main` with the file behind it, and the messages about it. */

enum { MAX_RANK = 8, STATUS_DATA = 65 };

enum file_kind { KIND_TABLE, KIND_NPY, KIND_PGM, KIND_BY_CONTENT };

struct data_file {
    char *cells; /* Generated code knows where this and the next field are. */
    int64_t sizes[MAX_RANK];
    struct context *context;
    const char *path;
    char *choice;                /* The columns to read, with a line end after them; NULL for all. */
    const char *name, *declared; /* The parameter, and its type as the source has it. */
    enum type type;
    int rank;
    unsigned binds;
    bool writable;
    enum file_kind kind;
    char separator; /* Of a table that is written. */
};

static bool is_standard_stream(const struct data_file *file) { return !strcmp(file->path, "-"); }

static size_t cell_bytes(const struct data_file *file) {
    size_t bytes;
    array_bytes(type_bytes(file->type), file->rank, file->sizes, &bytes);
    return bytes;
}

/* Writes `PATH:LINE: error: MESSAGE`, without the line where it is 0, and returns the status. */
__attribute__((format(printf, 4, 5))) static int complain(const struct data_file *file, int status, size_t line,
                                                          const char *format, ...) {
    struct context *context = file->context;
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    context->output.descriptor = STDERR_FILENO;
    put_string(context, is_standard_stream(file) ? "standard input" : file->path);
    if (line) {
        put_byte(context, ':');
        put_unsigned(context, line, 10);
    }
    put_string(context, ": error: ");
    put_string(context, message);
    put_byte(context, '\n');
    flush(context);
    context->output.error = 0;
    context->failure = (struct failure){.status = status, .reported = true};
    return status;
}

#define reject(file, ...) complain(file, STATUS_DATA, 0, __VA_ARGS__)

/* A piece of a message. It is returned by value, so a call can stand among the arguments of `complain`. */
struct phrase {
    char text[200];
};

/* The start of some bytes from a file, in a form that cannot disturb a terminal. */
static struct phrase excerpt(const char *at, const char *end) {
    struct phrase phrase = {""};
    char *out = phrase.text;
    for (int shown = 0; at < end && shown < 40; shown++) {
        unsigned char byte = *at++;
        out += sprintf(out, byte >= ' ' && byte <= '~' ? "%c" : "\\x%02X", byte);
    }
    if (at < end) strcpy(out, "...");
    return phrase;
}

static struct phrase shape_of(int rank, const int64_t *sizes) {
    struct phrase phrase = {"["};
    char *out = phrase.text + 1;
    for (int k = 0; k < rank && k < MAX_RANK; k++) out += sprintf(out, k ? ", %ld" : "%ld", sizes[k]);
    strcpy(out, rank > MAX_RANK ? ", ...]" : "]");
    return phrase;
}

static int reject_type(const struct data_file *file, int rank, const int64_t *sizes, const char *element) {
    return reject(file, "the file holds %s%s, but `%s` is %s", shape_of(rank, sizes).text, element, file->name,
                  file->declared);
}

/* The fuzzer has its own, whose ends a sanitizer can see. */
#ifndef NEW_CELLS
#define NEW_CELLS push_array
#endif

static int allocate_cells(struct data_file *file, int rank, const int64_t *sizes) {
    size_t bytes;
    bool possible = array_bytes(type_bytes(file->type), rank, sizes, &bytes);
    file->cells = possible ? NEW_CELLS(file->context, bytes, file->writable) : NULL;
    if (file->cells) return 0;
    return complain(file, STATUS_TRAP, 0, "out of memory for `%s`, which is %s%s", file->name,
                    shape_of(rank, sizes).text, type_names[file->type]);
}

static inline void copy_cell(void *to, const void *from, size_t width) {
    switch (width) {
    case 1: memcpy(to, from, 1); break;
    case 2: memcpy(to, from, 2); break;
    case 4: memcpy(to, from, 4); break;
    default: memcpy(to, from, 8);
    }
}

static void swap_bytes(char *cells, size_t bytes, size_t width) {
    for (size_t at = 0; width == 2 && at < bytes; at += 2) {
        *(uint16_t *)(cells + at) = __builtin_bswap16(*(uint16_t *)(cells + at));
    }
    for (size_t at = 0; width == 4 && at < bytes; at += 4) {
        *(uint32_t *)(cells + at) = __builtin_bswap32(*(uint32_t *)(cells + at));
    }
    for (size_t at = 0; width == 8 && at < bytes; at += 8) {
        *(uint64_t *)(cells + at) = __builtin_bswap64(*(uint64_t *)(cells + at));
    }
}
