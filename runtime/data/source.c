/* The bytes of a data file. Its first block is read at once, and must hold any binary header. */
#include <fcntl.h>
#include <sys/stat.h>

enum { FIRST_BLOCK = 64 << 10 };

struct source {
    struct data_file *file;
    int descriptor; /* Negative for standard input. */
    int64_t size;   /* Negative where only reading can tell. */
    bool ended;
    char *bytes;
    size_t length;
};

static int cannot_read(const struct data_file *file, int error) {
    return complain(file, STATUS_IO, 0, "cannot read `%s` from it: %s", file->name, strerror(error));
}

/* Adds to `*length` until it is `wanted` or the file ends. */
static int read_up_to(struct source *source, char *bytes, size_t *length, size_t wanted) {
    const struct streams *streams = source->file->context->streams;
    while (*length < wanted && !source->ended) {
        ptrdiff_t got;
        if (source->descriptor < 0) {
            got = streams->read(streams->state, bytes + *length, wanted - *length);
        } else if ((got = read(source->descriptor, bytes + *length, wanted - *length)) < 0) {
            got = -errno;
        }
        if (got < 0 && got != -EINTR) return cannot_read(source->file, (int)-got);
        if (got > 0) *length += got;
        source->ended = !got;
    }
    return 0;
}

/* Two spare bytes follow. */
static int resize_source(struct source *source, size_t length) {
    char *bytes = realloc(source->bytes, length + 2);
    if (!bytes) return cannot_read(source->file, ENOMEM);
    source->bytes = bytes;
    return 0;
}

static int extend_source(struct source *source, size_t length) {
    int status = resize_source(source, length);
    if (!status) status = read_up_to(source, source->bytes, &source->length, length);
    return status || source->length == length ? status : resize_source(source, source->length);
}

/* The caller closes the source, even after a failure. */
static int open_source(struct source *source, struct data_file *file) {
    *source = (struct source){.file = file, .descriptor = -1, .size = -1};
    if (is_standard_stream(file)) {
        file->context->input.ended = true;
    } else {
        struct stat found;
        source->descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
        if (source->descriptor < 0 || fstat(source->descriptor, &found)) return cannot_read(file, errno);
        if (S_ISREG(found.st_mode)) source->size = found.st_size;
    }
    return extend_source(source, FIRST_BLOCK);
}

static void close_source(struct source *source) {
    if (source->descriptor >= 0) close(source->descriptor);
    free(source->bytes);
}

static bool starts_with(const struct source *source, const char *magic) {
    return source->length >= strlen(magic) && !memcmp(source->bytes, magic, strlen(magic));
}

/* The limit ends a pipe that never does, before the system ends the program. */
static int read_whole(struct source *source) {
    size_t limit = (size_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2;
    int status = 0;
    while (!status && !source->ended) {
        if (source->length > limit || source->size > (int64_t)limit) {
            return reject(source->file, "the text is larger than half of this machine's memory; save it as .npy");
        }
        size_t wanted = source->size >= (int64_t)source->length ? (size_t)source->size + 1 : 2 * source->length;
        status = extend_source(source, wanted > limit ? limit + 1 : wanted);
    }
    return status;
}

static int reject_short(const struct data_file *file, size_t found, size_t wanted) {
    return reject(file, "the file is cut off: %s%s takes %zu bytes, but only %zu follow the header",
                  shape_of(file->rank, file->sizes).text, type_names[file->type], wanted, found);
}

static int count_cell_bytes(const struct data_file *file, size_t *bytes) {
    if (array_bytes(type_bytes(file->type), file->rank, file->sizes, bytes)) return 0;
    return reject(file, "the header's shape %s is too large for any array", shape_of(file->rank, file->sizes).text);
}

/* Reads the cells that follow a header straight into their array, and says whether the file goes on after them. */
static int read_binary_cells(struct source *source, size_t header, bool *goes_on) {
    struct data_file *file = source->file;
    size_t bytes, length = source->length - header, extra = 0;
    if (count_cell_bytes(file, &bytes)) return STATUS_DATA;
    if (source->ended && length < bytes) return reject_short(file, length, bytes);
    if (source->size >= (int64_t)source->length && source->size - header < bytes) {
        return reject_short(file, source->size - header, bytes);
    }
    int status = allocate_cells(file, file->rank, file->sizes);
    if (status) return status;
    memcpy(file->cells, source->bytes + header, least(length, bytes));
    status = read_up_to(source, file->cells, &length, bytes);
    if (!status && length == bytes) status = read_up_to(source, &(char){0}, &extra, 1);
    *goes_on = length + extra > bytes;
    return status || length >= bytes ? status : reject_short(file, length, bytes);
}

/* A place in a header. */
struct cursor {
    const char *at, *end;
};

static bool is_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

static void skip_spaces(struct cursor *cursor) {
    while (cursor->at < cursor->end && is_space(*cursor->at)) cursor->at++;
}

static bool take_word(struct cursor *cursor, const char *word) {
    skip_spaces(cursor);
    size_t length = strlen(word);
    if ((size_t)(cursor->end - cursor->at) < length || memcmp(cursor->at, word, length)) return false;
    cursor->at += length;
    return true;
}

static bool take_size(struct cursor *cursor, int64_t *size) {
    skip_spaces(cursor);
    const char *start = cursor->at;
    while (cursor->at < cursor->end && is_digit(*cursor->at)) cursor->at++;
    return parse_integer(start, cursor->at, I64, (uint64_t *)size) == PARSED;
}
