/* Text tables that could be read in two ways. They are refused, with a way to say which is meant. */

/* Rows such as `1,5` or `1,5, 2,25` are two cells for each number that a decimal comma would make. They are in doubt
 * if all rows have that form, and something else speaks for it: the header, the rank, the spacing, or `1,05`. */
static bool commas_may_be_decimal(const struct table *table, char *first) {
    if (table->separator != ',' || table->is_declared || table->names >= table->columns) return false;
    bool suggested = table->columns == 2 && (table->names == 1 || (table->file->rank == 1 && !table->file->choice));
    for (char *at = first; at < table->end; at = find_record(table, next_line(at))) {
        for (bool more = true; more;) {
            struct number number;
            if (!scan_number(skip_padding(at, ','), ',', &number)) return false;
            if (!number.mark || *number.mark != ',' || !is_digit(number.mark[1])) return false;
            at = skip_padding(number.end, ',');
            if (!ends_cell(*at, ',')) return false;
            more = pass_separator(&at, ',');
            if (more && *at != ' ') return false;
            suggested |= more || (number.mark[1] == '0' && is_digit(number.mark[2]));
        }
    }
    return suggested && is_float(table->file->type);
}

/* Whether each integer of the first row has only integers below it, as in every table of integers that loopc writes. */
static bool stands_above_integers(const struct table *table, char *first) {
    if (!first[strspn(first, "0123456789- \t,;|\r\n")]) return true;
    bool *is_label = calloc(table->columns, sizeof *is_label), holds = is_label;
    for (char *at = first; holds && at < table->end; at = find_record(table, next_line(at))) {
        bool more = true, is_first = at == first;
        for (size_t column = 0; more; column++) {
            struct cell cell;
            more = take_cell(&at, table->separator, &cell);
            if (column >= table->columns) continue;
            if (is_first) is_label[column] = is_integer(&cell);
            holds &= !is_label[column] || is_integer(&cell);
        }
    }
    free(is_label);
    return holds;
}

/* Such as `country,2020,2021`. */
static bool holds_names_and_years(const struct table *table, char *at) {
    uint64_t year, latest = 0;
    bool has_name = false;
    for (bool more = true; more;) {
        struct cell cell;
        more = take_cell(&at, table->separator, &cell);
        has_name |= is_name(&cell, table->file->type);
        if (!is_value(&cell, table->file->type)) continue;
        if (parse_integer(cell.start, cell.end, U64, &year) != PARSED || year < 1800 || year > 2200) return false;
        if (year == latest) return false;
        latest = year;
    }
    return has_name && latest;
}

/* A first row with a cell that is no number gets this far only if that cell's column is not chosen. */
static bool may_be_header(const struct table *table, char *first) {
    char *second = record_after(table, first);
    if (second == table->end) return false;
    struct cell corner = first_cell(first, table->separator), label = first_cell(second, table->separator);
    return (is_empty(&corner) && !is_empty(&label)) || has_name_above_number(table, first, second) ||
           (holds_names_and_years(table, first) && !holds_names_and_years(table, second));
}

static int check_for_doubt(const struct table *table) {
    char *first = find_record(table, table->body);
    if (table->mark && !table->mark_is_decimal) {
        return reject_at(table, table->marked.start,
                         "the %s in \"%s\" may be decimal or may group thousands, and no other cell tells; "
                         "add a 0 to it if it is decimal, or save the numbers without thousands separators",
                         table->mark == ',' ? "comma" : "point", cell_excerpt(&table->marked).text);
    }
    if (commas_may_be_decimal(table, first)) {
        return reject_at(table, first,
                         "\"%s\" may have a decimal comma; put the line `sep=;` at the top if the commas are "
                         "decimal, or `sep=,` if they part cells",
                         line_excerpt(first).text);
    }
    if (table->lacks_first_name && !table->places) {
        return reject_at(table, table->header,
                         "this line has one cell fewer than the rows; if they start with an index, write %s:2-%zu, "
                         "and if this is a title, start it with \"# \"",
                         table->file->path, table->columns);
    }
    if (table->header) return 0;
    if (numbers_columns(table, first) && !stands_above_integers(table, first)) {
        return reject_at(table, first,
                         "this row may only number the columns, as pandas does; start it with \"# \" if it does, or "
                         "write its 0 as 0.0");
    }
    if (table->file->choice && may_be_header(table, first)) {
        return reject_at(table, first,
                         "this line may be a header or a row; start it with \"# \" if it is a header, or put a line "
                         "of names above it");
    }
    return 0;
}
