//! The complex product on the real kernels (the "1m" method).
//!
//! With contiguous columns, B and C already are real matrices with twice the rows. Each element `a`
//! of A becomes the real 2x2 block whose columns are `a` and `i a`, and then the real product is the
//! complex one.

use num_traits::{One, Zero};

use crate::execution::Trace;
use crate::gemm::{blocks, even_block, run_filled};
use crate::lanes::Lanes;
use crate::level2::{self, Stored};
use crate::pack::Panels;
use crate::scratch::{self, Purpose};
use crate::simd::{VectorTask, Vectors};
use crate::{Element, Matrix, Product, Run, Scalar, View, pack};

/// Bounds the copy of a B whose columns are not contiguous.
const MOST_B_BYTES: usize = 768 << 10;

pub(super) unsafe fn gemm<T: Scalar>(
    run: &Run,
    alpha: T,
    a: View<T>,
    b: View<T>,
    beta: T,
    c: View<T>,
) {
    let turn = c.cols > 1 && (c.rows == 1 || c.prefers_rows());
    let (a, b, c) = if turn { (b.transposed(), a.transposed(), c.transposed()) } else { (a, b, c) };
    // SAFETY: the rule of `View`. Threads have different parts of C.
    unsafe {
        if c.is_empty() || a.cols == 0 || alpha.is_zero() {
            return super::scale(run, beta, c);
        }
        if c.cols == 1 || !c.matrix.has_contiguous_columns() {
            return by_columns(run, alpha, a, b, beta, c);
        }
        let real_beta = if beta.im().is_zero() {
            beta.re()
        } else {
            super::scale(run, beta, c);
            T::Real::one()
        };
        let lanes = run.target.lanes::<T::Real>();
        let cycles = (c.rows * c.cols).saturating_mul(a.cols) / (lanes / 2);
        // Each thread expands its own rows of A, so rows are the better axis to share.
        if c.rows * 2 >= c.cols {
            run.divide(c.rows, lanes, cycles, |run, rows| {
                part(run, alpha, a.row_range(rows.clone()), b, real_beta, c.row_range(rows));
            });
        } else {
            run.divide(c.cols, 6, cycles, |run, cols| {
                part(run, alpha, a, b.col_range(cols.clone()), real_beta, c.col_range(cols));
            });
        }
    }
}

unsafe fn by_columns<T: Scalar>(run: &Run, alpha: T, a: View<T>, b: View<T>, beta: T, c: View<T>) {
    for col in 0..c.cols {
        // SAFETY: passed on.
        unsafe { level2::general(run, alpha, Stored::dense(a), b.col(col), beta, c.col(col)) };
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

/// One thread's part. C must have contiguous columns.
unsafe fn part<T: Scalar>(run: &Run, alpha: T, a: View<T>, b: View<T>, beta: T::Real, c: View<T>) {
    let (target, lanes) = (run.target, run.target.lanes::<T>());
    // An expanded block takes half of the L2 cache.
    let kc = even_block(a.cols, target.l1_bytes / 16 / size_of::<T>(), 8);
    let mc = even_block(c.rows, target.l2_bytes / 2 / (2 * kc * size_of::<T>()), 4 * lanes);
    let copies_b = !b.matrix.has_contiguous_columns();
    let nc = if copies_b {
        even_block(c.cols, MOST_B_BYTES / (kc * size_of::<T>()), 24)
    } else {
        c.cols
    };
    let pitch = target.vectors::<T>(mc) * lanes;
    let (a_room, b_room) = (2 * kc * pitch, if copies_b { kc * nc } else { 0 });
    // A real alpha is left to the kernel, where it does not make NaN of an infinity.
    let (factor, real_alpha) =
        if alpha.im().is_zero() { (None, alpha.re()) } else { (Some(alpha), T::Real::one()) };

    // SAFETY: the room holds an expanded block of A and a block of B.
    let done = scratch::with(Purpose::Converted, a_room + b_room, |room: *mut T| unsafe {
        let expanded = Matrix::column_major(room, pitch);
        for (cols, steps) in blocks(c.cols, nc)
            .flat_map(|cols| blocks(a.cols, kc).map(move |steps| (cols.clone(), steps)))
        {
            let mut block_b = b.part(steps.clone(), cols.clone());
            if copies_b {
                let copy = Matrix::column_major(room.add(a_room), kc);
                pack::copy(target, block_b.matrix, copy, block_b.rows, block_b.cols);
                block_b.matrix = copy;
            }
            for rows in blocks(c.rows, mc) {
                let from = a.part(rows.clone(), steps.clone());
                let expand = |to| target.level.run(Expand { from, factor, conj_b: b.conj, to });
                let product = Product::new(
                    [2 * from.rows, block_b.cols, 2 * from.cols],
                    [real_alpha, if steps.start == 0 { beta } else { T::Real::one() }],
                    [expanded, block_b.matrix, c.matrix.from(rows.start, cols.start)].map(as_real),
                );
                run.note(run_filled(target, &product, expand), 1);
            }
        }
    });
    if done.is_none() {
        run.note(Trace::PLAIN, 1);
        // SAFETY: passed on.
        unsafe { by_columns(run, alpha, a, b, T::from_real(beta), c) };
    }
}

/// Writes two columns for each of `from`: what a real part of B multiplies, and an imaginary one.
struct Expand<T: Scalar> {
    from: View<T>,
    factor: Option<T>,
    conj_b: bool,
    to: Panels<T::Real>,
}

impl<T: Scalar> VectorTask for Expand<T> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, simd: S) {
        /// Reading a few columns from top to bottom gives the hardware prefetcher long streams.
        const STREAMS: usize = 8;
        let (lanes, count) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT);
        let (Self { from, factor, conj_b, to }, one) = (self, T::Real::one());
        let sign = |negative: bool| if negative { -one } else { one };
        let conj_a = Lanes::<T, S>::filled(T::from_parts(one, sign(from.conj)));
        for cols in blocks(from.cols, STREAMS) {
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
