/* Passes truths.loop every byte as a `bool`, in memory that cannot be written. */
#include <assert.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#ifndef NAME
#define NAME(name) name
#endif

void NAME(count)(int64_t n, const uint8_t *mask, int64_t *out);
void NAME(combine)(int64_t n, uint8_t on, const uint8_t *a, const uint8_t *b, int32_t *out);
void NAME(products)(int64_t n, const uint8_t *a, const uint8_t *b, uint8_t *out);
void NAME(toggle)(int64_t n, uint8_t *a, const uint8_t *b);
void NAME(show)(int64_t n, const uint8_t *a);

enum { MOST = 811 };

static void check_counts(int n, const uint8_t *a) {
    int64_t found[6] = {0}, expected[6] = {0};
    for (int i = 0; i < n; i++) {
        expected[!!a[i]]++;
        expected[2] += !!a[i];
        expected[3] = (expected[3] + (i % 2 == 0 && i + 1 < n && a[i])) % 256;
        expected[4] += expected[4] == i && a[i];
        expected[5] += !!a[n - 1 - i * 7 % n];
    }
    NAME(count)(n, a, found);
    assert(!memcmp(found, expected, sizeof found));
}

static void check_cells(int n, uint8_t on, const uint8_t *a, const uint8_t *b) {
    static int32_t out[8 * MOST];
    static uint8_t table[MOST * MOST], toggled[MOST];
    NAME(combine)(n, on, a, b, out);
    NAME(products)(n, a, b, table);
    NAME(toggle)(n, memcpy(toggled, a, n), b);
    for (int i = 0; i < n; i++) {
        int x = !!a[i], y = !!b[i];
        int expected[] = {x & y, x == y, !x, x ? 5 : 7, x ^ !!on, (a[0] && y) + !!on, x - y, x};
        for (int row = 0; row < 8; row++) assert(out[row * n + i] == expected[row]);
        for (int j = 0; j < n; j++) assert(table[i * n + j] == x + (x != !!b[j]));
        assert(!!toggled[i] == (x ^ y));
    }
}

int main(void) {
    uint8_t *a = mmap(NULL, 2 * MOST, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *b = a + MOST;
    for (int i = 0; i < MOST; i++) {
        a[i] = i % 5 == 3 ? 0 : 254 - i;
        b[i] = i % 3 == 1 ? 0 : 7 * i + 128;
    }
    assert(mprotect(a, 2 * MOST, PROT_READ) == 0);
    const int sizes[] = {1, 3, 40, 130, MOST};
    const uint8_t truths[] = {0, 1, 2, 128, 255};
    for (int k = 0; k < 5; k++) {
        check_counts(sizes[k], a);
        check_cells(sizes[k], truths[k], a, b);
    }
    NAME(show)(4, a);
    return 0;
}
