//! Factorizations. Each overwrites the matrix that it is given, and borrows it while it lives.

mod cholesky;
mod lu;
mod qr;

pub use cholesky::Cholesky;
pub use lu::Lu;
pub use qr::{Qr, least_squares};
use vitrum_lapack::{BadPivot, Outcome};

use crate::call::Arg;
use crate::{Error, Result, Status};

fn info(outcome: &Outcome) -> Arg {
    ("info", outcome.map_or_else(|BadPivot(index)| index + 1, |()| 0).into())
}

/// `fault` completes "pivot 3 is".
fn blame(outcome: Outcome, fault: &str) -> Result<()> {
    outcome.map_err(|BadPivot(index)| {
        Error::new(Status::RuntimeError, format!("pivot {index} (counted from 0) is {fault}"))
    })
}

fn filled<T: Clone>(value: T, count: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    let no_memory =
        |_| Error::new(Status::OutOfMemory, "no memory for a factorization's row of scalars");
    values.try_reserve_exact(count).map_err(no_memory)?;
    values.resize(count, value);
    Ok(values)
}
