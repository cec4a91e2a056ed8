// C = alpha A B + beta C. The host passes k = 0 for alpha = 0, so that A and B are not read.

// Narrow types are only stored so. Arithmetic is in float, which needs no extension.
#define f16_type half
#define f16_load(p, i) vload_half(i, p)
#define f16_store(p, i, x) vstore_half_rte(x, i, p)
#define bf16_type ushort
#define bf16_load(p, i) as_float((uint)p[i] << 16)
#define bf16_store(p, i, x) (p[i] = round_to_bf16(x))
#define f32_type float
#define f32_load(p, i) p[i]
#define f32_store(p, i, x) (p[i] = (x))
#define f64_type double
#define f64_load f32_load
#define f64_store f32_store
#define JOIN(a, b) a##b
#define OF(type, what) JOIN(type, what)

ushort round_to_bf16(float x) {
    uint bits = as_uint(x);
    // Ties go to even. Rounding could carry a NaN into infinity.
    return isnan(x) ? (bits >> 16) | 0x40 : (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
}

void finish(global OF(OUTPUT, _type) *c, long at, real product, real beta) {
    OF(OUTPUT, _store)(c, at, beta == 0 ? product : product + beta * OF(OUTPUT, _load)(c, at));
}

#define OPERANDS                                                                        \
    int m, int n, int k, real alpha, real beta, MATRIX(const OF(INPUT, _type), a),      \
        MATRIX(const OF(INPUT, _type), b), MATRIX(OF(OUTPUT, _type), c)

#define TILE (SIDE * PER_ITEM)
#define DEPTH 16

// Copies TILE rows and DEPTH columns, padded with zeros. Neighbouring work-items take neighbouring
// addresses, whichever way the matrix is stored.
void stage(local real (*tile)[TILE + 1], global const OF(INPUT, _type) *x, long start, long down,
           long across, long rows, long cols) {
    for (int e = get_local_id(0); e < TILE * DEPTH; e += GROUP) {
        int i = down == 1 ? e % TILE : e / DEPTH, p = down == 1 ? e / TILE : e % DEPTH;
        tile[p][i] = i < rows && p < cols ? OF(INPUT, _load)(x, start + i * down + p * across) : 0;
    }
}

// A work-group computes one tile of C. With `lower_only`, nothing above the diagonal is touched.
KERNEL gemm(OPERANDS, int lower_only) {
    // The spare column keeps a transposing copy off a single bank.
    local real a_tile[DEPTH][TILE + 1], b_tile[DEPTH][TILE + 1];
    int x = get_local_id(0) % SIDE, y = get_local_id(0) / SIDE;
    long top = get_group_id(0) * TILE, left = get_group_id(1) * TILE, member = get_group_id(2);
    real sum[PER_ITEM][PER_ITEM] = {{0}};

    for (long done = 0; done < k; done += DEPTH) {
        stage(a_tile, a, INDEX(a, top, done) + member * a_next, a_down, a_across, m - top, k - done);
        stage(b_tile, b, INDEX(b, done, left) + member * b_next, b_across, b_down, n - left, k - done);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int p = 0; p < DEPTH; p++)
            for (int j = 0; j < PER_ITEM; j++)
                for (int i = 0; i < PER_ITEM; i++)
                    sum[j][i] += a_tile[p][x + i * SIDE] * b_tile[p][y + j * SIDE];
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    for (int j = 0; j < PER_ITEM; j++)
        for (int i = 0; i < PER_ITEM; i++) {
            long row = top + x + i * SIDE, col = left + y + j * SIDE;
            if (row < m && col < n && (!lower_only || row >= col))
                finish(c, INDEX(c, row, col) + member * c_next, k ? alpha * sum[j][i] : 0, beta);
        }
}

// A work-item computes one element of the column C.
KERNEL gemv(OPERANDS) {
    long row = get_global_id(0);
    if (row >= m) return;
    real sum = 0;
    for (int p = 0; p < k; p++)
        sum += OF(INPUT, _load)(a, INDEX(a, row, p)) * OF(INPUT, _load)(b, INDEX(b, p, 0));
    finish(c, INDEX(c, row, 0), alpha * sum, beta);
}
