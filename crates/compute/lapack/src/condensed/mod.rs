//! The real problems that the reductions leave: a symmetric tridiagonal matrix's eigenvalues, and an upper
//! bidiagonal one's singular values.

pub(crate) mod bisection;
mod divide;
pub(crate) mod golub_kahan;
pub(crate) mod inverse_iteration;
mod leaf;
pub(crate) mod ql;
pub(crate) mod rotation;

use vitrum_base::tuning::spectral::MAX_LEAF;
use vitrum_base::{MatMut, Real, Run, Workspace, WorkspaceSize, real, unit_scale};
use vitrum_blas::Blas;

use crate::range::restore;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Tridiagonal,
    Bidiagonal,
}

/// A matrix with the diagonal `d`, and `e` beside it.
#[derive(Clone, Copy)]
pub(crate) struct Condensed<'a, R> {
    pub form: Form,
    pub d: &'a [R],
    pub e: &'a [R],
}

/// An iteration has reached its bound.
pub(crate) struct NoConvergence;

/// The rows of a block, counted from either end.
#[derive(Clone, Copy)]
struct Direction {
    /// The first places in `d` and `e`.
    starts: [usize; 2],
    step: isize,
}

impl Direction {
    #[inline(always)]
    fn new(first: usize, last: usize, downwards: bool) -> Self {
        match downwards {
            true => Self { starts: [first; 2], step: 1 },
            false => Self { starts: [last, last.wrapping_sub(1)], step: -1 },
        }
    }

    #[inline(always)]
    fn d(self, row: usize) -> usize {
        self.starts[0].wrapping_add_signed(row as isize * self.step)
    }

    /// The element between `row` and the next.
    #[inline(always)]
    fn e(self, row: usize) -> usize {
        self.starts[1].wrapping_add_signed(row as isize * self.step)
    }
}

/// Scales the largest element into `[1, 2)`, and returns the factor.
pub(crate) fn normalize<R: Real>(d: &mut [R], e: &mut [R]) -> R {
    let largest = d.iter().chain(&*e).fold(R::zero(), |most, it| most.max(it.abs()));
    let factor = if largest.is_zero() { R::one() } else { unit_scale(largest) };
    d.iter_mut().chain(e).for_each(|it| *it *= factor);
    factor
}

pub(crate) fn workspace<R: Real>(n: usize, has_vectors: bool) -> WorkspaceSize {
    match n {
        ..=MAX_LEAF => leaf::workspace::<R>(n),
        _ => WorkspaceSize::slice::<R>(2 * n) + divide::workspace::<R>(n, has_vectors),
    }
}

/// Replaces `d` by all the values: rising eigenvalues, or falling singular values. Their vectors are the
/// columns of `left` and `right` that `order` lists. Each of those is square, or has no rows if it is not
/// wanted; eigenvectors go to `right`. It needs [`workspace`].
#[doc(alias = "stedc", alias = "bdsdc")]
pub(crate) fn solve<R: Real + Blas>(
    run: &Run,
    form: Form,
    [d, e]: [&mut [R]; 2],
    [left, right]: [MatMut<R>; 2],
    order: &mut [usize],
    mut work: Workspace,
) -> Result<(), NoConvergence> {
    let n = d.len();
    if n <= MAX_LEAF {
        leaf::solve(run, form, [&mut *d, e], [left, right], work)?;
        sort(form, d, order);
        return Ok(());
    }
    let (own_d, own_e) = work.take::<R>(2 * n - 1).split_at_mut(n);
    let is_graded = is_graded(d, e);
    if !is_graded || right.rows() > 0 {
        own_d.copy_from_slice(d);
        own_e.copy_from_slice(e);
        let factor = normalize(own_d, own_e);
        divide::solve(run, form, [&mut *own_d, &mut *own_e], [left, right], work.rb_mut())?;
        sort(form, own_d, order);
        if !is_graded {
            if form == Form::Bidiagonal {
                normalize(d, e);
                sharpen(run, Condensed { form, d, e }, own_d);
            }
            d.copy_from_slice(own_d);
            restore(factor, d);
            return Ok(());
        }
    }
    // The errors of divide and conquer are at the scale of the largest value, and would swamp the small
    // values of a graded matrix. Iteration keeps their digits, and its values suit the same vectors.
    leaf::solve(run, form, [&mut *d, e], [none(n), none(n)], work.rb_mut())?;
    sort(form, d, work.take(n));
    Ok(())
}

/// A basis that is not wanted.
pub(crate) fn none<'a, T>(cols: usize) -> MatMut<'a, T> {
    MatMut::dense(&mut [], 0, cols)
}

/// Whether some row is far smaller than the largest.
fn is_graded<R: Real>(d: &[R], e: &[R]) -> bool {
    let size = |at: usize| d[at].abs() + e.get(at).unwrap_or(&e[at.saturating_sub(1)]).abs();
    let (least, most) = (0..d.len())
        .map(size)
        .fold((R::infinity(), R::zero()), |(least, most), it| (least.min(it), most.max(it)));
    least <= most * real(2f64.powi(-12))
}

/// Gives the small ones among falling singular values their relative accuracy.
fn sharpen<R: Real>(run: &Run, matrix: Condensed<R>, values: &mut [R]) {
    let (largest, bound) = (values[0], values[0] * real(1.0 / 64.0));
    let first = values.partition_point(|&it| it >= bound);
    let small = &mut values[first..];
    small.reverse();
    bisection::find(run, matrix, 0, small, Some(largest * R::epsilon()));
    small.reverse();
    small.iter_mut().for_each(|it| *it = it.max(R::zero()).min(bound));
}

/// Sorts the values, and leaves in `order` where each came from. Equal ones keep their order.
fn sort<R: Real>(form: Form, values: &mut [R], order: &mut [usize]) {
    let sign = if form == Form::Bidiagonal { -R::one() } else { R::one() };
    let compare =
        |x: R, y: R| (sign * x).partial_cmp(&(sign * y)).unwrap_or(std::cmp::Ordering::Equal);
    order.iter_mut().enumerate().for_each(|(at, it)| *it = at);
    order.sort_unstable_by(|&x, &y| compare(values[x], values[y]).then(x.cmp(&y)));
    values.sort_unstable_by(|&x, &y| compare(x, y));
}
