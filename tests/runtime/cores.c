/* Prints the quota and the count of cores for the mock of /proc and /sys in the folder that it is given. */
#include "../../runtime/runtime.c"

int main(int count, char **arguments) {
    if (count != 2) return 2;
    printf("%ld %ld\n", (long)cpu_quota(arguments[1]), (long)count_cores(arguments[1]));
    return 0;
}
