/* Loads second.so, sees its threads start, and unloads it while they spin. */
#include <assert.h>
#include <dlfcn.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

static int count_threads(void) {
    struct stat tasks;
    assert(stat("/proc/self/task", &tasks) == 0);
    return tasks.st_nlink - 2;
}

int main(void) {
    static double a[100 * 100];
    alarm(120);
    for (int round = 0; round < 3; round++) {
        void *library = dlopen("./second.so", RTLD_NOW);
        int32_t (*table)(int64_t, double *) = dlsym(library, "table");
        assert(table(100, a) == 0 && a[9 * 100 + 4] == 7 && count_threads() == 3);
        assert(dlclose(library) == 0 && !dlopen("./second.so", RTLD_NOW | RTLD_NOLOAD));
        while (count_threads() > 1) usleep(1000);
    }
    return 0;
}
