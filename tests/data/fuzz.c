/* Fuzzes the runtime's readers of data files. Build it with sanitizers, and run it as `fuzz SEED ROUNDS`:
 *
 *     cc -std=gnu11 -O1 -fsanitize=address,undefined -fno-sanitize-recover=all tests/data/fuzz.c -o fuzz -pthread
 *
 * Each round writes a random array in a random format, which must read back exactly; a table also amid other columns.
 * With a row that holds no numbers added, a table must be refused. Damaged copies of the file, and of the choice of
 * columns, must be read or refused with a message, and random decimals must round as the C library rounds them. */
#include <stddef.h>

/* Each array is an allocation of its own, so that the sanitizer sees its ends. */
static char *guarded_cells(size_t bytes);
#define NEW_CELLS(context, bytes, zeroed) guarded_cells(bytes)
#include "../../runtime/runtime.c"

enum { LONGEST_FILE = 2 << 20, LONGEST_SIDE = 150, MOST_CELLS = LONGEST_SIDE * LONGEST_SIDE };

static uint64_t state;
static char *allocations[2];
static size_t allocation_count;

static struct buffer {
    char bytes[LONGEST_FILE];
    size_t length, next;
} sample, original, message, choice;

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
    fprintf(stderr, "%s\nthe message: %.*s\nthe choice: %.*s\nthe file:\n", what, (int)message.length, message.bytes,
            (int)choice.length, choice.bytes);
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
    if (choice.length) require(asprintf(&file.choice, "%.*s\n", (int)choice.length, choice.bytes) > 0, "memory lasts");
    sample.next = message.length = 0;
    int status = read_data_file(&file);
    free(file.choice);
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

static uint64_t bits_of(double value, enum type type) {
    uint64_t bits = 0;
    float single = value;
    memcpy(&bits, type == F32 ? (void *)&single : (void *)&value, type_bytes(type));
    return is_float(type) ? bits : (uint64_t)value;
}

static void invent_array(struct array *array, enum type type, int rank) {
    array->type = type;
    array->rank = rank;
    array->count = 1;
    memset(array->sizes, 0, sizeof array->sizes);
    size_t longest = rank > 4 ? 2 : rank > 2 || below(40) ? 4 : LONGEST_SIDE;
    for (int k = 0; k < rank; k++) array->count *= array->sizes[k] = 1 + below(longest);
    bool counts = !below(8); /* A first row of 0, 1, 2 looks like a header of pandas. */
    for (size_t k = 0; k < array->count; k++) {
        uint64_t bits = random_bits() >> (type == BOOL ? 63 : 64 - 8 * type_bytes(type));
        if (counts && type != BOOL) bits = bits_of(k % 100, type);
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
    bool is_plain = below(2);
    add("P%d%s%ld %ld%s%d\n", is_plain ? 2 : 5, ONE_OF(" ", "\n", "\r\n# 3 by 4\n"), array->sizes[1], array->sizes[0],
        ONE_OF("\n", "\t", " #\n "), array->type == U8 ? 255 : 65535);
    for (size_t k = 0; k < array->count; k++) {
        if (is_plain) {
            add("%s%lu", ONE_OF(" ", " ", "\r\n", " # 5\n"), array->cells[k]);
        } else {
            add_cell(array->cells[k], type_bytes(array->type), true);
        }
    }
    add("%s", ONE_OF("", "", "\n", "\nP5 1 1 255\nx"));
}

static void add_number(uint64_t bits, enum type type, char mark, bool in_words) {
    size_t start = sample.length;
    int unused = 64 - 8 * type_bytes(type);
    if (type == BOOL) {
        add("%s", !in_words ? bits ? "1" : "0" : bits ? ONE_OF("true", "TRUE") : "False");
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

static ptrdiff_t add_written(void *unused, int descriptor, const char *bytes, size_t count) {
    (void)unused, (void)descriptor;
    add("%.*s", (int)count, bytes);
    return count;
}

static void write_as_loopc(const struct array *array) {
    static const struct streams streams = {.write = add_written};
    static char cells[8 * MOST_CELLS];
    char buffer[256];
    struct context out = {.streams = &streams, .output = {.bytes = buffer, .capacity = sizeof buffer}};
    struct data_file file = {.cells = cells, .type = array->type, .rank = array->rank, .separator = ",\t "[below(3)]};
    memcpy(file.sizes, array->sizes, sizeof file.sizes);
    size_t width = type_bytes(array->type);
    for (size_t k = 0; k < array->count; k++) memcpy(cells + k * width, &array->cells[k], width);
    put_table(&out, &file);
    flush(&out);
}

/* What stands to the left of the array's columns. */
enum margin { NO_MARGIN, INDEX_OF_PANDAS, INDEX_OF_R, TEXT_COLUMN };

struct style {
    const char *separator, *line_end, *quote;
    enum margin margin;
    bool has_header, is_reversed;
    size_t columns;
};

static void write_heading(const struct style *style) {
    bool is_wide = style->columns > 1 || style->margin;
    add("%s", ONE_OF("", "", "\xEF\xBB\xBF"));
    if (!below(3)) add("%s%s", style->has_header && is_wide ? "Results" : ONE_OF("# 1 2 3", ""), style->line_end);
    if (!style->has_header) return;
    if (style->margin == INDEX_OF_PANDAS) add("\"\"%s", style->separator);
    if (style->margin == TEXT_COLUMN) add("%s%s", ONE_OF("note", "\"a\nnote\""), style->separator);
    const char *quote = style->margin == INDEX_OF_R ? "\"" : style->quote;
    for (size_t k = 0; k < style->columns; k++) {
        add("%sx%zu%s%s", quote, k, quote, k + 1 < style->columns ? style->separator : style->line_end);
    }
}

static void write_choice(const struct style *style) {
    if (!style->is_reversed) {
        const char *range = style->margin != TEXT_COLUMN ? "" : ONE_OF("2-%zu", "2-");
        choice.length = sprintf(choice.bytes, range, style->columns + 1);
        return;
    }
    for (size_t k = style->columns; k--;) {
        bool by_name = style->has_header && below(2);
        choice.length += sprintf(choice.bytes + choice.length, "%s%zu%s", by_name ? "x" : "",
                                 by_name ? k : k + 1 + !!style->margin, k ? "," : "");
    }
}

static void write_spoiled_row(const struct style *style) {
    const char *cell = ONE_OF("missing", "<LOD", "#####", "#N/A", "NA", *style->separator == ' ' ? "\"\"" : "");
    for (size_t k = style->columns + !!style->margin; k--;) add("%s%s", cell, k ? style->separator : style->line_end);
}

/* Says whether the table is sound, or has a spoiled row. */
static bool write_table(const struct array *array) {
    struct style style = {
        .separator = ONE_OF(",", ", ", ";", "\t", " ", "   ", "|"),
        .line_end = ONE_OF("\n", "\r\n", "\r"),
        .margin = below(2) ? NO_MARGIN : below(TEXT_COLUMN + 1),
        .is_reversed = !below(4),
        .columns = array->rank == 2 ? array->sizes[1] : 1,
    };
    style.quote = style.margin == INDEX_OF_R ? "" : ONE_OF("", "", "\"");
    style.has_header = below(2) || style.margin == INDEX_OF_PANDAS || style.margin == INDEX_OF_R;
    size_t columns = style.columns, rows = array->count / columns, spoiled = below(5) ? rows : below(rows);
    char mark = (*style.quote || (columns > 1 && strchr(";\t", *style.separator))) && below(2) ? ',' : '.';
    bool in_words = below(2);
    if (!style.has_header && !spoiled) spoiled = rows;
    write_heading(&style);
    write_choice(&style);
    for (size_t row = 0; row < rows; row++) {
        if (row == spoiled) write_spoiled_row(&style);
        if (style.margin == TEXT_COLUMN) {
            add("%s%s", ONE_OF("Al", "2024-01-02", "\"a,b;c|d\te f\"", "\"1\n2\r\n\n# \"\"3\"\"\""), style.separator);
        } else if (style.margin) {
            add(style.margin == INDEX_OF_R ? "\"%zu\"%s" : "%zu%s", row, style.separator);
        }
        for (size_t k = 0; k < columns; k++) {
            add("%s", style.quote);
            size_t column = style.is_reversed ? columns - 1 - k : k;
            add_number(array->cells[row * columns + column], array->type, mark, in_words);
            add("%s%s", style.quote, k + 1 < columns ? style.separator : "");
        }
        if (row + 1 < rows || below(2)) add("%s", style.line_end);
        if (row + 1 < rows && !below(9)) add("%s%s", columns > 1 && below(2) ? "" : "# a note", style.line_end);
    }
    return spoiled == rows;
}

static void damage(struct buffer *text) {
    size_t at = below(below(2) && text->length > 130 ? 130 : text->length + 1), removed = below(3);
    const char *inserted =
        ONE_OF("", "\"", "\"\"", ",", ";", "\t", " ", "\n", "\r", "#", "##", ".", "-", "e", "0", "9", "'", "(", ")",
               "[", ",,", "1,5", "1.000", "e400", "e-400", "nan", "sep=;\n", "\xFF\xFE", "\xE2\x88", "\xE2\x88\x92",
               "\x1A", "99999999999999999999", "4294967296, ", "0,1,2\n", ",0,1\n", "x0", "\n# x0,x1\n", "2020");
    if (!below(8)) {
        text->length = at;
    } else if (!below(4) && at < text->length) {
        text->bytes[at] = (char)random_bits();
    } else {
        if (removed > text->length - at) removed = text->length - at;
        memmove(text->bytes + at + strlen(inserted), text->bytes + at + removed, text->length - at - removed);
        memcpy(text->bytes + at, inserted, strlen(inserted));
        text->length += strlen(inserted) - removed;
    }
}

/* Half of the decimals lie at or next to the midpoint between two floats, where rounding is hardest. */
static void check_rounding(enum type type) {
    static struct array one = {.rank = 1, .sizes = {1}, .count = 1};
    uint64_t bits = random_bits() >> (type == F32 ? 33 : 1);
    long double middle = ((long double)as_double(bits, type) + as_double(bits + 1, type)) / 2;
    sample.length = choice.length = 0;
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
        sample.length = choice.length = 0;
        bool is_sound = true;
        if (kind == KIND_TABLE && below(5)) {
            is_sound = write_table(&array);
        } else {
            (kind == KIND_TABLE ? write_as_loopc : kind == KIND_NPY ? write_npy : write_pgm)(&array);
        }
        bool is_read = try_sample(below(2) ? kind : KIND_BY_CONTENT, array.type, array.rank, is_sound ? &array : NULL);
        require(is_read == is_sound, "a row without numbers is refused");
        memcpy(original.bytes, sample.bytes, original.length = sample.length);
        for (int copy = 0; copy < 8; copy++) {
            memcpy(sample.bytes, original.bytes, sample.length = original.length);
            for (size_t k = below(4); k < 4; k++) damage(&sample);
            if (kind == KIND_TABLE && copy > 5) damage(&choice);
            ++*(try_sample(kind, below(4) ? array.type : below(BOOL + 1), array.rank, NULL) ? &accepted : &refused);
        }
        for (int k = 0; k < 8; k++) check_rounding(k % 2 ? F32 : F64);
    }
    printf("%zu damaged files were read, and %zu refused\n", accepted, refused);
    return !accepted || !refused;
}
