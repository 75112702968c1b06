/* Reads and writes the rows of text tables. */

/* The way out of a fault in the row at `row`. */
static const char *advise_on_row(const struct table *table, char *row) {
    if (table->lacks_last_line_end && census_of(table, row).next == table->end) return "; the file may be cut off";
    if (row > table->sample) return "";
    return "; if this line is a title, a header or a note, start it with \"# \"";
}

static int reject_width(const struct table *table, char *row) {
    struct census record = census_of(table, row);
    size_t count = record.cells < table->columns ? record.cells : record.filled;
    bool follows_header = table->header && table->names == table->columns;
    const char *advice = advise_on_row(table, row);
    if (!*advice && !table->header && row == record_after(table, table->sample)) {
        advice = "; correct it, or start that line with \"# \" if it is a title";
    } else if (!*advice) {
        advice = "; correct it, or start it with \"# \" if it is no row";
    }
    return reject_at(table, row, "this row has %zu cell%s, but line %zu has %zu%s", count, count == 1 ? "" : "s",
                     line_of(table, follows_header ? table->header : table->sample), table->columns, advice);
}

static int reject_cell(const struct table *table, const struct cell *cell, size_t column, const char *fault,
                       const char *advice, const char *more_advice) {
    return reject_at(table, cell->start, "\"%s\" in %s %s%s%s", cell_excerpt(cell).text,
                     column_phrase(table, column).text, fault, advice, more_advice);
}

static bool lacks_closing_quote(const struct cell *cell) {
    return !cell->quoted && *cell->start == '"' && !memchr(cell->start + 1, '"', cell->end - cell->start - 1);
}

static int reject_non_number(const struct table *table, char *row, const struct cell *cell, size_t column) {
    struct census record = census_of(table, row);
    if (record.cells < table->columns || record.filled > table->columns) return reject_width(table, row);
    const char *missing = is_float(table->file->type) ? "; write nan for a missing value" : "; write a value for it";
    if (!record.filled && table->columns > 1) {
        return reject_at(table, row, "all cells of this row are empty; delete it if it is no row, or %s",
                         is_float(table->file->type) ? "write nan for each missing value" : "fill them");
    }
    struct advice choice = advise_choice(table, column);
    const char *advice = choice.is_text_column && *choice.text ? "" : advise_on_row(table, row);
    if (is_empty(cell)) {
        return reject_at(table, cell->start, "the cell in %s is empty%s%s%s", column_phrase(table, column).text,
                         missing, advice, choice.text);
    }
    if (is_numeral(cell)) {
        advice = "; write it without thousands separators";
    } else if (!*advice && !(choice.is_text_column && *choice.text)) {
        advice = is_float(table->file->type) ? "; correct it, or write nan for a missing value" : "; correct it";
    }
    const char *fault = table->file->type == BOOL ? "is not true, false, 1 or 0" : "is not a number";
    return reject_cell(table, cell, column, fault, advice, choice.text);
}

/* Whether it reads as 1,234 or 12.345 does. */
static bool could_group_thousands(const struct number *number) {
    return *number->magnitude != '0' && number->mark > number->magnitude && number->mark - number->magnitude <= 3 &&
           number->end - number->mark == 4 && number->exponent == -3 && is_digit(number->mark[2]);
}

/* A table has one decimal mark. Among semicolons even a point is in doubt: they come from where it groups thousands. */
static int note_mark(struct table *table, const struct cell *cell, const struct number *number, size_t column) {
    char mark = *number->mark, separator = table->separator;
    if (mark == ',' && separator == BLANKS && !cell->quoted) {
        return reject_cell(table, cell, column, "may have a decimal comma or be two cells",
                           "; write decimal points, or part all cells alike", "");
    }
    if (!table->mark) {
        table->mark = mark;
        table->marked = *cell;
    } else if (mark != table->mark) {
        return reject_at(table, cell->start,
                         "\"%s\" in %s and \"%s\" on line %zu mix decimal commas and points; write one kind, and no "
                         "thousands separators",
                         cell_excerpt(cell).text, column_phrase(table, column).text, cell_excerpt(&table->marked).text,
                         line_of(table, table->marked.start));
    }
    table->mark_is_decimal |= !could_group_thousands(number) || (mark == '.' && separator != ';');
    return 0;
}

static int read_cell(struct table *table, char *row, const struct cell *cell, size_t column, uint64_t *bits) {
    enum type type = table->file->type;
    struct number number;
    enum parsed parsed;
    if (is_number(cell, &number)) {
        if (number.mark && note_mark(table, cell, &number, column)) return STATUS_DATA;
        parsed = number_value(&number, type, bits);
    } else if (word_value(cell, type, bits)) {
        parsed = is_float(type) || type == BOOL ? PARSED : MALFORMED;
    } else {
        return reject_non_number(table, row, cell, column);
    }
    if (parsed == PARSED) return 0;
    return reject_at(table, cell->start, "\"%s\" in %s is %s, and `%s` is %s", cell_excerpt(cell).text,
                     column_phrase(table, column).text, parsed == MALFORMED ? "not an integer" : "out of range",
                     table->file->name, table->file->declared);
}

/* A cell that is not read must still leave no doubt about the rows. */
static int skip_cell(const struct table *table, char *row, const struct cell *cell, size_t column) {
    if (column >= table->columns && !is_empty(cell)) {
        if (column >= table->widest || table->header) return reject_width(table, row);
        return reject_at(table, table->sample, "the cell in column %zu is empty, but line %zu has one there; fill it, "
                                               "or choose columns, as in %s:1-%zu",
                         column + 1, line_of(table, row), table->file->path, table->columns);
    }
    bool may_be_comment = !column && !cell->quoted && *cell->start == '#' && table->starts_with_text &&
                          *skip_padding(table->sample, BLANKS) != '#';
    if (!may_be_comment) return 0;
    return reject_at(table, row, "this line may be a comment or a row; delete it, or put \"%s\" in double quotes",
                     cell_excerpt(cell).text);
}

/* The common case in one pass: a bare, valid number whose mark is known to be decimal. */
static inline bool take_plain_cell(const struct table *table, char **at, uint64_t *bits) {
    char separator = table->separator, mark = table->mark_is_decimal ? table->mark : 0;
    bool takes_commas = mark == ',' && separator != ',' && separator != BLANKS;
    struct number number;
    if (!scan_number(skip_padding(*at, separator), takes_commas ? ',' : '.', &number)) return false;
    if (!ends_cell(*number.end, separator) || (number.mark && *number.mark != mark)) return false;
    if (number_value(&number, table->file->type, bits) != PARSED) return false;
    *at = number.end;
    return true;
}

/* Every other case. Moves `*at` to the next cell, and clears `*more` after the last. */
__attribute__((noinline)) static int take_other_cell(struct table *table, char *row, char **at, bool *more,
                                                     size_t column, uint64_t *bits) {
    struct cell cell;
    *more = take_cell(at, table->separator, &cell);
    if (lacks_closing_quote(&cell)) {
        return reject_cell(table, &cell, column, "lacks its closing quote", advise_on_row(table, row), "");
    }
    return bits ? read_cell(table, row, &cell, column, bits) : skip_cell(table, row, &cell, column);
}

/* Returns the row's end, or NULL after a message. */
static inline char *read_row(struct table *table, char *row, char *cells) {
    char *at = row, separator = table->separator;
    size_t column = 0, columns = table->columns, width = type_bytes(table->file->type);
    const size_t *places = table->places;
    for (bool more = true; more; column++) {
        size_t place = column >= columns ? UNREAD : places ? places[column] : column;
        uint64_t bits;
        if (place != UNREAD && take_plain_cell(table, &at, &bits)) {
            more = pass_separator(&at, separator);
        } else {
            char *rest = at; /* Copies, so that `at` and `more` can stay in registers. */
            bool goes_on;
            if (take_other_cell(table, row, &rest, &goes_on, column, place == UNREAD ? NULL : &bits)) return NULL;
            at = rest;
            more = goes_on;
            if (place == UNREAD) continue;
        }
        copy_cell(cells + place * width, &bits, width);
    }
    return column < columns && reject_width(table, row) ? NULL : at;
}

/* In a table of one column, a blank line is how a spreadsheet saves an empty cell. */
static int check_gap(const struct table *table, char *at, const char *row) {
    for (; at < row; at = next_line(at)) {
        if (!is_blank_line(table, at)) continue;
        return reject_at(table, at, "this blank line may be an empty cell; delete it, or write %s",
                         is_float(table->file->type) ? "nan for a missing value" : "a value");
    }
    return 0;
}

static size_t count_byte(const char *at, const char *end, char byte) {
    size_t count = 0;
    for (; end - at >= 64; at += 64) {
        unsigned char in_block = 0;
        for (int k = 0; k < 64; k++) in_block += at[k] == byte;
        count += in_block;
    }
    while (at < end) count += *at++ == byte;
    return count;
}

/* Makes room for as many rows as the text can hold. Only the part that is used takes memory. */
static int allocate_table(const struct table *table) {
    size_t lines = count_byte(table->body, table->end, '\n') + count_byte(table->body, table->end, '\r');
    size_t rows = least(lines, (table->end - table->body) / table->columns + 1);
    return allocate_cells(table->file, 2, (int64_t[]){rows, table->chosen});
}

static int read_rows(struct table *table) {
    struct data_file *file = table->file;
    int64_t sizes[2] = {0, table->chosen};
    size_t row_bytes = table->chosen * type_bytes(file->type);
    if (allocate_table(table)) return STATUS_TRAP;
    for (char *at = table->body, *row; (row = find_record(table, at)) < table->end; at = next_line(row)) {
        if (row != at && table->widest == 1 && check_gap(table, at, row)) return STATUS_DATA;
        if (!(row = read_row(table, row, file->cells + sizes[0]++ * row_bytes))) return STATUS_DATA;
    }
    if (!sizes[0]) return reject(file, "the table has no rows");
    if (check_for_doubt(table)) return STATUS_DATA;
    if (file->rank == 2) {
        memcpy(file->sizes, sizes, sizeof sizes);
    } else if (sizes[0] == 1 || sizes[1] == 1) {
        file->sizes[0] = sizes[0] * sizes[1];
    } else {
        return reject(file, "the %s %s numbers, but `%s` is %s%s", file->choice ? "chosen columns hold" : "file holds",
                      shape_of(2, sizes).text, file->name, file->declared, advise_choice(table, 0).text);
    }
    return 0;
}

static int check_for_zero_byte(const struct source *source) {
    const char *zero = memchr(source->bytes, 0, source->length);
    if (!zero) return 0;
    return complain(source->file, STATUS_DATA, 1 + count_byte(source->bytes, zero, '\n'),
                    "this is not a text table in UTF-8: it holds a zero byte, as UTF-16 and binary files do; "
                    "save it as UTF-8");
}

/* The bytes are the text: nothing is decoded. The first block is checked at once, since a device may never end. */
static int read_table(struct source *source) {
    int status = check_for_zero_byte(source);
    if (status || (status = read_whole(source)) || (status = check_for_zero_byte(source))) return status;
    struct table table = {.file = source->file, .text = source->bytes, .end = source->bytes + source->length};
    if (starts_with(source, "\xEF\xBB\xBF")) table.text += 3;
    if (table.end > table.text && table.end[-1] == '\x1A') table.end--; /* How DOS ended a file. */
    table.lacks_last_line_end = table.end == table.text || !is_line_end(table.end[-1]);
    if (table.lacks_last_line_end) *table.end++ = '\n';
    *table.end = 0;
    if (!(status = find_layout(&table)) && !(status = choose_columns(&table))) status = read_rows(&table);
    free(table.places);
    return status;
}

static void put_table(struct context *out, const struct data_file *file) {
    size_t width = type_bytes(file->type), bytes = cell_bytes(file);
    int64_t columns = file->rank == 2 ? file->sizes[1] : 1, column = 0;
    for (size_t at = 0; at < bytes && !out->output.error; at += width) {
        uint64_t bits = 0;
        copy_cell(&bits, file->cells + at, width);
        put_scalar(out, bits, file->type, FORMAT_PLAIN);
        if (++column == columns) column = 0;
        put_byte(out, column ? file->separator : '\n');
    }
}
