/* The array parameters of `main`, from their paths on the command line to their files.
 *
 * `load_arrays` reads the plain ones. Generated code takes the bound sizes from them, computes the other sizes,
 * and hands those to `loopc_shape_arrays` before it calls `main`. `finish_arrays` writes the `mut` ones. */
#include <strings.h>

struct main_array {
    struct data_file file;
    struct saving saving;
    struct main_array *next;
};

/* A pipe or a device has no extension. What comes from one shows its kind itself. */
static bool choose_kind(struct data_file *file) {
    static const struct {
        char extension[5], separator;
        enum file_kind kind;
    } kinds[] = {
        {".npy", 0, KIND_NPY},      {".pgm", 0, KIND_PGM},     {".csv", ',', KIND_TABLE},
        {".tsv", '\t', KIND_TABLE}, {".txt", ' ', KIND_TABLE},
    };
    const char *extension = strrchr(base_name(file->path), '.');
    for (size_t k = 0; extension && k < sizeof kinds / sizeof *kinds; k++) {
        file->kind = kinds[k].kind;
        file->separator = kinds[k].separator;
        if (!strcasecmp(extension, kinds[k].extension)) return true;
    }
    file->kind = file->writable ? KIND_TABLE : KIND_BY_CONTENT;
    file->separator = ' ';
    if (extension || !*file->path) return false;
    struct stat found;
    return !file->writable || is_standard_stream(file) || (!stat(file->path, &found) && !S_ISREG(found.st_mode));
}

static bool names_file(const char *path) {
    struct stat found;
    return !strcmp(path, "-") || (!stat(path, &found) && !S_ISDIR(found.st_mode));
}

/* The colon that parts `word` into a path and a choice of columns, or NULL. Both may hold colons of their own, so the
 * longest path that exists wins. Without one, an extension shows which file the message should miss. */
static char *find_choice(char *word) {
    char *after_extension = NULL;
    for (char *colon = strchr(word, 0); (colon = memrchr(word, ':', colon - word));) {
        *colon = 0;
        struct data_file part = {.path = word};
        bool exists = names_file(word);
        if (choose_kind(&part) && part.kind != KIND_BY_CONTENT) after_extension = colon;
        *colon = ':';
        if (exists) return colon;
    }
    return after_extension;
}

/* A file of the whole name wins, and so does the name of an output that could be one. */
static int split_choice(struct data_file *file) {
    struct stat found;
    if (!strchr(file->path, ':') || !lstat(file->path, &found) || (file->writable && choose_kind(file))) return 0;
    size_t length = strlen(file->path);
    char *word = push_array(file->context, length + 2, true);
    if (!word) return fail(file->context, STATUS_TRAP, NULL, "out of memory");
    char *colon = find_choice(memcpy(word, file->path, length));
    if (!colon) return 0;
    *colon = 0;
    word[length] = '\n';
    file->path = word;
    file->choice = colon + 1;
    return 0;
}

#define TABLES_ARE_FLAT "a text table has one or two dimensions; use .npy"
#define ONLY_TABLES_HAVE_COLUMNS "columns can be chosen only from a text table that is read"

static const char *why_unsuitable(struct data_file *file) {
    if (file->choice && file->writable) return ONLY_TABLES_HAVE_COLUMNS;
    if (!choose_kind(file)) return "its name must end in .npy, .csv, .tsv, .txt or .pgm, or be -";
    if (file->choice && (file->kind == KIND_NPY || file->kind == KIND_PGM)) return ONLY_TABLES_HAVE_COLUMNS;
    if (file->kind == KIND_TABLE && file->rank > 2) return TABLES_ARE_FLAT;
    if (file->kind == KIND_PGM && file->writable && !holds_pixels(file->type, file->rank)) {
        return "a PGM holds two dimensions of u8 or u16; use .npy";
    }
    return NULL;
}

static bool share_a_file(const struct main_array *a, const struct main_array *b) {
    if (a->file.writable != b->file.writable) return false;
    if (!a->file.writable) return is_standard_stream(&a->file) && is_standard_stream(&b->file);
    return *a->saving.target && !strcmp(a->saving.target, b->saving.target);
}

static int check_path(const struct command *command, struct main_array *array) {
    struct data_file *file = &array->file;
    const char *word = file->path;
    if (split_choice(file)) return STATUS_TRAP;
    const char *why = why_unsuitable(file);
    if (why) {
        return refuse(file->context, command, "\"", word, "\" cannot hold ", file->name, ": ", file->declared,
                      ": ", why, NULL);
    }
    if (file->writable && plan_saving(file, &array->saving)) return STATUS_IO;
    for (const struct main_array *other = file->context->arrays; other != array; other = other->next) {
        if (!share_a_file(array, other)) continue;
        return refuse(file->context, command, other->file.name, " and ", file->name, " cannot both use \"", file->path,
                      "\"", NULL);
    }
    return 0;
}

static int read_data_file(struct data_file *file) {
    struct source source;
    int status = open_source(&source, file);
    if (!status) {
        enum file_kind kind = file->kind;
        if (kind == KIND_BY_CONTENT) {
            kind = starts_with(&source, NPY_MAGIC) ? KIND_NPY : starts_like_pgm(&source) ? KIND_PGM : KIND_TABLE;
        }
        if (!source.length) {
            status = reject(file, "the file is empty");
        } else if (starts_with(&source, "PK\3\4")) {
            status = reject(file, "this is a zip archive, as .npz and .xlsx are; save the array as .npy or .csv");
        } else if (file->choice && kind != KIND_TABLE) {
            status = complain(file, STATUS_USAGE, 0, ONLY_TABLES_HAVE_COLUMNS);
        } else if (kind == KIND_TABLE && file->rank > 2) {
            status = reject(file, "`%s` is %s, but " TABLES_ARE_FLAT, file->name, file->declared);
        } else {
            status = (kind == KIND_NPY ? read_npy : kind == KIND_PGM ? read_pgm : read_table)(&source);
        }
    }
    close_source(&source);
    return status;
}

/* The word of an array parameter holds its path, and afterwards leads to its file. Returns 0, or the exit status. */
static int load_arrays(struct context *context, const struct command *command) {
    struct main_array **last = &context->arrays;
    for (size_t k = 0; k < command->count; k++) {
        const struct parameter *parameter = &command->parameters[k];
        if (!parameter->array) continue;
        const struct array_parameter *about = program_data(context, parameter->array);
        struct main_array *array = (struct main_array *)push_array(context, sizeof *array, true);
        if (!array) return fail(context, STATUS_TRAP, NULL, "out of memory");
        array->saving.descriptor = -1;
        array->file = (struct data_file){
            .context = context,
            .path = (const char *)command->values[k],
            .name = program_text(context, parameter->name)->bytes,
            .declared = program_text(context, about->declared)->bytes,
            .type = about->element,
            .rank = (int)about->rank,
            .binds = about->binds,
            .writable = about->writable,
        };
        command->values[k] = (uintptr_t)array;
        *last = array;
        last = &array->next;
        int status = check_path(command, array);
        if (status) return status;
    }
    for (struct main_array *array = context->arrays; array; array = array->next) {
        if (!array->file.writable && read_data_file(&array->file)) return context->failure.status;
    }
    return 0;
}

static int shape_array(struct data_file *file, const int64_t sizes[MAX_RANK]) {
    if (!file->writable) {
        if (!memcmp(file->sizes, sizes, sizeof file->sizes)) return 0;
        return reject(file, "the file's shape is %s, but `%s` is %s, which here is %s",
                      shape_of(file->rank, file->sizes).text, file->name, file->declared,
                      shape_of(file->rank, sizes).text);
    }
    for (int k = 0; k < file->rank; k++) {
        if (sizes[k] >= 0) continue;
        return fail(file->context, STATUS_TRAP, NULL, "array size %ld is negative: `%.40s` is %.60s", sizes[k],
                    file->name, file->declared);
    }
    memcpy(file->sizes, sizes, sizeof file->sizes);
    return allocate_cells(file, file->rank, sizes);
}

/* `computed` holds the sizes that no file binds, in the order of the signature. */
LOOPC_API int loopc_shape_arrays(struct context *context, const int64_t *computed) {
    for (struct main_array *array = context->arrays; array; array = array->next) {
        struct data_file *file = &array->file;
        int64_t sizes[MAX_RANK] = {0};
        for (int k = 0; k < file->rank; k++) sizes[k] = file->binds >> k & 1 ? file->sizes[k] : *computed++;
        if (shape_array(file, sizes)) return context->failure.status;
    }
    return 0;
}

static void save_arrays(struct context *context) {
    for (enum saving_step step = WRITE_FILE; step <= REPLACE_FILE; step++) {
        for (struct main_array *array = context->arrays; array; array = array->next) {
            if (array->file.writable && take_saving_step(step, &array->file, &array->saving)) return;
        }
    }
}

/* Writes the `mut` arrays if `main` has ended well: with the status 0, and with all that it printed delivered. */
static void finish_arrays(struct context *context, int status) {
    if (!context->arrays || status || context->failure.status) return;
    flush(context);
    if (output_status(context)) return;
    /* Past a limit on file size the write then fails, and is reported as any other. */
    sigset_t too_large, before;
    sigemptyset(&too_large);
    sigaddset(&too_large, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &too_large, &before);
    save_arrays(context);
    sigtimedwait(&too_large, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    for (struct main_array *array = context->arrays; array; array = array->next) abandon_saving(&array->saving);
}
