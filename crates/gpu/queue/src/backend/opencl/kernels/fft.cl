// Fourier transforms of any length. A work-item makes one element of the full complex array.

enum { COPY, WIDEN, HALVE, MIRROR, NARROW };

// Moves between the caller's arrays and the full one, whose lengths are k, m and n.
KERNEL convert(long count, global const real *from, global real *to, int how, long k, long m, long n) {
    long at = get_global_id(0), line = at / n, i = at % n, kept = n / 2 + 1;
    if (at >= count) return;
    if (how == COPY) {
        vstore2(vload2(at, from), at, to);
    } else if (how == WIDEN) {
        vstore2((real2)(from[at], 0), at, to);
    } else if (how == NARROW) {
        to[at] = from[2 * at];
    } else if (how == HALVE) {
        if (i < kept) vstore2(vload2(at, from), line * kept + i, to);
    } else if (i < kept) {
        vstore2(vload2(line * kept + i, from), at, to);
    } else {
        // What was left out is the conjugate of the element with every index negated.
        long opposite = (line / (k * m) * k + (k - line / m % k) % k) * m + (m - line % m) % m;
        vstore2(vload2(opposite * kept + n - i, from) * (real2)(1, -1), at, to);
    }
}

// One Stockham pass along an axis: `radix` transforms of length `done` become one.
KERNEL pass(long count, global const real2 *from, global real2 *to, long length, long stride,
            long done, long radix, int sign) {
    long at = get_global_id(0), i = at / stride % length, joined = done * radix;
    if (at >= count) return;
    long source = at + (i / joined * done + i % done - i) * stride, step = length / radix * stride;
    real2 sum = from[source];
    // The angle is reduced in integers, where that is exact.
    long frequency = i % joined, turn = 0;
    for (long r = 1; r < radix; r++) {
        turn += frequency;
        if (turn >= joined) turn -= joined;
        real angle = (real)(2 * sign * turn) / (real)joined, c = cospi(angle), s = sinpi(angle);
        real2 x = from[source + r * step];
        sum += (real2)(x.x * c - x.y * s, x.x * s + x.y * c);
    }
    to[at] = sum;
}
