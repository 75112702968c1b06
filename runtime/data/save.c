/* Writes the `mut` arrays, all or none. Each goes to a file without a name, which vanishes however the program ends.
 * Only when all are whole do they get temporary names, and then their own. */
#include <limits.h>
#include <signal.h>

struct saving {
    int descriptor;
    bool is_device, has_name; /* A device or a pipe cannot be replaced, and is written in place. */
    mode_t mode;              /* Of the file that is replaced; 0 without one. */
    char target[PATH_MAX], temporary[PATH_MAX + 64];
};

static int cannot_write(const struct data_file *file, int error) {
    const char *cause = error == ENOENT ? "its folder does not exist" : strerror(error);
    return complain(file, STATUS_IO, 0, "cannot write `%s` to it: %s", file->name, cause);
}

static const char *base_name(const char *path) { return strrchr(path, '/') ? strrchr(path, '/') + 1 : path; }

static void folder_of(const char *path, char folder[PATH_MAX]) {
    int length = (int)(base_name(path) - path);
    snprintf(folder, PATH_MAX, "%.*s", length ? length : 1, length ? path : ".");
}

/* The absolute path to replace. A symbolic link stays, and what it points to is replaced. Returns an errno. */
static int find_target(const char *given, char target[PATH_MAX]) {
    char path[PATH_MAX], link[PATH_MAX];
    if (snprintf(path, PATH_MAX, "%s", given) >= PATH_MAX) return ENAMETOOLONG;
    ptrdiff_t length;
    for (int links = 0; (length = readlink(path, link, PATH_MAX)) > 0; links++) {
        size_t kept = link[0] == '/' ? 0 : base_name(path) - path;
        if (links == 40) return ELOOP;
        if (kept + length >= PATH_MAX) return ENAMETOOLONG;
        memcpy(path + kept, link, length);
        path[kept + length] = 0;
    }
    folder_of(path, link);
    if (!realpath(link, target)) return errno;
    if (access(target, W_OK | X_OK)) return errno;
    if (strlen(target) + 1 + strlen(base_name(path)) >= PATH_MAX) return ENAMETOOLONG;
    strcat(strcat(target, "/"), base_name(path));
    return 0;
}

/* Finds out all that can be known before the program runs, so that no long run is lost to a slip in a path. */
static int plan_saving(const struct data_file *file, struct saving *saving) {
    struct stat found;
    if (is_standard_stream(file)) return 0;
    if (!stat(file->path, &found)) {
        if (S_ISDIR(found.st_mode)) return cannot_write(file, EISDIR);
        if (access(file->path, W_OK)) return cannot_write(file, errno);
        saving->mode = found.st_mode;
        saving->is_device = !S_ISREG(found.st_mode);
    } else if (errno != ENOENT) {
        return cannot_write(file, errno);
    }
    int error = saving->is_device ? 0 : find_target(file->path, saving->target);
    return error ? cannot_write(file, error) : 0;
}

/* Gives the open file a name beside its target, or creates one there if none is open. Returns an errno. */
static int name_temporary(struct saving *saving) {
    static unsigned serial;
    char folder[PATH_MAX], open_file[32];
    folder_of(saving->target, folder);
    sprintf(open_file, "/proc/self/fd/%d", saving->descriptor);
    do {
        unsigned number = __atomic_add_fetch(&serial, 1, __ATOMIC_RELAXED);
        sprintf(saving->temporary, "%s.loopc-%d-%u", folder, getpid(), number);
        if (saving->descriptor >= 0) {
            saving->has_name = !linkat(AT_FDCWD, open_file, AT_FDCWD, saving->temporary, AT_SYMLINK_FOLLOW);
        } else {
            saving->descriptor = open(saving->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
            saving->has_name = saving->descriptor >= 0;
        }
    } while (!saving->has_name && errno == EEXIST);
    return saving->has_name ? 0 : errno;
}

/* Returns an errno. */
static int open_saving(const struct data_file *file, struct saving *saving) {
    if (saving->is_device) return (saving->descriptor = open(file->path, O_WRONLY | O_CLOEXEC)) < 0 ? errno : 0;
    char folder[PATH_MAX];
    folder_of(saving->target, folder);
    if (!access("/proc/self/fd", F_OK)) saving->descriptor = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
    /* Not every file system has files without names. */
    int error = saving->descriptor < 0 ? name_temporary(saving) : 0;
    if (!error && saving->mode) fchmod(saving->descriptor, saving->mode & 0777);
    return error;
}

static ptrdiff_t write_to_file(void *state, int descriptor, const char *bytes, size_t count) {
    (void)state;
    ptrdiff_t done;
    while ((done = write(descriptor, bytes, count)) < 0 && errno == EINTR) {}
    return done < 0 ? -errno : done;
}

/* Returns an errno. The cells are of no use afterwards. */
static int write_array(const struct data_file *file, int descriptor) {
    static const struct streams streams = {.write = write_to_file};
    char buffer[32 << 10];
    struct context out = {
        .streams = &streams,
        .output = {.bytes = buffer, .capacity = sizeof buffer, .descriptor = descriptor},
    };
    (file->kind == KIND_NPY ? put_npy_header : file->kind == KIND_PGM ? put_pgm_header : put_table)(&out, file);
    flush(&out);
    if (file->kind == KIND_TABLE) return out.output.error;
    if (file->kind == KIND_PGM) swap_bytes(file->cells, cell_bytes(file), type_bytes(file->type));
    unify_nans(file);
    out.output.bytes = file->cells;
    out.output.used = cell_bytes(file);
    flush(&out);
    return out.output.error;
}

enum saving_step { WRITE_FILE, WRITE_STREAM, NAME_FILE, REPLACE_FILE };

static int take_saving_step(enum saving_step step, const struct data_file *file, struct saving *saving) {
    if (is_standard_stream(file)) {
        if (step != WRITE_STREAM) return 0;
        put_table(file->context, file);
        flush(file->context);
        return output_status(file->context);
    }
    int error = 0;
    if (step == (saving->is_device ? WRITE_STREAM : WRITE_FILE)) {
        error = open_saving(file, saving);
        if (!error) error = write_array(file, saving->descriptor);
    } else if (step == NAME_FILE) {
        if (!saving->is_device && !saving->has_name) error = name_temporary(saving);
        /* A network file system may report a full disk only now. */
        if (close(saving->descriptor) && !error) error = errno;
        saving->descriptor = -1;
    } else if (step == REPLACE_FILE && !saving->is_device) {
        saving->has_name = rename(saving->temporary, saving->target);
        if (saving->has_name) error = errno;
    }
    return error ? cannot_write(file, error) : 0;
}

static void abandon_saving(struct saving *saving) {
    if (saving->descriptor >= 0) close(saving->descriptor);
    if (saving->has_name) unlink(saving->temporary);
}
