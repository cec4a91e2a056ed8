/* For kernels that were written for CUTLASS's header. */
#include "../../../vitrum_dump.h"
