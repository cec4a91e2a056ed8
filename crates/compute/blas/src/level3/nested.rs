//! Products that are part of some other routine. They are logged if nested calls were asked for.

use vitrum_base::{MatMut, MatRef, Run, Scalar};
use vitrum_service::log;

use super::complex;
use super::real::{self, Element, sizes};
use crate::gemm::Diagonals;

pub(crate) fn gemm<T: Element>(
    run: &Run,
    alpha: T,
    a: MatRef<T>,
    b: MatRef<T>,
    beta: T,
    c: MatMut<T>,
) {
    logged(run, "gemm", sizes(a, b, c.rb()), [alpha, beta], |run| match T::IS_COMPLEX {
        true => complex::gemm(run, alpha, a, b, beta, c),
        false => real::gemm(run, alpha, a, b, beta, c),
    });
}

pub(crate) fn subtract_part<T: Element>(run: &Run, a: MatRef<T>, b: MatRef<T>, c: MatMut<T>) {
    let one = T::one();
    logged(run, "gemm", sizes(a, b, c.rb()), [-one, one], |run| match T::IS_COMPLEX {
        true => complex::gemm(run, -one, a, b, one, c),
        false => real::gemm_within(run, [-one, one], [a, b], c, Diagonals::ALL, true),
    });
}

/// Does a `gemm` or a `gemmt`, and logs it if nested calls were asked for.
#[inline(always)]
pub(super) fn logged<T: Scalar>(
    run: &Run,
    name: &str,
    [m, n, k]: [usize; 3],
    [alpha, beta]: [T; 2],
    multiply: impl FnOnce(&Run),
) {
    let (inner, timer) = (Run::new(run.target), log::start_nested());
    multiply(&inner);
    let execution = inner.execution();
    run.include(execution);
    if let Some(timer) = timer {
        let args = [
            ("m", m.into()),
            ("n", n.into()),
            ("k", k.into()),
            ("alpha", alpha.value()),
            ("beta", beta.value()),
        ];
        let elements = if name == "gemm" { m * n } else { m * (m + 1) / 2 };
        let (routine, flops) = ([T::PREFIX, name].concat(), 2 * T::PARTS * T::PARTS * elements * k);
        timer.finish(execution.record(&routine, &args).flops(flops as u64));
    }
}
