/* loopc build kernels.loop --emit obj && cc main.c kernels.o -lm */
#include <stdio.h>

#include "kernels.h"

int main(void) {
    double x[5] = {1, 2, 4, 8, 16}, means[4];
    double a[2][2] = {{3, 4}, {0, 2}}, longest;
    if (moving_mean(5, x, 2, means) || normalize_rows(2, 2, &a[0][0], &longest)) {
        fprintf(stderr, "%s\n", loopc_last_error());
        return 1;
    }
    printf("means: %.1f %.1f %.1f %.1f\n", means[0], means[1], means[2], means[3]);
    printf("longest: %.1f, first row: %.1f %.1f\n", longest, a[0][0], a[0][1]);

    double one_too_many[6];
    if (moving_mean(5, x, 0, one_too_many)) printf("refused: %s\n", loopc_last_error());
    return 0;
}
