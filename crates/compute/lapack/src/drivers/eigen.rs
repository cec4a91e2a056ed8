//! Eigenvalues and eigenvectors of a Hermitian matrix.

use std::ops::Range;

use num_traits::{Float, One};
use vitrum_base::tuning::spectral::{MAX_LEAF, are_few, has_two_stages};
use vitrum_base::{MatMut, Real, Run, Triangle, VecRef, Workspace, WorkspaceSize, real};
use vitrum_blas::level1;

use super::{Failure, Field, Output, Work, extend_by_identity, fill_with_nan, finite};
use crate::back_transform::{self, Ordered, Reflectors};
use crate::condensed::rotation::{InPlace, sort_in_place};
use crate::condensed::{self, Condensed, Form, bisection, inverse_iteration, none, ql};
use crate::qr;
use crate::range::{largest, moderating_scale, rescale, restore};
use crate::reduction::{band, in_place, tridiagonal};

/// Which eigenvalues are wanted.
#[derive(Clone, Debug)]
pub enum Subset<R> {
    /// Every one.
    All,
    /// Those at these places in rising order.
    Places(Range<usize>),
    /// Those above the first number, and not above the second.
    Between(R, R),
}

/// The eigenvalues that are wanted, and where they and their vectors go.
pub struct Spectrum<'a, T: vitrum_base::Scalar> {
    /// Which ones.
    pub subset: Subset<T::Real>,
    /// As long as the matrix's side. They come first, in rising order.
    pub values: &'a mut [T::Real],
    /// They need a column each, and the columns after theirs are not touched.
    pub vectors: Output<'a, T>,
}

impl<T: vitrum_base::Scalar> Spectrum<'_, T> {
    pub(super) fn rb_mut(&mut self) -> Spectrum<'_, T> {
        Spectrum {
            subset: self.subset.clone(),
            values: self.values,
            vectors: self.vectors.rb_mut(),
        }
    }

    /// Passes on the size of a matrix, or else makes every result NaN.
    pub(super) fn unless_not_finite(
        &mut self,
        size: T::Real,
        a: MatMut<T>,
    ) -> Result<T::Real, Failure> {
        finite(size).inspect_err(|_| {
            self.values.fill(T::Real::nan());
            let count = self.subset.count_without_values(self.values.len());
            fill_with_nan(self.vectors.or(a).map(|out| out.part(.., ..count)));
        })
    }
}

impl<R: Real> Subset<R> {
    /// How many of `n` values it is known to have when they are NaN.
    pub fn count_without_values(&self, n: usize) -> usize {
        match self {
            Self::All => n,
            Self::Places(places) => places.len(),
            Self::Between(..) => 0,
        }
    }

    fn scaled(&self, factor: R) -> Self {
        let Self::Between(low, high) = *self else { return self.clone() };
        let bound = R::max_value() * real(0.5) / factor.max(R::one());
        let [low, high] = [low, high].map(|it| it.max(-bound).min(bound) * factor);
        Self::Between(low, high)
    }

    /// Its places, for a matrix that has been normalized with it.
    fn places(&self, run: &Run, matrix: Condensed<R>) -> Range<usize> {
        match *self {
            Self::All => 0..matrix.d.len(),
            Self::Places(ref places) => places.clone(),
            Self::Between(low, high) => {
                let [start, end] = [low, high].map(|point| bisection::count(run, matrix, point));
                start..end.max(start)
            }
        }
    }
}

/// The workspace for a matrix of side `n`.
fn workspace<T: vitrum_base::Scalar>(n: usize, has_vectors: bool) -> WorkspaceSize {
    let lists = WorkspaceSize::slice::<T>(n)
        + WorkspaceSize::slice::<T::Real>(2 * n)
        + WorkspaceSize::slice::<usize>(n);
    let solving = condensed::workspace::<T::Real>(n, has_vectors);
    lists
        + match has_vectors {
            true => {
                let going_back =
                    WorkspaceSize::matrix::<T>(n, n) + back_transform::workspace::<T>(n, n, n);
                tridiagonal::workspace::<T>(n)
                    .max(WorkspaceSize::matrix::<T::Real>(n, n) + solving.max(going_back))
            }
            false if has_two_stages::<T>(n, n / 2) => band::workspace::<T>(n).max(solving),
            false => tridiagonal::workspace::<T>(n).max(solving),
        }
}

pub(crate) fn solve<T: Field>(
    run: &Run,
    mut a: MatMut<T>,
    triangle: Triangle,
    mut spectrum: Spectrum<T>,
    mut work: Work<T>,
) -> Result<usize, Failure> {
    let n = a.rows();
    assert!(a.cols() == n && spectrum.values.len() == n, "the sizes do not match");
    if n == 0 {
        return Ok(0);
    }
    let size = spectrum.unless_not_finite(largest(run, a.rb(), Some(triangle)), a.rb_mut())?;
    let factor = moderating_scale(size);
    rescale(run, factor, a.rb_mut(), Some(triangle));
    spectrum.subset = spectrum.subset.scaled(factor);

    let size = workspace::<T>(n, spectrum.vectors.is_wanted());
    let found = work
        .workspace()
        .if_grown(size, |work| with_workspace(run, a.rb_mut(), triangle, spectrum.rb_mut(), work));
    let count =
        found.unwrap_or_else(|| without_workspace(run, a, triangle, spectrum.rb_mut(), work))?;
    restore(factor, &mut spectrum.values[..count]);
    Ok(count)
}

/// An upper triangle is reduced from its last column, as in the reference LAPACK, since signs depend on it.
fn as_lower<T>(a: MatMut<T>, triangle: Triangle) -> MatMut<T> {
    a.mirrored_if(triangle == Triangle::Upper)
}

fn with_workspace<T: Field>(
    run: &Run,
    mut a: MatMut<T>,
    triangle: Triangle,
    Spectrum { subset, values, mut vectors }: Spectrum<T>,
    mut work: Workspace,
) -> Result<usize, Failure> {
    let (n, is_upper, has_vectors) = (a.rows(), triangle == Triangle::Upper, vectors.is_wanted());
    let (d, e) = work.take::<T::Real>(2 * n - 1).split_at_mut(n);
    let (tau, order) = (work.take::<T>(if has_vectors { n - 1 } else { 0 }), work.take::<usize>(n));
    if !has_vectors && has_two_stages::<T>(n, n / 2) {
        // The transpose is the conjugate, which has the same eigenvalues.
        band::to_tridiagonal(
            run,
            a.rb_mut().transposed_if(is_upper),
            [&mut *d, &mut *e],
            work.rb_mut(),
        );
    } else {
        tridiagonal::reduce(
            run,
            as_lower(a.rb_mut(), triangle),
            [&mut *d, &mut *e],
            tau,
            work.rb_mut(),
        );
    }
    if is_upper {
        d.reverse();
        e.reverse();
    }

    let mut z = if has_vectors { work.take_matrix(n, n) } else { none(n) };
    let factor =
        if matches!(subset, Subset::All) { T::Real::one() } else { condensed::normalize(d, e) };
    let matrix = Condensed { form: Form::Tridiagonal, d, e };
    let mut places = subset.scaled(factor).places(run, matrix);
    let values = &mut values[..places.len()];
    let mut is_solved = n > MAX_LEAF && are_few(places.len(), n);
    if is_solved {
        bisection::find(run, matrix, places.start, values, None);
        if has_vectors {
            // A cluster that defeats inverse iteration is left to divide and conquer.
            let (tolerance, mut work) = (inverse_iteration::tolerance(n), work.rb_mut());
            let scratch = work.take(inverse_iteration::SCRATCH_PER_ROW * n);
            is_solved =
                inverse_iteration::find(run, matrix, values, z.rb_mut(), tolerance, scratch)
                    .is_ok();
        }
    }
    if is_solved {
        places = 0..places.len();
        places.clone().for_each(|at| order[at] = at);
    } else {
        condensed::solve(
            run,
            Form::Tridiagonal,
            [&mut *d, e],
            [none(n), z.rb_mut()],
            order,
            work.rb_mut(),
        )?;
        values.copy_from_slice(&d[places.clone()]);
    }
    restore(factor, values);
    if !has_vectors || values.is_empty() {
        return Ok(values.len());
    }

    // The reflectors move out of the way of the vectors, and get forward strides.
    let (mut v, stored) = (work.take_matrix::<T>(n - 1, n - 1), as_lower(a.rb_mut(), triangle));
    for (col, to) in v.rb_mut().columns().enumerate() {
        level1::copy(run, stored.rb().col(col).part(col + 2..), to.part(col + 1..));
    }
    let mut out = vectors.or(a).expect("vectors are wanted").part(.., ..places.len());
    let z =
        Ordered { z: if is_upper { z.rb().upside_down() } else { z.rb() }, order: &order[places] };
    back_transform::apply(run, Reflectors { v: v.rb(), tau }, z, out.rb_mut(), work);
    if is_upper {
        let [top, bottom] = out.split_rows(n / 2);
        let bottom = bottom.upside_down().part(..n / 2, ..);
        top.columns().zip(bottom.columns()).for_each(|(x, y)| level1::swap(run, x, y));
    }
    Ok(values.len())
}

fn without_workspace<T: Field>(
    run: &Run,
    a: MatMut<T>,
    triangle: Triangle,
    Spectrum { subset, values, vectors }: Spectrum<T>,
    work: Work<T>,
) -> Result<usize, Failure> {
    let (n, is_all, is_upper) =
        (a.rows(), matches!(subset, Subset::All), triangle == Triangle::Upper);
    let reals = if is_all { n - 1 } else { (2 + inverse_iteration::SCRATCH_PER_ROW) * n - 1 };
    let ((tau, reals), mut a) = (work.split(n - 1, reals)?, as_lower(a, triangle));
    let (e, reals) = reals.split_at_mut(n - 1);
    in_place::tridiagonal(run, a.rb_mut(), [&mut *values, &mut *e], tau);
    let reflect = |a: &MatMut<T>, z: MatMut<T>| {
        let v = a.rb().part(1.., ..n - 1);
        qr::apply_q(run, v, VecRef::new(tau), false, z.part(1.., ..), Workspace::default());
    };
    let mut vectors = match vectors {
        Output::To(z) if is_upper => Output::To(z.upside_down()),
        vectors => vectors,
    };
    if is_all {
        let is_mirrored = is_upper && matches!(vectors, Output::InPlace);
        match vectors.rb_mut() {
            Output::None => {}
            Output::InPlace => in_place::form_q(run, a.rb_mut(), tau),
            Output::To(mut z) => {
                extend_by_identity(run, z.rb_mut(), 0);
                reflect(&a, z);
            }
        }
        let mut basis = [InPlace(run, vectors.or(a))];
        ql::iterate(values, e, &mut basis[0])?;
        // Mirrored columns come out rising if they are sorted falling.
        sort_in_place(values, is_mirrored, &mut basis);
        if is_mirrored {
            values.reverse();
        }
        return Ok(n);
    }

    let (d, scratch) = reals.split_at_mut(n);
    d.copy_from_slice(values);
    let factor = condensed::normalize(d, e);
    let matrix = Condensed { form: Form::Tridiagonal, d, e };
    let places = subset.scaled(factor).places(run, matrix);
    let values = &mut values[..places.len()];
    bisection::find(run, matrix, places.start, values, None);
    if let Output::To(z) = vectors {
        let mut z = z.part(.., ..values.len());
        vitrum_blas::scale(run, T::zero(), z.rb_mut());
        inverse_iteration::find(
            run,
            matrix,
            values,
            z.rb_mut().real_parts(),
            real(32.0 * n as f64),
            scratch,
        )?;
        reflect(&a, z);
    }
    restore(factor, values);
    Ok(values.len())
}
