//! The programs on ndarray, with vitrum.

use ndarray::{Axis, s};
use vitrum::linalg::{eigh, lstsq, matmul, qr, solve_positive};

use crate::types::{Matrix, Vector, basis};
use crate::{Model, Result};

pub fn pca(data: &Matrix, k: usize) -> Result<Matrix> {
    let centred = data - data.mean_axis(Axis(0)).ok_or("no rows")?;
    let vectors = eigh(matmul(centred.t(), &centred)?)?.vectors;
    Ok(matmul(&centred, vectors.slice(s![.., data.ncols() - k..]))?)
}

pub fn kalman(model: &Model, x: &Vector, p: &Matrix, z: &Vector) -> Result<(Vector, Matrix)> {
    let Model { f, q, h, r } = model;
    let (x, p) = (matmul(f, x)?, matmul(matmul(f, p)?, f.t())? + q);
    let hp = matmul(h, &p)?;
    let gain = solve_positive(matmul(&hp, h.t())? + r, &hp)?;
    Ok((matmul(gain.t(), z - matmul(h, &x)?)? + x, p - matmul(gain.t(), hp)?))
}

pub fn fit(points: &[f64], y: &Vector, count: usize) -> Result<Vector> {
    Ok(lstsq(basis(points, count), y)?)
}

pub fn fit_by_qr(points: &[f64], y: &Vector, count: usize) -> Result<Vector> {
    Ok(qr(basis(points, count))?.solve(y)?)
}
