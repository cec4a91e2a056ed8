//! The eigenvalue, singular value and least-squares drivers, and what they have in common.
//!
//! Each checks that its matrix is finite, scales it, reduces it, solves the condensed problem and goes back.
//! If it cannot get its workspace, it does the same in place with the caller's [`Work`], far more slowly.

pub(crate) mod eigen;
pub(crate) mod general;
pub(crate) mod generalized;
pub(crate) mod min_norm;
pub(crate) mod pivoted;
pub(crate) mod svd;

use bytemuck::cast_slice_mut;
use num_traits::Float;
use vitrum_base::{MatMut, Real, Run, Scalar, Workspace, WorkspaceSize};
use vitrum_blas::{BadPivot, Blas};

use crate::condensed::NoConvergence;

/// A type whose real parts level 3 is compiled for too.
pub(crate) trait Field: Blas + Scalar<Real: Blas> {}
impl<T: Blas + Scalar<Real: Blas>> Field for T {}

/// Why a driver has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The matrix holds a NaN. Every result is NaN.
    Nan,
    /// It holds an infinity and no NaN. Every result is NaN.
    Infinite,
    /// The second matrix of a generalized problem is not positive definite.
    Indefinite(BadPivot),
    /// An iteration reached its bound.
    NoConvergence,
    /// Two eigenvalues are too near each other to change places.
    Inseparable,
    /// Memory is short, and the caller's [`Work`] is too.
    NoMemory,
}

impl From<NoConvergence> for Failure {
    fn from(_: NoConvergence) -> Self {
        Self::NoConvergence
    }
}

/// Where a driver leaves a set of vectors.
pub enum Output<'a, T> {
    /// They are not wanted.
    None,
    /// Over the first rows or columns of the matrix.
    InPlace,
    /// In a matrix of their own.
    To(MatMut<'a, T>),
}

impl<T: Scalar> Output<'_, T> {
    fn is_wanted(&self) -> bool {
        !matches!(self, Self::None)
    }

    fn rb_mut(&mut self) -> Output<'_, T> {
        match self {
            Self::None => Output::None,
            Self::InPlace => Output::InPlace,
            Self::To(out) => Output::To(out.rb_mut()),
        }
    }

    fn transposed(self) -> Self {
        if let Self::To(out) = self { Self::To(out.transposed()) } else { self }
    }

    /// Its matrix, given the one that it would have in place.
    fn or<'b>(&'b mut self, in_place: MatMut<'b, T>) -> Option<MatMut<'b, T>> {
        match self {
            Self::None => None,
            Self::InPlace => Some(in_place),
            Self::To(out) => Some(out.rb_mut()),
        }
    }
}

/// The caller's working arrays. They may be empty, but with LAPACK's least sizes a call needs no other memory.
pub struct Work<'a, T: Scalar> {
    /// LAPACK's `work`.
    pub scalars: &'a mut [T],
    /// A complex routine's `rwork`.
    pub reals: &'a mut [T::Real],
}

impl<T: Scalar> Default for Work<'_, T> {
    fn default() -> Self {
        Self { scalars: &mut [], reals: &mut [] }
    }
}

impl<'a, T: Scalar> Work<'a, T> {
    pub(crate) fn workspace(&mut self) -> Workspace<'_> {
        Workspace::new(self.scalars)
    }

    /// Runs `work` on at least `len` scalars if they can be had, and otherwise on the caller's.
    pub(crate) fn with_scalars<R>(&mut self, len: usize, work: impl FnOnce(&mut [T]) -> R) -> R {
        let size = WorkspaceSize::slice::<T>(if self.scalars.len() < len { len } else { 0 });
        Workspace::default().grown(size, |mut own| work(own.slice(len).unwrap_or(self.scalars)))
    }

    /// Arrays of exactly these lengths, for the path that has no other memory.
    pub(crate) fn split(
        self,
        scalars: usize,
        reals: usize,
    ) -> Result<(&'a mut [T], &'a mut [T::Real]), Failure> {
        let (first, rest) = self.scalars.split_at_mut_checked(scalars).ok_or(Failure::NoMemory)?;
        let second = if self.reals.len() >= reals { self.reals } else { cast_slice_mut(rest) };
        Ok((first, second.get_mut(..reals).ok_or(Failure::NoMemory)?))
    }
}

/// Passes on the size of a finite matrix.
fn finite<R: Real>(size: R) -> Result<R, Failure> {
    match size {
        _ if size.is_nan() => Err(Failure::Nan),
        _ if size.is_infinite() => Err(Failure::Infinite),
        _ => Ok(size),
    }
}

fn fill_with_nan<T: Scalar>(out: Option<MatMut<T>>) {
    let nan = T::from_parts(T::Real::nan(), T::Real::nan());
    out.into_iter()
        .flat_map(MatMut::columns)
        .for_each(|mut col| (0..col.len()).for_each(|row| col[row] = nan));
}

/// Fills `a` with the identity, but for its first `kept` rows and columns.
fn extend_by_identity<T: Blas>(run: &Run, mut a: MatMut<T>, kept: usize) {
    vitrum_blas::scale(run, T::zero(), a.rb_mut().part(kept.., ..kept));
    vitrum_blas::scale(run, T::zero(), a.rb_mut().part(.., kept..));
    (kept..a.rows().min(a.cols())).for_each(|at| a[(at, at)] = T::one());
}
