/* The records of a text table, what their cells look like, and the lines between them that are skipped.
 *
 * A record is a line, or several where a quoted cell holds line breaks. Places are pointers into the text, and only
 * a message turns one into a line number. */

struct table {
    struct data_file *file;
    char *text, *end;
    bool lacks_last_line_end;

    /* What layout.c finds. */
    char separator;
    bool is_declared;       /* The separator, by Excel's `sep=;` line. */
    char *sample;           /* The first record with a number. */
    bool starts_with_text;  /* The sample's first cell is not a number. */
    size_t columns, widest; /* Without and with the empty cells that end the sample. */
    char *header;           /* NULL without one. */
    size_t names;           /* The cells of the header, or of the title that stands in its place. */
    bool lacks_first_name;
    size_t index_columns;
    char *body; /* All after the header. */

    /* What columns.c finds: each column's place in a row of the array, or NULL where all are read in order. */
    size_t *places, chosen;

    /* The first cell with a decimal mark, and whether some cell shows that this mark does not group thousands. */
    struct cell marked;
    char mark;
    bool mark_is_decimal;
};

static inline char *end_of_line(char *at) {
    while (!is_line_end(*at)) at++;
    return at;
}

/* CR CR LF is what becomes of CRLF in a text stream on Windows. */
static inline char *next_line(char *at) {
    at = end_of_line(at);
    if (*at == '\n') return at + 1;
    return at + (at[1] == '\n' ? 2 : at[1] == '\r' && at[2] == '\n' ? 3 : 1);
}

static size_t line_of(const struct table *table, const char *place) {
    size_t line = 1;
    for (char *at = next_line(table->text); at <= place && at < table->end; at = next_line(at)) line++;
    return line;
}

#define reject_at(table, place, ...) complain((table)->file, STATUS_DATA, line_of(table, place), __VA_ARGS__)

static struct phrase cell_excerpt(const struct cell *cell) { return excerpt(cell->start, cell->end); }

static struct phrase line_excerpt(char *at) { return excerpt(at, end_of_line(at)); }

static struct cell first_cell(char *at, char separator) {
    struct cell cell;
    take_cell(&at, separator, &cell);
    return cell;
}

static bool is_empty(const struct cell *cell) { return cell->start == cell->end; }

static bool is_value(const struct cell *cell, enum type type) {
    return is_number(cell, &(struct number){0}) || word_value(cell, type, &(uint64_t){0});
}

/* Written with digits alone, and perhaps a sign. */
static bool is_integer(const struct cell *cell) {
    return parse_integer(cell->start, cell->end, I64, &(uint64_t){0}) != MALFORMED;
}

/* A number, or one with thousands separators. */
static bool is_numeral(const struct cell *cell) {
    const char *at = cell->start;
    take_sign(&at, cell->end);
    if (at == cell->end || !is_digit(*at) || !is_digit(cell->end[-1])) return false;
    while (at < cell->end && (is_digit(*at) || *at & 0x80 || strchr(".,'", *at))) at++;
    return at == cell->end;
}

/* What a spreadsheet shows for a value that it lacks or has no room for: #N/A, #DIV/0!, ####. */
static bool is_spreadsheet_error(const struct cell *cell) {
    size_t length = cell->end - cell->start;
    if (length < 2 || *cell->start != '#') return false;
    if (strspn(cell->start, "#") == length) return true;
    for (const char *at = cell->start; at < cell->end; at++) {
        if (*at >= 'a' && *at <= 'z') return false;
    }
    return length > 2 && (cell->start[1] & 0x80 || (cell->start[1] >= 'A' && cell->start[1] <= 'Z'));
}

static bool stands_for_missing(const struct cell *cell) {
    static const char *const words[] = {"NA", "N/A", "n/a", "null", "NULL", "None"};
    for (size_t k = 0; k < sizeof words / sizeof *words; k++) {
        if (equals((struct cursor){cell->start, cell->end}, words[k])) return true;
    }
    return is_spreadsheet_error(cell);
}

/* Past ASCII, a character of UTF-8 is a sign such as a currency's if it starts with C2 or E2. */
static bool starts_letter(unsigned char byte) {
    return byte < 0x80 ? (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z' : byte > 0xC2 && byte != 0xE2;
}

/* A word, as opposed to a number, a spoiled one (5%, $3, 1O, <LOD) or a missing one. `2d_area` is a name. */
static bool is_name(const struct cell *cell, enum type type) {
    if (*cell->start == '<' || *cell->start == '>' || is_value(cell, type) || stands_for_missing(cell)) return false;
    bool after_digit = false;
    for (const char *at = cell->start; at < cell->end; at++) {
        if (starts_letter(*at) && (!after_digit || at[-1] == '_')) return true;
        after_digit |= is_digit(*at);
    }
    return false;
}

struct census {
    size_t cells, filled; /* With and without the empty ones at the end. */
    size_t values, names;
    bool has_numeral, has_unquoted_value;
    char *next;
};

static struct census take_census(char *at, char separator, enum type type) {
    struct census census = {0};
    for (bool more = true; more;) {
        struct cell cell;
        more = take_cell(&at, separator, &cell);
        census.cells++;
        if (!is_empty(&cell)) census.filled = census.cells;
        bool value = is_value(&cell, type);
        census.values += value;
        census.names += !value && is_name(&cell, type);
        census.has_numeral |= value || is_numeral(&cell);
        census.has_unquoted_value |= value && !cell.quoted;
    }
    census.next = next_line(at);
    return census;
}

static struct census census_of(const struct table *table, char *at) {
    return take_census(at, table->separator, table->file->type);
}

static bool has_table_width(const struct table *table, const struct census *record) {
    return record->cells >= table->columns && record->filled <= table->widest;
}

/* A line that starts with # is a comment, unless that may be the start of a cell: a spreadsheet's error, or text. */
static bool is_comment(const struct table *table, char *at) {
    struct census record = census_of(table, at);
    struct cell first = first_cell(at, table->separator);
    if (is_spreadsheet_error(&first)) {
        bool is_rule = at[1] == '#' && !has_table_width(table, &record);
        return is_rule || (record.names && !record.values);
    }
    if (!table->starts_with_text || !record.values || !has_table_width(table, &record)) return true;
    return at < table->body && is_blank(at[1]);
}

static inline bool is_blank_line(const struct table *table, char *at) {
    return is_line_end(*skip_padding(at, table->separator));
}

/* The first record from `at` on, past blank lines and comments; the end of the text without one. */
static inline char *find_record(const struct table *table, char *at) {
    for (; at < table->end && !is_digit(*at); at = next_line(at)) {
        char *start = skip_padding(at, BLANKS);
        if (*start == '#' ? !is_comment(table, start) : !is_blank_line(table, at)) break;
    }
    return at;
}

static char *record_after(const struct table *table, char *at) {
    return find_record(table, census_of(table, at).next);
}
