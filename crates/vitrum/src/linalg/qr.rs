//! Householder QR, with and without pivots.

use std::marker::PhantomData;

use num_traits::{Float, Zero};
use vitrum_base::WorkspaceSize;
use vitrum_lapack::BadPivot;

use super::singular::{checked, default_cutoff};
use super::workspace::with_copy;
use super::{RealOf, from_fn, make};
use crate::call::Routine;
use crate::factor::{deficient, qr as steps};
use crate::view::copy;
use crate::{
    AsMat, AsMatMut, Error, ErrorKind, Mat, MatMut, MatRef, OwnedMat, Result, Scalar, Triangle,
    trsm,
};

#[derive(Clone, Debug)]
struct Factored<T> {
    factors: Mat<T>,
    tau: Vec<T>,
    /// Each column's old place, from 1, if there are pivots.
    order: Option<Vec<i64>>,
}

impl<T: Scalar> Factored<T> {
    fn new(a: MatRef<T>, has_pivots: bool) -> Result<Self> {
        let mut new =
            Self { factors: Mat::zeros(0, 0), tau: Vec::new(), order: has_pivots.then(Vec::new) };
        new.refactor(a).map(|()| new)
    }

    fn refactor(&mut self, a: MatRef<T>) -> Result<()> {
        self.factors.reshape(a.rows(), a.cols());
        self.tau.resize(a.rows().min(a.cols()), T::zero());
        copy(a.0, self.factors.view_mut().0);
        let Some(order) = &mut self.order else {
            steps::factor(self.factors.view_mut(), &mut self.tau);
            return Ok(());
        };
        order.clear();
        order.resize(a.cols(), 0);
        steps::factor_with_pivots(self.factors.view_mut(), &mut self.tau, order).inspect_err(|_| {
            // Whoever ignores the error must not get plausible numbers.
            self.factors.as_mut_slice().fill(T::from_real(T::Real::nan()));
            order.iter_mut().zip(1..).for_each(|(old, place)| *old = place);
        })
    }

    fn q<M: OwnedMat<Elem = T>>(&self, cols: usize) -> M {
        let (mut q, steps) = (M::zeroed(self.factors.rows(), cols), self.tau.len());
        copy(self.factors.view().0.part(.., ..steps), q.mat_mut().0.part(.., ..steps));
        steps::form_q(q.mat_mut(), &self.tau);
        q
    }

    fn rank(&self, cutoff: T::Real) -> usize {
        let size = |at| self.factors[(at, at)].modulus();
        // NaN is not small, so it reaches the solution.
        let is_small = |&at: &usize| size(at) <= size(0) * cutoff && size(at).is_finite();
        (0..self.tau.len()).find(is_small).unwrap_or(self.tau.len())
    }

    /// How many columns a solution uses. The other unknowns are zero.
    fn columns_used(&self, routine: Routine<T>) -> Result<usize> {
        let (m, n) = (self.factors.rows(), self.factors.cols());
        if self.order.is_some() {
            return Ok(self.rank(default_cutoff(m, n)));
        }
        if m < n {
            let message = format!(
                "a is {m}x{n}, but without pivots must not be wide: use lstsq or pivoted_qr"
            );
            return Err(routine.refuse(Error::of_kind(ErrorKind::ShapeMismatch, message)));
        }
        (0..n)
            .find(|&at| self.factors[(at, at)].is_zero())
            .map(BadPivot)
            .map(deficient)
            .map_or(Ok(n), Err)
    }

    fn solve(&self, b: MatRef<T>, mut x: MatMut<T>) -> Result<()> {
        let (routine, a) = (Routine::<T>::by_type("ormqr", "unmqr"), self.factors.view());
        routine.expect_size("b", b.0.raw(), a.rows(), b.cols())?;
        routine.expect_size("x", x.0.raw(), a.cols(), b.cols())?;
        let used = self.columns_used(routine)?;
        with_copy(b, WorkspaceSize::default(), |mut c, _| {
            steps::apply(a, &self.tau, true, c.view_mut())?;
            let (mut top, _) = c.split_at_row(used);
            trsm(
                T::one(),
                MatRef(a.0.part(..used, ..used)).triangle(Triangle::Upper),
                top.view_mut(),
            )?;
            let place =
                |row: usize| self.order.as_ref().map_or(row, |order| order[row] as usize - 1);
            for col in 0..x.cols() {
                for row in 0..x.rows() {
                    x[(place(row), col)] = if row < used { top[(row, col)] } else { T::zero() };
                }
            }
            Ok(())
        })
    }
}

macro_rules! factorization {
    ($(#[$doc:meta])* $name:ident, $(#[$solve_doc:meta])* solve) => {
        $(#[$doc])*
        ///
        /// Q is kept as reflectors. `M` is the type of the matrices that it returns.
        #[derive(Clone, Debug)]
        pub struct $name<M: AsMat<Elem: Scalar>>(Factored<M::Elem>, PhantomData<fn() -> M>);

        impl<M: OwnedMat<Elem: Scalar>> $name<M> {
            /// Factors another matrix, of any size, in the same memory.
            pub fn refactor(&mut self, a: impl AsMat<Elem = M::Elem>) -> Result<()> {
                self.0.refactor(a.mat_ref())
            }

            $(#[$solve_doc])*
            pub fn solve<B: AsMat<Elem = M::Elem>>(&self, b: B) -> Result<B::Columns> {
                let b = b.mat_ref();
                make(self.0.factors.cols(), b.cols(), |x| self.0.solve(b, x))
            }

            /// The same, into `x`.
            pub fn solve_into(&self, b: impl AsMat<Elem = M::Elem>, mut x: impl AsMatMut<Elem = M::Elem>) -> Result<()> {
                self.0.solve(b.mat_ref(), x.mat_mut())
            }

            /// The first columns of Q, as many as A's shorter side.
            #[doc(alias = "thin_q")]
            pub fn q(&self) -> M {
                self.0.q(self.0.tau.len())
            }

            /// All of Q, which is square.
            pub fn full_q(&self) -> M {
                self.0.q(self.0.factors.rows())
            }

            /// The rows of R that go with [`Self::q`].
            pub fn r(&self) -> M {
                let factors = &self.0.factors;
                let element = |row, col| if row <= col { factors[(row, col)] } else { Zero::zero() };
                from_fn(self.0.tau.len(), factors.cols(), element)
            }

            /// Computes `c = Q c` with all of Q, which is not formed.
            pub fn apply_q(&self, mut c: impl AsMatMut<Elem = M::Elem>) -> Result<()> {
                steps::apply(self.0.factors.view(), &self.0.tau, false, c.mat_mut()).map(drop)
            }

            /// Computes `c = Q^H c` likewise.
            pub fn apply_q_adjoint(&self, mut c: impl AsMatMut<Elem = M::Elem>) -> Result<()> {
                steps::apply(self.0.factors.view(), &self.0.tau, true, c.mat_mut()).map(drop)
            }
        }
    };
}

factorization! {
    /// The factors `A = Q R` of any matrix, from [`qr`].
    Qr,
    /// The `x` with the least `|A x - b|`, for an A that has full rank and is not wide.
    ///
    /// # Errors
    /// `Singular` if R has a zero on its diagonal.
    solve
}

factorization! {
    /// The factors `A P = Q R` of any matrix, from [`pivoted_qr`]. R's diagonal falls, and so shows the rank.
    PivotedQr,
    /// An `x` with the least `|A x - b|`, for any A. It uses only the first [`Self::rank`] columns in
    /// [`Self::col_order`], and is zero for the others. For the shortest `x`, use [`lstsq`](super::lstsq).
    solve
}

/// Factors any matrix.
pub fn qr<T: Scalar, A: AsMat<Elem = T>>(a: A) -> Result<Qr<A::Matrix<T>>> {
    Ok(Qr(Factored::new(a.mat_ref(), false)?, PhantomData))
}

/// Factors any matrix, with the longest remaining column first at each step.
///
/// ```
/// use vitrum::{MatRef, linalg};
///
/// let qr = linalg::pivoted_qr(MatRef::row_major(&[1.0, 2.0, 2.0, 4.0, 3.0, 6.0], 3, 2)?)?;
/// assert_eq!((qr.rank(), qr.col_order()), (1, vec![1, 0]));
/// # Ok::<(), vitrum::Error>(())
/// ```
#[doc(alias = "col_piv_qr", alias = "geqp3")]
pub fn pivoted_qr<T: Scalar, A: AsMat<Elem = T>>(a: A) -> Result<PivotedQr<A::Matrix<T>>> {
    Ok(PivotedQr(Factored::new(a.mat_ref(), true)?, PhantomData))
}

impl<M: OwnedMat<Elem: Scalar>> PivotedQr<M> {
    /// For each column of `Q R`, the column of A that it equals.
    pub fn col_order(&self) -> Vec<usize> {
        self.0.order.iter().flatten().map(|&col| col as usize - 1).collect()
    }

    /// The rank, with the cutoff of [`lstsq`](super::lstsq).
    pub fn rank(&self) -> usize {
        self.0.rank(default_cutoff(self.0.factors.rows(), self.0.factors.cols()))
    }

    /// How many elements of R's diagonal are above `cutoff` times the first.
    ///
    /// # Errors
    /// `InvalidArguments` if `cutoff` is negative or NaN.
    pub fn rank_with(&self, cutoff: RealOf<M>) -> Result<usize> {
        Ok(self.0.rank(checked(cutoff)?))
    }
}
