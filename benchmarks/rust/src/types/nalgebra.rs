//! Inputs as nalgebra's dynamic types.

pub type Matrix = nalgebra::DMatrix<f64>;
pub type Vector = nalgebra::DVector<f64>;

pub fn matrix(rows: usize, cols: usize, element: impl Fn(usize, usize) -> f64) -> Matrix {
    Matrix::from_fn(rows, cols, element)
}

pub fn vector(elements: Vec<f64>) -> Vector {
    Vector::from(elements)
}

pub fn basis(points: &[f64], count: usize) -> Matrix {
    Matrix::from_vec(points.len(), count, crate::chebyshev(points, count))
}
