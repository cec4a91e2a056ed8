// Does a dot product on whichever BLAS it is bound to.
#include "blas.h"

double compute(void) { return 1 + dot_of_length(0); }

// Optimised, this ends in a jump, so the return address is its caller's.
double jump(void) {
    static INT zero;
    return ddot_(&zero, NULL, &zero, NULL, &zero);
}
