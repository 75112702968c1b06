/* Finds how a text table is laid out: where its rows start, what parts their cells, and how many there are.
 *
 * The first line that holds only numbers shows the separator and the width. What stands above it is a title or a
 * header, unless it could be a row with a bad cell: then the rows start there, and reading them reports the cell. */

struct line {
    char *at;
    size_t number;
};

struct layout {
    struct line first_row;
    char separator;
    bool is_declared;  /* By Excel's `sep=;` line. */
    bool may_be_title; /* The first row, that is. */
    size_t columns;
    bool has_trailing_separator;
    size_t names; /* The cells of the line above the rows; 0 without one. */
};

static inline char *end_of_line(char *at) {
    while (!is_line_end(*at)) at++;
    return at;
}

static inline void next_line(struct line *line, const char *end) {
    char *at = end_of_line(line->at);
    line->at = at + 1 + (*at == '\r' && at + 1 < end && at[1] == '\n');
    line->number++;
}

static bool is_any_separator(char byte) { return byte == ',' || byte == ';' || byte == '\t' || byte == '|'; }

static bool is_capital(char byte) { return byte >= 'A' && byte <= 'Z'; }

/* What a spreadsheet shows for a cell that has no value: #N/A, #DIV/0!, ####. */
static bool is_spreadsheet_error(const char *at) {
    if (*at != '#') return false;
    if (at[1] != '#') return is_capital(at[1]) && (is_capital(at[2]) || at[2] == '/');
    while (*at == '#') at++;
    return is_any_separator(*at);
}

/* A comment, or a blank line, which a spreadsheet saves as a row of separators. */
static inline bool is_skipped(char *at) {
    if (is_digit(*at)) return false;
    at = skip_padding(at, BLANKS);
    if (*at == '#') return !is_spreadsheet_error(at);
    bool quotes = false, separators = false;
    for (; *at == ' ' || *at == '"' || is_any_separator(*at); at++) {
        quotes |= *at == '"';
        separators |= is_any_separator(*at);
    }
    return is_line_end(*at) && (separators || !quotes);
}

/* Moves on to a line that is not skipped, and says whether there is one. */
static inline bool find_content(struct line *line, const char *end) {
    while (line->at < end && is_skipped(line->at)) next_line(line, end);
    return line->at < end;
}

static bool is_value(const struct cell *cell, enum type type) {
    return is_number(cell, &(struct number){0}) || word_value(cell, type, &(uint64_t){0});
}

static bool holds_only_values(char *at, enum type type) {
    bool any = false;
    while (!is_line_end(*at)) {
        struct cell word = {.start = at};
        while (*at != ' ' && *at != '"' && !is_any_separator(*at) && !is_line_end(*at)) at++;
        word.end = at;
        if (word.start < word.end && !(any = is_value(&word, type))) return false;
        at += !is_line_end(*at);
    }
    return any;
}

/* Commas part the cells only where nothing else does, since they may also be decimal. */
static char find_separator(char *at) {
    bool quoted = false, comma = false, tab = false, blank = false;
    char before = 0; /* The last character that is not blank. */
    for (char *start = at; !is_line_end(*at); at++) {
        if (!quoted && (*at == ';' || *at == '|')) return *at;
        if (is_blank(*at)) continue;
        if (!quoted && before && before != ',' && *at != ',') {
            blank |= is_blank(at[-1]);
            for (start = at; is_blank(*--start);) tab |= *start == '\t';
        }
        comma |= !quoted && *at == ',';
        quoted ^= *at == '"';
        before = *at;
    }
    return tab ? '\t' : comma && !blank ? ',' : BLANKS;
}

/* Such as 1O, -5%, $3 or (4). */
static bool starts_like_number(const struct cell *cell) {
    const char *at = cell->start;
    while (at < cell->end && at < cell->start + 4 && (*at & 0x80 || strchr("+-.,$(<>~'\" ", *at))) at++;
    return at < cell->end && is_digit(*at);
}

static bool stands_for_missing(const struct cell *cell) {
    static const char *const words[] = {"", "NA", "N/A", "n/a", "null", "NULL", "None", "-", "--", "?", "."};
    for (size_t k = 0; k < sizeof words / sizeof *words; k++) {
        if (equals((struct cursor){cell->start, cell->end}, words[k])) return true;
    }
    return is_spreadsheet_error(cell->start) && (cell->end - cell->start <= 4 || !is_capital(cell->end[-1]));
}

/* Empty cells at the end of the line do not count. */
struct census {
    size_t cells, numeric, missing;
    bool starts_numeric, has_trailing_separator, reads_as_prose;
};

static struct census take_census(char *at, char separator, enum type type) {
    struct census census = {0};
    size_t count = 0, missing = 0;
    for (bool more = true; more;) {
        struct cell cell;
        more = take_cell(&at, separator, &cell);
        census.reads_as_prose |= more && *at == ' ';
        bool numeric = starts_like_number(&cell) || is_value(&cell, type);
        census.numeric += numeric;
        missing += stands_for_missing(&cell);
        if (!count++) census.starts_numeric = numeric;
        census.has_trailing_separator = count > 1 && cell.start == cell.end;
        if (!census.has_trailing_separator) census.cells = count, census.missing = missing;
    }
    return census;
}

static bool could_be_row(const struct census *line, size_t columns) {
    if (line->cells == columns && (line->numeric || line->missing == columns)) return true;
    return (line->cells > 1 && 2 * line->numeric > line->cells) || (line->starts_numeric && line->numeric >= columns);
}

/* Judges the lines from `top` to the first row. Whatever stands above a header of the right width is a title. */
static int read_heading(const struct data_file *file, struct line top, struct layout *layout) {
    struct line nearest = {0}, doubtful = {0};
    struct census above = {0};
    bool has_header = false;
    for (; find_content(&top, layout->first_row.at); next_line(&top, layout->first_row.at)) {
        nearest = top;
        above = take_census(top.at, layout->separator, file->type);
        if (could_be_row(&above, layout->columns)) {
            if (!doubtful.at) doubtful = top;
        } else if (above.cells == layout->columns && !(has_header && doubtful.at)) {
            has_header = true;
            doubtful.at = NULL;
        }
    }
    layout->names = has_header ? layout->columns : above.cells;
    if (doubtful.at) {
        layout->first_row = doubtful;
        layout->may_be_title = !has_header;
    } else if (layout->names > layout->columns && layout->has_trailing_separator) {
        layout->columns = layout->names;
    } else if (!has_header && above.cells > 1 && layout->separator != BLANKS && !above.reads_as_prose) {
        return complain(file, STATUS_DATA, nearest.number,
                        "the header names %zu columns, but line %zu has %zu cells; if this is a title, start it with #",
                        above.cells, layout->first_row.number, layout->columns);
    }
    return 0;
}

static int find_layout(const struct data_file *file, char *text, const char *end, struct layout *layout) {
    struct line top = {text, 1};
    *layout = (struct layout){0};
    if (end - text > 5 && !memcmp(text, "sep=", 4) && is_any_separator(text[4])) {
        *layout = (struct layout){.separator = text[4], .is_declared = true};
        next_line(&top, end);
    }
    /* Where every line has a bad cell, the last is the likeliest to be a row. */
    for (struct line line = top; find_content(&line, end); next_line(&line, end)) {
        layout->first_row = line;
        if (holds_only_values(line.at, file->type)) break;
    }
    if (!layout->first_row.at) return reject(file, "the table has no rows of numbers");
    if (!layout->is_declared) layout->separator = find_separator(layout->first_row.at);
    struct census row = take_census(layout->first_row.at, layout->separator, file->type);
    layout->columns = row.cells;
    layout->has_trailing_separator = row.has_trailing_separator;
    char *last = layout->first_row.at;
    int status = read_heading(file, top, layout);
    bool only_words = layout->first_row.at == last && !row.numeric && !row.missing && file->type != BOOL;
    return !status && only_words ? reject(file, "the table has no rows of numbers") : status;
}
