//! The complex product on the real kernels (the "1m" method).
//!
//! With contiguous columns, B and C already are real matrices with twice the rows. Each element `a`
//! of A becomes the real 2x2 block whose columns are `a` and `i a`, and then the real product is the
//! complex one.

use num_traits::{One, Zero};
use vitrum_base::lanes::Lanes;
use vitrum_base::scratch::{self, Slot};
use vitrum_base::simd::{VectorTask, Vectors};
use vitrum_base::tuning::level3::{EXPANSION_STREAMS, MAX_COMPLEX_B_BYTES, MAX_UNIFORM_COMPLEX};
use vitrum_base::{
    Cuts, MatMut, MatRef, Matrix, RawMat, Real, Run, Scalar, Trace, Triangle, blocks, even_block,
};

use super::copy::scale;
use super::real::sizes;
use crate::gemm::{Diagonals, run_filled};
use crate::level2::{self, Level2, Stored};
use crate::pack::Panels;
use crate::{Product, pack};

pub(crate) fn gemm<T: Level2>(
    run: &Run,
    alpha: T,
    a: MatRef<T>,
    b: MatRef<T>,
    beta: T,
    c: MatMut<T>,
) {
    // As a constant, this keeps the rest from being compiled for real types.
    if const { !T::IS_COMPLEX } {
        unreachable!("a real product has its own path");
    }
    let [m, n, k] = sizes(a, b, c.rb());
    // LAPACK's QR iteration multiplies a few rows or columns, alone or among others, and expects the same bits.
    let is_tiny = m.max(n).max(k) <= MAX_UNIFORM_COMPLEX;
    let turn = n > 1 && (m == 1 && !is_tiny || c.prefers_rows());
    let (a, b, mut c) =
        if turn { (b.transposed(), a.transposed(), c.transposed()) } else { (a, b, c) };
    if c.is_empty() || k == 0 || alpha.is_zero() {
        return scale(run, beta, c);
    }
    if n.min(m) == 1 && !is_tiny || !c.raw().matrix.has_contiguous_columns() {
        return by_columns(run, alpha, [a, b], beta, c, Diagonals::ALL);
    }
    let real_beta = if beta.im().is_zero() {
        beta.re()
    } else {
        scale(run, beta, c.rb_mut());
        T::Real::one()
    };
    let lanes = run.target.lanes::<T::Real>();
    let cycles = (m * n).saturating_mul(k) / (lanes / 2);
    // Each thread expands its own rows of A, so rows are the better axis to share.
    if c.rows() * 2 >= c.cols() {
        c.transposed().divide_cols(run, lanes, cycles, |run, rows, c| {
            part(run, alpha, a.part(rows, ..), b, real_beta, c.transposed(), Diagonals::ALL);
        });
    } else {
        c.divide_cols(run, 6, cycles, |run, cols, c| {
            part(run, alpha, a, b.part(.., cols), real_beta, c, Diagonals::ALL);
        });
    }
}

/// The same on one triangle of a C that has contiguous columns. The product must not be zero.
pub(super) fn gemm_on_triangle<T: Level2>(
    run: &Run,
    alpha: T,
    [a, b]: [MatRef<T>; 2],
    beta: T::Real,
    (c, triangle): (MatMut<T>, Triangle),
) {
    if const { !T::IS_COMPLEX } {
        unreachable!("a real product has its own path");
    }
    let ([n, _, k], lanes) = (sizes(a, b, c.rb()), run.target.lanes::<T::Real>());
    assert!(c.raw().matrix.has_contiguous_columns(), "C does not suit");
    let threads = run.target.threads_for(((n * n).saturating_mul(k) / lanes) as u64);
    // Bands of rows differ in length, so there are some to spare.
    let bands = Cuts::at_most(if threads == 1 { 1 } else { 4 * threads }, n, 2 * lanes);
    c.transposed().share_cols(run, threads, bands, None, |run, rows, c| {
        let cols = if triangle == Triangle::Lower { 0..rows.end } else { rows.start..n };
        let kept = Diagonals::of_complex(triangle).from(2 * rows.start, cols.start);
        let (b, c) = (b.part(.., cols.clone()), c.transposed().part(.., cols));
        part(run, alpha, a.part(rows, ..), b, beta, c, kept);
    });
}

fn by_columns<T: Level2>(
    run: &Run,
    alpha: T,
    [a, b]: [MatRef<T>; 2],
    beta: T,
    c: MatMut<T>,
    kept: Diagonals,
) {
    for (col, (b, c)) in b.columns().zip(c.columns()).enumerate() {
        let parts = kept.rows(col..col + 1, 2 * a.rows());
        let rows = parts.start / 2..parts.end / 2;
        level2::general(run, alpha, Stored::dense(a.part(rows.clone(), ..)), b, beta, c.part(rows));
    }
}

/// A complex matrix with contiguous columns, as a real one.
fn as_real<T: Scalar>(matrix: Matrix<T>) -> Matrix<T::Real> {
    Matrix {
        start: matrix.start.cast(),
        row_stride: 1,
        col_stride: matrix.col_stride.wrapping_mul(2),
    }
}

/// One thread's part. The sizes must match, and C must have contiguous columns.
fn part<T: Level2>(
    run: &Run,
    alpha: T,
    a: MatRef<T>,
    b: MatRef<T>,
    beta: T::Real,
    c: MatMut<T>,
    kept: Diagonals,
) {
    // SAFETY: as `gemm` has checked.
    if unsafe { expanded(run, alpha, [a.raw(), b.raw(), c.raw()], beta, kept) }.is_none() {
        run.note(Trace::PLAIN, 1);
        by_columns(run, alpha, [a, b], T::from_real(beta), c, kept);
    }
}

/// `None`, with C untouched, if memory is short.
unsafe fn expanded<T: Scalar>(
    run: &Run,
    alpha: T,
    [a, b, c]: [RawMat<T>; 3],
    beta: T::Real,
    kept: Diagonals,
) -> Option<()> {
    let (target, lanes) = (run.target, run.target.lanes::<T>());
    // An expanded block takes half of the L2 cache.
    let kc = even_block(a.cols, target.l1_bytes / 16 / size_of::<T>(), 8);
    let mc = even_block(c.rows, target.l2_bytes / 2 / (2 * kc * size_of::<T>()), 4 * lanes);
    let copies_b = !b.matrix.has_contiguous_columns();
    let nc = if copies_b {
        even_block(c.cols, MAX_COMPLEX_B_BYTES / (kc * size_of::<T>()), 24)
    } else {
        c.cols
    };
    let pitch = target.vectors::<T>(mc) * lanes;
    let (a_len, b_len) = (2 * kc * pitch, if copies_b { kc * nc } else { 0 });
    // A real alpha is left to the kernel, where it does not make NaN of an infinity.
    let (factor, real_alpha) =
        if alpha.im().is_zero() { (None, alpha.re()) } else { (Some(alpha), T::Real::one()) };

    // SAFETY: the buffer holds an expanded block of A and a block of B.
    scratch::with(Slot::Converted, a_len + b_len, |buffer: *mut T| unsafe {
        let expanded = Matrix::column_major(buffer, pitch);
        for (cols, steps) in blocks(c.cols, nc)
            .flat_map(|cols| blocks(a.cols, kc).map(move |steps| (cols.clone(), steps)))
        {
            let mut block_b = b.part(steps.clone(), cols.clone());
            if copies_b {
                let copy = Matrix::column_major(buffer.add(a_len), kc);
                pack::copy(target, block_b.matrix, copy, block_b.rows, block_b.cols);
                block_b.matrix = copy;
            }
            for rows in blocks(c.rows, mc) {
                let from = a.part(rows.clone(), steps.clone());
                let expand = |to| target.level().run(Expand { from, factor, conj_b: b.conj, to });
                let product = Product::new(
                    [2 * from.rows, block_b.cols, 2 * from.cols],
                    [real_alpha, if steps.start == 0 { beta } else { T::Real::one() }],
                    [expanded, block_b.matrix, c.matrix.from(rows.start, cols.start)].map(as_real),
                );
                let kept = kept.from(2 * rows.start, cols.start);
                if !kept.rows(0..product.n, product.m).is_empty() {
                    run.mark(run_filled(target, &Product { kept, ..product }, expand));
                }
            }
        }
    })
}

/// Writes two columns for each of `from`: what a real part of B multiplies, and an imaginary one.
struct Expand<T: Scalar> {
    from: RawMat<T>,
    factor: Option<T>,
    conj_b: bool,
    to: Panels<T::Real>,
}

impl<T: Scalar> VectorTask for Expand<T> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, simd: S) {
        let (lanes, count) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT);
        let (Self { from, factor, conj_b, to }, one) = (self, T::Real::one());
        let sign = |negative: bool| if negative { -one } else { one };
        let conj_a = Lanes::<T, S>::filled(T::from_parts(one, sign(from.conj)));
        for cols in blocks(from.cols, EXPANSION_STREAMS) {
            for panel in to.each() {
                let (rows, pitch) = (panel.rows / 2, panel.to.col_stride as usize / 2);
                for row in (0..rows).step_by(count) {
                    let (source, live) =
                        (from.matrix.from(panel.first_row / 2 + row, 0), rows - row);
                    for col in cols.clone() {
                        // SAFETY: the caller vouches for `from`, and panels have whole vectors.
                        unsafe {
                            let a =
                                Lanes::<T, S>::gather(source.at(0, col), source.row_stride, live);
                            let mut a = T::Real::vector_mul(simd, a, conj_a);
                            if let Some(factor) = factor {
                                a = lanes.times(a, factor);
                            }
                            let even = panel.to.start.cast::<T>().add(2 * col * pitch + row);
                            Lanes::<T, S>::store(even, a);
                            let odd = lanes.times_real(lanes.times_i(a), sign(conj_b));
                            Lanes::<T, S>::store(even.add(pitch), odd);
                        }
                    }
                }
            }
        }
    }
}
