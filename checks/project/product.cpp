#include <cstdio>
#include <dnnl.hpp>

int main() {
    float a[] = {1, 2}, b[] = {3, 4, 5, 6}, c[2];
    if (dnnl::sgemm('N', 'T', 1, 2, 2, 1, a, 2, b, 2, 0, c, 2) != dnnl::status::success) return 1;
    std::printf("%g %g\n", c[0], c[1]);
}
