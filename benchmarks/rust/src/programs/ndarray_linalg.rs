//! The programs on ndarray, with ndarray-linalg and OpenBLAS.

use ndarray::{Axis, s};
use ndarray_linalg::{
    Diag, EighInto, InverseCInto, LeastSquaresSvd, QRInto, SolveTriangular, UPLO,
};

use crate::types::{Matrix, Vector, basis};
use crate::{Model, Result};

pub fn pca(data: &Matrix, k: usize) -> Result<Matrix> {
    let centred = data - data.mean_axis(Axis(0)).ok_or("no rows")?;
    let (_, vectors) = centred.t().dot(&centred).eigh_into(UPLO::Lower)?;
    Ok(centred.dot(&vectors.slice(s![.., data.ncols() - k..])))
}

pub fn kalman(model: &Model, x: &Vector, p: &Matrix, z: &Vector) -> Result<(Vector, Matrix)> {
    let Model { f, q, h, r } = model;
    let (x, p) = (f.dot(x), f.dot(p).dot(&f.t()) + q);
    let hp = h.dot(&p);
    let gain = (hp.dot(&h.t()) + r).invc_into()?.dot(&hp);
    Ok((gain.t().dot(&(z - h.dot(&x))) + x, p - gain.t().dot(&hp)))
}

pub fn fit(points: &[f64], y: &Vector, count: usize) -> Result<Vector> {
    Ok(basis(points, count).least_squares(y)?.solution)
}

pub fn fit_by_qr(points: &[f64], y: &Vector, count: usize) -> Result<Vector> {
    let (q, r) = basis(points, count).qr_into()?;
    Ok(r.solve_triangular(UPLO::Upper, Diag::NonUnit, &q.t().dot(y))?)
}
