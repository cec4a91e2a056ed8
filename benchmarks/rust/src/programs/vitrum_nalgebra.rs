//! The programs on nalgebra, with vitrum.

use vitrum::linalg::{eigh, lstsq, matmul, qr, solve_positive, t};

use crate::types::{Matrix, Vector, basis};
use crate::{Model, Result};

pub fn pca(data: &Matrix, k: usize) -> Result<Matrix> {
    let mean = data.row_mean();
    let centred = data.map_with_location(|_, col, it| it - mean[col]);
    let vectors = eigh(matmul(t(&centred), &centred)?)?.vectors;
    Ok(matmul(&centred, vectors.columns(data.ncols() - k, k))?)
}

pub fn kalman(model: &Model, x: &Vector, p: &Matrix, z: &Vector) -> Result<(Vector, Matrix)> {
    let Model { f, q, h, r } = model;
    let (x, p) = (matmul(f, x)?, matmul(matmul(f, p)?, t(f))? + q);
    let hp = matmul(h, &p)?;
    let gain = solve_positive(matmul(&hp, t(h))? + r, &hp)?;
    Ok((matmul(t(&gain), z - matmul(h, &x)?)? + x, p - matmul(t(&gain), hp)?))
}

pub fn fit(points: &[f64], y: &Vector, count: usize) -> Result<Vector> {
    Ok(lstsq(basis(points, count), y)?)
}

pub fn fit_by_qr(points: &[f64], y: &Vector, count: usize) -> Result<Vector> {
    Ok(qr(basis(points, count))?.solve(y)?)
}
