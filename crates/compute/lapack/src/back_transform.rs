//! Takes the real vectors of a condensed problem back through the reflectors of its reduction.

use vitrum_base::lanes::{Lanes, Register};
use vitrum_base::simd::{Kernel, Vectors};
use vitrum_base::tuning::spectral::{MAX_UNBLOCKED_ROWS, STRIP_BYTES};
use vitrum_base::{Cuts, MatMut, MatRef, Run, Scalar, VecRef, Workspace, WorkspaceSize, pool};
use vitrum_blas::Blas;

use crate::qr;

/// A product of reflectors, stored as by QR. It acts on the last `v.rows()` rows of a matrix.
#[derive(Clone, Copy)]
pub(crate) struct Reflectors<'a, T> {
    pub v: MatRef<'a, T>,
    pub tau: &'a [T],
}

/// The columns of `z` in an order. The identity continues them downwards and to the right.
#[derive(Clone, Copy)]
pub(crate) struct Ordered<'a, R> {
    pub z: MatRef<'a, R>,
    pub order: &'a [usize],
}

impl<R: Scalar> Ordered<'_, R> {
    /// Calls `put` with the row and the value of each element of a column that may not be zero.
    #[inline(always)]
    fn column(self, col: usize, mut put: impl FnMut(usize, R)) {
        match self.order.get(col) {
            Some(&from) => self.z.col(from).iter().enumerate().for_each(|(row, it)| put(row, it)),
            None => put(col, R::one()),
        }
    }
}

pub(crate) fn workspace<T: Scalar>(rows: usize, cols: usize, reflectors: usize) -> WorkspaceSize {
    match rows * T::PARTS <= MAX_UNBLOCKED_ROWS {
        true => WorkspaceSize::slice::<u8>(strips::<T>(cols) * rows * STRIP_BYTES),
        false => qr::apply_q_workspace::<T>(rows, cols, reflectors),
    }
}

fn strips<T>(cols: usize) -> usize {
    (cols * size_of::<T>()).div_ceil(STRIP_BYTES).min(pool::MAX_SHARES)
}

/// `out = Q Z`. It needs [`workspace`].
#[doc(alias = "ormtr", alias = "unmtr", alias = "ormbr", alias = "unmbr")]
pub(crate) fn apply<T: Blas>(
    run: &Run,
    q: Reflectors<T>,
    z: Ordered<T::Real>,
    mut out: MatMut<T>,
    mut work: Workspace,
) {
    let (rows, cols) = (out.rows(), out.cols());
    if rows * T::PARTS > MAX_UNBLOCKED_ROWS {
        vitrum_blas::scale(run, T::zero(), out.rb_mut().part(z.z.rows().., ..));
        vitrum_blas::scale(run, T::zero(), out.rb_mut().part(.., z.order.len().min(cols)..));
        out.rb_mut().divide_cols(run, 16, rows * cols, |_, cols, out| {
            for (col, mut out) in cols.zip(out.columns()) {
                z.column(col, |row, value| out[row] = T::from_real(value));
            }
        });
        let reflected = out.part(rows - q.v.rows().., ..);
        return qr::apply_q(run, q.v, VecRef::new(q.tau), false, reflected, work);
    }
    let cycles = rows * cols * q.tau.len() * T::PARTS * T::PARTS / 16;
    let threads = run.target.threads_for(cycles as u64).min(strips::<T>(cols));
    let (cuts, mut rest) = (Cuts::at_most(threads, cols, STRIP_BYTES / size_of::<T>()), Some(out));
    let shares = (0..cuts.parts()).filter_map(|part| {
        let [out, later] = rest.take()?.split_cols(cuts.range(part).len());
        rest = Some(later);
        let buffer = work.take(rows * STRIP_BYTES / size_of::<T>());
        Some(Strips { q, z, first: cuts.range(part).start, out, buffer })
    });
    run.share(cuts.parts(), shares, |run, strips| run.kernel(strips));
}

/// Reflects a few columns at a time, in a copy whose rows are whole vectors. No sum crosses the lanes, and
/// each pass both finishes one reflector and starts the next.
struct Strips<'a, T: Scalar> {
    q: Reflectors<'a, T>,
    z: Ordered<'a, T::Real>,
    first: usize,
    out: MatMut<'a, T>,
    buffer: &'a mut [T],
}

impl<T: Blas> Kernel for Strips<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Vectors>(self, simd: S) {
        let Self { q, z, first, mut out, buffer } = self;
        let (lanes, count, mut done) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT, 0);
        let has_registers = S::MANY_REGISTERS || !T::IS_COMPLEX;
        while done < out.cols() {
            let vectors = match (out.cols() - done).div_ceil(count) {
                3.. if has_registers => 4,
                2.. => 2,
                _ => 1,
            };
            let (width, rows) = (vectors * count, out.rows());
            let (cols, strip) = (width.min(out.cols() - done), &mut buffer[..width * rows]);
            strip.fill(T::zero());
            for col in 0..cols {
                z.column(first + done + col, |row, it| strip[row * width + col] = T::from_real(it));
            }
            let reflected = lanes.vectors_mut(&mut strip[(rows - q.v.rows()) * width..]);
            match vectors {
                4 if has_registers => reflect::<T, S, 4>(lanes, q, reflected.as_chunks_mut().0),
                2 => reflect::<T, S, 2>(lanes, q, reflected.as_chunks_mut().0),
                _ => reflect::<T, S, 1>(lanes, q, reflected.as_chunks_mut().0),
            }
            for (col, mut out) in out.rb_mut().part(.., done..done + cols).columns().enumerate() {
                strip.chunks_exact(width).enumerate().for_each(|(at, row)| out[at] = row[col]);
            }
            done += cols;
        }
    }
}

#[inline(always)]
fn reflect<T: Blas, S: Vectors, const VECTORS: usize>(
    lanes: Lanes<T, S>,
    Reflectors { v, tau }: Reflectors<T>,
    rows: &mut [[Register<T, S>; VECTORS]],
) {
    // What the last reflector has yet to add to the rows below its first, for each unit of its vector.
    let mut owed = [Lanes::<T, S>::zero(); VECTORS];
    for k in (0..tau.len()).rev() {
        let (own, last, mut sums) = (v.col(k), v.col((k + 1).min(tau.len() - 1)), rows[k]);
        if let Some((next, later)) = rows[k + 1..].split_first_mut() {
            for at in 0..VECTORS {
                sums[at] = lanes.multiply_add(next[at], own.at(k + 1).conj_if(true), sums[at]);
            }
            for (index, row) in later.iter_mut().enumerate() {
                let (own, last) = (own.at(k + 2 + index), last.at(k + 2 + index));
                for at in 0..VECTORS {
                    row[at] = lanes.multiply_add(owed[at], last, row[at]);
                    sums[at] = lanes.multiply_add(row[at], own.conj_if(true), sums[at]);
                }
            }
        }
        for at in 0..VECTORS {
            owed[at] = lanes.times(sums[at], -tau[k]);
            rows[k][at] = lanes.add(rows[k][at], owed[at]);
        }
    }
    for (index, row) in rows.iter_mut().enumerate().skip(1).filter(|_| !tau.is_empty()) {
        for at in 0..VECTORS {
            row[at] = lanes.multiply_add(owed[at], v.at(index, 0), row[at]);
        }
    }
}
