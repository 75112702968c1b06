/* NumPy's .npy: the magic, a version, a length, a Python dictionary of that length, and the cells. */

#define NPY_MAGIC "\x93NUMPY"

static const char npy_codes[][3] = {"i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "b1"};

struct npy_header {
    struct cursor element; /* Such as <f8. */
    bool has_fields, fortran_order;
    int rank;
    int64_t sizes[MAX_RANK];
};

static bool take_string(struct cursor *cursor, struct cursor *string) {
    if (!take_word(cursor, "'") && !take_word(cursor, "\"")) return false;
    *string = (struct cursor){cursor->at, memchr(cursor->at, cursor->at[-1], cursor->end - cursor->at)};
    if (string->end) cursor->at = string->end + 1;
    return string->end;
}

static bool equals(struct cursor string, const char *word) {
    return take_word(&string, word) && string.at == string.end;
}

static bool take_shape(struct cursor *cursor, struct npy_header *header) {
    if (!take_word(cursor, "(")) return false;
    for (header->rank = 0; !take_word(cursor, ")");) {
        int64_t size;
        if (!take_size(cursor, &size)) return false;
        if (header->rank++ < MAX_RANK) header->sizes[header->rank - 1] = size;
        take_word(cursor, "L"); /* As Python 2 wrote a long. */
        if (!take_word(cursor, ",")) return take_word(cursor, ")");
    }
    return true;
}

static bool parse_npy_header(struct cursor cursor, struct npy_header *header) {
    bool has_order = false, has_shape = false;
    if (!take_word(&cursor, "{")) return false;
    for (struct cursor key; take_string(&cursor, &key);) {
        if (!take_word(&cursor, ":")) return false;
        if (equals(key, "descr")) {
            header->has_fields = take_word(&cursor, "[");
            if (header->has_fields || !take_string(&cursor, &header->element)) return false;
        } else if (equals(key, "fortran_order")) {
            header->fortran_order = take_word(&cursor, "True");
            if (!(has_order = header->fortran_order || take_word(&cursor, "False"))) return false;
        } else if (!equals(key, "shape") || !(has_shape = take_shape(&cursor, header))) {
            return false;
        }
        if (!take_word(&cursor, ",")) break;
    }
    return take_word(&cursor, "}") && header->element.at && has_order && has_shape;
}

/* The language's name for an element type, or else one that a user of NumPy knows. */
static struct phrase npy_element_name(struct cursor code) {
    static const char *const others[][2] = {
        {"f2", "f16"},     {"f16", "longdouble"}, {"c8", "complex64"}, {"c16", "complex128"},
        {"O", " objects"}, {"U", " strings"},     {"S", " strings"},   {"M8", "datetime64"},
    };
    const char *name = NULL;
    for (size_t k = 0; k < sizeof others / sizeof *others; k++) {
        if (take_word(&(struct cursor){code.at, code.end}, others[k][0])) name = others[k][1];
    }
    for (int type = I8; type <= BOOL; type++) {
        if (equals(code, npy_codes[type])) name = type_names[type];
    }
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, name ? "%s" : " of the type '%.170s'",
             name ? name : excerpt(code.at, code.end).text);
    return phrase;
}

/* Copies the cells whose first and last indices vary, in tiles, since one side of the copy is always strided. */
static void transpose_plane(char *to, const char *from, size_t rows, size_t columns, size_t between, size_t width) {
    enum { TILE = 32 };
    for (size_t top = 0; top < rows; top += TILE) {
        for (size_t left = 0; left < columns; left += TILE) {
            for (size_t i = top; i < top + TILE && i < rows; i++) {
                for (size_t j = left; j < left + TILE && j < columns; j++) {
                    copy_cell(to + (i * between * columns + j) * width, from + (j * between * rows + i) * width, width);
                }
            }
        }
    }
}

static int undo_fortran_order(struct data_file *file) {
    size_t bytes = cell_bytes(file), width = type_bytes(file->type);
    if (file->rank == 1 || !bytes) return 0;
    const char *from = file->cells;
    if (allocate_cells(file, file->rank, file->sizes)) return STATUS_TRAP;
    size_t rows = file->sizes[0], columns = file->sizes[file->rank - 1], between = bytes / width / rows / columns;
    for (size_t plane = 0; plane < between; plane++) {
        size_t reversed = 0, rest = plane;
        for (int k = file->rank - 2; k > 0; rest /= file->sizes[k--]) {
            reversed = reversed * file->sizes[k] + rest % file->sizes[k];
        }
        transpose_plane(file->cells + plane * columns * width, from + reversed * rows * width, rows, columns, between,
                        width);
    }
    return 0;
}

static int read_npy(struct source *source) {
    struct data_file *file = source->file;
    if (!starts_with(source, NPY_MAGIC)) return reject(file, "this is not a .npy file: it lacks NumPy's signature");
    if (source->length < 12) return reject(file, "the file is cut off in its header");
    int version = (unsigned char)source->bytes[6];
    if (version < 1 || version > 3) return reject(file, "the .npy format version is %d; 1 to 3 can be read", version);
    size_t start = version == 1 ? 10 : 12, length = 0;
    memcpy(&length, source->bytes + 8, start - 8);
    if (start + length > source->length) {
        return reject(file, source->ended ? "the file is cut off in its header" : "the header is longer than 64 KiB");
    }
    struct npy_header header = {0};
    if (!parse_npy_header((struct cursor){source->bytes + start, source->bytes + start + length}, &header)) {
        if (!header.has_fields) return reject(file, "the .npy header is damaged");
        return reject(file, "the file holds records with named fields, but `%s` is %s", file->name, file->declared);
    }
    struct cursor code = header.element;
    bool big_endian = take_word(&code, ">");
    if (!big_endian && !take_word(&code, "<") && !take_word(&code, "|")) take_word(&code, "=");
    if (header.rank != file->rank || !equals(code, npy_codes[file->type])) {
        return reject_type(file, header.rank, header.sizes, npy_element_name(code).text);
    }
    memcpy(file->sizes, header.sizes, sizeof header.sizes);
    bool goes_on;
    int status = read_binary_cells(source, start + length, &goes_on);
    if (status) return status;
    if (goes_on) {
        return reject(file, "more bytes follow the %s%s that the header announces",
                      shape_of(file->rank, file->sizes).text, type_names[file->type]);
    }
    size_t bytes = cell_bytes(file);
    char *cells = file->cells;
    if (big_endian) swap_bytes(cells, bytes, type_bytes(file->type));
    /* NumPy takes any byte for true, and generated code only 1. */
    for (size_t at = 0; file->type == BOOL && at < bytes; at++) cells[at] = cells[at] != 0;
    return header.fortran_order ? undo_fortran_order(file) : 0;
}

/* The sign and payload of a NaN depend on the target and on the optimizer, and the file's bytes must not. */
static void unify_nans(const struct data_file *file) {
    size_t count = cell_bytes(file) / type_bytes(file->type);
    float *singles = (float *)file->cells;
    double *doubles = (double *)file->cells;
    for (size_t k = 0; file->type == F32 && k < count; k++) {
        if (__builtin_isnan(singles[k])) singles[k] = __builtin_nanf("");
    }
    for (size_t k = 0; file->type == F64 && k < count; k++) {
        if (__builtin_isnan(doubles[k])) doubles[k] = __builtin_nan("");
    }
}

/* The same bytes as `numpy.save`, which leaves room for the first size to grow to 21 digits. */
static void put_npy_header(struct context *out, const struct data_file *file) {
    struct phrase shape = shape_of(file->rank, file->sizes);
    char text[512];
    int used = sprintf(text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (%.*s%s), }",
                       type_bytes(file->type) == 1 ? '|' : '<', npy_codes[file->type], (int)strlen(shape.text) - 2,
                       shape.text + 1, file->rank == 1 ? "," : "");
    int needed = 10 + used + 21 - (int)strcspn(shape.text + 1, ",]") + 1, length = needed / 64 * 64 + 64 - 10;
    put_bytes(out, NPY_MAGIC "\1\0", 8);
    put_bytes(out, (const char *)&length, 2);
    put_padded(out, text, length - 1);
    put_byte(out, '\n');
}
