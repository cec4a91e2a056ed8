// Does a dot product on whichever BLAS it is bound to.
#include <dlfcn.h>

#include "blas.h"

double compute(void) { return 1 + dot_of_length(0); }

// Optimised, this ends in a jump, so the return address is its caller's.
double jump(void) {
    static INT zero;
    return ddot_(&zero, NULL, &zero, NULL, &zero);
}

// As ctypes and Julia do.
double by_name(void) {
    double (*dot)() = dlsym(dlopen("libblas1.so", RTLD_NOW | RTLD_NOLOAD), "ddot_");
    return dot(I_(0), NULL, I_(0), NULL, I_(0));
}

#ifdef EAGER
__attribute__((constructor)) static void at_load(void) { dot_of_length(0); }
#endif
