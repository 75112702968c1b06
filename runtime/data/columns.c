/* Which columns of a text table are read: those that follow its name, as in `iris.csv:1-4` or `iris.csv:a,b`, or else
 * all but an index. Columns count from 0 here, and from 1 for users. */

#define UNREAD SIZE_MAX

#define refuse_choice(table, ...) complain((table)->file, STATUS_USAGE, 0, __VA_ARGS__)

/* Within quotes, "" stands for one. */
static bool have_same_text(const struct cell *a, const struct cell *b) {
    const char *p = a->start, *q = b->start;
    for (; p < a->end && q < b->end && *p == *q; p++, q++) {
        if (*p == '"') p += a->quoted, q += b->quoted;
    }
    return p == a->end && q == b->end;
}

/* The first column from `from` on that a header calls `wanted`, or UNREAD. */
static size_t find_name(const struct table *table, char *header, const struct cell *wanted, size_t from) {
    bool more = true;
    for (size_t column = table->lacks_first_name; more && column < table->widest; column++) {
        struct cell name;
        more = take_cell(&header, header_separator(table), &name);
        if (column >= from && have_same_text(&name, wanted)) return column;
    }
    return UNREAD;
}

/* Empty for a column without one. */
static struct cell name_of(const struct table *table, size_t column) {
    char *at = table->header;
    bool more = at;
    for (size_t k = table->lacks_first_name; more && k <= column; k++) {
        struct cell name;
        more = take_cell(&at, header_separator(table), &name);
        if (k == column) return name;
    }
    return (struct cell){0};
}

static struct phrase column_phrase(const struct table *table, size_t column) {
    struct cell name = name_of(table, column);
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, is_empty(&name) ? "column %zu" : "column %zu (\"%.163s\")", column + 1,
             cell_excerpt(&name).text);
    return phrase;
}

/* A choice by name says that there is a header: a first row with that name, or a comment, as NumPy writes it. */
static void adopt_header(struct table *table, const struct cell *name) {
    char *first = find_record(table, table->body);
    if (first < table->end && find_name(table, first, name, 0) != UNREAD) {
        table->header = first;
        table->body = census_of(table, first).next;
        return;
    }
    for (char *at = table->text; at < first; at = next_line(at)) {
        char *start = skip_padding(at, BLANKS);
        if (*start++ != '#' || find_name(table, start, name, 0) == UNREAD) continue;
        struct census comment = take_census(start, header_separator(table), table->file->type);
        if (has_table_width(table, &comment)) table->header = start;
    }
}

static int find_named_column(struct table *table, const struct cell *name, size_t *column) {
    if (!table->header) adopt_header(table, name);
    if (!table->header) {
        return refuse_choice(table, "no header names a column \"%s\"; choose by number, from 1 to %zu",
                             cell_excerpt(name).text, table->columns);
    }
    *column = find_name(table, table->header, name, 0);
    if (*column == UNREAD) {
        char names[600] = "", *at = table->header;
        bool more = true;
        for (size_t used = 0; more && used < sizeof names - sizeof(struct phrase);) {
            struct cell cell;
            more = take_cell(&at, header_separator(table), &cell);
            used += sprintf(names + used, "\"%.163s\"%s", cell_excerpt(&cell).text, more ? ", " : "");
        }
        return refuse_choice(table, "no column is named \"%s\"; the header has %s%s", cell_excerpt(name).text, names,
                             more ? "..." : "");
    }
    size_t other = find_name(table, table->header, name, *column + 1);
    if (other == UNREAD) return 0;
    return refuse_choice(table, "columns %zu and %zu are both named \"%s\"; choose by number", *column + 1, other + 1,
                         cell_excerpt(name).text);
}

/* Reads `3`, `1-4` or `2-`, and says whether the item is one of these. */
static bool parse_range(const struct cell *item, size_t columns, uint64_t *first, uint64_t *last) {
    const char *dash = item->start + strspn(item->start, "0123456789");
    if (item->quoted || parse_integer(item->start, dash, U64, first) != PARSED) return false;
    *last = dash == item->end ? *first : *first > columns ? *first : columns;
    if (dash == item->end) return true;
    return *dash == '-' &&
           (dash + 1 == item->end || (is_digit(dash[1]) && parse_integer(dash + 1, item->end, U64, last) == PARSED));
}

static int choose_item(struct table *table, const struct cell *item) {
    uint64_t first, last;
    if (is_empty(item)) return refuse_choice(table, "a column's name or number is missing after a colon or a comma");
    if (!parse_range(item, table->columns, &first, &last)) {
        size_t column = 0;
        if (find_named_column(table, item, &column)) return STATUS_USAGE;
        first = last = column + 1;
    } else if (!first || last > table->widest) {
        return refuse_choice(table, "cannot choose %s: the columns are 1 to %zu; if it is a name, put it in double "
                                    "quotes", cell_excerpt(item).text, table->columns);
    } else if (first > last) {
        return refuse_choice(table, "cannot choose %s: a range goes upwards", cell_excerpt(item).text);
    }
    for (size_t column = first - 1; column < last; column++) {
        if (table->places[column] != UNREAD) {
            return refuse_choice(table, "%s is chosen twice", column_phrase(table, column).text);
        }
        table->places[column] = table->chosen++;
    }
    return 0;
}

/* The caller frees `table->places`. */
static int choose_columns(struct table *table) {
    char *choice = table->file->choice;
    if (!choice && !table->index_columns) {
        table->chosen = table->columns;
        return 0;
    }
    table->places = malloc(table->widest * sizeof *table->places);
    if (!table->places) return cannot_read(table->file, ENOMEM);
    for (size_t column = 0; column < table->widest; column++) {
        bool is_read = !choice && column >= table->index_columns && column < table->columns;
        table->places[column] = is_read ? table->chosen++ : UNREAD;
    }
    if (!choice) return 0;
    for (bool more = true; more;) {
        struct cell item;
        more = take_cell(&choice, ',', &item);
        if (choose_item(table, &item)) return STATUS_USAGE;
    }
    if (choice[1]) return refuse_choice(table, "put a name with a line break in double quotes");
    /* Columns that are empty in the sample may hold notes further down. */
    size_t named = table->names + table->lacks_first_name;
    for (size_t column = table->columns; column < table->widest; column++) {
        if (!table->header || column < named || table->places[column] != UNREAD) table->columns = column + 1;
    }
    return 0;
}

/* What a column holds, from the first row to the last. */
enum { HOLDS_VALUES = 1, HOLDS_OTHERS = 2 };

static void survey_columns(const struct table *table, unsigned char *contents) {
    for (char *at = find_record(table, table->body); at < table->end; at = find_record(table, next_line(at))) {
        bool more = true;
        for (size_t column = 0; more; column++) {
            struct cell cell;
            more = take_cell(&at, table->separator, &cell);
            if (column >= table->columns) continue;
            contents[column] |= is_value(&cell, table->file->type) ? HOLDS_VALUES : HOLDS_OTHERS;
        }
    }
}

/* A name that a choice, and a shell, take as it is. */
static bool is_plain_name(const struct table *table, size_t column, const struct cell *name) {
    for (const char *at = name->start; at < name->end; at++) {
        if (*at & 0x80 || !(starts_letter(*at) || (at > name->start && strchr("0123456789_.-", *at)))) return false;
    }
    return !is_empty(name) && name->end - name->start <= 40 && find_name(table, table->header, name, 0) == column &&
           find_name(table, table->header, name, column + 1) == UNREAD;
}

struct advice {
    char text[1000];
    bool is_text_column; /* The one that the advice is about holds no number at all. */
};

/* Shows how to choose the columns of numbers without the column `bad`; empty where there are none. */
static struct advice advise_choice(const struct table *table, size_t bad) {
    enum { LONGEST_LIST = 100 };
    struct advice advice = {0};
    unsigned char *contents = calloc(table->columns + 1, 1), wanted = HOLDS_VALUES;
    if (!contents) return advice;
    survey_columns(table, contents);
    advice.is_text_column = !(contents[bad] & HOLDS_VALUES);
    memset(contents, 0, table->index_columns);
    if (advice.is_text_column && !memchr(contents, wanted, table->columns)) wanted |= HOLDS_OTHERS;

    char numbers[LONGEST_LIST + 50] = "", names[LONGEST_LIST + 50] = "";
    bool has_names = true;
    for (size_t column = 0, first = 0; column < table->columns && strlen(numbers) < LONGEST_LIST; column++) {
        if (contents[column] != wanted) {
            first = column + 1;
            continue;
        }
        if (has_names) {
            struct cell name = name_of(table, column);
            has_names = strlen(names) < LONGEST_LIST && is_plain_name(table, column, &name);
            if (has_names) sprintf(strchr(names, 0), ",%.40s", cell_excerpt(&name).text);
        }
        if (table->file->rank == 2 && contents[column + 1] == wanted) continue;
        sprintf(strchr(numbers, 0), first == column ? ",%zu" : ",%zu-%zu", first + 1, column + 1);
        if (table->file->rank == 1) break;
    }
    free(contents);
    if (!*numbers) return advice;
    const char *path = table->file->path;
    const char *what = table->file->rank == 1 ? "a column" : "columns";
    int used = sprintf(advice.text, "; to read only %s of numbers, write ", what);
    if (has_names) used += sprintf(advice.text + used, "%.300s:%s or ", path, names + 1);
    sprintf(advice.text + used, "%.300s:%s", path, numbers + 1);
    return advice;
}
