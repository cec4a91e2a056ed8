//! Other crates' matrices are viewed where they lie, and results come back in their types.
#![cfg(all(feature = "ndarray", feature = "nalgebra", feature = "faer"))]

use vitrum::linalg::*;
use vitrum::{AsMat, Complex, MatRef, Result, gemm};

fn element(row: usize, col: usize) -> f64 {
    let seed = (row * 1000 + col) as u64;
    fastrand::Rng::with_seed(seed).f64() + if row == col { 4.0 } else { 0.0 }
}

#[track_caller]
fn assert_near(found: impl AsMat<Elem = f64>, wanted: impl AsMat<Elem = f64>) {
    let (found, wanted) = (found.mat_ref(), wanted.mat_ref());
    assert_eq!((found.rows(), found.cols()), (wanted.rows(), wanted.cols()));
    for (row, col) in (0..found.rows()).flat_map(|row| (0..found.cols()).map(move |col| (row, col)))
    {
        let [x, y] = [found, wanted].map(|it| it.get(row, col).unwrap());
        assert!((x - y).abs() < 1e-9, "{x} is not {y} at ({row}, {col})");
    }
}

/// Every function gives the same for this matrix, in its own types, as for a plain copy of it.
fn agrees_with_a_copy(a: impl AsMat<Elem = f64> + Copy) -> Result<()> {
    let mut copy = vitrum::Mat::zeros(a.mat_ref().rows(), a.mat_ref().cols());
    copy.view_mut().copy_from(&a)?;
    assert_near(matmul(t(a), a)?, matmul(t(&copy), &copy)?);
    assert_near(pinv(a)?, pinv(&copy)?);
    assert_near(lstsq(a, a)?, lstsq(&copy, &copy)?);
    assert_near(qr(a)?.q(), qr(&copy)?.q());
    assert_near(pivoted_qr(a)?.full_q(), pivoted_qr(&copy)?.full_q());
    let (found, wanted) = (full_svd(a)?, full_svd(&copy)?);
    assert_near(found.u, wanted.u);
    assert_near(found.s, wanted.s);
    assert_near(found.vh, wanted.vh);
    let gram = matmul(t(a), t(t(a)))?;
    if copy.rows() >= copy.cols() {
        let plain = matmul(t(&copy), &copy)?;
        assert_near(eigh(&gram)?.vectors, eigh(&plain)?.vectors);
        assert_near(solve_positive(&gram, t(a))?, solve_positive(&plain, t(&copy))?);
        assert_near(cholesky(&gram)?.inverse()?, inverse(&plain)?);
    }
    if copy.rows() == copy.cols() {
        assert_near(solve(a, t(a))?, solve(&copy, t(&copy))?);
        assert_near(inverse(a)?, inverse(&copy)?);
        assert_near(schur(a)?.t, schur(&copy)?.t);
    }
    Ok(())
}

const SHAPES: [(usize, usize); 8] =
    [(0, 0), (0, 2), (2, 0), (1, 1), (1, 5), (5, 1), (30, 30), (40, 9)];

#[test]
fn ndarray_in_any_layout() -> Result<()> {
    use ndarray::{Array2, s};
    for (m, n) in SHAPES {
        let a = Array2::from_shape_fn((m, n), |(row, col)| element(row, col));
        agrees_with_a_copy(&a)?;
        agrees_with_a_copy(a.t())?;
        agrees_with_a_copy(a.slice(s![..;-1, ..;-2]))?;
    }
    Ok(())
}

#[test]
fn nalgebra_in_any_layout() -> Result<()> {
    for (m, n) in SHAPES {
        let a = nalgebra::DMatrix::from_fn(m, n, element);
        agrees_with_a_copy(&a)?;
        agrees_with_a_copy(a.view_with_steps((0, 0), (m / 2, n / 3), (1, 2)))?;
    }
    agrees_with_a_copy(nalgebra::Matrix4x3::from_fn(element))
}

#[test]
fn faer_in_any_layout() -> Result<()> {
    for (m, n) in SHAPES {
        let a = faer::Mat::from_fn(m, n, element);
        agrees_with_a_copy(&a)?;
        agrees_with_a_copy(a.transpose().reverse_rows())?;
    }
    Ok(())
}

#[test]
fn ndarray_comes_back_as_ndarray() -> Result<()> {
    use ndarray::{ArcArray2, Array1, Array2, ArrayRef2, array, s};
    let a = array![[2.0, 1.0], [0.0, 4.0]];
    let reversed = a.slice(s![..;-1, ..]);
    assert_eq!(
        (MatRef::from(reversed).as_ptr(), reversed.mat_ref().strides()),
        (reversed.as_ptr(), (-2, 1))
    );
    let x: Array1<f64> = solve(&a, array![8.0, 0.0, 4.0].slice(s![..;-2]))?;
    assert_eq!(x, array![1.0, 2.0]);
    let by_reference: &ArrayRef2<f64> = &a;
    assert_eq!(inverse(by_reference)?.as_slice(), Some(&[0.5, -0.125, 0.0, 0.25][..]));
    let values: Array1<Complex<f64>> = eig(&a)?.values;
    assert_eq!(values, array![2.0, 4.0].mapv(Complex::from));
    assert_eq!(
        matmul(&a, array![1.0, 2.0].broadcast((2, 2)).unwrap())?,
        array![[3.0, 6.0], [4.0, 8.0]]
    );

    // Writing to a shared array must not change the other owner's.
    let shared = ArcArray2::<f64>::zeros((2, 2));
    let mut own = shared.clone();
    gemm(1.0, &a, &a, 0.0, &mut own)?;
    assert!(own == a.dot(&a) && shared == Array2::<f64>::zeros((2, 2)));
    eigvalsh_into(&a, own.column_mut(1))?;
    assert_eq!(own.column(1), array![2.0, 4.0]);
    Ok(())
}

#[test]
fn nalgebra_comes_back_as_nalgebra() -> Result<()> {
    use nalgebra::{DMatrix, DVector, Matrix2, Vector2};
    let a = Matrix2::new(2.0, 1.0, 0.0, 4.0);
    assert_eq!(MatRef::from(&a).as_ptr(), a.as_ptr());
    let (x, inverse): (Vector2<f64>, Matrix2<f64>) =
        (solve(a, Vector2::new(4.0, 8.0))?, inverse(a)?);
    assert_eq!((x, inverse * a), (Vector2::new(1.0, 2.0), Matrix2::identity()));
    let (y, s): (DVector<f64>, DVector<f64>) = (matmul(a, x)?, svd(a)?.s);
    assert_eq!((y.as_slice(), s.len()), (&[4.0, 8.0][..], 2));
    let mut c = DMatrix::zeros(3, 3);
    gemm(1.0, a.columns(0, 2), &a, 0.0, c.view_mut((1, 1), (2, 2)))?;
    assert_eq!(c.fixed_view::<2, 2>(1, 1), a * a);
    Ok(())
}

#[test]
fn faer_comes_back_as_faer() -> Result<()> {
    use faer::{Col, Mat, col, mat};
    let a = mat![[2.0, 1.0], [0.0, 4.0]];
    assert_eq!(MatRef::from(a.as_ref()).as_ptr(), a.as_ptr());
    let (x, mut c): (Col<f64>, Mat<f64>) = (solve(&a, col![4.0, 8.0])?, inverse(&a)?);
    assert_eq!([x[0], x[1], c[(0, 1)]], [1.0, 2.0, -0.125]);
    gemm(1.0, a.transpose(), x.as_ref(), 0.0, c.col_mut(1))?;
    assert_eq!([c[(0, 1)], c[(1, 1)]], [2.0, 9.0]);
    Ok(())
}
