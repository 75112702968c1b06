/* Fuzzes the runtime's readers of data files. Build it with sanitizers, and run it as `fuzz SEED ROUNDS`:
 *
 *     cc -std=gnu11 -O1 -fsanitize=address,undefined -fno-sanitize-recover=all tests/data/fuzz.c -o fuzz -pthread
 *
 * Each round writes a random array in a random format, which must read back exactly. Damaged copies of that file must
 * then be read or refused with a message, and random decimals must round as the C library rounds them. */
#include <stddef.h>

/* Each array is an allocation of its own, so that the sanitizer sees its ends. */
static char *guarded_cells(size_t bytes);
#define NEW_CELLS(context, bytes, zeroed) guarded_cells(bytes)
#include "../../runtime/runtime.c"

enum { LONGEST_FILE = 1 << 20, MOST_CELLS = 150 * 150 };

static uint64_t state;
static char *allocations[2];
static size_t allocation_count;

static struct {
    char bytes[LONGEST_FILE];
    size_t length, next;
} sample, original, message;

static uint64_t random_bits(void) {
    uint64_t z = state += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
}

static size_t below(size_t limit) { return random_bits() % limit; }

#define ONE_OF(...) ((const char *[]){__VA_ARGS__}[below(sizeof (const char *[]){__VA_ARGS__} / sizeof(char *))])

static void require(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "%s\nthe message: %.*s\nthe file:\n", what, (int)message.length, message.bytes);
    fwrite(sample.bytes, 1, sample.length < 2000 ? sample.length : 2000, stderr);
    _exit(1);
}

static char *guarded_cells(size_t bytes) {
    return bytes > 1 << 24 ? NULL : (allocations[allocation_count++] = malloc(bytes));
}

/* In pieces, as from a pipe. */
static ptrdiff_t read_sample(void *unused, char *bytes, size_t count) {
    (void)unused;
    size_t left = sample.length - sample.next, piece = 1 + below(5000);
    if (count > left) count = left;
    if (count > piece) count = piece;
    memcpy(bytes, sample.bytes + sample.next, count);
    sample.next += count;
    return count;
}

static ptrdiff_t keep_complaint(void *unused, int descriptor, const char *bytes, size_t count) {
    (void)unused, (void)descriptor;
    memcpy(message.bytes + message.length, bytes, count);
    message.length += count;
    return count;
}

struct array {
    enum type type;
    int rank;
    int64_t sizes[MAX_RANK];
    size_t count;
    uint64_t cells[MOST_CELLS];
};

/* Reads the sample, and says whether that worked. It must give `expected`, unless that is NULL. */
static bool try_sample(enum file_kind kind, enum type type, int rank, const struct array *expected) {
    static const struct streams streams = {.write = keep_complaint, .read = read_sample};
    char buffer[256];
    struct context context = {.streams = &streams, .output = {.bytes = buffer, .capacity = sizeof buffer}};
    struct data_file file = {
        .context = &context, .path = "-", .name = "a", .declared = "[n]t", .type = type, .rank = rank, .kind = kind};
    sample.next = message.length = 0;
    int status = read_data_file(&file);
    require(!status == !message.length, "a refusal has a message, and nothing else has");
    for (size_t k = 0; k + 1 < message.length; k++) {
        require(message.bytes[k] >= ' ' && message.bytes[k] <= '~', "a message is one line of plain text");
    }
    require(!expected || !(status || memcmp(file.sizes, expected->sizes, sizeof file.sizes)), "the shape is read");
    for (size_t k = 0, width = type_bytes(type); !status && k < cell_bytes(&file) / width; k++) {
        uint64_t bits = 0;
        memcpy(&bits, file.cells + k * width, width);
        require(type != BOOL || bits <= 1, "a bool is 0 or 1");
        require(!expected || bits == expected->cells[k], "the cells are read");
    }
    while (allocation_count) free(allocations[--allocation_count]);
    return !status;
}

__attribute__((format(printf, 1, 2))) static void add(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    sample.length += vsprintf(sample.bytes + sample.length, format, arguments);
    va_end(arguments);
}

static void add_cell(uint64_t bits, size_t width, bool big_endian) {
    for (size_t k = 0; k < width; k++) {
        sample.bytes[sample.length++] = (char)(bits >> 8 * (big_endian ? width - 1 - k : k));
    }
}

static double as_double(uint64_t bits, enum type type) {
    union {
        uint64_t bits;
        float single;
        double value;
    } cell = {bits};
    return type == F32 ? cell.single : cell.value;
}

static void invent_array(struct array *array, enum type type, int rank) {
    array->type = type;
    array->rank = rank;
    array->count = 1;
    memset(array->sizes, 0, sizeof array->sizes);
    size_t longest = rank > 4 ? 2 : rank > 2 || below(40) ? 4 : 150;
    for (int k = 0; k < rank; k++) array->count *= array->sizes[k] = 1 + below(longest);
    for (size_t k = 0; k < array->count; k++) {
        uint64_t bits = random_bits() >> (type == BOOL ? 63 : 64 - 8 * type_bytes(type));
        array->cells[k] = is_float(type) && __builtin_isnan(as_double(bits, type)) ? 0 : bits;
    }
}

static void write_npy(const struct array *array) {
    bool big_endian = below(2), fortran = below(2);
    size_t version = 1 + below(3), start = version == 1 ? 10 : 12;
    sample.length = start;
    add("{'descr': '%c%s', 'fortran_order': %s, 'shape': (", big_endian ? '>' : '<', npy_codes[array->type],
        fortran ? "True" : "False");
    for (int k = 0; k < array->rank; k++) add("%ld%s", array->sizes[k], ONE_OF(",", ", ", "L, "));
    add("), }%*s\n", (int)below(64), "");
    size_t length = sample.length - start;
    memcpy(sample.bytes, NPY_MAGIC, 6);
    memcpy(sample.bytes + 6, &version, 2);
    memcpy(sample.bytes + 8, &length, start - 8);
    for (size_t k = 0; k < array->count; k++) {
        size_t offset = 0, rest = k;
        for (int d = 0; d < array->rank; rest /= array->sizes[d++]) {
            offset = offset * array->sizes[d] + rest % array->sizes[d];
        }
        add_cell(array->cells[fortran ? offset : k], type_bytes(array->type), big_endian);
    }
}

static void write_pgm(const struct array *array) {
    add("P5%s%ld %ld%s%d\n", ONE_OF(" ", "\n", "\r\n# 3 by 4\n"), array->sizes[1], array->sizes[0],
        ONE_OF("\n", "\t", " #\n "), array->type == U8 ? 255 : 65535);
    for (size_t k = 0; k < array->count; k++) add_cell(array->cells[k], type_bytes(array->type), true);
}

static void add_number(uint64_t bits, enum type type, char mark) {
    size_t start = sample.length;
    int unused = 64 - 8 * type_bytes(type);
    if (type == BOOL) {
        add("%s", bits ? ONE_OF("1", "true", "TRUE") : ONE_OF("0", "False"));
    } else if (is_float(type)) {
        add("%.*e", (type == F32 ? 8 : 16) + (int)below(8), as_double(bits, type));
    } else if (type <= I64) {
        add("%ld", (int64_t)(bits << unused) >> unused);
    } else {
        add("%lu", bits);
    }
    char *point = memchr(sample.bytes + start, '.', sample.length - start);
    if (point) *point = mark;
}

static void write_table(const struct array *array) {
    const char *separator = ONE_OF(",", ", ", ";", "\t", " ", "   ", "|"), *line_end = ONE_OF("\n", "\r\n", "\r");
    const char *quote = ONE_OF("", "", "\"");
    size_t columns = array->rank == 2 ? array->sizes[1] : 1;
    char mark = (*quote || (columns > 1 && strchr(";\t", *separator))) && below(2) ? ',' : '.';
    add("%s", ONE_OF("", "", "\xEF\xBB\xBF"));
    if (!below(3)) add("%s%s", ONE_OF("Results", "# 1 2 3", "Run of May, second try", ""), line_end);
    for (size_t k = below(2) * columns; k < columns; k++) {
        add("%sx%zu%s%s", quote, k, quote, k + 1 < columns ? separator : line_end);
    }
    for (size_t k = 1; k <= array->count; k++) {
        add("%s", quote);
        add_number(array->cells[k - 1], array->type, mark);
        add("%s%s", quote, k % columns ? separator : k < array->count || below(2) ? line_end : "");
        if (k % columns == 0 && !below(9)) add("%s", line_end);
    }
}

static void damage(void) {
    size_t at = below(below(2) && sample.length > 130 ? 130 : sample.length + 1), removed = below(3);
    const char *inserted =
        ONE_OF("", "\"", "\"\"", ",", ";", "\t", " ", "\n", "\r", "#", "##", ".", "-", "e", "0", "9", "'", "(", ")",
               "[", ",,", "1,5", "1.000", "e400", "e-400", "nan", "sep=;\n", "\xFF\xFE", "\xE2\x88", "\xE2\x88\x92",
               "\x1A", "99999999999999999999", "4294967296, ", "0,1,2\n");
    if (!below(8)) {
        sample.length = at;
    } else if (!below(4) && at < sample.length) {
        sample.bytes[at] = (char)random_bits();
    } else {
        if (removed > sample.length - at) removed = sample.length - at;
        memmove(sample.bytes + at + strlen(inserted), sample.bytes + at + removed, sample.length - at - removed);
        memcpy(sample.bytes + at, inserted, strlen(inserted));
        sample.length += strlen(inserted) - removed;
    }
}

/* Half of the decimals lie at or next to the midpoint between two floats, where rounding is hardest. */
static void check_rounding(enum type type) {
    static struct array one = {.rank = 1, .sizes = {1}, .count = 1};
    uint64_t bits = random_bits() >> (type == F32 ? 33 : 1);
    long double middle = ((long double)as_double(bits, type) + as_double(bits + 1, type)) / 2;
    sample.length = 0;
    if (below(2) && __builtin_isfinite(middle)) {
        add("%.*Le", below(20) ? 5 + (int)below(22) : 780, middle);
    } else {
        int exponent = type == F32 ? (int)below(120) - 70 : (int)below(700) - 360;
        add("%lu.%lue%d", random_bits() >> below(64), random_bits() >> below(64), exponent);
    }
    float single = strtof(sample.bytes, NULL);
    double value = type == F32 ? single : strtod(sample.bytes, NULL);
    one.cells[0] = 0;
    memcpy(one.cells, type == F32 ? (void *)&single : (void *)&value, type_bytes(type));
    bool fits = __builtin_isfinite(value);
    require(try_sample(KIND_TABLE, type, 1, fits ? &one : NULL) == fits, "only a number that is too large is refused");
}

int main(int count, char **arguments) {
    require(count == 3, "usage: fuzz SEED ROUNDS");
    state = strtoull(arguments[1], NULL, 10);
    size_t accepted = 0, refused = 0;
    for (long round = atol(arguments[2]); round > 0; round--) {
        static struct array array;
        enum file_kind kind = below(2) ? KIND_TABLE : below(3) ? KIND_NPY : KIND_PGM;
        invent_array(&array, kind == KIND_PGM ? U8 + below(2) : below(BOOL + 1),
                     kind == KIND_PGM ? 2 : 1 + below(kind == KIND_NPY ? MAX_RANK : 2));
        sample.length = 0;
        (kind == KIND_TABLE ? write_table : kind == KIND_NPY ? write_npy : write_pgm)(&array);
        try_sample(below(2) ? kind : KIND_BY_CONTENT, array.type, array.rank, &array);
        memcpy(original.bytes, sample.bytes, original.length = sample.length);
        for (int copy = 0; copy < 8; copy++) {
            memcpy(sample.bytes, original.bytes, sample.length = original.length);
            for (size_t k = below(4); k < 4; k++) damage();
            ++*(try_sample(kind, below(4) ? array.type : below(BOOL + 1), array.rank, NULL) ? &accepted : &refused);
            check_rounding(copy % 2 ? F32 : F64);
        }
    }
    printf("%zu damaged files were read, and %zu refused\n", accepted, refused);
    return !accepted || !refused;
}
