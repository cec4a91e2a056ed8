//! The singular value decomposition.
//!
//! Inside, a matrix is `U S V^T` with V conjugated, so a wide one is only the transpose of a tall one with
//! its two sides exchanged.

use num_traits::Float;
use vitrum_base::tuning::spectral::has_two_stages;
use vitrum_base::{MatMut, MatRef, Run, Scalar, VecMut, VecRef, Workspace, WorkspaceSize};
use vitrum_blas::{copy, scale};

use super::{Failure, Field, Output, Work, extend_by_identity, fill_with_nan, finite};
use crate::back_transform::{self, Ordered, Reflectors};
use crate::condensed::rotation::{InPlace, Rotation, sort_in_place};
use crate::condensed::{self, Form, golub_kahan, none};
use crate::qr;
use crate::range::{largest, moderating_scale, rescale, restore};
use crate::reduction::{band, bidiagonal, in_place};

/// Where the parts of `A = U S V^H` go.
pub struct Singular<'a, T: Scalar> {
    /// In falling order.
    pub values: &'a mut [T::Real],
    /// U, with a column for each value or else square.
    pub left: Output<'a, T>,
    /// `V^H`, with a row for each value or else square. At most one of the two may be in place.
    pub right: Output<'a, T>,
}

/// Whose signs the vectors should have. The reference's two drivers start with QR from different shapes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signs {
    /// Those of `gesdd`.
    Gesdd,
    /// Those of `gesvd`, up to a side of 25.
    Gesvd,
}

impl Signs {
    fn starts_with_qr<T: Scalar>(self, m: usize, n: usize) -> bool {
        let [above, below] = match (self, T::IS_COMPLEX) {
            (Self::Gesvd, _) => [8, 5],
            (Self::Gesdd, false) => [11, 6],
            (Self::Gesdd, true) => [17, 9],
        };
        m >= n * above / below
    }
}

pub(crate) fn solve<T: Field>(
    run: &Run,
    mut a: MatMut<T>,
    Singular { values, left, right }: Singular<T>,
    signs: Signs,
    mut work: Work<T>,
) -> Result<(), Failure> {
    let is_wide = a.rows() < a.cols();
    let mut tall = a.rb_mut().transposed_if(is_wide);
    let mut sides = if is_wide { [right.transposed(), left] } else { [left, right.transposed()] };
    let (m, n) = (tall.rows(), tall.cols());
    assert!(values.len() == n, "the sizes do not match");
    if n == 0 {
        sides[0].or(tall).into_iter().for_each(|out| extend_by_identity(run, out, 0));
        return Ok(());
    }
    let size = finite(largest(run, tall.rb(), None)).inspect_err(|_| {
        values.fill(T::Real::nan());
        fill_with_nan(sides[0].or(tall.rb_mut()));
        fill_with_nan(sides[1].or(tall.rb_mut().part(..n, ..)));
    })?;
    let factor = moderating_scale(size);
    rescale(run, factor, tall.rb_mut(), None);

    let widths = sides.each_ref().map(|side| match side {
        Output::None => 0,
        Output::InPlace => n,
        Output::To(out) => out.cols(),
    });
    let stand_in = match sides {
        [Output::InPlace, _] => m,
        [_, Output::InPlace] => n,
        _ => 0,
    };
    let size =
        WorkspaceSize::matrix::<T>(stand_in, n.min(stand_in)) + workspace::<T>(m, n, widths, signs);
    let found = work.workspace().if_grown(size, |mut work| {
        // Vectors that are to replace the matrix wait for its reflectors to be done with.
        let mut waiting = work.take_matrix::<T>(stand_in, n.min(stand_in));
        let is_right = matches!(sides[1], Output::InPlace);
        let ([left, right], unused) = (&mut sides, none_of());
        let outs = match is_right {
            true => [left.or(unused), right.or(waiting.rb_mut())],
            false => [left.or(waiting.rb_mut()), right.or(unused)],
        };
        with_workspace(run, tall.rb_mut(), is_wide, values, outs, signs, work)?;
        let place = tall.rb_mut().part(..stand_in, ..waiting.cols());
        copy(run, T::one(), waiting.rb().transposed_if(is_right), place);
        Ok(())
    });
    found
        .unwrap_or_else(|| without_workspace(run, tall, values, sides.map(Side::Vectors), work))?;
    restore(factor, values);
    Ok(())
}

fn none_of<'a, T: Scalar>() -> MatMut<'a, T> {
    MatMut::dense(&mut [], 0, 0)
}

/// For a tall matrix, and this many columns of each side.
pub(super) fn workspace<T: Scalar>(
    m: usize,
    n: usize,
    widths: [usize; 2],
    signs: Signs,
) -> WorkspaceSize {
    let has_vectors = widths != [0; 2];
    let reduced = |m: usize, width: usize| {
        let lists = WorkspaceSize::slice::<T>(2 * n)
            + WorkspaceSize::slice::<T::Real>(3 * n)
            + WorkspaceSize::slice::<usize>(n);
        let (solving, basis) = (
            condensed::workspace::<T::Real>(n, has_vectors),
            WorkspaceSize::matrix::<T::Real>(n, n),
        );
        lists
            + match has_vectors {
                true => {
                    let going_back = back_transform::workspace::<T>(m, width, n)
                        .max(back_transform::workspace::<T>(n, n, n));
                    bidiagonal::workspace::<T>(m, n).max(basis + basis + solving.max(going_back))
                }
                false if has_two_stages::<T>(m, n) => band::workspace::<T>(m).max(solving),
                false => bidiagonal::workspace::<T>(m, n).max(solving),
            }
    };
    if !signs.starts_with_qr::<T>(m, n) {
        return reduced(m, widths[0]);
    }
    let square = WorkspaceSize::matrix::<T>(n, n) + reduced(n, n);
    let reflecting = qr::qr_workspace::<T>(m, n).max(qr::apply_q_workspace::<T>(m, widths[0], n));
    WorkspaceSize::slice::<T>(n) + square.max(reflecting)
}

/// The triangular factor of a tall matrix's QR, in full. That of a wide one's transpose is transposed back.
pub(super) fn copy_triangle<T: Field>(
    run: &Run,
    factors: MatRef<T>,
    is_wide: bool,
    out: MatMut<T>,
) {
    let mut out = out.transposed_if(is_wide);
    copy(run, T::one(), factors.part(..out.rows(), ..), out.rb_mut());
    (0..out.cols()).for_each(|col| scale(run, T::zero(), out.rb_mut().part(col + 1.., col..=col)));
}

/// It needs [`workspace`]. If the matrix is the transpose of the caller's, it says so with `is_wide`, so
/// that the signs can follow the reference's.
pub(super) fn with_workspace<T: Field>(
    run: &Run,
    mut a: MatMut<T>,
    is_wide: bool,
    values: &mut [T::Real],
    [mut left, right]: [Option<MatMut<T>>; 2],
    signs: Signs,
    mut work: Workspace,
) -> Result<(), Failure> {
    let (m, n) = (a.rows(), a.cols());
    if !signs.starts_with_qr::<T>(m, n) {
        return through_bidiagonal(run, a, is_wide, values, [left, right], work);
    }
    let tau = work.take::<T>(n);
    qr::factor(run, a.rb_mut(), VecMut::new(&mut *tau), work.rb_mut());
    let mut inner = work.rb_mut();
    let mut square = inner.take_matrix(n, n);
    copy_triangle(run, a.rb(), is_wide, square.rb_mut());
    let corner = left.as_mut().map(|all| all.rb_mut().part(..n, ..n));
    through_bidiagonal(
        run,
        square,
        false,
        values,
        if is_wide { [right, corner] } else { [corner, right] },
        inner,
    )?;
    if let Some(mut left) = left {
        extend_by_identity(run, left.rb_mut(), n);
        qr::apply_q(run, a.rb(), VecRef::new(tau), false, left, work);
    }
    Ok(())
}

fn through_bidiagonal<T: Field>(
    run: &Run,
    mut a: MatMut<T>,
    is_wide: bool,
    d: &mut [T::Real],
    [left, right]: [Option<MatMut<T>>; 2],
    mut work: Workspace,
) -> Result<(), Failure> {
    let (m, n, has_vectors) = (a.rows(), a.cols(), left.is_some() || right.is_some());
    let (e, rotations) = work.take::<T::Real>(3 * (n - 1)).split_at_mut(n - 1);
    let (tau, order) =
        (work.take::<T>(if has_vectors { 2 * n - 1 } else { 0 }), work.take::<usize>(n));
    match !has_vectors && has_two_stages::<T>(m, n) {
        true => band::to_bidiagonal(run, a.rb_mut(), [&mut *d, &mut *e], work.rb_mut()),
        false => bidiagonal::reduce(run, a.rb_mut(), [&mut *d, &mut *e], tau, work.rb_mut()),
    }
    if !has_vectors {
        return Ok(condensed::solve(
            run,
            Form::Bidiagonal,
            [d, e],
            [none(n), none(n)],
            order,
            work,
        )?);
    }

    // The caller's wide matrix has a lower bidiagonal form, which the reference rotates to an upper one.
    let rotations = &mut rotations.as_chunks_mut::<2>().0[..if is_wide { n - 1 } else { 0 }];
    for (at, stored) in rotations.iter_mut().enumerate() {
        let (Rotation { c, s }, r) = Rotation::clearing(d[at], e[at]);
        (*stored, d[at], e[at], d[at + 1]) = ([c, s], r, s * d[at + 1], c * d[at + 1]);
    }
    // Both sides are found even for one, so that its vectors do not depend on what else is wanted.
    let (mut u, mut v) = (work.take_matrix(n, n), work.take_matrix(n, n));
    let bases = if is_wide { [v.rb_mut(), u.rb_mut()] } else { [u.rb_mut(), v.rb_mut()] };
    condensed::solve(run, Form::Bidiagonal, [d, e], bases, order, work.rb_mut())?;
    for (at, &[c, s]) in rotations.iter().enumerate().rev() {
        Rotation { c, s }.inverse().apply_to(run, v.rb_mut().transposed(), at, at + 1);
    }

    let (q, p) = reflectors(a.rb(), tau);
    for (out, reflectors, z) in [(left, q, u.rb()), (right, p, v.rb())] {
        if let Some(out) = out {
            back_transform::apply(run, reflectors, Ordered { z, order }, out, work.rb_mut());
        }
    }
    Ok(())
}

/// The two products that a reduction to bidiagonal form has left.
fn reflectors<'a, T>(a: MatRef<'a, T>, tau: &'a [T]) -> (Reflectors<'a, T>, Reflectors<'a, T>) {
    let (n, (left, right)) = (a.cols(), tau.split_at(a.cols()));
    (
        Reflectors { v: a, tau: left },
        Reflectors { v: a.part(..n - 1, 1..).transposed(), tau: right },
    )
}

/// What becomes of one side's vectors when there is no workspace.
pub(super) enum Side<'a, T> {
    Vectors(Output<'a, T>),
    /// This matrix is multiplied by their adjoint.
    Projecting(MatMut<'a, T>),
}

pub(super) fn without_workspace<T: Field>(
    run: &Run,
    mut a: MatMut<T>,
    d: &mut [T::Real],
    mut sides: [Side<T>; 2],
    work: Work<T>,
) -> Result<(), Failure> {
    let n = a.cols();
    let (tau, e) = work.split(2 * n - 1, n - 1)?;
    in_place::bidiagonal(run, a.rb_mut(), [&mut *d, &mut *e], tau);
    let (q, p) = reflectors(a.rb(), tau);
    for (side, Reflectors { v, tau }) in sides.iter_mut().zip([q, p]) {
        let (out, adjoint) = match side {
            Side::Vectors(Output::To(out)) => (out, false),
            Side::Projecting(out) => (out, true),
            Side::Vectors(_) => continue,
        };
        if !adjoint {
            extend_by_identity(run, out.rb_mut(), 0);
        }
        let skipped = out.rows() - v.rows();
        qr::apply_q(
            run,
            v,
            VecRef::new(tau),
            adjoint,
            out.rb_mut().part(skipped.., ..),
            Workspace::default(),
        );
    }
    let (mut a, mut bases) = (Some(a), [InPlace(run, None), InPlace(run, None)]);
    for (at, side) in sides.iter_mut().enumerate() {
        bases[at].1 = match side {
            Side::Vectors(Output::None) => None,
            Side::Vectors(Output::To(out)) => Some(out.rb_mut()),
            Side::Projecting(out) => Some(out.rb_mut().transposed()),
            Side::Vectors(Output::InPlace) => {
                let a = a.take().expect("only one side is in place");
                let mut out = if at == 0 { a } else { a.part(..n, ..).transposed() };
                match at {
                    0 => {
                        qr::form_q(run, out.rb_mut(), VecRef::new(&tau[..n]), Workspace::default())
                    }
                    _ => in_place::form_q(run, out.rb_mut(), &tau[n..]),
                }
                Some(out)
            }
        };
    }
    let [u, v] = &mut bases;
    golub_kahan::iterate(d, e, u, v)?;
    sort_in_place(d, true, &mut bases);
    Ok(())
}
