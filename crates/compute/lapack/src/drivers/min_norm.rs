//! The shortest least-squares solution for a matrix of any rank.

use num_traits::{Float, One, Zero};
use vitrum_base::scratch::Slot;
use vitrum_base::{
    MatMut, MatRef, Run, Scalar, Triangle, VecMut, VecRef, Workspace, WorkspaceSize, real,
};
use vitrum_blas::{copy, inner_gemm, level1, scale, triangular_solve};

use super::svd::{self, Side, Signs, copy_triangle};
use super::{Failure, Field, Output, Work, extend_by_identity, fill_with_nan, finite};
use crate::qr;
use crate::range::{largest, moderating_scale, rescale, restore, restore_solution};

/// How a matrix's rank is judged, and what else is wanted of its SVD.
pub struct Truncation<'a, R> {
    /// Singular values up to this fraction of the largest count as zero.
    pub cutoff: R,
    /// For all of them, in falling order.
    pub values: &'a mut [R],
    /// Whether the first rows of the matrix are to be left with `V^H`.
    pub keeps_vectors: bool,
}

impl<R: vitrum_base::Real> Truncation<'_, R> {
    fn rb_mut(&mut self) -> Truncation<'_, R> {
        Truncation { values: self.values, ..*self }
    }

    fn rank(&self) -> usize {
        let bound = (self.values[0] * self.cutoff).max(R::min_positive_value());
        self.values.partition_point(|&it| it > bound)
    }

    /// Divides each row of `c` by its singular value, or clears it. Returns the rank.
    fn divide<T: Field + Scalar<Real = R>>(&self, run: &Run, c: MatMut<T>) -> usize {
        let rank = self.rank();
        let [kept, dropped] = c.split_rows(rank);
        for (row, &value) in kept.transposed().columns().zip(&*self.values) {
            level1::scale_real(run, value.recip(), row);
        }
        scale(run, T::zero(), dropped);
        rank
    }
}

pub(crate) fn solve<T: Field>(
    run: &Run,
    mut a: MatMut<T>,
    mut b: MatMut<T>,
    mut truncation: Truncation<T::Real>,
    mut work: Work<T>,
) -> Result<usize, Failure> {
    let (m, n) = (a.rows(), a.cols());
    let (short, long) = (m.min(n), m.max(n));
    assert!(b.rows() == long && truncation.values.len() == short, "the sizes do not match");
    let size = finite(largest(run, a.rb(), None)).inspect_err(|_| {
        truncation.values.fill(T::Real::nan());
        fill_with_nan(Some(b.rb_mut()));
        fill_with_nan(truncation.keeps_vectors.then(|| a.rb_mut().part(..short, ..)));
    })?;
    if size.is_zero() {
        truncation.values.fill(T::Real::zero());
        scale(run, T::zero(), b.part(..n, ..));
        return Ok(0);
    }
    let b_size = finite(largest(run, b.rb().part(..m, ..), None)).unwrap_or(T::Real::one());
    let [a_factor, b_factor] = [size, b_size].map(moderating_scale);
    rescale(run, a_factor, a.rb_mut(), None);
    rescale(run, b_factor, b.rb_mut().part(..m, ..), None);

    let reflecting = qr::qr_workspace::<T>(long, short).max(qr::apply_q_workspace::<T>(
        long,
        b.cols().max(short),
        short,
    ));
    let widened =
        WorkspaceSize::matrix::<T>(long, if m < n && truncation.keeps_vectors { short } else { 0 });
    let size = WorkspaceSize::slice::<T>(4 * short)
        + WorkspaceSize::matrix::<T>(short, short)
        + (reflecting + widened).max(svd::workspace::<T>(short, short, [0; 2], Signs::Gesdd));
    let found = work.workspace().if_grown(size, |work| {
        with_workspace(run, a.rb_mut(), b.rb_mut(), truncation.rb_mut(), work)
    });
    let rank = found
        .unwrap_or_else(|| without_workspace(run, a, b.rb_mut(), truncation.rb_mut(), work))?;

    restore_solution(run, [a_factor, b_factor], b, n);
    restore(a_factor, truncation.values);
    Ok(rank)
}

/// QR leaves a triangle with the same singular values. At full rank it is simply solved with.
fn with_workspace<T: Field>(
    run: &Run,
    a: MatMut<T>,
    mut b: MatMut<T>,
    mut truncation: Truncation<T::Real>,
    mut work: Workspace,
) -> Result<usize, Failure> {
    let is_wide = a.rows() < a.cols();
    let mut tall = a.transposed_if(is_wide);
    let n = tall.cols();
    let ((tau, spare), mut square) =
        (work.take::<T>(4 * n).split_at_mut(n), work.take_matrix::<T>(n, n));
    qr::factor(run, tall.rb_mut(), VecMut::new(&mut *tau), work.rb_mut());
    let tau = VecRef::new(&*tau);
    if !is_wide {
        qr::apply_q(run, tall.rb(), tau, true, b.rb_mut(), work.rb_mut());
    }

    let [mut top, bottom] = b.rb_mut().split_rows(n);
    let has_full_rank = !truncation.keeps_vectors && {
        copy_triangle(run, tall.rb(), false, square.rb_mut());
        let values = &mut *truncation.values;
        svd::with_workspace(
            run,
            square.rb_mut(),
            false,
            values,
            [None, None],
            Signs::Gesdd,
            work.rb_mut(),
        )?;
        // A value near the rounding errors may hide a zero on the triangle's diagonal.
        values[n - 1] > values[0] * T::Real::epsilon() * real(64.0) && truncation.rank() == n
    };
    let rank = if has_full_rank {
        let r = tall.rb().part(..n, ..).triangle(Triangle::Upper);
        triangular_solve(run, T::one(), if is_wide { r.transposed() } else { r }, top);
        n
    } else {
        copy_triangle(run, tall.rb(), is_wide, square.rb_mut());
        let size = WorkspaceSize::matrix::<T>(n, 2 * n + top.cols())
            + svd::workspace::<T>(n, n, [n; 2], Signs::Gesdd);
        let found = work.rb_mut().if_grown_in(Slot::Overflow, size, |work| {
            by_svd(run, square.rb_mut(), top.rb_mut(), truncation.rb_mut(), work)
        });
        let spare = Work { scalars: spare, reals: &mut [] };
        found.unwrap_or_else(|| {
            without_workspace(run, square.rb_mut(), top, truncation.rb_mut(), spare)
        })?
    };

    if is_wide {
        scale(run, T::zero(), bottom);
        qr::apply_q(run, tall.rb().conj_if(true), tau.conj_if(true), false, b, work.rb_mut());
    }
    if truncation.keeps_vectors && is_wide {
        let mut vectors = work.take_matrix::<T>(tall.rows(), n);
        copy(run, T::one(), square.rb().transposed(), vectors.rb_mut().part(..n, ..));
        extend_by_identity(run, vectors.rb_mut(), n);
        qr::apply_q(run, tall.rb(), tau, false, vectors.rb_mut(), work);
        copy(run, T::one(), vectors.rb(), tall);
    } else if truncation.keeps_vectors {
        copy(run, T::one(), square.rb(), tall.part(..n, ..));
    }
    Ok(rank)
}

/// Solves a square system, and leaves `V^H` in `a`.
fn by_svd<T: Field>(
    run: &Run,
    mut a: MatMut<T>,
    b: MatMut<T>,
    truncation: Truncation<T::Real>,
    mut work: Workspace,
) -> Result<usize, Failure> {
    let n = a.rows();
    let [vectors, mut c] = work.take_matrix::<T>(n, 2 * n + b.cols()).split_cols(2 * n);
    let [mut u, mut v] = vectors.split_cols(n);
    let outs = [Some(u.rb_mut()), Some(v.rb_mut())];
    svd::with_workspace(run, a.rb_mut(), false, truncation.values, outs, Signs::Gesdd, work)?;
    inner_gemm(run, T::one(), u.rb().adjoint(), b.rb(), T::zero(), c.rb_mut());
    let rank = truncation.divide(run, c.rb_mut());
    inner_gemm(run, T::one(), v.rb().conj_if(true), c.rb(), T::zero(), b);
    copy(run, T::one(), v.rb().transposed(), a);
    Ok(rank)
}

/// This too leaves `V^H` in `a`.
fn without_workspace<T: Field>(
    run: &Run,
    mut a: MatMut<T>,
    mut b: MatMut<T>,
    truncation: Truncation<T::Real>,
    work: Work<T>,
) -> Result<usize, Failure> {
    let (m, n, short) = (a.rows(), a.cols(), truncation.values.len());
    let (projected, kept) =
        (Side::Projecting(b.rb_mut().part(..m, ..)), Side::Vectors(Output::InPlace));
    let sides = if m < n { [kept, projected] } else { [projected, kept] };
    let Work { scalars, reals } = work;
    let inner = Work { scalars: &mut *scalars, reals };
    svd::without_workspace(run, a.rb_mut().transposed_if(m < n), truncation.values, sides, inner)?;
    let rank = truncation.divide(run, b.rb_mut().part(..short, ..));
    for x in b.part(..n, ..).columns() {
        level1::copy(run, x.rb().part(..short), VecMut::new(&mut scalars[..short]));
        let (v, c) = (a.rb().part(..short, ..).adjoint(), MatRef::dense(&*scalars, short, 1));
        inner_gemm(run, T::one(), v, c, T::zero(), x.into_column());
    }
    Ok(rank)
}
