//! Vector kernels for the steps that pass over a matrix once, in place. Its columns must be slices.
//!
//! Where a sum is cut follows from the sizes alone, so threads may share the rows or the columns.
#![allow(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]

use num_traits::Float;
use vitrum_base::lanes::{Lanes, Register};
use vitrum_base::simd::{Kernel, Vectors};
use vitrum_base::tuning::cache::LINE_BYTES;
use vitrum_base::tuning::general::{STREAMED_COLS, STRIP_ROWS};
use vitrum_base::{MatMut, MatRef, Run, Scalar, VecRef, Workspace, WorkspaceSize, blocks};
use vitrum_blas::{Blas, copy, level1};

/// The workspace that [`with_copy`] needs.
pub(crate) fn copy_workspace<T>(a: MatRef<T>, is_wanted: bool) -> WorkspaceSize {
    WorkspaceSize::matrix::<T>(a.rows(), if is_wanted { a.cols() } else { 0 })
}

/// Runs `work` on `a`, or if that is wanted on a copy whose columns are slices that end with a cache line.
pub(crate) fn with_copy<T: Blas, R>(
    run: &Run,
    mut a: MatMut<T>,
    is_wanted: bool,
    mut space: Workspace,
    work: impl FnOnce(MatMut<T>, Workspace) -> R,
) -> R {
    let rows = a.rows().next_multiple_of(LINE_BYTES / size_of::<T>());
    let mut spare =
        is_wanted.then(|| space.take_matrix(rows, a.cols()).part(rows - a.rows().., ..));
    spare.iter_mut().for_each(|spare| copy(run, T::one(), a.rb(), spare.rb_mut()));
    let result = work(spare.as_mut().map_or(a.rb_mut(), MatMut::rb_mut), space);
    spare.iter().for_each(|spare| copy(run, T::one(), spare.rb(), a.rb_mut()));
    result
}

/// `y -= A x`
pub(crate) fn subtract_product<T: Blas>(run: &Run, a: MatRef<T>, x: VecRef<T>, y: &mut [T]) {
    assert!((a.rows(), a.cols()) == (y.len(), x.len()), "the sizes do not match");
    if !a.is_empty() {
        run.kernel(Product { a, x, y });
    }
}

struct Product<'a, T> {
    a: MatRef<'a, T>,
    x: VecRef<'a, T>,
    y: &'a mut [T],
}

impl<T: Blas> Kernel for Product<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Vectors>(self, simd: S) {
        let (Self { a, x, y }, lanes) = (self, Lanes::<T, S>::new(simd));
        // The prefetcher follows only so many long columns.
        let width = if y.len() > STRIP_ROWS { STREAMED_COLS } else { a.cols() };
        for cols in blocks(a.cols(), width) {
            let (a, x, mut done) = (a.part(.., cols.clone()), x.part(cols), 0);
            let count = Lanes::<T, S>::COUNT;
            while y.len() - done >= 4 * count {
                let rows = done..done + 4 * count;
                strip::<T, S, 4>(lanes, a.part(rows.clone(), ..), x, &mut y[rows]);
                done += 4 * count;
            }
            if y.len() - done >= 2 * count {
                let rows = done..done + 2 * count;
                strip::<T, S, 2>(lanes, a.part(rows.clone(), ..), x, &mut y[rows]);
                done += 2 * count;
            }
            while done < y.len() {
                let rows = done..y.len().min(done + count);
                strip::<T, S, 1>(lanes, a.part(rows.clone(), ..), x, &mut y[rows]);
                done += count;
            }
        }
    }
}

/// Even and odd columns have sums of their own, which hides half the latency.
#[inline(always)]
fn strip<T: Scalar, S: Vectors, const VECTORS: usize>(
    lanes: Lanes<T, S>,
    a: MatRef<T>,
    x: VecRef<T>,
    y: &mut [T],
) {
    let count = Lanes::<T, S>::COUNT;
    let mut sums = [[Lanes::<T, S>::zero(); VECTORS]; 2];
    for col in 0..a.cols() {
        let (column, factor) = (a.slice(col), x.at(col));
        for at in 0..VECTORS {
            let sum = lanes.multiply_sub(lanes.read(&column[at * count..]), factor, sums[0][at]);
            (sums[0][at], sums[1][at]) = (sums[1][at], sum);
        }
    }
    for at in 0..VECTORS {
        let y = &mut y[at * count..];
        lanes.write(y, lanes.add(lanes.read(y), lanes.add(sums[0][at], sums[1][at])));
    }
}

/// `C = H C`, for the reflector of `tau` and a vector that is 1 and then `tail`. Unless `norms` is empty,
/// it gets the length of each column below its first row.
pub(crate) fn reflect_columns<T: Blas>(
    run: &Run,
    tail: &[T],
    tau: T,
    c: MatMut<T>,
    norms: &mut [T::Real],
) {
    assert!(c.rows() == tail.len() + 1, "the sizes do not match");
    run.kernel(Left { run, tail, tau, c, norms });
}

struct Left<'a, T: Scalar> {
    run: &'a Run<'a>,
    tail: &'a [T],
    tau: T,
    c: MatMut<'a, T>,
    norms: &'a mut [T::Real],
}

impl<T: Blas> Kernel for Left<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Vectors>(self, simd: S) {
        let (Self { run, tail, tau, mut c, norms }, lanes) = (self, Lanes::<T, S>::new(simd));
        // The partial vector comes first, so that the others are the same from step to step.
        let (odd, whole) = tail.split_at(tail.len() % Lanes::<T, S>::COUNT);
        let (v_odd, v) = (lanes.read(odd), lanes.vectors(whole));
        for col in 0..c.cols() {
            let (head, rest) = c.slice_mut(col).split_at_mut(1);
            let (first, later) = rest.split_at_mut(odd.len());
            let (x_odd, x) = (lanes.read(first), &mut lanes.vectors_mut(later)[..v.len()]);
            let step = -tau * (head[0] + dot(lanes, [v_odd, x_odd], v, x));
            head[0] += step;
            let x_odd = lanes.multiply_add(v_odd, step, x_odd);
            lanes.write(first, x_odd);
            for at in 0..v.len() {
                x[at] = lanes.multiply_add(v[at], step, x[at]);
            }
            if let Some(norm) = norms.get_mut(col) {
                let square = dot(lanes, [x_odd; 2], x, x).re();
                *norm = match square > T::Real::min_positive_value() / T::Real::epsilon() {
                    true => square.sqrt(),
                    false => level1::norm(run, VecRef::new(&*rest)),
                };
            }
        }
    }
}

/// `x^H y`, with one more vector of each.
#[inline(always)]
fn dot<T: Scalar, S: Vectors>(
    lanes: Lanes<T, S>,
    [x_odd, y_odd]: [Register<T, S>; 2],
    x: &[Register<T, S>],
    y: &[Register<T, S>],
) -> T {
    let mut sums = [[Lanes::<T, S>::zero(); 2]; 4];
    let ((x_runs, x_rest), (y_runs, y_rest)) = (x.as_chunks::<4>(), y[..x.len()].as_chunks::<4>());
    for run in 0..x_runs.len() {
        for at in 0..4 {
            sums[at] = lanes.add_to_dot(x_runs[run][at], y_runs[run][at], sums[at]);
        }
    }
    let mut total = lanes.add_to_dot(x_odd, y_odd, [Lanes::<T, S>::zero(); 2]);
    for at in 0..x_rest.len() {
        total = lanes.add_to_dot(x_rest[at], y_rest[at], total);
    }
    for part in 0..2 {
        let halves =
            [lanes.add(sums[0][part], sums[1][part]), lanes.add(sums[2][part], sums[3][part])];
        total[part] = lanes.add(total[part], lanes.add(halves[0], halves[1]));
    }
    lanes.total(total)
}

/// `C = C H`, for the same reflector.
pub(crate) fn reflect_rows<T: Blas>(run: &Run, tail: &[T], tau: T, c: MatMut<T>) {
    assert!(c.cols() == tail.len() + 1, "the sizes do not match");
    run.kernel(Right { tail, tau, c });
}

struct Right<'a, T> {
    tail: &'a [T],
    tau: T,
    c: MatMut<'a, T>,
}

impl<T: Blas> Kernel for Right<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Vectors>(mut self, simd: S) {
        let (lanes, count, rows) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT, self.c.rows());
        let mut done = 0;
        while rows - done >= 4 * count {
            self.strip::<S, 4>(lanes, done..done + 4 * count);
            done += 4 * count;
        }
        while done < rows {
            self.strip::<S, 1>(lanes, done..rows.min(done + count));
            done += count;
        }
    }
}

impl<T: Blas> Right<'_, T> {
    #[inline(always)]
    fn strip<S: Vectors, const VECTORS: usize>(
        &mut self,
        lanes: Lanes<T, S>,
        rows: std::ops::Range<usize>,
    ) {
        let (mut c, count) = (self.c.rb_mut().part(rows, ..), Lanes::<T, S>::COUNT);
        let mut sums = [Lanes::<T, S>::zero(); VECTORS];
        for col in 0..=self.tail.len() {
            let (x, factor) = (c.slice(col), if col == 0 { T::one() } else { self.tail[col - 1] });
            for at in 0..VECTORS {
                sums[at] = lanes.multiply_add(lanes.read(&x[at * count..]), factor, sums[at]);
            }
        }
        for at in 0..VECTORS {
            sums[at] = lanes.times(sums[at], -self.tau);
        }
        for col in 0..=self.tail.len() {
            let factor = if col == 0 { T::one() } else { self.tail[col - 1].conj_if(true) };
            for at in 0..VECTORS {
                let x = &mut c.slice_mut(col)[at * count..];
                lanes.write(x, lanes.multiply_add(sums[at], factor, lanes.read(x)));
            }
        }
    }
}
