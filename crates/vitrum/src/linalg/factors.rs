//! The factors of a square matrix, kept for many solves.

use std::marker::PhantomData;

use num_traits::{Float, One, Zero};
use vitrum_base::{Run, Target, Triangle, WorkspaceSize};
use vitrum_blas::Symmetry;
use vitrum_lapack::{Norm, Shape};

use super::workspace::with_copy;
use super::{LogDet, RealOf, determinant, from_fn, make};
use crate::factor::Method;
use crate::view::copy;
use crate::{AsMat, AsMatMut, Mat, MatMut, MatRef, OwnedMat, Result, Scalar};

#[derive(Clone, Debug)]
struct Factored<T: Scalar> {
    method: Method,
    factors: Mat<T>,
    pivots: Vec<i64>,
    /// The matrix's 1-norm, which its condition number needs.
    norm: T::Real,
}

impl<T: Scalar> Factored<T> {
    fn new(method: Method, a: MatRef<T>) -> Result<Self> {
        let mut new =
            Self { method, factors: Mat::zeros(0, 0), pivots: Vec::new(), norm: T::Real::zero() };
        new.refactor(a).map(|()| new)
    }

    fn refactor(&mut self, a: MatRef<T>) -> Result<()> {
        let n = self.method.side(a.0)?;
        self.factors.reshape(n, n);
        self.pivots.resize(self.method.pivots(n), 0);
        let mut factors = self.factors.view_mut().0;
        copy(a.0, factors.rb_mut());
        let shape = match self.method {
            Method::Lu => Shape::General,
            _ => Shape::Half(Triangle::Lower, Symmetry::Hermitian),
        };
        self.norm =
            vitrum_lapack::norm(&Run::new(Target::current()), Norm::One, factors.rb(), shape);
        self.method.factor(factors, &mut self.pivots).inspect_err(|_| {
            // Whoever ignores the error must not get plausible numbers.
            self.norm = T::Real::nan();
            self.factors.as_mut_slice().fill(T::from_parts(self.norm, self.norm));
        })
    }

    fn solve(&self, b: MatMut<T>) -> Result<()> {
        self.method.solve(self.factors.view().0, &self.pivots, b.0).map(drop)
    }

    fn invert(&self, mut inverse: MatMut<T>) -> Result<()> {
        let n = self.factors.rows();
        self.method.inverting::<T>().expect_size("inverse", inverse.0.raw(), n, n)?;
        with_copy(self.factors.view(), WorkspaceSize::slice::<T>(n), |mut own, mut copies| {
            self.method.invert(own.0.rb_mut(), &self.pivots, copies.take(n));
            copy(own.0.rb(), inverse.0.rb_mut());
            Ok(())
        })?;
        if self.method != Method::Lu {
            fill_upper(inverse.0);
        }
        Ok(())
    }
}

/// Makes a matrix Hermitian from its lower triangle.
fn fill_upper<T: Scalar>(a: vitrum_base::MatMut<T>) {
    let n = a.rows();
    if n > 1 {
        let [[first, above], [below, second]] = a.quarters(n / 2);
        copy(below.rb().adjoint(), above);
        fill_upper(first);
        fill_upper(second);
    }
}

macro_rules! factorization {
    ($(#[$doc:meta])* $name:ident, $(#[$function_doc:meta])* $function:ident) => {
        $(#[$doc])*
        ///
        /// `M` is the type of the matrices that it returns.
        #[derive(Clone, Debug)]
        pub struct $name<M: AsMat<Elem: Scalar>>(Factored<M::Elem>, PhantomData<fn() -> M>);

        $(#[$function_doc])*
        pub fn $function<T: Scalar, A: AsMat<Elem = T>>(a: A) -> Result<$name<A::Matrix<T>>> {
            Ok($name(Factored::new(Method::$name, a.mat_ref())?, PhantomData))
        }

        impl<M: OwnedMat<Elem: Scalar>> $name<M> {
            /// Factors another matrix, of any size, in the same memory.
            ///
            /// # Errors
            /// `ShapeMismatch` leaves the old factors. After a bad pivot they are NaN, until this succeeds.
            pub fn refactor(&mut self, a: impl AsMat<Elem = M::Elem>) -> Result<()> {
                self.0.refactor(a.mat_ref())
            }

            /// The `x` with `A x = b`.
            pub fn solve<B: AsMat<Elem = M::Elem>>(&self, b: B) -> Result<B::Owned> {
                let b = b.mat_ref();
                make(b.rows(), b.cols(), |mut x| {
                    copy(b.0, x.0.rb_mut());
                    self.0.solve(x)
                })
            }

            /// The same, with `x` in place of `b`.
            pub fn solve_in_place(&self, mut b: impl AsMatMut<Elem = M::Elem>) -> Result<()> {
                self.0.solve(b.mat_mut())
            }

            /// The whole inverse of A.
            pub fn inverse(&self) -> Result<M> {
                make(self.size(), self.size(), |inverse| self.0.invert(inverse))
            }

            /// The same, into `inverse`.
            pub fn inverse_into(&self, mut inverse: impl AsMatMut<Elem = M::Elem>) -> Result<()> {
                self.0.invert(inverse.mat_mut())
            }

            /// The determinant of A. It overflows only if the result does.
            pub fn det(&self) -> M::Elem {
                determinant::det(self.0.method, self.0.factors.view(), &self.0.pivots)
            }

            /// The same as a sign and a logarithm.
            pub fn log_det(&self) -> LogDet<M::Elem> {
                determinant::log_det(self.0.method, self.0.factors.view(), &self.0.pivots)
            }

            /// Estimates one over A's condition number in the 1-norm, from a few solves. A solution loses about
            /// as many digits as this has leading zeros.
            #[doc(alias = "rcond")]
            pub fn reciprocal_condition(&self) -> Result<RealOf<M>> {
                self.0.method.reciprocal_condition(self.0.factors.view().0, &self.0.pivots, self.0.norm)
            }

            /// The number of rows of A.
            pub fn size(&self) -> usize {
                self.0.factors.rows()
            }
        }
    };
}

factorization! {
    /// The factors `P A = L U` of a square matrix, from [`lu`].
    Lu,
    /// Factors a square matrix, with partial pivoting.
    ///
    /// ```
    /// use vitrum::linalg::{Lu, lu};
    /// use vitrum::{Mat, MatRef};
    ///
    /// fn factors() -> vitrum::Result<Lu<Mat<f64>>> {
    ///     lu(MatRef::row_major(&vec![0.0, 2.0, 4.0, 1.0], 2, 2)?)
    /// }
    /// assert_eq!(factors()?.solve([2.0, 9.0])?, [2.0, 1.0]);
    /// assert_eq!(factors()?.det(), -8.0);
    /// # Ok::<(), vitrum::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Singular` if a pivot is exactly zero.
    lu
}

factorization! {
    /// The factor `A = L L^H` of a positive definite matrix, from [`cholesky`].
    Cholesky,
    /// Factors a Hermitian (or real symmetric) positive definite matrix. Only its lower triangle counts.
    ///
    /// # Errors
    /// `NotPositiveDefinite`.
    #[doc(alias = "llt")]
    cholesky
}

factorization! {
    /// Bunch and Kaufman's factors of a Hermitian matrix, from [`ldl`].
    Ldl,
    /// Factors a Hermitian (or real symmetric) matrix that need not be definite. Only its lower triangle counts.
    ///
    /// # Errors
    /// `Singular` if a pivot is exactly zero.
    #[doc(alias = "lblt")]
    ldl
}

impl<M: OwnedMat<Elem: Scalar>> Lu<M> {
    /// L, which is lower triangular with ones on its diagonal.
    pub fn l(&self) -> M {
        from_fn(self.size(), self.size(), |row, col| match row.cmp(&col) {
            std::cmp::Ordering::Less => Zero::zero(),
            std::cmp::Ordering::Equal => One::one(),
            std::cmp::Ordering::Greater => self.0.factors[(row, col)],
        })
    }

    /// U, which is upper triangular.
    pub fn u(&self) -> M {
        from_fn(self.size(), self.size(), |row, col| {
            if row <= col { self.0.factors[(row, col)] } else { Zero::zero() }
        })
    }

    /// For each row of `L U`, the row of A that it equals.
    pub fn row_order(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.size()).collect();
        self.0
            .pivots
            .iter()
            .enumerate()
            .for_each(|(step, &row)| order.swap(step, row as usize - 1));
        order
    }
}

impl<M: OwnedMat<Elem: Scalar>> Cholesky<M> {
    /// L, which is lower triangular.
    pub fn l(&self) -> M {
        from_fn(self.size(), self.size(), |row, col| {
            if row >= col { self.0.factors[(row, col)] } else { Zero::zero() }
        })
    }
}
