/* Counts the cores that this process can keep busy: those of its affinity, within its control groups' quotas. */
#include <limits.h>
#include <sched.h>

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

static FILE *open_in_folder(const char *folder, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
}

/* Reads one or two numbers. Those that the file lacks stay as they are. */
static void read_group_file(const char *folder, const char *name, long *first, long *second) {
    FILE *file = open_in_folder(folder, name);
    if (!file) return;
    if (fscanf(file, "%ld", first) == 1 && second && fscanf(file, "%ld", second) != 1) *second = 0;
    fclose(file);
}

/* In cores, rounded up. A group without a quota has `max` in version 2, and -1 in version 1. */
static uint64_t quota_of_group(const char *folder, bool is_version_2) {
    long quota = 0, period = 0;
    if (is_version_2) {
        read_group_file(folder, "cpu.max", &quota, &period);
    } else {
        read_group_file(folder, "cpu.cfs_quota_us", &quota, NULL);
        read_group_file(folder, "cpu.cfs_period_us", &period, NULL);
    }
    return quota > 0 && period > 0 ? (uint64_t)(quota - 1) / period + 1 : UINT64_MAX;
}

static bool names_cpu_controller(char *list) {
    while (list) {
        if (!strcmp(strsep(&list, ","), "cpu")) return true;
    }
    return false;
}

/* The path of this process's group, for the caller to free, or NULL. A line is `4:cpu,cpuacct:/path` or `0::/path`. */
static char *own_group(const char *root, bool is_version_2) {
    FILE *groups = open_in_folder(root, "proc/self/cgroup");
    if (!groups) return NULL;
    char *line = NULL, *found = NULL;
    for (size_t capacity = 0; !found && getline(&line, &capacity, groups) > 0;) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *path = strsep(&rest, "\n");
        if (path && (is_version_2 ? !*controllers : names_cpu_controller(controllers))) found = strdup(path);
    }
    free(line);
    fclose(groups);
    return found;
}

/* The table of mounts writes a blank or a backslash as a backslash and three octal digits. */
static char *unescape_mount_path(char *path) {
    char *to = path;
    for (const char *from = path; *from; to++) {
        bool is_escape = *from == '\\' && strspn(from + 1, "01234567") >= 3;
        *to = is_escape ? (char)((from[1] - '0') * 64 + (from[2] - '0') * 8 + (from[3] - '0')) : *from;
        from += is_escape ? 4 : 1;
    }
    *to = 0;
    return path;
}

/* The least quota from `group` up to `top`, the group that is mounted at `mount_point`. */
static uint64_t quota_along_path(const char *root, const char *mount_point, const char *top, const char *group,
                                 bool is_version_2) {
    size_t shared = strcmp(top, "/") ? strlen(top) : 0;
    if (strncmp(group, top, shared) || (group[shared] && group[shared] != '/')) return UINT64_MAX;
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s%s%s", root, mount_point, group + shared) >= PATH_MAX) return UINT64_MAX;
    char *below_mount = folder + strlen(root) + strlen(mount_point);
    uint64_t cores = quota_of_group(folder, is_version_2);
    for (char *slash; (slash = strrchr(below_mount, '/'));) {
        *slash = 0;
        cores = least(cores, quota_of_group(folder, is_version_2));
    }
    return cores;
}

/* A line is `ID PARENT DEVICE TOP MOUNT_POINT OPTIONS... - TYPE SOURCE CONTROLLERS`. */
static uint64_t quota_of_mount(const char *root, char *line) {
    char *tail = strstr(line, " - ");
    if (!tail) return UINT64_MAX;
    tail += strlen(" - ");
    char *type = strsep(&tail, " ");
    strsep(&tail, " ");
    bool is_version_2 = !strcmp(type, "cgroup2");
    if (!is_version_2 && (strcmp(type, "cgroup") || !names_cpu_controller(strsep(&tail, "\n")))) return UINT64_MAX;
    for (int skipped = 0; skipped < 3; skipped++) strsep(&line, " ");
    char *top = strsep(&line, " "), *mount_point = strsep(&line, " ");
    char *group = mount_point ? own_group(root, is_version_2) : NULL;
    if (!group) return UINT64_MAX;
    uint64_t cores =
        quota_along_path(root, unescape_mount_path(mount_point), unescape_mount_path(top), group, is_version_2);
    free(group);
    return cores;
}

/* In cores, or UINT64_MAX where there is none. `root` stands before every path, and is empty outside tests. */
static uint64_t cpu_quota(const char *root) {
    uint64_t cores = UINT64_MAX;
    FILE *mounts = open_in_folder(root, "proc/self/mountinfo");
    if (!mounts) return cores;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, mounts) > 0;) cores = least(cores, quota_of_mount(root, line));
    free(line);
    fclose(mounts);
    return cores;
}

static uint64_t count_cores(const char *root) {
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) ? sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&allowed);
    return cores < 1 ? 1 : least(cores, cpu_quota(root));
}
