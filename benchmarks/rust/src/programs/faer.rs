//! The programs on faer.

use faer::Side;
use faer::linalg::solvers::{Solve, SolveLstsq};

use crate::types::{Matrix, Vector, basis};
use crate::{Model, Result};

pub fn pca(data: &Matrix, k: usize) -> Result<Matrix> {
    let (m, n) = data.shape();
    let mean: Vec<_> = data.col_iter().map(|col| col.sum() / m as f64).collect();
    let centred = Matrix::from_fn(m, n, |row, col| data[(row, col)] - mean[col]);
    let eigen = (centred.transpose() * &centred).self_adjoint_eigen(Side::Lower);
    Ok(&centred * eigen.map_err(|_| "no convergence")?.U().subcols(n - k, k))
}

pub fn kalman(model: &Model, x: &Vector, p: &Matrix, z: &Vector) -> Result<(Vector, Matrix)> {
    let Model { f, q, h, r } = model;
    let (x, p) = (f * x, f * p * f.transpose() + q);
    let hp = h * &p;
    let gain = (&hp * h.transpose() + r).llt(Side::Lower)?.solve(&hp);
    Ok((gain.transpose() * (z - h * &x) + x, p - gain.transpose() * hp))
}

pub fn fit(points: &[f64], y: &Vector, count: usize) -> Result<Vector> {
    Ok(basis(points, count).thin_svd().map_err(|_| "no convergence")?.solve_lstsq(y))
}

pub fn fit_by_qr(points: &[f64], y: &Vector, count: usize) -> Result<Vector> {
    Ok(basis(points, count).qr().solve_lstsq(y))
}
