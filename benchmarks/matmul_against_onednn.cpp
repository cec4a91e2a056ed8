// Times the matmul primitive against oneDNN's, in turns, on random data with results checked.
// docs/performance.md has the command. Each argument is a shape, MxKxN.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <functional>
#include <random>
#include <vector>

#include "dnnl.hpp"
#include "vitrum.hpp"

using Type = dnnl::memory::data_type;
using Tag = dnnl::memory::format_tag;
using Work = std::function<void()>;

static dnnl::engine engine(dnnl::engine::kind::cpu, 0);
static dnnl::stream stream(engine);
static std::mt19937 random_bits(1);

struct Shape { int64_t m, k, n; };
struct Types { const char *name; Type src, weights, dst; };
static const Types KINDS[] = {
    {"f32", Type::f32, Type::f32, Type::f32},
    {"bf16", Type::bf16, Type::bf16, Type::f32},
    {"int8", Type::u8, Type::s8, Type::s32},
};

static double seconds(const Work &work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

static double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

// Each side's median time, and the median of their ratios, over short turns.
static std::vector<double> race(const Work &ours, const Work &theirs) {
    const int repeats = 1 + int(0.004 / std::min(seconds(ours), seconds(ours)));
    auto turn = [&](const Work &work) {
        work();
        return seconds([&] { for (int i = 0; i < repeats; i++) work(); }) / repeats;
    };
    std::vector<double> first, second, ratios;
    for (int round = 0; round < 15; round++) {
        first.push_back(turn(ours)), second.push_back(turn(theirs));
        ratios.push_back(second.back() / first.back());
    }
    return {median(first), median(second), median(ratios)};
}

struct Matrix {
    Type type;
    int64_t cols;
    dnnl::memory memory;
    void *data;

    Matrix(Type type, int64_t rows, int64_t cols)
        : type(type), cols(cols), memory({{rows, cols}, type, Tag::ab}, engine), data(memory.get_data_handle()) {
        for (int64_t i = 0; i < rows * cols; i++) {
            const float value = std::uniform_real_distribution<float>(-1, 1)(random_bits);
            if (type == Type::f32) ((float *)data)[i] = value;
            else if (type == Type::bf16) std::memcpy((uint16_t *)data + i, (const char *)&value + 2, 2);
            else ((uint8_t *)data)[i] = uint8_t(random_bits());
        }
    }
    double at(int64_t row, int64_t col) const {
        const int64_t i = row * cols + col;
        float value = 0;
        switch (type) {
        case Type::f32: return ((float *)data)[i];
        case Type::bf16: return std::memcpy((char *)&value + 2, (uint16_t *)data + i, 2), value;
        case Type::s32: return ((int32_t *)data)[i];
        case Type::s8: return ((int8_t *)data)[i];
        default: return ((uint8_t *)data)[i];
        }
    }
};

static bool is_product(const Matrix &a, const Matrix &b, const Matrix &c, Shape shape, double precision) {
    for (int sample = 0; sample < 200; sample++) {
        const int64_t row = random_bits() % shape.m, col = random_bits() % shape.n;
        double sum = 0;
        for (int64_t i = 0; i < shape.k; i++) sum += a.at(row, i) * b.at(i, col);
        if (!(std::abs(c.at(row, col) - sum) <= precision * std::sqrt(shape.k))) return false;
    }
    return true;
}

// The two libraries number their types alike.
static vitrum::matmul create_ours(Types types, Shape s) {
    auto tensor = [](Type type, int64_t rows, int64_t cols) { return vitrum::tensor(vitrum_data_type_t(type), {rows, cols}); };
    return vitrum::matmul({tensor(types.src, s.m, s.k), tensor(types.weights, s.k, s.n), tensor(types.dst, s.m, s.n)});
}

static dnnl::matmul::primitive_desc describe_theirs(Types types, Shape s) {
    return {engine, {{s.m, s.k}, types.src, Tag::ab}, {{s.k, s.n}, types.weights, Tag::any}, {{s.m, s.n}, types.dst, Tag::ab}};
}

static double execution(Types types, Shape s) {
    Matrix a(types.src, s.m, s.k), b(types.weights, s.k, s.n), c(types.dst, s.m, s.n), d(types.dst, s.m, s.n);
    const auto ours = create_ours(types, s);
    const auto packed = ours.pack_weights(b.data);
    vitrum_matmul_args_t args = {};
    args.src = a.data, args.packed_weights = packed.get(), args.dst = c.data;

    const auto description = describe_theirs(types, s);
    const dnnl::matmul theirs(description);
    dnnl::memory reordered(description.weights_desc(), engine);
    dnnl::reorder(b.memory, reordered).execute(stream, b.memory, reordered);
    const dnnl_exec_arg_t arguments[] = {{DNNL_ARG_SRC, a.memory.get()}, {DNNL_ARG_WEIGHTS, reordered.get()}, {DNNL_ARG_DST, d.memory.get()}};

    const auto times = race([&] { ours.execute(args); },
                            [&] { dnnl_primitive_execute(theirs.get(), stream.get(), 3, arguments), stream.wait(); });
    const double precision = types.dst == Type::s32 ? 0 : 1e-5, giga = 2e-9 * s.m * s.k * s.n;
    if (!is_product(a, b, c, s, precision)) throw std::runtime_error("vitrum's result is wrong");
    std::printf("%-4s %5ldx%5ldx%5ld %7.1f %7.1f GOP/s  %.2f  %s, %s%s\n", types.name, s.m, s.k, s.n, giga / times[0],
                giga / times[1], times[2], ours.implementation().c_str(), description.impl_info_str(),
                is_product(a, b, d, s, precision) ? "" : " (whose result is wrong)");
    return times[2];
}

// Few enough shapes that most of them need some new kernel.
static void creation(Types types) {
    double ours = 0, theirs = 0;
    const int count = 10;
    for (int i = 0; i < count; i++) {
        auto size = [] { return int64_t(1 + random_bits() % 1000); };
        const Shape s = {size(), size(), size()};
        ours += seconds([&] { create_ours(types, s); });
        theirs += seconds([&] { dnnl::matmul{describe_theirs(types, s)}; });
    }
    std::printf("%-4s creation %.3f %.3f ms  %.2f of the time\n", types.name, 1e3 * ours / count, 1e3 * theirs / count, ours / theirs);
}

static void math_mode(int64_t n) {
    Matrix a(Type::f32, n, n), b(Type::f32, n, n), c(Type::f32, n, n), d(Type::f32, n, n);
    auto product = [&](vitrum::fpmath_mode mode, Matrix &to) {
        vitrum::set_default_fpmath_mode(mode);
        vitrum::sgemm('N', 'N', n, n, n, 1, (float *)a.data, n, (float *)b.data, n, 0, (float *)to.data, n);
    };
    const auto times = race([&] { product(vitrum::fpmath_mode::bf16, c); }, [&] { product(vitrum::fpmath_mode::strict, d); });
    if (!is_product(a, b, c, {n, n, n}, 1e-2) || !is_product(a, b, d, {n, n, n}, 1e-5)) throw std::runtime_error("sgemm is wrong");
    std::printf("sgemm %ld in bf16 mode: %.2f of strict, computed in %s\n", n, times[2],
                is_product(a, b, c, {n, n, n}, 1e-5) ? "f32" : "bf16");
}

int main(int argc, char **argv) {
    std::vector<Shape> shapes;
    for (int i = 1; i < argc; i++) {
        Shape s;
        if (std::sscanf(argv[i], "%ldx%ldx%ld", &s.m, &s.k, &s.n) != 3 || std::min({s.m, s.k, s.n}) < 1)
            return std::fprintf(stderr, "%s is not a shape, MxKxN\n", argv[i]), 2;
        shapes.push_back(s);
    }
    // Start-up is not creation.
    create_ours(KINDS[0], {1, 1, 1}), dnnl::matmul{describe_theirs(KINDS[0], {1, 1, 1})};
    std::printf("Columns: vitrum, oneDNN, ratio\n");
    std::vector<Types> kinds;
    for (Types types : KINDS) {
        try {
            describe_theirs(types, {1, 1, 1}), kinds.push_back(types);
        } catch (const dnnl::error &) {
            std::printf("%-4s skipped: oneDNN has none on this CPU\n", types.name);
        }
    }
    for (Types types : kinds) creation(types);
    for (Types types : kinds) {
        double logs = 0;
        for (Shape shape : shapes) logs += std::log(execution(types, shape));
        if (!shapes.empty()) std::printf("%-4s geometric mean %.2f\n", types.name, std::exp(logs / shapes.size()));
    }
    math_mode(1000), math_mode(2000);
}
