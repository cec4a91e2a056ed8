//! The product with the signature of oneDNN's `dnnl_sgemm`.

use std::ffi::c_char;

use vitrum_base::{Matrix, RawMat, Run, Target};
use vitrum_matmul::narrow::relaxed_gemm;
use vitrum_routines::{Cost, Element};
use vitrum_service::log::{self, Timer, Value};
use vitrum_service::{Result, Status};

use super::{at_least, bad};
use crate::status::guard;

fn transposition(name: &str, letter: c_char) -> Result<&'static str> {
    match letter.to_ne_bytes() {
        [b'N' | b'n'] => Ok("N"),
        [b'T' | b't'] => Ok("T"),
        [other] => Err(bad(name, format_args!("'{}'", other.escape_ascii()), "'N' or 'T'")),
    }
}

/// A row-major matrix that has `size` once it is transposed as `trans` says.
fn operand(
    name: &str,
    start: *const f32,
    leading: i64,
    size: [usize; 2],
    trans: &str,
    used: bool,
) -> Result<RawMat<f32>> {
    let run = size[usize::from(trans == "N")];
    let matrix =
        Matrix::column_major(start, at_least(run.max(1), format_args!("ld{name}"), leading)?);
    if start.is_null() && used && !size.contains(&0) {
        return Err(bad(name, "null", "an array"));
    }
    Ok(RawMat::new(if trans == "N" { matrix.transposed() } else { matrix }, size[0], size[1]))
}

/// c = alpha * a * b + beta * c on row-major matrices, under the default math mode. Unlike
/// cblas_sgemm it returns a status. `transa` and `transb` are 'N' or 'T'.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn vitrum_sgemm(
    transa: c_char,
    transb: c_char,
    m: i64,
    n: i64,
    k: i64,
    alpha: f32,
    a: *const f32,
    lda: i64,
    b: *const f32,
    ldb: i64,
    beta: f32,
    c: *mut f32,
    ldc: i64,
) -> Status {
    guard("sgemm", || {
        let (transa, transb) = (transposition("transa", transa)?, transposition("transb", transb)?);
        let (m, n, k) = (at_least(0, "m", m)?, at_least(0, "n", n)?, at_least(0, "k", k)?);
        let multiplies = alpha != 0.0 && m > 0 && n > 0;
        let left = operand("a", a, lda, [m, k], transa, multiplies)?;
        let right = operand("b", b, ldb, [k, n], transb, multiplies)?;
        let output = operand("c", c, ldc, [m, n], "N", true)?;
        let (run, timer) = (Run::new(Target::current()), log::start());
        // SAFETY: the caller gives matrices of these sizes.
        unsafe { relaxed_gemm(&run, alpha, left.as_ref(), right.as_ref(), beta, output.as_mut()) };
        if let Some(clock) = timer.map(Timer::stop) {
            let args = [
                ("layout", "row".into()),
                ("transa", transa.into()),
                ("transb", transb.into()),
                ("m", m.into()),
                ("n", n.into()),
                ("k", k.into()),
                ("alpha", alpha.into()),
                ("a", Value::Address(a.addr())),
                ("lda", lda.into()),
                ("b", Value::Address(b.addr())),
                ("ldb", ldb.into()),
                ("beta", beta.into()),
                ("c", Value::Address(c.addr())),
                ("ldc", ldc.into()),
            ];
            let cost = Cost::of_record("gemm", Element::of(b's'), &args);
            clock.finish(cost.added_to(run.record("sgemm", &args)));
        }
        Ok(())
    })
}
