/* PGM: P5 or P2, the width, the height and the largest value, then the pixels. P5 has them in one byte each, or in two
 * big-endian bytes above 255, and P2 in decimal. */

static bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

static void skip_pgm_comment(struct cursor *cursor) {
    if (cursor->at == cursor->end || *cursor->at != '#') return;
    while (cursor->at < cursor->end && !is_line_end(*cursor->at)) cursor->at++;
}

static void skip_pgm_filler(struct cursor *cursor) {
    while (skip_spaces(cursor), cursor->at < cursor->end && *cursor->at == '#') skip_pgm_comment(cursor);
}

/* A table's header may start with the name P2 or P5 too, but has no number after it. */
static bool starts_like_pgm(const struct source *source) {
    if (!starts_with(source, "P2") && !starts_with(source, "P5")) return false;
    struct cursor cursor = {source->bytes + 2, source->bytes + source->length};
    skip_pgm_filler(&cursor);
    return cursor.at > source->bytes + 2 && (cursor.at == cursor.end || is_digit(*cursor.at));
}

/* Stops after the one white-space character that must follow the number. */
static bool take_pgm_number(struct cursor *cursor, int64_t *number) {
    skip_pgm_filler(cursor);
    if (!take_size(cursor, number)) return false;
    skip_pgm_comment(cursor);
    return cursor->at < cursor->end && is_space(*cursor->at++);
}

static int reject_pixel(const struct data_file *file, size_t k, int64_t pixel, int64_t largest) {
    return reject(file, "the pixel [%zu, %zu] is %ld, above the header's maximum of %ld", k / file->sizes[1],
                  k % file->sizes[1], pixel, largest);
}

/* What follows the image, such as a line end or another image, is left alone. */
static int read_raw_pixels(struct source *source, size_t header, int64_t largest) {
    struct data_file *file = source->file;
    bool goes_on;
    int status = read_binary_cells(source, header, &goes_on);
    if (status) return status;
    if (goes_on && source->bytes[header - 1] != '\n' && header < source->length && source->bytes[header] == '\n') {
        return reject(file, "the line feed after the header may end it or be the first pixel, as in a file that was "
                            "written as text; end the header with a line feed alone");
    }
    swap_bytes(file->cells, cell_bytes(file), type_bytes(file->type));
    if (largest == UINT8_MAX || largest == UINT16_MAX) return 0;
    for (size_t k = 0, count = file->sizes[0] * file->sizes[1]; k < count; k++) {
        int pixel = file->type == U8 ? ((uint8_t *)file->cells)[k] : ((uint16_t *)file->cells)[k];
        if (pixel > largest) return reject_pixel(file, k, pixel, largest);
    }
    return 0;
}

static int read_plain_pixels(struct source *source, size_t header, int64_t largest) {
    struct data_file *file = source->file;
    size_t bytes, width = type_bytes(file->type);
    int status = count_cell_bytes(file, &bytes);
    if (status || (status = read_whole(source))) return status;
    source->bytes[source->length] = '\n';
    struct cursor cursor = {source->bytes + header, source->bytes + source->length + 1};
    size_t count = bytes / width;
    /* A header cannot claim more memory than its text could fill. */
    if ((status = allocate_cells(file, 1, &(int64_t){least(count, source->length)}))) return status;
    for (size_t k = 0; k < count; k++) {
        skip_pgm_filler(&cursor);
        const char *start = cursor.at;
        int64_t pixel;
        if (start == cursor.end) {
            return reject(file, "the file is cut off: %s takes %zu pixels, but only %zu follow the header",
                          shape_of(2, file->sizes).text, count, k);
        }
        if (!take_pgm_number(&cursor, &pixel)) {
            for (cursor.at = start; !is_space(*cursor.at);) cursor.at++;
            return reject(file, "the pixel [%zu, %zu], \"%s\", is not a number from 0 to %ld", k / file->sizes[1],
                          k % file->sizes[1], excerpt(start, cursor.at).text, largest);
        }
        if (pixel > largest) return reject_pixel(file, k, pixel, largest);
        copy_cell(file->cells + k * width, &pixel, width);
    }
    skip_pgm_filler(&cursor);
    if (cursor.at == cursor.end || !is_digit(*cursor.at)) return 0;
    return reject(file, "more pixels follow the %s that the header announces", shape_of(2, file->sizes).text);
}

static int read_pgm(struct source *source) {
    struct data_file *file = source->file;
    if (starts_with(source, "P3") || starts_with(source, "P6")) {
        return reject(file, "this is a colour image (PPM); save it in shades of grey, or as .npy");
    }
    bool is_plain = starts_with(source, "P2");
    if (!is_plain && !starts_with(source, "P5")) return reject(file, "this is not a PGM: it lacks P5 or P2");
    struct cursor cursor = {source->bytes + 2, source->bytes + source->length};
    int64_t sizes[2], largest;
    if (!take_pgm_number(&cursor, &sizes[1]) || !take_pgm_number(&cursor, &sizes[0]) ||
        !take_pgm_number(&cursor, &largest)) {
        if (cursor.at < cursor.end) return reject(file, "the PGM header is damaged");
        return reject(file, source->ended ? "the file is cut off in its header" : "the header is longer than 64 KiB");
    }
    if (largest < 1 || largest > UINT16_MAX) {
        return reject(file, "the header's maximum is %ld, and must be from 1 to 65535", largest);
    }
    enum type type = largest > UINT8_MAX ? U16 : U8;
    if (file->rank != 2 || file->type != type) return reject_type(file, 2, sizes, type_names[type]);
    memcpy(file->sizes, sizes, sizeof sizes);
    return (is_plain ? read_plain_pixels : read_raw_pixels)(source, cursor.at - source->bytes, largest);
}

static void put_pgm_header(struct context *out, const struct data_file *file) {
    char text[64];
    sprintf(text, "P5\n%ld %ld\n%d\n", file->sizes[1], file->sizes[0], file->type == U8 ? UINT8_MAX : UINT16_MAX);
    put_string(out, text);
}
