//! Products of a stored matrix and a vector.

use std::ops::Range;

use vitrum_base::scratch::{self, Slot};
use vitrum_base::simd::{Kernel, Vectors};
use vitrum_base::tuning::level1::product_parts;
use vitrum_base::{Run, Scalar, VecMut, VecRef};

use super::group::{self, COLS, Walk, padded};
use super::{StoredRef, plain};
use crate::level1::{add, axpby, copy, scale_or_clear};

pub(super) fn general<T: Scalar>(
    run: &Run,
    alpha: T,
    a: StoredRef<T>,
    x: VecRef<T>,
    beta: T,
    mut y: VecMut<T>,
) {
    a.assert_size([y.len(), x.len()]);
    if alpha.is_zero() {
        scale_or_clear(run, beta, y);
    } else if multiply(run, &a, Kind::General, x, |sum| axpby(run, alpha, sum, beta, y.rb_mut()))
        .is_none()
    {
        plain::general(run, alpha, a, x, beta, y);
    }
}

pub(super) fn hermitian<T: Scalar>(
    run: &Run,
    alpha: T,
    a: StoredRef<T>,
    x: VecRef<T>,
    beta: T,
    mut y: VecMut<T>,
) {
    a.assert_size([y.len(), x.len()]);
    a.assert_size([x.len(); 2]);
    let a = a.conj_if(a.transposed).transposed_if(a.transposed);
    if alpha.is_zero() {
        scale_or_clear(run, beta, y);
    } else if multiply(run, &a, Kind::Hermitian, x, |sum| axpby(run, alpha, sum, beta, y.rb_mut()))
        .is_none()
    {
        plain::hermitian(run, alpha, a, x, beta, y);
    }
}

pub(super) fn triangular<T: Scalar>(run: &Run, a: StoredRef<T>, unit: bool, mut x: VecMut<T>) {
    a.assert_size([x.len(); 2]);
    // SAFETY: this view is read only until the sum is done, and `x` is written only then.
    let old = unsafe { VecRef::from_raw(x.raw()) };
    if multiply(run, &a, Kind::Triangular { unit }, old, |sum| copy(run, sum, x.rb_mut())).is_none()
    {
        plain::triangular_multiply(a, unit, x);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    General,
    Hermitian,
    Triangular { unit: bool },
}

/// Gives `A x` to `finish`. `None`, with nothing done, if the matrix does not suit or memory is short.
#[inline(always)]
fn multiply<T: Scalar>(
    run: &Run,
    a: &StoredRef<T>,
    kind: Kind,
    x: VecRef<T>,
    mut finish: impl FnMut(VecRef<T>),
) -> Option<()> {
    group::suits(a).then(|| on_copies(run, a, kind, x, &mut finish))?
}

#[inline(never)]
fn on_copies<T: Scalar>(
    run: &Run,
    a: &StoredRef<T>,
    kind: Kind,
    x: VecRef<T>,
    finish: &mut dyn FnMut(VecRef<T>),
) -> Option<()> {
    let (rows, cols, conj) = (a.view.rows, a.view.cols, group::conjugates(a));
    let (adds, has_dots) = (!a.transposed, a.transposed || kind == Kind::Hermitian);
    let bytes = (cols.saturating_mul(rows.min(a.diagonals().len()))
        >> u8::from(kind != Kind::General))
    .saturating_mul(size_of::<T>());
    // The parts depend on the sizes alone. Each that adds has a whole sum of its own, which many columns must repay.
    let parts = product_parts(bytes)
        .min(if adds { cols.min(a.diagonals().len()) / 64 } else { cols / COLS })
        .max(1);
    let [x_len, dots_len, sum_len] =
        [x.len(), if has_dots { cols } else { 0 }, if adds { rows } else { 0 }].map(padded::<T>);
    scratch::with_zeros(Slot::Vectors, x_len + dots_len + parts * sum_len, |buffer: &mut [T]| {
        let (copied, rest) = buffer.split_at_mut(x_len);
        let (dots, sums) = rest.split_at_mut(dots_len);
        copy(run, x.conj_if(conj), VecMut::new(&mut copied[..x.len()]));
        let whole = Part { a, kind, cols: 0..cols, x: copied, sum: sums, dots };
        if parts == 1 {
            whole.multiply(run)
        } else {
            whole.share(run, parts, bytes)
        }

        let (total, others) = sums.split_at_mut(sum_len);
        let (total, mirrored) =
            if adds { (&mut total[..rows], &*dots) } else { (&mut dots[..cols], &[][..]) };
        let mut add_in =
            |more: &[T]| add(run, VecRef::new(&more[..total.len()]), VecMut::new(&mut *total));
        if !others.is_empty() {
            others.chunks(sum_len).for_each(&mut add_in);
        }
        match kind {
            Kind::Hermitian => add_in(mirrored),
            Kind::Triangular { unit: true } => add_in(copied),
            _ => {}
        }
        finish(VecRef::new(&*total).conj_if(conj));
    })
}

/// Some columns. They add to `sum`, and each leaves its dot product in `dots`, which begins with the first.
struct Part<'a, T> {
    a: &'a StoredRef<'a, T>,
    kind: Kind,
    cols: Range<usize>,
    x: &'a [T],
    sum: &'a mut [T],
    dots: &'a mut [T],
}

impl<T: Scalar> Part<'_, T> {
    #[inline(always)]
    fn multiply(self, run: &Run) {
        match (self.kind, self.a.transposed) {
            (Kind::Hermitian, _) => run.kernel(Passes::<T, true, true>(self)),
            (_, false) => run.kernel(Passes::<T, true, false>(self)),
            (_, true) => run.kernel(Passes::<T, false, true>(self)),
        }
    }

    /// Cuts the columns into parts of equal area. `sum` has a vector for each.
    #[inline(never)]
    fn share(self, run: &Run, parts: usize, bytes: usize) {
        let Self { a, kind, x, mut sum, mut dots, .. } = self;
        let (cols, sum_len) = (a.view.cols, sum.len() / parts);
        let is_triangle = kind != Kind::General && 2 * a.diagonals().len() > cols;
        let from_tip = |share: usize| {
            (cols as u128 * cols as u128 * share as u128 / parts as u128).isqrt() as usize
        };
        let edge = |part: usize| match is_triangle {
            _ if part == parts => cols.next_multiple_of(COLS),
            true if a.is_upper() => from_tip(part) / COLS * COLS,
            true => (cols - from_tip(parts - part)) / COLS * COLS,
            false => cols / parts * part / COLS * COLS,
        };
        let each = (0..parts).map(|part| {
            let cols = edge(part)..edge(part + 1);
            let dots = dots.split_off_mut(..cols.len()).unwrap_or_default();
            Part { a, kind, cols, x, sum: sum.split_off_mut(..sum_len).unwrap_or_default(), dots }
        });
        run.share(run.target.threads_for(bytes as u64 / 16), each, |run, part| part.multiply(run));
    }
}

struct Passes<'a, T, const ADDS: bool, const DOTS: bool>(Part<'a, T>);

impl<T: Scalar, const ADDS: bool, const DOTS: bool> Kernel for Passes<'_, T, ADDS, DOTS> {
    type Output = ();

    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]
    fn run<S: Vectors>(self, simd: S) {
        let Part { a, kind, cols, x, sum, dots } = self.0;
        let whole = padded::<T>(a.view.rows);
        assert!(
            (!DOTS || x.len() >= whole) && (!ADDS || sum.len() >= whole),
            "a vector is too short"
        );
        let has_diagonal = matches!(kind, Kind::General | Kind::Triangular { unit: false });
        let (mut walk, groups) = (Walk::new(simd, *a, has_diagonal), cols.len().div_ceil(COLS));
        let factors = if ADDS { &x[cols.start..].as_chunks::<COLS>().0[..groups] } else { &[] };
        let found = if DOTS { &mut dots.as_chunks_mut::<COLS>().0[..groups] } else { &mut [] };
        for group in 0..groups {
            let factors = if ADDS { factors[group] } else { [T::zero(); COLS] };
            walk.go_to(cols.start + group * COLS);
            if DOTS || kind == Kind::General || walk.skip_zeros(factors) {
                // SAFETY: the lengths have been checked.
                let dots = unsafe { walk.pass::<ADDS, DOTS, false>(factors, x, sum) };
                if DOTS {
                    found[group] = dots;
                }
            }
        }
        if ADDS && DOTS {
            let (mut origin, [mut step, growth]) = (a.origin(cols.start), a.steps(cols.start));
            for (col, dot) in (cols.start..a.view.cols.min(cols.end)).zip(dots) {
                // SAFETY: a Hermitian matrix stores its diagonal.
                *dot += x[col].times_real(unsafe { origin.wrapping_add(col).read() }.re());
                (origin, step) = (origin.wrapping_offset(step), step + growth);
            }
        }
    }
}
