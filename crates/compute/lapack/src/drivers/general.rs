//! Eigenvalues, eigenvectors and the Schur form of a general matrix.

use std::ops::Range;

use num_traits::{Float, One, Zero};
use vitrum_base::{MatMut, MatRef, Run, Scalar, VecMut, Workspace, WorkspaceSize, real};
use vitrum_blas::{Blas, copy};

use super::{Failure, Work, fill_with_nan, finite};
use crate::columns::{copy_workspace, with_copy};
use crate::condensed::none;
use crate::norms::{Norm, Shape, norm};
use crate::range::{largest, moderating_scale, rescale, restore};
use crate::schur::balance::{self, Balance};
use crate::schur::{
    Form, block, block_of, clear_below, eigenvalue, hessenberg, multishift, separation, vectors,
};

/// Where the real and the imaginary parts of the eigenvalues go. In a real type, conjugates are neighbours.
pub type Values<'a, T> = [VecMut<'a, <T as Scalar>::Real>; 2];

/// What is wanted of a general matrix. An empty list is not wanted.
pub struct Eigensystem<'a, T: Scalar> {
    /// The eigenvalues.
    pub values: Values<'a, T>,
    /// The left and the right vectors. In a real type, a pair's columns are the two parts of its first vector.
    pub vectors: [Option<MatMut<'a, T>>; 2],
    /// Whether the matrix is to be left with the Schur form of its balanced self.
    pub keeps_form: bool,
    /// How it is balanced first.
    pub balance: Balance,
    /// LAPACK's record of that.
    pub scales: &'a mut [T::Real],
    /// The reciprocal condition numbers of the eigenvalues, which need both sets of vectors, and of the vectors.
    pub conditions: [&'a mut [T::Real]; 2],
}

/// What balancing has made of a matrix.
pub struct Balanced<R> {
    /// The rows that were not already triangular.
    pub active: Range<usize>,
    /// Its 1-norm, if the scales were wanted.
    pub norm: R,
}

/// What is to be found on the way to the Schur form.
struct Job<'a, 'b, T: Scalar> {
    /// For the Schur vectors of the balanced matrix.
    z: Option<MatMut<'a, T>>,
    is_whole: bool,
    keeps_form: bool,
    balance: Balance,
    scales: &'b mut [T::Real],
    wants_norm: bool,
    /// The scalars that the caller can use afterwards.
    spare_len: usize,
}

/// The Schur form of a balanced matrix that has been multiplied by `scale`.
struct Reduced<'a, T: Scalar> {
    t: MatRef<'a, T>,
    z: Option<MatMut<'a, T>>,
    scale: T::Real,
    active: Range<usize>,
    record: &'a [T::Real],
    spare: &'a mut [T],
}

type Finish<'a, T> = &'a mut dyn FnMut(Reduced<T>) -> Result<(), Failure>;

impl<T: Blas> Job<'_, '_, T> {
    /// Works on padded copies, or with no memory in place.
    fn run(
        mut self,
        run: &Run,
        mut a: MatMut<T>,
        mut work: Work<T>,
        finish: Finish<T>,
    ) -> Result<Balanced<T::Real>, Failure> {
        let (n, has_z) = (a.rows(), self.z.is_some());
        let (size, rows) =
            (finite(largest(run, a.rb(), None))?, n.next_multiple_of(run.target.lanes::<T>()));
        let z_size = WorkspaceSize::matrix::<T>(rows, if has_z { n } else { 0 });
        let iterating = hessenberg::workspace::<T>(n).max(multishift::workspace::<T>(n));
        let workspace = WorkspaceSize::matrix::<T>(rows, n)
            + WorkspaceSize::slice::<T::Real>(n)
            + WorkspaceSize::slice::<T>(n)
            + (z_size + iterating).max(WorkspaceSize::slice::<T>(self.spare_len));
        let done = work.workspace().if_grown(workspace, |mut work| {
            let (mut h, record, tau) = (work.take_matrix::<T>(rows, n), work.take(n), work.take(n));
            (0..n).for_each(|col| h.slice_mut(col)[n..].fill(T::zero()));
            copy(run, T::one(), a.rb(), h.rb_mut().part(..n, ..));
            let mut early = work.rb_mut();
            let z = if has_z { early.take_matrix(rows, n) } else { none(n) };
            let mut form = Form { h: h.rb_mut(), z, is_whole: self.is_whole };
            let (balanced, scale) = self.reduce(run, &mut form, size, record, tau, early)?;
            self.z
                .iter_mut()
                .for_each(|z| copy(run, T::one(), form.z.rb().part(..n, ..), z.rb_mut()));
            let (t, z, active) = (
                h.rb().part(..n, ..),
                self.z.as_mut().map(MatMut::rb_mut),
                balanced.active.clone(),
            );
            finish(Reduced { t, z, scale, active, record, spare: work.take(self.spare_len) })?;
            if self.keeps_form {
                copy(run, T::one(), t, a.rb_mut());
            }
            Ok((balanced, scale))
        });
        let (balanced, scale) = done.unwrap_or_else(|| {
            let has_slices = a.has_slices() && self.z.as_ref().is_none_or(MatMut::has_slices);
            let (mut z, given) = (self.z.take(), std::mem::take(&mut self.scales));
            let reals = if given.is_empty() { n } else { 0 };
            let spare_len =
                work.scalars.len().saturating_sub(if work.reals.len() < reals { reals } else { 0 });
            let (spare, own) = work
                .split(spare_len.max(n), reals)
                .ok()
                .filter(|_| has_slices)
                .ok_or(Failure::NoMemory)?;
            let record = if given.is_empty() { own } else { given };
            let mut form = Form {
                h: a.rb_mut(),
                z: z.as_mut().map_or(none(n), MatMut::rb_mut),
                is_whole: self.is_whole,
            };
            let (balanced, scale) =
                self.reduce(run, &mut form, size, record, &mut spare[..n], Workspace::default())?;
            let (z, active) = (z.as_mut().map(MatMut::rb_mut), balanced.active.clone());
            finish(Reduced { t: a.rb(), z, scale, active, record, spare })
                .map(|()| (balanced, scale))
        })?;
        if self.keeps_form {
            rescale(run, scale.recip(), a, None);
        }
        Ok(balanced)
    }

    /// Also returns what the matrix has been multiplied by. `size` is that of its largest element.
    fn reduce(
        &mut self,
        run: &Run,
        form: &mut Form<T>,
        size: T::Real,
        record: &mut [T::Real],
        tau: &mut [T],
        mut work: Workspace,
    ) -> Result<(Balanced<T::Real>, T::Real), Failure> {
        let n = record.len();
        let mut a = form.h.rb_mut().part(..n, ..);
        // Balancing may bring a matrix's size far down, so until then it is scaled only enough to be measured.
        let margin = real::<T::Real>(2f64.powi(-24));
        let first = if size > T::Real::max_value() * margin {
            margin
        } else {
            moderating_scale(size).max(T::Real::one())
        };
        rescale(run, first, a.rb_mut(), None);
        let active = balance::balance(run, a.rb_mut(), self.balance, record);
        self.scales.iter_mut().zip(&*record).for_each(|(to, from)| *to = *from);
        let is_scaled = record[active.clone()].iter().any(|it| !it.is_one());
        let mut second =
            moderating_scale(if is_scaled { largest(run, a.rb(), None) } else { size * first });
        if first > T::Real::one() && second > T::Real::one() {
            second = T::Real::one();
        }
        let norm = norm(
            run,
            Norm::One,
            a.rb().part(.., ..if self.wants_norm { n } else { 0 }),
            Shape::General,
        ) / first;
        rescale(run, second, a, None);

        hessenberg::reduce(run, form.h.rb_mut(), active.clone(), tau, work.rb_mut());
        if !form.z.is_empty() {
            hessenberg::form_q(
                run,
                form.h.rb(),
                active.clone(),
                tau,
                form.z.rb_mut(),
                work.rb_mut(),
            );
        }
        clear_below(form.h.rb_mut(), active.clone());
        multishift::iterate(run, form, active.clone(), work)?;
        Ok((Balanced { active, norm }, first * second))
    }
}

fn read_values<T: Scalar>(t: MatRef<T>, scale: T::Real, [re, im]: &mut Values<T>) {
    let inverse = scale.recip();
    for row in 0..t.cols() {
        let value = eigenvalue(t, row);
        (re[row], im[row]) = (value.re * inverse, value.im * inverse);
    }
}

fn fail<T: Scalar>(values: Values<T>, matrices: [Option<MatMut<T>>; 2]) {
    values.into_iter().for_each(|part| fill_with_nan(Some(part.into_column())));
    matrices.into_iter().for_each(fill_with_nan);
}

pub(crate) fn solve<T: Blas>(
    run: &Run,
    a: MatMut<T>,
    system: Eigensystem<T>,
    work: Work<T>,
) -> Result<Balanced<T::Real>, Failure> {
    let Eigensystem {
        mut values,
        vectors: [mut left, mut right],
        keeps_form,
        balance,
        scales,
        conditions,
    } = system;
    let ([of_values, of_vectors], n) = (conditions, a.rows());
    assert!([a.cols(), values[0].len(), values[1].len()] == [n; 3], "the sizes do not match");
    if n == 0 {
        return Ok(Balanced { active: 0..0, norm: T::Real::zero() });
    }
    let has_right = right.is_some();
    let (z, mut other) =
        match (right.as_mut().map(MatMut::rb_mut), left.as_mut().map(MatMut::rb_mut)) {
            (None, left) => (left, None),
            both => both,
        };
    let spare_len = match (z.is_some(), of_vectors.is_empty()) {
        (_, false) => separation::spare_len(n),
        (true, _) => vectors::spare_len(n),
        _ => 0,
    };
    let (is_whole, wants_norm) = (keeps_form || spare_len > 0, !scales.is_empty());
    let job = Job { z, is_whole, keeps_form, balance, scales: &mut *scales, wants_norm, spare_len };
    let found = job.run(run, a, work, &mut |Reduced { t, z, scale, active, record, spare }| {
        read_values(t, scale, &mut values);
        let least =
            if of_vectors.is_empty() { n * n.min(3 - T::PARTS) } else { n * (n + 3 - T::PARTS) };
        if spare_len > 0 && spare.len() < least {
            return Err(Failure::NoMemory);
        }
        if !of_vectors.is_empty() {
            separation::of_vectors(run, t, of_vectors, spare);
            restore(scale, of_vectors);
        }
        let Some(mut z) = z else { return Ok(()) };
        if let Some(left) = &mut other {
            copy(run, T::one(), z.rb(), left.rb_mut());
            vectors::find(run, t, true, left.rb_mut(), spare);
        }
        vectors::find(run, t, !has_right, z.rb_mut(), spare);
        other.iter().for_each(|left| separation::of_values(run, t, [left.rb(), z.rb()], of_values));
        for (mut v, is_left) in
            other.iter_mut().map(|left| (left.rb_mut(), true)).chain([(z.rb_mut(), !has_right)])
        {
            balance::undo(run, record, &active, is_left, v.rb_mut());
            vectors::normalize(run, t, v);
        }
        Ok(())
    });
    found.inspect_err(|_| {
        fail::<T>(values, [left, right]);
        [scales, of_values, of_vectors].into_iter().for_each(|list| list.fill(T::Real::nan()));
    })
}

pub(crate) fn schur<T: Blas>(
    run: &Run,
    mut a: MatMut<T>,
    mut values: Values<T>,
    mut z: Option<MatMut<T>>,
    work: Work<T>,
) -> Result<(), Failure> {
    assert!(
        [a.cols(), values[0].len(), values[1].len()] == [a.rows(); 3],
        "the sizes do not match"
    );
    if a.is_empty() {
        return Ok(());
    }
    // Scaling would not leave Z unitary.
    let (balance, vectors) =
        (Balance { permutes: true, scales: false }, z.as_mut().map(MatMut::rb_mut));
    let job = Job {
        z: vectors,
        is_whole: true,
        keeps_form: true,
        balance,
        scales: &mut [],
        wants_norm: false,
        spare_len: 0,
    };
    let found = job.run(run, a.rb_mut(), work, &mut |Reduced { z, active, record, .. }| {
        z.into_iter().for_each(|z| balance::undo(run, record, &active, false, z));
        Ok(())
    });
    match found {
        Ok(_) => settle(run, a, z, &mut values),
        Err(_) => fail::<T>(values, [Some(a), z]),
    }
    found.map(drop)
}

/// Reads the eigenvalues of a Schur form that has its own scale back. Where that has made a block's upper element
/// underflow, the block is turned to be triangular.
fn settle<T: Blas>(run: &Run, mut t: MatMut<T>, mut z: Option<MatMut<T>>, values: &mut Values<T>) {
    for row in 1..t.rows() {
        if !T::IS_COMPLEX && !t[(row, row - 1)].is_zero() && t[(row - 1, row)].is_zero() {
            balance::exchange_rows(run, t.rb_mut(), row - 1, row);
            balance::exchange_rows(run, t.rb_mut().transposed(), row - 1, row);
            z.iter_mut()
                .for_each(|z| balance::exchange_rows(run, z.rb_mut().transposed(), row - 1, row));
        }
    }
    read_values(t.rb(), T::Real::one(), values);
}

/// The eigenvalues that are to come first in a Schur form.
pub struct Cluster<'a, R> {
    /// Whether the one that starts at a row is among them. A pair is if either half is.
    pub is_chosen: &'a mut dyn FnMut(usize) -> bool,
    /// For the reciprocal condition numbers of their mean, and of their subspace.
    pub conditions: [Option<&'a mut R>; 2],
}

pub(crate) fn reorder<T: Blas>(
    run: &Run,
    mut t: MatMut<T>,
    mut values: Values<T>,
    mut z: Option<MatMut<T>>,
    Cluster { is_chosen, conditions }: Cluster<T::Real>,
    mut work: Work<T>,
) -> Result<usize, Failure> {
    let (n, scale) = (t.rows(), moderating_scale(finite(largest(run, t.rb(), None))?));
    let vectors = z.as_mut().map_or(none(n), MatMut::rb_mut);
    let copies = [t.rb(), vectors.rb()].map(|it| !it.has_slices());
    let size = copy_workspace(t.rb(), copies[0]) + copy_workspace(vectors.rb(), copies[1]);
    let mut sort = |mut h: MatMut<T>, mut z: MatMut<T>| {
        let (mut form, mut count, mut row) =
            (Form { h: h.rb_mut(), z: z.rb_mut(), is_whole: true }, 0, 0);
        while row < n {
            let rows = block_of(form.h.rb(), row);
            row = rows.end;
            if rows.clone().fold(false, |any, row| any | is_chosen(row)) {
                block::move_up(run, &mut form, rows.clone(), count)
                    .then_some(())
                    .ok_or(Failure::Inseparable)?;
                count += rows.len();
            }
        }
        Ok(count)
    };
    rescale(run, scale, t.rb_mut(), None);
    let sorted = Workspace::default().if_grown(size, |work| {
        with_copy(run, t.rb_mut(), copies[0], work, |h, work| {
            with_copy(run, vectors, copies[1], work, |z, _| sort(h, z))
        })
    });
    let sorted = sorted.unwrap_or(Err(Failure::NoMemory)).and_then(|count| {
        let len = count * (n - count);
        for (at, found) in conditions.into_iter().enumerate().filter_map(|(at, it)| Some((at, it?)))
        {
            *found = work.with_scalars(len, |x| {
                match (at, x.get_mut(..len).ok_or(Failure::NoMemory)?) {
                    (0, []) => Ok(T::Real::one()),
                    (0, x) => Ok(separation::of_cluster(run, t.rb(), count, x)),
                    (_, []) => Ok(norm(run, Norm::One, t.rb(), Shape::General) / scale),
                    (_, x) => {
                        Ok::<_, Failure>(separation::of_subspace(run, t.rb(), count, x) / scale)
                    }
                }
            })?;
        }
        Ok(count)
    });
    rescale(run, scale.recip(), t.rb_mut(), None);
    settle(run, t, z, &mut values);
    sorted
}
