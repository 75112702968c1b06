/* Calls first.loop and second.loop. It is C and C++ alike. */
#include <assert.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "first.h"
#include "second.h"

static bool refused(int32_t status, const char *message) { return status && strstr(loopc_last_error(), message); }

static void passes_values(void) {
    double a[7] = {0, 1, 2, 3, 4, 5, 6}, sum;
    assert(scale(2, 3, a + 1, 0.5, &sum) == 0 && sum == 10.5 && a[6] == 3);
    assert(scale(0, 3, NULL, 0.5, &sum) == 0 && sum == 0);
    assert(mix(-1, 255, -300, 65535, -70000, 4000000000u, -5, 6, true, -128, 0, 0, &sum) == 0 && sum == 3999995362.0);
    assert(mix(0, 0, 0, 0, 0, 0, 0, 0, false, 0, 0.25f, 2, &sum) == 0 && sum == 2.25);
    bool flags[2] = {true, true}, both = false;
    assert(zip(flags, &both) == 0 && both);
}

static void refuses_bad_arguments(void) {
    int32_t cells[7] = {1, 4, 9, 16};
    assert(differences(4, cells, cells + 4) == 0 && cells[6] == 7);
    assert(refused(differences(4, cells, cells + 3), "first.loop:10:11: error: `x` overlaps `d`"));
    assert(refused(differences(4, cells + 2, cells), "overlaps"));
    assert(refused(differences(-2, cells, cells + 4), "array size -2 is negative"));
    assert(refused(differences(0, cells, cells + 4), "array size -1 is negative"));
    assert(refused(differences(4, NULL, cells), "`x` is a null pointer"));
    double sum;
    assert(refused(scale(INT64_MAX, 4, &sum, 1, &sum), "too large"));
    float x[2] = {3, 4}, square;
    assert(dot(2, x, x, &square) == 0 && square == 25);
}

static void fills_table(void) {
    enum { N = 600 };
    double *a = (double *)calloc(N * N, sizeof *a);
    assert(table(N, a) == 0);
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) assert(a[i * N + j] == (j <= i ? sqrt(i * j) + 1 : 0));
    }
    free(a);
}

static void *traps_on_its_own(void *number) {
    int64_t n = 20000 + (intptr_t)number, result;
    char message[100];
    snprintf(message, sizeof message, "index -1 is out of bounds for length %d", (int)n);
    for (int round = 0; round < 20; round++) {
        assert(pick(n, n - 1, &result) == 0 && result == (n - 1) * (n - 1));
        assert(refused(pick(n, -1, &result), message));
    }
    assert(refused(pick(INT64_MAX / 16, 0, &result), "out of memory"));
    assert(refused(depth(-1, &result), "first.loop: error: stack overflow"));
    fills_table();
    return NULL;
}

static void serves_threads_and_children(void) {
    pthread_t threads[4];
    for (intptr_t k = 0; k < 4; k++) assert(pthread_create(&threads[k], NULL, traps_on_its_own, (void *)k) == 0);
    for (int k = 0; k < 4; k++) pthread_join(threads[k], NULL);
#ifndef WITHOUT_FORK /* Neither qemu nor the leak sanitizer lets the child of a program with threads start its own. */
    pid_t child = fork();
    fills_table();
    if (!child) exit(0);
    int status;
    assert(waitpid(child, &status, 0) == child && status == 0);
#endif
}

int main(void) {
    alarm(120);
    passes_values();
    refuses_bad_arguments();
    serves_threads_and_children();
    printf("before\n");
    assert(greet(4) == 0);
    assert(refused(greet(0), "second.loop:12:50: error: division by zero"));
    printf("after\n");
    return 0;
}
