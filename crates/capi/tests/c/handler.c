// An error handler in a shared library, as R and Octave have.
#include <stdio.h>

void xerbla_(const char *name, const int *position, size_t length) {
    printf("[%.*s] %d\n", (int)length, name, *position);
}
