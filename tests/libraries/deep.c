/* Recurses without end in deep.loop, on the main thread and on another. With the argument `before` or `after`, the
 * address space is nearly used up before or after the first call. */
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "deep.h"

enum { MEGABYTE = 1 << 20, CELLS = 1000 };

static void use_up_address_space(void) {
    char *last = NULL;
    for (char *next; (next = mmap(NULL, MEGABYTE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) != MAP_FAILED;) {
        last = next;
    }
    munmap(last, MEGABYTE);
}

static void *recurse(void *depth) {
    static int64_t out[CELLS];
    assert(depths(1, (intptr_t)depth, out) == 0 && out[0] == 1);
    assert(depths(CELLS, -1, out) != 0);
    puts(loopc_last_error());
    return NULL;
}

int main(int count, char **arguments) {
    const char *used_up = count > 1 ? arguments[1] : "never";
    pthread_t thread;
    assert(pthread_create(&thread, NULL, recurse, (void *)1003) == 0 && pthread_join(thread, NULL) == 0);
    if (!strcmp(used_up, "before")) use_up_address_space();
    assert(depths(0, 1, NULL) == 0);
    if (!strcmp(used_up, "after")) use_up_address_space();
    recurse((void *)(intptr_t)(strcmp(used_up, "before") ? 30001 : 1003));
    return 0;
}
