/* The whole runtime is one translation unit, so that it is one object. Each file uses only those above it. */
#include "runtime.h"

#include "failure.c"
#include "digits.c"
#include "output.c"
#include "number.c"
#include "input.c"
#include "memory.c"
#include "threads.c"
#include "cpu.c"
#include "arguments.c"
#include "program.c"
#include "library.c"
