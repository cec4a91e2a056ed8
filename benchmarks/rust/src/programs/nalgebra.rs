//! The programs on nalgebra alone. Its `tr_mul` is not blocked, so a large transpose is better copied.

use crate::types::{Matrix, Vector, basis};
use crate::{Model, Result};

pub fn pca(data: &Matrix, k: usize) -> Result<Matrix> {
    let mean = data.row_mean();
    let centred = data.map_with_location(|_, col, it| it - mean[col]);
    let eigen = (centred.transpose() * &centred).symmetric_eigen();
    let mut order: Vec<_> = (0..data.ncols()).collect();
    order.sort_by(|&i, &j| eigen.eigenvalues[j].total_cmp(&eigen.eigenvalues[i]));
    Ok(centred * eigen.eigenvectors.select_columns(&order[..k]))
}

pub fn kalman(model: &Model, x: &Vector, p: &Matrix, z: &Vector) -> Result<(Vector, Matrix)> {
    let Model { f, q, h, r } = model;
    let (x, p) = (f * x, f * p * f.transpose() + q);
    let hp = h * &p;
    let gain = (&hp * h.transpose() + r).cholesky().ok_or("not positive definite")?.solve(&hp);
    Ok((gain.tr_mul(&(z - h * &x)) + x, p - gain.transpose() * hp))
}

pub fn fit(points: &[f64], y: &Vector, count: usize) -> Result<Vector> {
    Ok(basis(points, count).svd(true, true).solve(y, 1e-12)?)
}

pub fn fit_by_qr(points: &[f64], y: &Vector, count: usize) -> Result<Vector> {
    let (qr, mut y) = (basis(points, count).qr(), y.clone());
    qr.q_tr_mul(&mut y);
    Ok(qr.unpack_r().solve_upper_triangular(&y.rows(0, count)).ok_or("singular")?)
}
