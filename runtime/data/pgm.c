/* Binary PGM: P5, the width, the height and the largest value, then the pixels, in two big-endian bytes above 255. */

static bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

static void skip_pgm_comment(struct cursor *cursor) {
    if (cursor->at == cursor->end || *cursor->at != '#') return;
    while (cursor->at < cursor->end && !is_line_end(*cursor->at)) cursor->at++;
}

/* Stops after the one white-space character that must follow the number. */
static bool take_pgm_number(struct cursor *cursor, int64_t *number) {
    while (skip_spaces(cursor), cursor->at < cursor->end && *cursor->at == '#') skip_pgm_comment(cursor);
    if (!take_size(cursor, number)) return false;
    skip_pgm_comment(cursor);
    return cursor->at < cursor->end && is_space(*cursor->at++);
}

static int check_pixels(const struct data_file *file, int64_t largest) {
    if (largest == UINT8_MAX || largest == UINT16_MAX) return 0;
    for (size_t k = 0, count = file->sizes[0] * file->sizes[1]; k < count; k++) {
        int pixel = file->type == U8 ? ((uint8_t *)file->cells)[k] : ((uint16_t *)file->cells)[k];
        if (pixel <= largest) continue;
        return reject(file, "the pixel [%zu, %zu] is %d, above the header's maximum of %ld", k / file->sizes[1],
                      k % file->sizes[1], pixel, largest);
    }
    return 0;
}

static int read_pgm(struct source *source) {
    struct data_file *file = source->file;
    if (starts_with(source, "P2")) return reject(file, "this is a plain PGM (P2); save it as raw or binary (P5)");
    if (starts_with(source, "P3") || starts_with(source, "P6")) {
        return reject(file, "this is a colour image (PPM); save it in shades of grey, or as .npy");
    }
    if (!starts_with(source, "P5")) return reject(file, "this is not a binary PGM: it does not start with P5");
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
    int status = read_binary_cells(source, cursor.at - source->bytes);
    if (status) return status;
    swap_bytes(file->cells, cell_bytes(file), type_bytes(type));
    return check_pixels(file, largest);
}

static void put_pgm_header(struct context *out, const struct data_file *file) {
    char text[64];
    sprintf(text, "P5\n%ld %ld\n%d\n", file->sizes[1], file->sizes[0], file->type == U8 ? UINT8_MAX : UINT16_MAX);
    put_string(out, text);
}
