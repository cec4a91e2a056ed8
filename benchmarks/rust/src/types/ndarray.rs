//! Inputs as ndarray's types.

use ndarray::ShapeBuilder;

pub type Matrix = ndarray::Array2<f64>;
pub type Vector = ndarray::Array1<f64>;

pub fn matrix(rows: usize, cols: usize, element: impl Fn(usize, usize) -> f64) -> Matrix {
    Matrix::from_shape_fn((rows, cols), |(row, col)| element(row, col))
}

pub fn vector(elements: Vec<f64>) -> Vector {
    Vector::from(elements)
}

pub fn basis(points: &[f64], count: usize) -> Matrix {
    Matrix::from_shape_vec((points.len(), count).f(), crate::chebyshev(points, count)).unwrap()
}
