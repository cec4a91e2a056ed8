//! Inputs as faer's types.

pub type Matrix = faer::Mat<f64>;
pub type Vector = faer::Col<f64>;

pub fn matrix(rows: usize, cols: usize, element: impl Fn(usize, usize) -> f64) -> Matrix {
    Matrix::from_fn(rows, cols, element)
}

pub fn vector(elements: Vec<f64>) -> Vector {
    Vector::from_fn(elements.len(), |row| elements[row])
}

pub fn basis(points: &[f64], count: usize) -> Matrix {
    faer::MatRef::from_column_major_slice(&crate::chebyshev(points, count), points.len(), count)
        .to_owned()
}
