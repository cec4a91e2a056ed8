// What every program starts with, after the host's INPUT, OUTPUT, DOUBLE, SIDE and PER_ITEM.

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 real2;
#else
typedef float real;
typedef float2 real2;
#endif

#define GROUP (SIDE * SIDE)
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

// A matrix's parameters, and one of its elements' index. Offsets are 64-bit.
#define MATRIX(type, x) global type *x, long x##_start, long x##_down, long x##_across, long x##_next
#define INDEX(x, row, col) (x##_start + (row) * x##_down + (col) * x##_across)
#define AT(x, row, col) x[INDEX(x, row, col)]
