/* Finds how a text table is laid out: what parts its cells, how many there are, and where its rows start.
 *
 * The first record with a number, the sample, shows the separator and the width. Of the records above it, one may be
 * a header, and narrower ones above that are titles. All others are rows, and reading them reports their bad cells. */

/* In the order in which they are tried. Commas come last, since they may also be decimal. */
static const char separators[] = "\t;|,";

enum { HAS_TAB = 1, HAS_COMMA = 8, HAS_PADDED_COMMA = 16 };

/* A bit for each of the `separators` that a record has outside its quotes. A tab after a comma is only padding. */
static unsigned find_separators(char *at, char **next) {
    unsigned found = 0;
    for (char before = ' '; !is_line_end(*at); before = *at++) {
        char *closing = *at == '"' && strchr(" \t;|,", before) ? closing_quote(at) : NULL;
        if (closing && strchr(" \t;|,\r\n", closing[1])) at = closing;
        if (*at == '\t' && before != ',') found |= HAS_TAB;
        if (*at == ';' || *at == '|' || *at == ',') found |= 1 << (strchr(separators, *at) - separators);
        if (*at == ',' && (is_blank(before) || is_blank(at[1]))) found |= HAS_PADDED_COMMA;
    }
    *next = next_line(at);
    return found;
}

/* The first of the candidates that sets a number apart, or blanks between numbers alone, or else 0. */
static char choose_separator(char *at, unsigned candidates, const struct census *by_blanks, enum type type) {
    bool only_numbers = by_blanks->values == by_blanks->cells;
    if (only_numbers && by_blanks->cells > 1 && !(candidates & HAS_PADDED_COMMA)) candidates &= ~HAS_COMMA;
    for (int k = 0; separators[k]; k++) {
        if (candidates >> k & 1 && take_census(at, separators[k], type).has_numeral) return separators[k];
    }
    return only_numbers ? BLANKS : 0;
}

/* Words and numbers between blanks are often a title, so they are the sample only where nothing else is. */
static bool find_sample(struct table *table, char *top, bool rows_start_with_hash) {
    enum type type = table->file->type;
    unsigned above = 0;
    for (char *at = top, *next; at < table->end; at = next) {
        char *start = skip_padding(at, BLANKS);
        next = next_line(at);
        if (is_line_end(*start) || (*start == '#' && (!rows_start_with_hash || is_blank(start[1])))) continue;
        unsigned own = find_separators(at, &next), shared = own & above & ~HAS_PADDED_COMMA;
        above = own;
        char separator = table->separator;
        if (table->is_declared) {
            if (!census_of(table, at).has_numeral) continue;
        } else {
            struct census by_blanks = take_census(at, BLANKS, type);
            separator = choose_separator(at, shared ? shared | (own & HAS_PADDED_COMMA) : own, &by_blanks, type);
            if (!table->sample && by_blanks.values && !shared) table->sample = at;
            if (!separator) continue;
        }
        table->separator = separator;
        table->sample = at;
        break;
    }
    return table->sample;
}

/* The name of a single column may hold blanks. */
static char header_separator(const struct table *table) {
    return table->widest == 1 && table->separator == BLANKS ? NO_SEPARATOR : table->separator;
}

/* Whether the record `above` has a name where the one `below` has a number. */
static bool has_name_above_number(const struct table *table, char *above, char *below) {
    enum type type = table->file->type;
    for (bool more = true; more;) {
        struct cell name, cell;
        more = take_cell(&above, header_separator(table), &name) & take_cell(&below, table->separator, &cell);
        if (is_name(&name, type) && (is_value(&cell, type) || is_numeral(&cell))) return true;
    }
    return false;
}

/* Whether a record holds 0, 1, 2 and so on, as pandas heads columns without names, and otherwise only names. */
static bool numbers_columns(const struct table *table, char *at) {
    uint64_t count = 0, value;
    for (bool more = true; more;) {
        struct cell cell;
        more = take_cell(&at, table->separator, &cell);
        if (is_empty(&cell) || is_name(&cell, table->file->type)) continue;
        if (parse_integer(cell.start, cell.end, U64, &value) != PARSED || value != count++) return false;
    }
    return count;
}

/* pandas' `,0,1` above its index, which starts at 0 or with text. */
static bool is_numbered_header(const struct table *table, char *at) {
    struct cell corner = first_cell(at, table->separator);
    if (!is_empty(&corner) || !numbers_columns(table, at)) return false;
    char *row = record_after(table, at);
    if (row == table->end) return false;
    struct cell label = first_cell(row, table->separator);
    if (is_value(&label, table->file->type)) return label.end == label.start + 1 && *label.start == '0';
    return !is_empty(&label) && !stands_for_missing(&label);
}

/* R's write.table gives its index no cell in the header, and quotes the names and the index but no number. */
static bool is_header_of_r(const struct table *table, char *at, const struct census *record) {
    return record->cells + 1 == table->widest && !record->has_unquoted_value &&
           first_cell(at, table->separator).quoted && first_cell(table->sample, table->separator).quoted &&
           census_of(table, table->sample).has_unquoted_value;
}

/* A spreadsheet pads a title to the table's width. */
static bool is_narrower(const struct table *table, const struct census *record) {
    if (table->widest == 1 || record->filled >= table->columns) return false;
    return record->cells < table->columns || record->filled < 2;
}

static void take_header(struct table *table, char *at, bool lacks_first_name) {
    struct census header = take_census(at, header_separator(table), table->file->type);
    table->header = at;
    table->body = header.next;
    table->lacks_first_name = lacks_first_name;
    table->names = header.cells;
    if (header.filled + lacks_first_name > table->columns) table->columns = header.filled + lacks_first_name;
    struct cell name;
    while (!lacks_first_name && take_cell(&at, header_separator(table), &name) && is_empty(&name)) {
        table->index_columns++;
    }
}

/* The first record holds words, but is not a header of the table's width. */
static int read_other_heading(struct table *table, char *at, const struct census *record) {
    struct cell label = first_cell(table->sample, table->separator);
    bool may_be_index = table->starts_with_text || is_integer(&label);
    if (record->cells + 1 == table->columns && may_be_index && find_record(table, record->next) == record->next) {
        take_header(table, at, true);
    } else if (record->filled == 1 || table->separator == BLANKS) {
        table->names = record->filled;
        table->body = record->next;
    } else {
        return reject_at(table, at,
                         "the header names %zu columns, but line %zu has %zu cell%s; "
                         "if this is a title, start it with \"# \"",
                         record->filled, line_of(table, table->sample), table->columns, table->columns == 1 ? "" : "s");
    }
    return 0;
}

static int read_heading(struct table *table, char *top) {
    char *first = find_record(table, top), *at = first;
    for (struct census record; at < table->sample; at = find_record(table, record.next)) {
        record = take_census(at, header_separator(table), table->file->type);
        if (is_header_of_r(table, at, &record)) {
            take_header(table, at, true);
            table->index_columns = 1;
            return 0;
        }
        if (is_narrower(table, &record)) continue;
        if (!has_table_width(table, &record) || record.values) break;
        if (!has_name_above_number(table, at, table->sample)) break;
        take_header(table, at, false);
        return 0;
    }
    if (at == table->sample && is_numbered_header(table, at)) {
        take_header(table, at, false);
        return 0;
    }
    table->body = first;
    if (first >= table->sample) return 0;
    struct census record = take_census(first, header_separator(table), table->file->type);
    bool may_be_row = has_table_width(table, &record) && (record.filled > 1 || table->starts_with_text);
    return record.values || !record.names || may_be_row ? 0 : read_other_heading(table, first, &record);
}

/* Shows the second line, since the first may be a header. */
static int reject_without_numbers(const struct table *table, char *top) {
    char *shown = NULL;
    for (int seen = 0; top < table->end && seen < 2; top = next_line(top)) {
        char first = *skip_padding(top, BLANKS);
        if (first != '#' && !is_line_end(first)) shown = top, seen++;
    }
    if (!shown) return reject(table->file, "the table has no rows");
    return reject_at(table, shown, "the table has no rows of %s; this line is \"%s\"",
                     table->file->type == BOOL ? "true, false, 1 or 0" : "numbers", line_excerpt(shown).text);
}

static int find_layout(struct table *table) {
    char *top = table->text;
    table->separator = BLANKS;
    table->body = table->end;
    if (!strncmp(top, "sep=", 4) && strchr(separators, top[4])) {
        table->separator = top[4];
        table->is_declared = true;
        top = next_line(top);
    }
    if (!find_sample(table, top, false) && !find_sample(table, top, true)) return reject_without_numbers(table, top);
    struct census sample = census_of(table, table->sample);
    struct cell first = first_cell(table->sample, table->separator);
    table->columns = sample.filled;
    table->widest = sample.cells;
    table->starts_with_text = !is_value(&first, table->file->type);
    return read_heading(table, top);
}
