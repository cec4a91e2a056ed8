// The classes of vitrum.hpp.
#include <cstdio>

#include "compat/mkl.h"
#include "vitrum.hpp"

int main() {
    using vitrum::tensor;
    vitrum::mkl_verbose(0);
    vitrum::set_verbose(1);
    vitrum::matmul::desc desc(tensor(vitrum_f32, {1, 2}), tensor(vitrum_f32, {2, 2}, {1, 2}), tensor(vitrum_f32, {1, 2}));
    const vitrum::matmul layer(desc.append_post_op(vitrum_post_op_relu).set_fpmath_mode(vitrum::fpmath_mode::f16));
    float src[] = {1, 10}, weights[] = {1, 2, 3, -4}, dst[2];
    const auto packed = layer.pack_weights(weights);
    vitrum_matmul_args_t args = {};
    args.src = src, args.packed_weights = packed.get(), args.dst = dst;
    layer.execute(args);
    std::printf("%g %g by %s\n", dst[0], dst[1], layer.implementation().c_str());
    try {
        vitrum::matmul(desc, 99);
    } catch (const vitrum::error &error) {
        std::printf("%s: %s\n", vitrum_status_name(error.status), error.what());
    }
}
