//! The leading terms of each routine's count of real operations, as LAPACK's users quote them.

/// For an `m` by `n` matrix.
pub fn lu_operations(m: usize, n: usize) -> usize {
    let (short, long) = (m.min(n), m.max(n));
    (short * short).saturating_mul(3 * long - short).div_ceil(3)
}

/// For an `n` by `n` matrix.
pub fn cholesky_operations(n: usize) -> usize {
    n.saturating_pow(3).div_ceil(3)
}

/// For an `m` by `n` matrix.
pub fn qr_operations(m: usize, n: usize) -> usize {
    2 * lu_operations(m, n)
}

/// For `k` reflectors on an `m` by `n` matrix.
pub fn apply_q_operations(m: usize, n: usize, k: usize) -> usize {
    (2 * n * k).saturating_mul(2 * m - k)
}

/// For the `m` by `n` Q of `k` reflectors.
pub fn form_q_operations(m: usize, n: usize, k: usize) -> usize {
    qr_operations(m, k) + apply_q_operations(m, n - k, k)
}

/// For solving with the factors of an `m` by `n` matrix.
pub fn qr_solve_operations(m: usize, n: usize, columns: usize) -> usize {
    apply_q_operations(m.max(n), columns, m.min(n)) + m.min(n).pow(2) * columns
}

/// For an `m` by `n` matrix.
pub fn least_squares_operations(m: usize, n: usize, columns: usize) -> usize {
    qr_operations(m, n) + qr_solve_operations(m, n, columns)
}
