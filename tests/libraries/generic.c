/* Calls generic.loop through its header. */
#include <assert.h>
#include <string.h>

#include "generic.h"

int main(void) {
    const float singles[] = {2, -1, 5};
    const double doubles[] = {0.5, 0.25};
    float low, high;
    double least, most;
    int64_t count;
    /* The first call goes through the runtime, and the second does not. */
    assert(ends_f64(2, doubles, &least, &most, &count) == 0 && least == 0.25 && most == 0.5 && count == 2);
    assert(ends_f32(3, singles, &low, &high, &count) == 0 && low == -1 && high == 5 && count == 3);
    assert(ends_f32(3, singles, &low, NULL, &count) != 0 && strstr(loopc_last_error(), "result1"));

    const uint8_t starts[] = {1, 4, 9};
    uint8_t out[3];
    bool any;
    assert(widths_u8(2, starts, out, &count, &any) == 0 && out[0] == 3 && out[1] == 5 && count == 2 && any);
    return 0;
}
