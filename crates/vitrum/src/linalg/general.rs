//! Eigenvalues and the Schur form of general matrices, and Sylvester's equation.

use num_traits::Zero;
use vitrum_base::WorkspaceSize;

use super::workspace::with_copy;
use super::{RealOf, h, make, matmul, write_column};
use crate::call::Routine;
use crate::factor::eig_in_parts;
use crate::view::copy;
use crate::{AsMat, AsMatMut, Complex, MatMut, MatRef, OwnedMat, Result, Scalar, gemm};

/// The eigenvalues of a general matrix, with their right vectors. Both are complex, even for a real matrix.
#[derive(Clone, Debug)]
pub struct Eig<M: AsMat> {
    /// In no order, but that a real matrix's conjugate pairs are neighbours.
    pub values: M::Vector<M::Elem>,
    /// A column of length 1 for each value.
    pub vectors: M,
}

/// The eigenvalues and right eigenvectors of a square matrix.
///
/// ```
/// use vitrum::{Complex, MatRef, linalg};
///
/// let turn = linalg::eig(MatRef::row_major(&[0.0f64, -1.0, 1.0, 0.0], 2, 2)?)?;
/// assert_eq!(turn.values, [Complex::I, -Complex::I]);
/// assert_eq!(turn.vectors[(1, 1)], turn.vectors[(1, 0)].conj());
/// # Ok::<(), vitrum::Error>(())
/// ```
#[doc(alias = "eigen")]
pub fn eig<T: Scalar, A: AsMat<Elem = T>>(a: A) -> Result<Eig<A::Matrix<Complex<T::Real>>>> {
    let a = a.mat_ref();
    let mut vectors = A::Matrix::zeroed(a.rows(), a.cols());
    let values = make(a.rows(), 1, |values| find(a, values, Some(vectors.mat_mut())))?;
    Ok(Eig { values, vectors })
}

/// The eigenvalues of [`eig`] alone.
#[doc(alias = "complex_eigenvalues")]
pub fn eigvals<T: Scalar, A: AsMat<Elem = T>>(a: A) -> Result<A::Vector<Complex<T::Real>>> {
    let a = a.mat_ref();
    make(a.rows(), 1, |values| find(a, values, None))
}

/// As [`eig`], into `values` and `vectors`.
pub fn eig_into<T: Scalar>(
    a: impl AsMat<Elem = T>,
    mut values: impl AsMatMut<Elem = Complex<T::Real>>,
    mut vectors: impl AsMatMut<Elem = Complex<T::Real>>,
) -> Result<()> {
    find(a.mat_ref(), values.mat_mut(), Some(vectors.mat_mut()))
}

/// As [`eigvals`], into `values`.
pub fn eigvals_into<T: Scalar>(
    a: impl AsMat<Elem = T>,
    mut values: impl AsMatMut<Elem = Complex<T::Real>>,
) -> Result<()> {
    find(a.mat_ref(), values.mat_mut(), None)
}

fn find<T: Scalar>(
    a: MatRef<T>,
    mut values: MatMut<Complex<T::Real>>,
    vectors: Option<MatMut<Complex<T::Real>>>,
) -> Result<()> {
    let (routine, n) = (Routine::<T>::new("geev"), a.rows());
    routine.expect_size("a", a.0.raw(), n, n)?;
    routine.expect_size("values", values.0.raw(), n, 1)?;
    vectors.iter().try_for_each(|it| routine.expect_size("vectors", it.0.raw(), n, n))?;
    let cols = if vectors.is_some() { n } else { 0 };
    let more = WorkspaceSize::slice::<T::Real>(2 * n) + WorkspaceSize::matrix::<T>(n, cols);
    with_copy(a, more, |a, mut copies| {
        let (re, im) = copies.take::<T::Real>(2 * n).split_at_mut(n);
        let mut packed = MatMut(copies.take_matrix(n, cols));
        eig_in_parts(a, [re, im], vectors.is_some().then(|| packed.view_mut()))?;
        (0..n).for_each(|at| values[(at, 0)] = Complex::new(re[at], im[at]));
        vectors.into_iter().for_each(|vectors| unpack(&packed, im, vectors));
        Ok(())
    })
}

/// In a real type, the two columns of a conjugate pair hold the real and the imaginary part of the first vector.
fn unpack<T: Scalar>(packed: &MatMut<T>, im: &[T::Real], mut vectors: MatMut<Complex<T::Real>>) {
    let (n, mut col) = (im.len(), 0);
    while col < n {
        let is_pair = !T::IS_COMPLEX && !im[col].is_zero();
        for row in 0..n {
            let first = packed[(row, col)];
            let im = if is_pair { packed[(row, col + 1)].re() } else { first.im() };
            vectors[(row, col)] = Complex::new(first.re(), im);
            if is_pair {
                vectors[(row, col + 1)] = Complex::new(first.re(), -im);
            }
        }
        col += 1 + usize::from(is_pair);
    }
}

/// The Schur form `A = Z T Z^H`.
#[derive(Clone, Debug)]
pub struct Schur<M: AsMat<Elem: Scalar>> {
    /// It is upper triangular, but that in a real type each conjugate pair of eigenvalues has a block of two rows.
    pub t: M,
    /// It is unitary.
    pub z: M,
    /// The eigenvalues, in the order of T's diagonal.
    pub values: M::Vector<Complex<RealOf<M>>>,
}

/// The Schur form of a square matrix.
pub fn schur<T: Scalar, A: AsMat<Elem = T>>(a: A) -> Result<Schur<A::Matrix<T>>> {
    let a = a.mat_ref();
    let n = a.rows();
    Routine::<T>::new("gees").expect_size("a", a.0.raw(), n, n)?;
    let [mut t, mut z] = [(); 2].map(|()| A::Matrix::zeroed(n, n));
    let values = make(n, 1, |values| {
        let mut found = vec![Complex::zero(); n];
        copy(a.0, t.mat_mut().0);
        crate::schur(t.mat_mut(), &mut found, Some(z.mat_mut()))?;
        write_column(&found, values);
        Ok(())
    })?;
    Ok(Schur { t, z, values })
}

/// The `x` with `a x + x b = c`, through the Schur forms of `a` and `b`.
///
/// # Errors
/// `RuntimeError` if an eigenvalue of `a` is within a rounding of one of `-b`, or if `x` would overflow.
#[doc(alias = "lyapunov")]
pub fn solve_sylvester<T: Scalar, C: AsMat<Elem = T>>(
    a: impl AsMat<Elem = T>,
    b: impl AsMat<Elem = T>,
    c: C,
) -> Result<C::Owned> {
    let c = c.mat_ref();
    make(c.rows(), c.cols(), |x| sylvester(a.mat_ref(), b.mat_ref(), c, x))
}

fn sylvester<T: Scalar>(a: MatRef<T>, b: MatRef<T>, c: MatRef<T>, x: MatMut<T>) -> Result<()> {
    let routine = Routine::<T>::new("trsyl");
    routine.expect_size("a", a.0.raw(), c.rows(), c.rows())?;
    routine.expect_size("b", b.0.raw(), c.cols(), c.cols())?;
    let (left, right) = (schur(a)?, schur(b)?);
    let mut y = matmul(matmul(h(&left.z), c)?, &right.z)?;
    crate::sylvester(&left.t, &right.t, &mut y)?;
    gemm(T::one(), &matmul(&left.z, &y)?, right.z.view().h(), T::zero(), x).map(drop)
}
