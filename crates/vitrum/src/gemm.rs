//! The matrix product.

use vitrum_engine::{Product, Target};
use vitrum_service::log;

use crate::{Error, Execution, MatMut, MatRef, Result, Scalar};

/// Computes `c = alpha * a * b + beta * c`, and says how.
///
/// With `beta` zero, `c` is not read; with `alpha` zero, `a` and `b` are not. The result has the
/// same bits at any thread count.
///
/// # Errors
/// `InvalidArguments`, with `c` untouched, if the sizes do not match.
pub fn gemm<T: Scalar>(
    alpha: T,
    a: MatRef<'_, T>,
    b: MatRef<'_, T>,
    beta: T,
    c: MatMut<'_, T>,
) -> Result<Execution> {
    let (m, n, k) = (a.rows(), b.cols(), a.cols());
    if (b.rows(), c.rows(), c.cols()) != (k, m, n) {
        let message = if b.rows() == k {
            format!("c is {}x{}, but the product of a and b is {m}x{n}", c.rows(), c.cols())
        } else {
            format!("b has {} rows, but must have {k}, as a is {m}x{k}", b.rows())
        };
        let error = Error::invalid_arguments(message);
        log::error(T::GEMM, &error);
        return Err(error);
    }
    let (a, b, c, target) = (a.0.matrix, b.0.matrix, c.0.matrix, Target::current());
    let timer = log::start();
    // SAFETY: the views have these sizes, and the borrows keep `c` apart from the others.
    let execution = unsafe { T::gemm(target, &Product { m, n, k, alpha, a, b, beta, c }) };
    if let Some(timer) = timer {
        let args = [
            ("layout", "strided".into()),
            ("m", m.into()),
            ("n", n.into()),
            ("k", k.into()),
            ("alpha", alpha.into()),
            ("rsa", a.row_stride.into()),
            ("csa", a.col_stride.into()),
            ("rsb", b.row_stride.into()),
            ("csb", b.col_stride.into()),
            ("beta", beta.into()),
            ("rsc", c.row_stride.into()),
            ("csc", c.col_stride.into()),
        ];
        timer.finish(execution.record(T::GEMM, &args, [m, n, k]));
    }
    Ok(Execution(execution))
}
