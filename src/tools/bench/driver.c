/* Times one function of a shared library: `driver LIBRARY SYMBOL CONVENTION INPUT OUTPUT`.
 *
 * INPUT has three parts for each argument: its length in bytes, whether the function may write it, and its bytes. OUTPUT
 * gets the seconds of one call, and then what the first call left in the arguments that it may write. The text before
 * this defines ARGUMENTS and `call`. */

/* Calls go on for this long, so that the clock's own cost and grain do not matter. */
static const double ENOUGH = 0.02;

struct argument {
    uint64_t bytes, is_written;
    void *first;
};

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void require(bool holds, const char *fault) {
    if (holds) return;
    fprintf(stderr, "%s\n", fault);
    exit(1);
}

static void *allocate(uint64_t bytes) {
    void *memory = aligned_alloc(64, (bytes / 64 + 1) * 64);
    require(memory, "out of memory");
    return memory;
}

int main(int count, char **words) {
    require(count == 6, "wrong arguments");
    void *library = dlopen(words[1], RTLD_NOW);
    void *function = library ? dlsym(library, words[2]) : NULL;
    require(function, function ? "" : dlerror());
    bool is_plain = !strcmp(words[3], "plain"), restores = false;
    FILE *input = fopen(words[4], "rb"), *output = fopen(words[5], "wb");
    require(input && output, "cannot open the files of the arguments");

    struct argument arguments[ARGUMENTS + 1];
    void *values[ARGUMENTS + 1] = {NULL};
    for (int k = 0; k < ARGUMENTS; k++) {
        struct argument *it = &arguments[k];
        require(fread(it, sizeof(uint64_t), 2, input) == 2, "cannot read the arguments");
        values[k] = allocate(it->bytes);
        require(fread(values[k], 1, it->bytes, input) == it->bytes, "cannot read the arguments");
        it->first = it->is_written && k < ARGUMENTS - RESULTS ? memcpy(allocate(it->bytes), values[k], it->bytes) : NULL;
        restores |= it->first != NULL;
    }

    if (call(function, is_plain, values)) {
        const char *(*last_error)(void) = (const char *(*)(void))dlsym(library, "loopc_last_error");
        require(false, last_error ? last_error() : "the call failed");
    }
    fseek(output, sizeof(double), SEEK_SET);
    for (int k = 0; k < ARGUMENTS; k++) {
        if (arguments[k].is_written) fwrite(values[k], 1, arguments[k].bytes, output);
    }

    double reading = ENOUGH, seconds = 0, calls = 0;
    for (int k = 0; k < 100; k++) {
        double start = now(), taken = now() - start;
        if (taken < reading) reading = taken;
    }
    /* Each call gets the same data. Where none must be put back, many share one reading of the clock. */
    double begin = now();
    for (long batch = 1; calls == 0 || now() - begin < ENOUGH; batch *= restores ? 1 : 2) {
        for (int k = 0; k < ARGUMENTS; k++) {
            if (arguments[k].first) memcpy(values[k], arguments[k].first, arguments[k].bytes);
        }
        double start = now();
        for (long k = 0; k < batch; k++) call(function, is_plain, values);
        seconds += now() - start - reading;
        calls += (double)batch;
    }
    seconds = seconds > 1e-10 * calls ? seconds / calls : 1e-10;
    rewind(output);
    fwrite(&seconds, sizeof seconds, 1, output);
    require(!ferror(output) && !fclose(output), "cannot write the results");
    return 0;
}
