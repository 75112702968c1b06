/* Text tables: their rows, and the forms that could be read in two ways, which are refused. */

struct table {
    struct data_file *file;
    struct layout layout;
    struct line line;
    const char *end;
    bool lacks_last_line_end;
    char *next_cell;
    /* The first cell with a decimal mark, and whether some cell shows that this mark does not group thousands. */
    struct cell marked;
    size_t marked_line;
    char mark;
    bool mark_is_decimal;
};

#define reject_line(table, line, ...) complain((table)->file, STATUS_DATA, line, __VA_ARGS__)

/* What may explain a fault in the current line. */
static const char *likely_cause(const struct table *table) {
    if (table->layout.may_be_title) return "; if this line is a title or a header, start it with #";
    bool is_last = end_of_line(table->line.at) + 1 == table->end;
    return is_last && table->lacks_last_line_end ? "; the file may be cut off" : "";
}

static int reject_cell(const struct table *table, const struct cell *cell, size_t column, const char *fault) {
    return reject_line(table, table->line.number, "cell %zu, \"%s\", %s%s", column,
                       excerpt(cell->start, cell->end).text, fault, likely_cause(table));
}

static int reject_value(const struct table *table, const struct cell *cell, size_t column, const char *fault) {
    return reject_line(table, table->line.number, "cell %zu, \"%s\", %s, and `%s` is %s", column,
                       excerpt(cell->start, cell->end).text, fault, table->file->name, table->file->declared);
}

static const char *why_no_number(const struct cell *cell) {
    if (*cell->start == '"' && !memchr(cell->start + 1, '"', cell->end - cell->start - 1)) {
        return "lacks its closing quote";
    }
    bool grouped = is_digit(cell->end[-1]) && starts_like_number(cell);
    for (const char *at = cell->start + 1; at < cell->end; at++) {
        grouped &= is_digit(*at) || *at & 0x80 || strchr(".,' ", *at);
    }
    return grouped ? "is not a number (write it without thousands separators)" : "is not a number";
}

/* Whether it reads as 1,234 or 12.345 does. */
static bool could_group_thousands(const struct number *number) {
    return *number->magnitude != '0' && number->mark > number->magnitude && number->mark - number->magnitude <= 3 &&
           number->end - number->mark == 4 && number->exponent == -3 && is_digit(number->mark[2]);
}

/* A table has one decimal mark. Among semicolons even a point is in doubt: they come from where it groups thousands. */
static int note_mark(struct table *table, const struct cell *cell, const struct number *number, size_t column) {
    char mark = *number->mark, separator = table->layout.separator;
    if (mark == ',' && separator == BLANKS && !cell->quoted) {
        return reject_cell(table, cell, column, "may have a decimal comma or be two cells; write decimal points, "
                                                "or part all cells alike");
    }
    if (!table->mark) {
        table->mark = mark;
        table->marked = *cell;
        table->marked_line = table->line.number;
    } else if (mark != table->mark) {
        return reject_line(table, table->line.number,
                           "cell %zu, \"%s\", and \"%s\" on line %zu mix decimal commas and points; write one kind, "
                           "and no thousands separators",
                           column, excerpt(cell->start, cell->end).text,
                           excerpt(table->marked.start, table->marked.end).text, table->marked_line);
    }
    table->mark_is_decimal |= !could_group_thousands(number) || (mark == '.' && separator != ';');
    return 0;
}

static int read_cell(struct table *table, const struct cell *cell, size_t column, uint64_t *bits) {
    enum type type = table->file->type;
    struct number number;
    enum parsed parsed;
    if (is_number(cell, &number)) {
        if (number.mark && note_mark(table, cell, &number, column)) return STATUS_DATA;
        parsed = number_value(&number, type, bits);
    } else if (word_value(cell, type, bits)) {
        parsed = is_float(type) || type == BOOL ? PARSED : MALFORMED;
    } else {
        return reject_cell(table, cell, column, type == BOOL ? "is not true, false, 1 or 0" : why_no_number(cell));
    }
    if (parsed == PARSED) return 0;
    return reject_value(table, cell, column, parsed == MALFORMED ? "is not an integer" : "is out of range");
}

/* The common case in one pass: a bare, valid number whose mark is known to be decimal. */
static inline bool take_plain_cell(const struct table *table, char **at, uint64_t *bits) {
    char separator = table->layout.separator, mark = table->mark_is_decimal ? table->mark : 0;
    bool takes_commas = mark == ',' && separator != ',' && separator != BLANKS;
    struct number number;
    if (!scan_number(skip_padding(*at, separator), takes_commas ? ',' : '.', &number)) return false;
    if (!ends_cell(*number.end, separator) || (number.mark && *number.mark != mark)) return false;
    if (number_value(&number, table->file->type, bits) != PARSED) return false;
    *at = number.end;
    return true;
}

static int reject_empty_cell(const struct table *table, size_t line, size_t column) {
    const char *cause = likely_cause(table);
    return reject_line(table, line, "cell %zu is empty%s", column,
                       *cause || !is_float(table->file->type) ? cause : "; write nan for a missing value");
}

static int reject_width(const struct table *table, size_t count, bool has_trailing_separator) {
    const struct layout *layout = &table->layout;
    if (count < layout->columns && has_trailing_separator) {
        return reject_empty_cell(table, table->line.number, count + 1);
    }
    if (count > layout->columns && layout->has_trailing_separator) {
        return reject_empty_cell(table, layout->first_row.number, layout->columns + 1);
    }
    return reject_line(table, table->line.number, "this row has %zu cell%s, but line %zu has %zu%s", count,
                       count == 1 ? "" : "s", layout->first_row.number, layout->columns, likely_cause(table));
}

/* Leaves `table->line` at the row's end. */
static inline int read_row(struct table *table) {
    char *at = table->line.at, *next_cell = table->next_cell, separator = table->layout.separator;
    size_t count = 0, columns = table->layout.columns, width = type_bytes(table->file->type);
    bool after_empty = false;
    for (bool more = true; more;) {
        uint64_t bits;
        if (!after_empty && take_plain_cell(table, &at, &bits)) {
            more = pass_separator(&at, separator);
        } else {
            struct cell cell;
            char *rest = at;
            more = take_cell(&rest, separator, &cell);
            at = rest;
            if (cell.start == cell.end) {
                after_empty = true;
                continue;
            }
            if (after_empty) return reject_empty_cell(table, table->line.number, count + 1);
            if (read_cell(table, &cell, count + 1, &bits)) return STATUS_DATA;
        }
        if (count++ < columns) copy_cell(next_cell, &bits, width), next_cell += width;
    }
    if (count != columns) return reject_width(table, count, after_empty);
    table->line.at = at;
    table->next_cell = next_cell;
    return 0;
}

/* Rows such as `1,5` or `1,5, 2,25` are two cells for each number that a decimal comma would make. They are in doubt
 * if all rows have that form, and something else speaks for it: the header, the rank, the spacing, or `1,05`. */
static bool commas_may_be_decimal(const struct table *table) {
    const struct layout *layout = &table->layout;
    if (layout->separator != ',' || layout->is_declared || layout->names == layout->columns) return false;
    bool suggested = layout->columns == 2 && (layout->names == 1 || table->file->rank == 1);
    for (struct line line = layout->first_row; find_content(&line, table->end); next_line(&line, table->end)) {
        for (bool more = true; more;) {
            struct number number;
            if (!scan_number(skip_padding(line.at, ','), ',', &number)) return false;
            if (!number.mark || *number.mark != ',' || !is_digit(number.mark[1])) return false;
            line.at = skip_padding(number.end, ',');
            if (!ends_cell(*line.at, ',')) return false;
            more = pass_separator(&line.at, ',');
            if (more && *line.at != ' ') return false;
            suggested |= more || (number.mark[1] == '0' && is_digit(number.mark[2]));
        }
    }
    return suggested && is_float(table->file->type);
}

/* pandas heads unnamed columns with 0, 1, 2 and so on, which shows only where the next row is all fractions. */
static bool starts_with_column_numbers(const struct table *table) {
    const struct layout *layout = &table->layout;
    struct line first = layout->first_row, second = first;
    next_line(&second, table->end);
    if (layout->names || layout->columns < 3 || !find_content(&second, table->end)) return false;
    for (size_t column = 0; column < layout->columns; column++) {
        struct cell above, below;
        struct number number;
        take_cell(&first.at, layout->separator, &above);
        take_cell(&second.at, layout->separator, &below);
        if (!is_number(&above, &number) || number.mark || number.digits != column) return false;
        if (!is_number(&below, &number) || !number.mark) return false;
    }
    return true;
}

static int check_for_doubt(const struct table *table) {
    struct line first = table->layout.first_row;
    if (table->mark && !table->mark_is_decimal) {
        return reject_line(table, table->marked_line,
                           "the %s in \"%s\" may be decimal or may group thousands, and no other cell tells; "
                           "add a 0 to it if it is decimal, or save the numbers without thousands separators",
                           table->mark == ',' ? "comma" : "point",
                           excerpt(table->marked.start, table->marked.end).text);
    }
    if (commas_may_be_decimal(table)) {
        return reject_line(table, first.number,
                           "\"%s\" may have a decimal comma; put the line `sep=;` at the top if the commas are "
                           "decimal, or `sep=,` if they part cells",
                           excerpt(first.at, end_of_line(first.at)).text);
    }
    if (starts_with_column_numbers(table)) {
        return reject_line(table, first.number,
                           "this row may only number the columns; start it with # if it does, or write its 0 as 0.0");
    }
    return 0;
}

/* Numbers are ASCII, so one byte for each unit of UTF-16 is enough. */
static int narrow_utf16(struct source *source) {
    if (source->length % 2) return reject(source->file, "the file is cut off within a UTF-16 character");
    const unsigned char *units = (unsigned char *)source->bytes;
    bool big_endian = units[0] == 0xFE;
    source->length = source->length / 2 - 1;
    for (size_t k = 0; k < source->length; k++) {
        unsigned unit = units[2 * k + 2 + big_endian] | units[2 * k + 3 - big_endian] << 8;
        source->bytes[k] = unit < 0x80 ? (char)unit : unit == 0x2212 ? '-' : '?';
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

/* Makes room for as many cells as the text can hold. Only the part that is used takes memory. */
static int allocate_table(struct table *table) {
    const char *start = table->layout.first_row.at;
    size_t lines = count_byte(start, table->end, '\n') + count_byte(start, table->end, '\r');
    size_t most = (table->end - start) / 2, columns = table->layout.columns;
    int status = allocate_cells(table->file, 1, &(int64_t){lines <= most / columns ? lines * columns : most});
    table->next_cell = table->file->cells;
    return status;
}

static int read_rows(struct table *table) {
    struct data_file *file = table->file;
    int64_t sizes[2] = {0, table->layout.columns};
    if (allocate_table(table)) return STATUS_TRAP;
    for (table->line = table->layout.first_row; find_content(&table->line, table->end); sizes[0]++) {
        if (read_row(table)) return STATUS_DATA;
        next_line(&table->line, table->end);
    }
    if (check_for_doubt(table)) return STATUS_DATA;
    if (file->rank == 2) {
        memcpy(file->sizes, sizes, sizeof sizes);
    } else if (file->rank == 1 && (sizes[0] == 1 || sizes[1] == 1)) {
        file->sizes[0] = sizes[0] * sizes[1];
    } else {
        return reject_type(file, 2, sizes, " numbers");
    }
    return 0;
}

static int read_table(struct source *source) {
    struct table table = {.file = source->file};
    bool is_utf16 = starts_with(source, "\xFF\xFE") || starts_with(source, "\xFE\xFF");
    const char *zero = is_utf16 ? NULL : memchr(source->bytes, 0, source->length);
    if (zero) {
        return reject_line(&table, 1 + count_byte(source->bytes, zero, '\n'),
                           "this is not a text table: it holds a zero byte");
    }
    int status = read_whole(source);
    if (status || (is_utf16 && (status = narrow_utf16(source)))) return status;
    char *text = source->bytes, *end = text + source->length;
    if (starts_with(source, "\xEF\xBB\xBF")) text += 3;
    if (end > text && end[-1] == '\x1A') end--; /* How DOS ended a file. */
    table.lacks_last_line_end = end == text || !is_line_end(end[-1]);
    if (table.lacks_last_line_end) *end++ = '\n';
    table.end = end;
    status = find_layout(table.file, text, end, &table.layout);
    return status ? status : read_rows(&table);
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
